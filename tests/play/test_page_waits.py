"""No wait is silent."""

import threading
from pathlib import Path
from queue import Queue

import pytest
from playwright.sync_api import expect

from red7_agents.play import review
from red7_agents.play.web import reviews
from red7_env import text_to_action
from tests.play.visitor import PHONE

pytestmark = pytest.mark.slow

RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"


class SlowCoach:
    """While it is `slow`, a review stays at its second move. `ends` tells how each one ended."""

    def __init__(self):
        self.quick, self.ends = threading.Event(), Queue()

    def slowed(self, make_review):
        def make(game, coach, progress):
            def dawdle(done, total):
                progress(done, total)
                while done == 1 and not self.quick.wait(0.05):
                    progress(done, total)

            end = "cancelled"
            try:
                made, end = make_review(game, coach, dawdle), "made"
                return made
            finally:
                self.ends.put(end)

        return make

    def last_review(self):
        return self.ends.get(timeout=60)


@pytest.fixture
def coach(server, monkeypatch):
    slow = SlowCoach()
    for name in ("review_of", "review_of_followed"):
        monkeypatch.setattr(reviews, name, slow.slowed(getattr(review, name)))
    yield slow
    slow.quick.set()


def shows_progress(visitor):
    visitor.sees("1 of ", "#progress")
    expect(visitor.page.locator("dialog")).to_have_count(1)


def test_a_review_shows_its_progress_on_every_way_in_and_leaving_cancels_it(visitor, coach):
    page = visitor.page
    visitor.deal()
    visitor.finish()
    visitor.press("Review", "#summary")
    shows_progress(visitor)
    visitor.press("Cancel", "#progress")
    assert coach.last_review() == "cancelled"
    visitor.press("Review", "#summary")
    shows_progress(visitor)
    coach.quick.set()
    page.wait_for_selector("#review")
    assert coach.last_review() == "made"

    coach.quick.clear()
    page.reload()
    shows_progress(visitor)
    page.go_back()
    assert coach.last_review() == "cancelled"
    page.wait_for_selector("#summary")
    page.go_forward()
    shows_progress(visitor)
    page.reload()
    assert coach.last_review() == "cancelled"
    shows_progress(visitor)
    visitor.keys("Escape")
    page.wait_for_selector("#setup")


def test_back_while_a_file_loads_stays_there(visitor, coach):
    page = visitor.page
    page.set_viewport_size(PHONE)
    visitor.deal()
    visitor.press("New game", "header")
    page.set_input_files("#record-file", RECORD)
    shows_progress(visitor)
    page.go_back()
    assert coach.last_review() == "cancelled"
    visitor.press("Deal", "#setup")
    assert visitor.await_status() == "your move"


def test_the_review_of_a_followed_game_shows_its_progress(visitor, coach):
    visitor.follow("G6 Y5 I4 G3 V3 O2 G1 Y2 R5")
    visitor.enter("G6", "To palette")
    visitor.press("Review", "#log-panel")
    shows_progress(visitor)


def test_an_agent_that_hangs_and_a_slow_answer_in_a_dialog_get_a_notice(visitor):
    page, held = visitor.page, []
    page.route("**/advance", lambda route: held.append(route))
    visitor.watch(0)
    expect(page.locator("#waiting")).to_have_css("opacity", "1")
    page.route("**/games?*", lambda route: held.append(route))
    visitor.press("New game", "header")
    visitor.press("Your games", "#setup")
    expect(page.locator("#setup #waiting")).to_have_css("opacity", "1")


def test_a_failed_hint_is_forgotten_and_the_rivals_whole_turn_is_told(visitor, seat_at):
    moves = map(text_to_action, ["palette R7", "canvas V6", "end turn"])
    seat_at("full", "O6 G1 | R7 B4", "Y5 | V6 B1", moves, deck="G2 G3", rule="indigo")
    visitor.page.route("**/hint", lambda route: route.abort(), times=1)
    visitor.press("Hint")
    visitor.sees("The server does not answer", "#toast")
    visitor.tap("O6")
    visitor.press("To palette")
    visitor.confirm()
    visitor.sees("played R7, then changed the rule to violet with V6 from the palette and drew")
    expect(visitor.page.locator("#toast")).to_have_count(0)
