"""Advice on a position that is tapped in, and playing on from one."""

import pytest
from playwright.sync_api import expect

from red7_agents.play.reasons import reasons_for
from red7_env import Rules, View, action_to_text
from tests.play.doubles import COACH

pytestmark = pytest.mark.slow


def enter(visitor, **zones):
    for zone, cards in zones.items():
        visitor.click(f"#zone-{zone.replace('_', '-')}")
        for card in cards.split():
            visitor.click(visitor.card(card))


def test_a_position_is_tapped_in_on_a_phone_advised_on_and_played(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 320, "height": 568})
    visitor.arrive()
    visitor.press("At a real table", "#setup")
    page.select_option("#position-players", "3")
    enter(visitor, hand="O1 B2 G7 G7 V3", palette_0="R2", palette_1="R7", canvas="V3")
    visitor.press("Advice", "#picker")
    visitor.sees("The third player's palette is empty", "#toast")
    enter(visitor, palette_2="Y5")
    visitor.sees("Violet rule", "#rule-picker")
    visitor.click("#rule-red")
    for seat in "111111" + "22222":
        visitor.click(f"#fewer-{seat}")
    page.reload()
    visitor.press("Advice", "#picker")

    seen = {
        "hand": ["O1", "B2"],
        "palettes": [["R2"], ["R7"], ["Y5"]],
        "hand_sizes": [2, 1, 2],
        "canvas": ["V3"],
    }
    view = View.from_position(Rules(3), {**seen, "rule": "red", "to_move": 0})
    actions = [advice.action for advice in COACH.rank(view)]
    expect(page.locator("#advice li div > b")).to_have_text([*map(action_to_text, actions)])
    expect(page.locator("#advice li p")).to_have_text(reasons_for(view, actions))

    visitor.press("Play on", "#advice")
    visitor.sees("Your turn")
    assert (visitor.cards("#hand"), visitor.cards("#rivals")) == (["B2", "O1"], ["R7", "Y5"])
    assert visitor.finish() == "game over"


def test_each_suggestion_of_a_hint_says_why(visitor, seat_at):
    seat_at("basic", "R7 B2 O1 | G1", "R2 | V7")
    visitor.press("Hint")
    shown = visitor.page.locator("#reason")
    expect(shown).to_contain_text("The chance that the next player has a reply is")
    first = shown.inner_text()
    visitor.page.hover("#suggestion-2")
    expect(shown).not_to_have_text(first)
    last = shown.inner_text()
    visitor.keys("Enter")
    assert visitor.text("#message .detail") == last


def test_a_review_plays_on_from_any_step_in_any_seat(visitor):
    visitor.deal()
    visitor.finish()
    record = visitor.saved_record("#summary")
    visitor.press("Review", "#summary")
    visitor.press("greedy", "#review")
    visitor.keys("End")
    expect(visitor.button("Play on as greedy")).to_be_disabled()
    visitor.keys("Home", "ArrowRight", "ArrowRight")
    visitor.press("Play on as greedy")
    expect(visitor.page.locator("#frame")).to_have_attribute("data-status", "your move")
    assert visitor.cards("#hand") == record.replay(2).view(1).hand
    expect(visitor.page.locator("#log li b")).to_have_text(["You", "pretrained"])
