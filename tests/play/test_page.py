import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from red7_env import Game, Rules
from red7_env.record import Record
from tests.games import position
from tests.play.doubles import Scripted, table_at
from tests.play.visitor import PHONE, Visitor
from tests.reference import FOLD

pytestmark = pytest.mark.slow

RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"


@pytest.fixture
def seat_at(host, visitor, monkeypatch):
    """Deals the visitor a chosen position, against a rival who folds."""

    def deal(variant, *cards, **more):
        game = Game.from_position(Rules.from_variant(variant), position(*cards, **more))
        monkeypatch.setattr(host, "open_table", lambda *_: table_at(game, Scripted(FOLD)))
        visitor.deal()

    return deal


def saved_record(visitor, within):
    with visitor.page.expect_download() as download:
        visitor.button("Save", within).click()
    return Record.load(download.value.path())


def test_a_newcomer_finishes_a_basic_game_reviews_it_and_plays_again(visitor):
    page = visitor.page
    page.emulate_media(reduced_motion="no-preference")
    status = visitor.deal()
    while status != "game over":
        status = visitor.take_step()
    record = saved_record(visitor, "#summary")
    winner = record.players[record.replay().to_move]
    assert visitor.text("#summary-title").startswith(winner)

    visitor.button("Review", "#summary").click()
    expect(page.locator("#chart svg")).to_be_visible()
    assert visitor.text(".rival-hand").split() == record.replay(0).view(1).hand
    page.click("#costly-0")
    assert "Better:" in visitor.text("#message")
    page.reload()
    expect(page.locator("#message")).to_contain_text("Better:")
    assert saved_record(visitor, "#actions") == record

    visitor.button("Play again").click()
    expect(page.locator("body")).to_have_attribute("data-status", "your move")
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
    game = saved_record(visitor, "#summary").replay()
    assert (game.over, game.rules) == (True, Rules.from_variant("full", 4))
    assert sorted(hauls) == sorted(game.view(0).scored)
    shown = visitor.page.locator(".scoreboard span b").all_inner_texts()
    assert shown == [str(score) for score in game.scores]
    visitor.page.reload()
    visitor.await_status()
    assert visitor.page.locator("#log").evaluate("log => log.scrollTop") > 0


def test_a_move_is_built_explained_and_taken_back(visitor, seat_at):
    seat_at("basic", "O1 B2 | G1", "R2 | R7")
    visitor.page.set_viewport_size(PHONE)
    assert visitor.card("B2").get_attribute("aria-label") == (
        "blue 2, can go to your palette with a discard, can change the rule with a palette card"
    )
    visitor.card("B2").click()
    assert not visitor.overflows_sideways()
    visitor.page.click("#own-seat h2")
    assert "R7 beats your R2" in visitor.text("#message")
    expect(visitor.button("Confirm")).to_be_disabled()
    visitor.card("O1").click()
    assert "You would be winning with R2 B2" in visitor.text("#message")
    assert visitor.text("#rule h2") == "Most cards of one number wins"
    visitor.button("Take back").click()
    visitor.card("B2").click()
    assert (visitor.cards("#hand"), visitor.cards("#own-seat")) == (["B2", "O1"], ["R2"])

    visitor.button("Fold").click()
    visitor.button("Keep playing", "#fold").click()
    assert visitor.text("#log") == "No moves yet."
    visitor.button("Fold").click()
    assert visitor.pressing(visitor.button("Fold", "#fold").click) == "game over"


def test_the_keyboard_and_the_coach(visitor, seat_at):
    seat_at("basic", "R7 B2 O1 | G1", "R2 | V7")
    keyboard = visitor.page.keyboard
    keyboard.press("h")
    expect(visitor.page.locator(".suggestion")).to_have_count(3)
    assert visitor.text("#suggestion-0").split()[:2] == ["palette", "R7"]
    keyboard.press("Enter")
    assert visitor.cards("#own-seat") == ["R2", "R7"]
    keyboard.press("Escape")
    expect(visitor.card("R7")).to_be_focused()
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "p", "Space"):
        keyboard.press(key)
    assert visitor.pressing(lambda: keyboard.press("Enter")) == "game over"
    assert "You played B2 and changed the rule to orange with O1" in visitor.text("#log")


