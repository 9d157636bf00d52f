import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from red7_env import Game, Rules
from tests.play.visitor import PHONE, Visitor

pytestmark = pytest.mark.slow

RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"


def test_a_newcomer_finishes_a_basic_game_reviews_it_and_plays_again(visitor):
    page = visitor.page
    page.emulate_media(reduced_motion="no-preference")
    status = visitor.deal()
    while status != "game over":
        status = visitor.take_step()
    record = visitor.saved_record("#summary")
    winner = record.players[record.replay().to_move]
    assert visitor.text("#summary-title").startswith(winner)

    visitor.press("Review", "#summary")
    expect(page.locator("#chart svg")).to_be_visible()
    assert visitor.text(".rival-hand").split() == record.replay(0).view(1).hand
    visitor.click("#costly-0")
    assert "Better:" in visitor.text("#message")
    page.reload()
    expect(page.locator("#message")).to_contain_text("Better:")
    assert visitor.saved_record("#review") == record

    visitor.press("Play again", "#review")
    expect(page.locator("#frame")).to_have_attribute("data-status", "your move")
    assert visitor.cards("#hand") == Game(Rules(), 4).view(0).hand


def test_a_newcomer_finishes_a_four_player_full_match_on_a_phone(visitor):
    visitor.page.set_viewport_size(PHONE)
    status, hauls = visitor.deal("full", 4), []
    while True:
        assert not visitor.overflows_sideways()
        if status == "your move":
            status = visitor.take_step(favourites="5173")
            continue
        expect(visitor.page.locator("#summary")).to_be_visible()
        hauls += visitor.cards("#summary")
        if status == "game over":
            break
        status = visitor.next_round()
    game = visitor.saved_record("#summary").replay()
    assert (game.over, game.rules) == (True, Rules.from_variant("full", 4))
    assert sorted(hauls) == sorted(game.view(0).scored)
    shown = visitor.page.locator(".scoreboard span b").all_inner_texts()
    assert shown == [str(score) for score in game.scores]
    visitor.page.reload()
    visitor.press("See the table", "#summary")
    visitor.page.locator("#log").scroll_into_view_if_needed()
    expect(visitor.page.locator("#log li").last).to_be_in_viewport()
    expect(visitor.page.locator("#log li").first).not_to_be_in_viewport()


def test_a_move_is_built_explained_and_taken_back(visitor, seat_at):
    seat_at("basic", "O1 B2 | G1", "R2 | R7")
    visitor.page.set_viewport_size(PHONE)
    assert visitor.card("B2").get_attribute("aria-label") == (
        "blue 2, can go to your palette with a discard, can change the rule with a palette card"
    )
    visitor.click(visitor.card("B2"))
    assert not visitor.overflows_sideways()
    visitor.click("#own-seat h2")
    assert "R7 beats your R2" in visitor.text("#message")
    expect(visitor.button("Confirm")).to_be_disabled()
    visitor.click(visitor.card("O1"))
    assert "You would be winning with R2 B2" in visitor.text("#message")
    assert visitor.text("#rule h2") == "Most cards of one number wins"
    visitor.press("Take back")
    visitor.click(visitor.card("B2"))
    assert (visitor.cards("#hand"), visitor.cards("#own-seat")) == (["B2", "O1"], ["R2"])

    visitor.press("Fold")
    visitor.press("Keep playing", "#fold")
    assert visitor.text("#log") == "No moves yet."
    visitor.press("Fold")
    assert visitor.confirm("Fold", "#fold") == "game over"


def test_the_keyboard_and_the_coach(visitor, seat_at):
    seat_at("basic", "R7 B2 O1 | G1", "R2 | V7")
    visitor.keys("h")
    expect(visitor.page.locator(".suggestion")).to_have_count(3)
    assert visitor.text("#suggestion-0").split()[:2] == ["palette", "R7"]
    visitor.keys("Enter")
    assert visitor.cards("#own-seat") == ["R2", "R7"]
    visitor.keys("Escape")
    expect(visitor.card("R7")).to_be_focused()
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "p", "Space"):
        visitor.keys(key)
    assert visitor.pressing(lambda: visitor.keys("Enter")) == "game over"
    assert "You played B2 and changed the rule to orange with O1" in visitor.text("#log")


