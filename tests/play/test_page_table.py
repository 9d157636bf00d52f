"""A game at a real table: entering it, and following it."""

import pytest
from playwright.sync_api import expect

from tests.play.test_page_screens import HIDDEN, overlapping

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
    assert visitor.cards("#picker") == ["R6", "V4"]
    expect(visitor.page.locator(".owned .label")).to_have_text(["Player 3"])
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


def on_a_phone(visitor):
    visitor.page.set_viewport_size({"width": 320, "height": 568})
    return visitor.page


def test_a_losing_card_is_played_anyway_and_the_refusal_covers_nothing(visitor):
    page = on_a_phone(visitor)
    visitor.follow(f"{DEAL} V4", players=3)
    visitor.tap("V1")
    visitor.press("To canvas", "#picker")
    visitor.sees("they would not be winning under violet", "#toast")
    assert overlapping(visitor, "#toast, .zone, #rule-line, #picker button") == []
    assert page.locator(".zone, #picker button").evaluate_all(HIDDEN) == []
    visitor.confirm("Played anyway", "#picker")
    expect(seat(visitor, 2)).to_contain_text("Out")
    visitor.sees("Violet", "#rule-line")


def test_a_double_tap_on_fold_puts_out_one_player(visitor):
    visitor.follow(f"{DEAL} V4", players=3)
    spot = visitor.spot(visitor.button("Fold", "#picker"))
    visitor.confirm("Fold", "#picker")
    visitor.page.wait_for_selector("#advice-0")
    visitor.pause(200)
    visitor.page.mouse.click(*spot)
    visitor.confirm("Undo", "#picker")
    assert visitor.step == 2
    expect(visitor.page.locator(".zone.out")).to_have_count(0)


def test_on_a_phone_any_earlier_step_is_corrected_redone_or_reviewed(visitor):
    page = on_a_phone(visitor)
    visitor.follow(DEAL)
    visitor.enter("G6", "To palette")
    visitor.enter("R7", "To palette")
    visitor.enter("G3", "To canvas")
    visitor.tap("I4")
    visitor.sees("It cannot be I4, which is in your hand", "#toast")

    visitor.press("Moves", "#zones")
    visitor.press("You held", "#moves")
    visitor.tap("I4 I3")
    page.reload()
    visitor.press("Confirm", "#picker")
    page.wait_for_selector(".following")
    visitor.press("Moves", "#zones")
    visitor.press("Player 2 played", "#moves")
    visitor.sees("Correcting", "#request")
    visitor.enter("R7 O7", "To palette")
    expect(seat(visitor, 1)).to_contain_text("O7R5")
    visitor.sees("Green", "#rule-line")

    visitor.confirm("Undo", "#picker")
    visitor.confirm("Undo", "#picker")
    page.reload()
    visitor.await_status()
    visitor.confirm("Redo", "#picker")
    visitor.press("Moves", "#zones")
    visitor.confirm("Redo: canvas", "#moves")
    visitor.tap("I4")
    expect(visitor.card("I4")).to_have_attribute("aria-pressed", "true")
    visitor.press("Moves", "#zones")
    visitor.press("Review", "#moves")
    visitor.sees("You chose palette G6")


def test_a_wrong_card_of_the_next_deal_is_replaced_in_its_place(visitor):
    visitor.follow(DEAL, "advanced")
    visitor.enter("", "Fold")
    visitor.tap("R5")
    visitor.sees("It cannot be R5, which is not in play", "#toast")
    visitor.enter("R1 R2 R3 R4 R6 R7 O1 B1 V1 R2 G2", "Confirm")
    expect(visitor.page.locator(".zone .chips")).to_have_text(["B1", "V1"])
    visitor.sees("G2", "#entry-2")


def test_the_editor_starts_from_the_chosen_setting_and_says_at_once_what_is_wrong(visitor):
    page = visitor.page
    visitor.follow(DEAL)
    visitor.press("New game", "header")
    visitor.choose("advanced", 3)
    visitor.press("At a real table", "#setup")
    expect(page.locator("#position-variant")).to_have_value("advanced")
    expect(page.locator("#zones .chip")).to_have_count(0)
    visitor.tap(f"{DEAL} V4")
    visitor.sees("leaves 25 in the deck", "#zones")
    visitor.press("Advice", "#picker")
    visitor.sees("Player 3 starts", "#toast")
    visitor.click("#zone-hand")
    visitor.tap("B1")
    visitor.sees("Your hand is full", "#toast")
    page.fill("#score-1", "7")
    visitor.press("Follow", "#picker")
    visitor.sees("choose Scored", "#toast")
    visitor.press("Help", "header")
    visitor.sees("Played anyway", "#help")


def test_a_rival_without_cards_is_asked_for_none(visitor):
    visitor.arrive()
    visitor.press("At a real table", "#setup")
    visitor.tap(DEAL)
    for _ in range(7):
        visitor.click("#fewer-1")
    visitor.press("Follow", "#picker")
    visitor.page.wait_for_selector(".following")
    visitor.enter("G6", "To palette")
    visitor.sees("Player 2: no card is left", "#request")
    assert visitor.cards("#picker") == []