def test_each_action_is_guided(visitor, seat_at):
    def play(card, prompt, to_palette=False):
        visitor.card(card).click()
        if to_palette:
            visitor.button("To palette").click()
        visitor.pressing(visitor.button("Confirm").click)
        assert prompt in visitor.text("#message")

    seat_at("actions", "R5 R1 V4 | G1", "V6 | B7 I2")
    play("R5", "Your 5 acts", to_palette=True)
    play("R1", "Your 1 acts")
    assert visitor.cards("#rivals .slot:has(.wanted)") == ["B7", "I2"]
    play("B7", "You are winning")
    assert visitor.cards("#deck") == ["B7"]
    assert visitor.pressing(visitor.button("End turn").click) == "game over"

    visitor.page.evaluate("sessionStorage.clear()")
    seat_at("actions", "R7 V4 | G1", "R2 G3 | B7")
    play("R7", "Your 7 acts", to_palette=True)
    assert visitor.cards("#own-seat .slot:has(.wanted)") == ["G3", "R2"]
    play("G3", "You are winning")

    visitor.page.evaluate("sessionStorage.clear()")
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
    second.button("Deal", "#setup").click()
    second.await_status()
    assert second.cards("#hand") == Game(Rules(), 4).view(0).hand
    visitor.take_step()
    assert visitor.text("#log").startswith(log)


def test_watching_and_a_refused_setting(visitor):
    page = visitor.page
    visitor.arrive(pace=2200)
    page.check("[name=players][value='3']")
    page.select_option("#seat-0", "random")
    page.select_option("#seat-2", "pimc")
    page.click("#deal")
    expect(page.locator("#setup-error")).to_contain_text("imc")
    page.select_option("#seat-2", "random")
    page.click("#deal")
    visitor.button("Pause").click()
    visitor.button("Next move").click()
    expect(page.locator("#log b").first).to_be_visible()
    visitor.button("Resume").click()
    visitor.button("Skip ahead").click()
    assert visitor.await_status() == "game over"
    assert saved_record(visitor, "#summary").players == ("random A", "greedy", "random B")


def test_a_saved_game_opens_and_its_names_stay_text(visitor, tmp_path):
    page, file = visitor.page, tmp_path / "game.json"
    visitor.arrive()
    file.write_text(RECORD.read_text().replace("canvas B7", "canvas V7"))
    page.set_input_files("#record-file", file)
    expect(page.locator("#setup-error")).to_contain_text("game.json: Round 1, move 3")

    name = "<i>R7</i>" * 20
    file.write_text(json.dumps({**json.loads(RECORD.read_text()), "players": ["Ann", name]}))
    page.set_input_files("#record-file", file)
    expect(page.locator("#rivals h2")).to_have_text(name)
    page.keyboard.press("End")
    assert visitor.text("#message") == "Ann wins the game"
    assert page.locator("i").count() == 0
    page.set_viewport_size(PHONE)
    assert not visitor.overflows_sideways()


def test_a_double_click_does_not_confirm_a_move(visitor, seat_at):
    seat_at("basic", "R1 G1 | B4", "V6 | R7")
    visitor.card("G1").click()
    visitor.button("Change rule").get_by_text("C", exact=True).dblclick()  # where Confirm appears
    visitor.button("Take back").click()
    assert visitor.cards("#hand") == ["R1", "G1"]


def test_a_lost_connection_can_be_retried(visitor):
    visitor.deal()
    visitor.page.route("**/move", lambda route: route.abort(), times=1)
    visitor.card("R7").click()
    visitor.button("To palette").click()
    visitor.button("Confirm").click()
    expect(visitor.page.locator("#message")).to_contain_text("The server does not answer")
    visitor.button("Try again").click()
    expect(visitor.page.locator("#message")).to_contain_text("Your turn")
    assert "R7" in visitor.cards("#hand")


def test_a_small_deck_is_played_and_proposed_again(visitor):
    visitor.arrive()
    expect(visitor.page.locator("[name=deck][value='']")).to_be_checked()
    status = visitor.deal(deck="mini")
    assert visitor.text("#setting").endswith("4 colours, 1 to 3")
    expect(visitor.page.locator("#rule-list li")).to_have_count(4)
    while status != "game over":
        status = visitor.take_step()
    assert saved_record(visitor, "#summary").rules == Rules.from_variant("mini")
    visitor.page.keyboard.press("Escape")
    visitor.page.get_by_role("button", name="New game").first.click()
    expect(visitor.page.locator("[name=deck][value=mini]")).to_be_checked()