def test_each_action_is_guided(visitor, seat_at):
    def play(card, prompt, to_palette=False):
        visitor.click(visitor.card(card))
        if to_palette:
            visitor.press("To palette")
        visitor.confirm()
        assert prompt in visitor.text("#message")

    seat_at("actions", "R5 R1 V4 | G1", "V6 | B7 I2")
    play("R5", "Your 5 acts", to_palette=True)
    play("R1", "Your 1 acts")
    assert visitor.cards("#rivals .slot:has(.wanted)") == ["B7", "I2"]
    play("B7", "You are winning")
    assert visitor.cards("#deck") == ["B7"]
    assert visitor.confirm("End turn") == "game over"

    seat_at("actions", "R7 V4 | G1", "R2 G3 | B7")
    play("R7", "Your 7 acts", to_palette=True)
    assert visitor.cards("#own-seat .slot:has(.wanted)") == ["G3", "R2"]
    play("G3", "You are winning")

    seat_at("actions", "R3 | G1", "V6 | B7", deck="G5")
    play("R3", "Your 3 drew a card. You are not winning yet", to_palette=True)
    play("G5", "You win the game")


def test_a_reload_keeps_the_game_and_a_second_tab_gets_its_own(visitor):
    visitor.deal()
    visitor.take_step()
    hand, log = visitor.cards("#hand"), visitor.text("#log")
    visitor.page.reload()
    visitor.await_status()
    assert (visitor.cards("#hand"), visitor.text("#log")) == (hand, log)

    # A tab opened from the page inherits its storage, as a duplicated tab does.
    with visitor.page.expect_popup() as popup:
        visitor.page.evaluate("void open(location.href)")
    second = Visitor(popup.value, visitor.address)
    second.press("Deal", "#setup")
    second.await_status()
    assert second.cards("#hand") == Game(Rules(), 4).view(0).hand
    visitor.take_step()
    assert visitor.text("#log").startswith(log)


def test_watching_and_a_refused_setting(visitor):
    page = visitor.page
    visitor.arrive(pace=2200)
    visitor.choose(players=4, deck="tiny")
    visitor.click("#deal")
    expect(page.locator("#setup .error")).to_contain_text("need 12 cards")
    visitor.choose(players=3)
    page.select_option("#seat-0", "random")
    page.select_option("#seat-2", "random")
    visitor.click("#deal")
    visitor.press("Pause")
    visitor.press("Next move")
    expect(page.locator("#log b").first).to_be_visible()
    visitor.press("Resume")
    visitor.press("Skip ahead")
    assert visitor.await_status() == "game over"
    assert visitor.saved_record("#summary").players == ("random A", "greedy", "random B")


def test_a_saved_game_opens_and_its_names_stay_text(visitor, tmp_path):
    page, file = visitor.page, tmp_path / "game.json"
    visitor.arrive()
    file.write_text(RECORD.read_text().replace("canvas B7", "canvas V7"))
    page.set_input_files("#record-file", file)
    expect(page.locator("#setup .error")).to_contain_text("saved game. Round 1, move 3")

    name = "<i>R7</i>" * 20
    file.write_text(json.dumps({**json.loads(RECORD.read_text()), "players": ["Ann", name]}))
    page.set_input_files("#record-file", file)
    expect(page.locator("#rivals h2")).to_have_text(name)
    visitor.keys("End")
    assert visitor.text("#message .title") == "Ann wins the game"
    assert page.locator("i").count() == 0
    page.set_viewport_size(PHONE)
    assert not visitor.overflows_sideways()


def test_a_lost_connection_can_be_retried(visitor):
    visitor.deal()
    visitor.page.route("**/move", lambda route: route.abort(), times=1)
    visitor.click(visitor.card("R7"))
    visitor.press("To palette")
    visitor.press("Confirm")
    expect(visitor.page.locator("#message")).to_contain_text("The server does not answer")
    visitor.press("Try again")
    expect(visitor.page.locator("#message")).to_contain_text("Your turn")
    assert "R7" in visitor.cards("#hand")
    expect(visitor.page.locator("#hand")).to_be_focused()
    visitor.click("#rule")
    visitor.press("Help", "header")
    visitor.keys("Escape")
    expect(visitor.page.locator("#hand")).to_be_focused()


def test_a_small_deck_is_played_and_proposed_again(visitor):
    visitor.arrive()
    expect(visitor.page.locator("[name=deck][value='']")).to_be_checked()
    status = visitor.deal(deck="mini")
    assert visitor.text("#setting").endswith("4 colours, 1 to 3")
    expect(visitor.page.locator("#rule-list li")).to_have_count(4)
    while status != "game over":
        status = visitor.take_step()
    assert visitor.saved_record("#summary").rules == Rules.from_variant("mini")
    visitor.keys("Escape")
    visitor.press("New game", "header")
    expect(visitor.page.locator("[name=deck][value=mini]")).to_be_checked()
