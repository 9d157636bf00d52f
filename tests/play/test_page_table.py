"""A game at a real table: entering it, and following it."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

DEAL = "G6 Y5 I4 G3 V3 O2 G1 Y2 R5"


def seat(visitor, index):
    return visitor.page.locator(f"#zones [data-seat='{index}']")


def test_a_game_is_followed_in_few_taps_with_refusals_and_undo(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 320, "height": 568})
    visitor.follow(DEAL)
    expect(page.locator(".advice li")).to_have_count(3)
    visitor.click("#all-advice")
    expect(page.locator(".advice li").last).to_contain_text("fold")

    page.evaluate("window.taps = 0; addEventListener('click', () => taps++)")
    visitor.enter("O2 V3", "Confirm")
    visitor.enter("O5 R2", "Confirm")
    assert page.evaluate("taps") == 6
    expect(seat(visitor, 1)).to_have_text("Player 2R5O55 cards")
    visitor.press("Undo", "#picker")
    visitor.sees("Player 2: tap", "#request")
    visitor.tap("B7")
    visitor.press("To canvas", "#picker")
    visitor.sees("they would not be winning under blue", "#toast")
    visitor.enter("B7 R2", "To canvas")
    expect(seat(visitor, 1)).to_have_text("Player 2R56 cards")

    page.reload()
    visitor.sees("palette G6", "#advice-0")
    visitor.pressing(lambda: visitor.click("#advice-0"))
    expect(seat(visitor, 0)).to_contain_text("G6")
    visitor.enter("", "Fold")
    visitor.sees("You win the game", "#request")
    visitor.press("Review", "#picker")
    visitor.sees("You chose palette O2, canvas V3")
    visitor.press("New game", "header")
    visitor.press("Your games", "#setup")
    visitor.press("At a real table for 2", "#games")
    visitor.press("Next game", "#picker")
    expect(page.locator("#zone-hand")).to_have_text("Your hand")


def test_a_match_asks_for_actions_draws_and_the_next_deal(visitor):
    visitor.follow(f"{DEAL} V4", "full", 3)
    visitor.sees("Player 3: tap", "#request")
    visitor.enter("R6", "To palette")
    visitor.enter("G1", "To palette")
    assert visitor.cards("#picker") == ["R5", "R6", "V4"]
    visitor.enter("R6", "To the deck")
    visitor.enter("V3", "To canvas")
    expect(seat(visitor, 1)).to_have_attribute("aria-current", "true")  # R6 is known to be drawn
    visitor.enter("", "Fold")
    expect(seat(visitor, 1)).to_contain_text("Out")
    visitor.enter("", "Fold")
    expect(seat(visitor, 0)).to_contain_text("3 pts")

    visitor.enter(DEAL.replace("G1", "B1").replace("Y2", "B2") + " V7", "Confirm")
    visitor.sees("round 2", "#setting")
    visitor.enter("V3", "To canvas")
    visitor.sees("the card that you drew", "#request")
    visitor.pressing(lambda: visitor.tap("R1"))
    expect(seat(visitor, 0)).to_contain_text("7 cards")


def test_a_position_keeps_its_cards_its_rule_and_each_rivals_count(visitor):
    page = visitor.page
    visitor.arrive()
    visitor.press("At a real table", "#setup")
    visitor.tap("G6 Y5")
    visitor.click("#zone-palette-1")
    visitor.tap("R5")
    visitor.click("#fewer-1")
    visitor.tap("R4 R3")
    expect(page.locator("output")).to_have_text("4 cards")

    visitor.tap("G6")
    visitor.sees("G6 has moved from: Your hand", "#picker > p")
    visitor.tap("G6")
    expect(page.locator("#zone-hand .chip")).to_have_text(["G6", "Y5"])
    expect(visitor.card("G6")).to_have_css("opacity", "1")

    visitor.click("#zone-canvas")
    visitor.tap("O3 G1 O3 O3")
    visitor.sees("Green rule", "#rule-picker")
    visitor.click("#rule-orange")
    visitor.sees("G1 is on top of the canvas", "#rule-picker")

    entered = visitor.text("#zones")
    visitor.press("Clear", "#picker")
    visitor.press("Undo", "#picker")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator("#zones")).to_have_text(entered, use_inner_text=True)


def test_a_game_is_joined_by_a_tap_on_the_advice_for_a_position(visitor):
    visitor.arrive()
    visitor.press("At a real table", "#setup")
    for zone, cards in {"hand": "R7 G1", "palette-0": "V2", "palette-1": "Y6 B1"}.items():
        visitor.click(f"#zone-{zone}")
        visitor.tap(cards)
    visitor.press("Advice", "#picker")
    visitor.press("Play on", "#advice")
    visitor.press("Back to position", "header")
    visitor.press("Advice", "#picker")
    visitor.click("#advice-0")
    expect(seat(visitor, 0)).to_have_text("YouR7V21 card")
    expect(seat(visitor, 1)).to_have_text("Player 2Y6B16 cards")
