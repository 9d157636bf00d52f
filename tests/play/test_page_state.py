"""No game is lost, and the page is never left without a way on."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from red7_agents.play.host import Host
from red7_env import Rules
from red7_env.record import Record
from tests.games import played_out

pytestmark = pytest.mark.slow

RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"


def open_file(visitor, file):
    visitor.press("New game", "header")
    visitor.page.set_input_files("#record-file", file)
    visitor.page.wait_for_selector("#review")


def test_the_game_in_progress_is_reached_from_a_review_and_from_another_game(visitor):
    visitor.deal()
    hand = visitor.cards("#hand")
    open_file(visitor, RECORD)
    visitor.page.reload()
    visitor.press("Back to game", "header")
    visitor.sees("Your turn")
    assert visitor.cards("#hand") == hand

    visitor.press("New game", "header")
    visitor.choose("advanced")
    visitor.press("Deal", "#setup")
    visitor.sees("Advanced", "#setting")
    visitor.press("New game", "header")
    visitor.press("Your games", "#setup")
    visitor.press("Unfinished · basic", "#games")
    visitor.sees("Basic", "#setting")
    assert visitor.cards("#hand") == hand


def test_a_match_goes_on_after_the_server_restarts(visitor, server):
    visitor.deal("advanced")
    visitor.finish()
    visitor.next_round()
    hand, log = visitor.cards("#hand"), visitor.text("#log")
    server.stop()
    visitor.press("Fold")
    visitor.press("Fold", "#fold")
    visitor.sees("The server does not answer")
    server.start(Host())
    visitor.press("Try again")
    visitor.sees("Your turn")
    assert (visitor.cards("#hand"), visitor.text("#log")) == (hand, log)
    assert visitor.finish() == "round over"


def test_play_again_repeats_the_setting_that_is_shown(visitor, tmp_path):
    visitor.deal()
    visitor.press("New game", "header")
    visitor.choose(players=4, deck="tiny")
    visitor.press("Deal", "#setup")
    visitor.sees("need 12 cards", "#setup .error")
    visitor.press("Cancel", "#setup")
    visitor.finish()
    visitor.confirm("Play again", "#summary")
    assert visitor.text("#setting") == "Basic · 2 players"

    game = played_out(Rules.from_variant("full", 4, target=5))
    Record.from_game(game, ["Ann", "random", "random", "greedy"]).save(tmp_path / "full.json")
    open_file(visitor, tmp_path / "full.json")
    visitor.press("Play again", "#review")
    expect(visitor.page.locator("#rivals h2")).to_have_text(["random A", "random B", "greedy"])
    expect(visitor.page.locator("#review")).to_have_count(0)
    assert visitor.text("#setting") == "Full · round 1 · first to 5"


def test_a_watched_game_waits_for_a_dialog_and_stays_paused_through_a_reload(visitor):
    page, asked = visitor.page, []
    visitor.watch(2200, "full", 4)
    page.clock.install()
    page.on("request", lambda request: "advance" in request.url and asked.append(request))

    def waits():
        asked.clear()
        page.clock.run_for(10_000)
        page.wait_for_timeout(100)
        return not asked

    visitor.press("Slow", "#log-panel")
    page.clock.run_for(1000)
    visitor.press("Help", "header")
    assert waits()
    page.keyboard.press("Escape")
    page.locator("#help").wait_for(state="detached")
    assert not waits()
    visitor.press("Pause")
    page.reload()
    visitor.button("Resume").wait_for()
    assert waits()


def test_the_summary_comes_after_the_help_and_can_be_opened_again(visitor, seat_at):
    seat_at("advanced", "V1 | G1", "V2 | R7 O7 Y2 Y1 G3")
    held = []
    visitor.page.route("**/move", lambda route: held.append(route))
    visitor.press("Fold")
    visitor.press("Help", "header")
    visitor.pressing(held[0].continue_)
    visitor.press("Got it", "#help")
    visitor.press("See the table", "#summary")
    visitor.press("Result")
    visitor.sees("rival wins round 1", "#summary")


@pytest.mark.parametrize("route", ["**/api/setup", "**/api/games/*"])
def test_a_request_that_fails_during_a_reload_can_be_tried_again(visitor, route):
    visitor.deal()
    hand = visitor.cards("#hand")
    visitor.page.route(route, lambda request: request.abort(), times=1)
    visitor.page.reload()
    visitor.press("Try again", "#failed")
    visitor.await_status()
    visitor.sees("Your turn")
    assert visitor.cards("#hand") == hand


def test_escape_does_not_leave_an_empty_page(visitor):
    visitor.arrive()
    visitor.keys("Escape", "Escape", "Escape")
    visitor.press("Your games", "#setup")
    visitor.sees("is kept here", "#games")
    visitor.keys("Escape")
    visitor.press("Deal", "#setup")
    assert visitor.await_status() == "your move"


def test_the_page_says_while_it_cannot_save(visitor, full_disk):
    visitor.deal()
    with full_disk():
        visitor.take_step()
        visitor.sees("No space left on device", "#unsaved")
    visitor.page.reload()
    visitor.await_status()
    expect(visitor.page.locator("#unsaved")).to_have_count(0)


def test_the_page_asks_who_plays_on_for_an_opponent_that_is_gone(visitor, server):
    server.folder.mkdir()
    kept = RECORD.with_name("kept_game_v1.json").read_text().replace("greedy", "mine")
    (server.folder / f"{'a' * 32}.json").write_text(kept)
    visitor.arrive()
    visitor.press("Your games", "#setup")
    visitor.press("You, mine", "#games")
    visitor.sees("This game is against mine", "#failed")
    visitor.page.select_option("#opponent", "random")
    visitor.press("Play on", "#failed")
    visitor.sees("random", "#rivals")
