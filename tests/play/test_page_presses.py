"""A press goes to the control that it was aimed at, and a key to the card that looks chosen."""

import pytest
from playwright.sync_api import expect

from red7_env import text_to_action
from tests.play.visitor import PHONE

pytestmark = pytest.mark.slow


def click_again(visitor, spot, after):
    """The second click of a double click, as the mouse reports it."""
    visitor.pause(after)
    visitor.page.mouse.move(*spot)
    visitor.page.mouse.down(click_count=2)
    visitor.page.mouse.up(click_count=2)


@pytest.mark.parametrize("gap", [120, 480])
@pytest.mark.parametrize(
    ("variant", "onward"), [("basic", "Play again"), ("advanced", "Next round")]
)
def test_a_double_click_on_the_last_fold_leaves_the_result(visitor, seat_at, variant, onward, gap):
    seat_at(variant, "V1 | G1", "V2 | R7 O7 Y2 Y1 G3")
    visitor.press("Fold")
    new_button = visitor.button(onward, "#summary")
    step = new_button.wait_for() or visitor.step
    click_again(visitor, visitor.spot(new_button), gap)
    expect(new_button).to_be_enabled()
    assert visitor.step == step
    visitor.confirm(onward, "#summary")
    assert visitor.step != step


def test_enter_twice_on_the_last_fold_leaves_the_result(visitor, seat_at):
    seat_at("basic", "V1 | G1", "V2 | R7 O7 Y2 Y1 G3")
    visitor.keys("Enter")
    again = visitor.button("Play again", "#summary")
    expect(again).to_be_focused()
    visitor.pause(150)
    visitor.page.keyboard.press("Enter")
    expect(again).to_be_enabled()
    visitor.sees("You had no winning move", "#summary")


def test_a_double_click_does_not_confirm_but_a_quick_second_click_does(visitor, seat_at):
    seat_at("basic", "R1 G1 | B4", "V6 | R7")
    visitor.page.set_viewport_size({"width": 375, "height": 740})
    visitor.click(visitor.card("G1"))
    spot = visitor.spot(visitor.button("Change rule"))
    visitor.press("Change rule")
    click_again(visitor, spot, after=150)
    expect(visitor.button("Confirm")).to_be_enabled()
    assert visitor.pressing(lambda: click_again(visitor, spot, after=250)) == "game over"


@pytest.mark.parametrize("name", ["Pause", "Skip ahead"])
def test_a_press_that_spans_an_agents_move_acts(visitor, name):
    visitor.watch(500, "full", 4)
    button, mouse = visitor.button(name), visitor.page.mouse
    visitor.pause()
    mouse.move(*visitor.spot(button))
    mouse.down()
    visitor.page.wait_for_selector(f"#frame:not([data-step='{visitor.step}'])")
    mouse.up()
    visitor.page.wait_for_selector("#pause:text('Resume'), #skip[aria-disabled], #summary")


def test_resume_takes_one_click_and_skipping_can_be_ended(visitor):
    visitor.watch(2200, "full", 4)
    visitor.page.route("**/advance", lambda route: None)  # so that the round cannot end
    skip = visitor.button("Skip ahead")
    visitor.press("Pause")
    spot = visitor.spot(visitor.button("Resume"))
    visitor.press("Resume")
    click_again(visitor, spot, after=150)
    expect(visitor.button("Pause")).to_be_visible()
    expect(skip).to_be_enabled()

    visitor.click(skip)
    expect(skip).to_be_disabled()
    visitor.press("Normal", "#log-panel")
    visitor.click(skip)
    visitor.press("Pause")
    visitor.press("Resume")
    expect(skip).to_be_enabled()


def test_a_double_click_on_play_again_deals_one_game(visitor, server):
    visitor.deal()
    visitor.finish()
    again = visitor.button("Play again", "#summary")
    again.wait_for()
    visitor.pause()
    visitor.pressing(again.dblclick)
    assert len(list(server.folder.glob("*.json"))) == 2


def test_a_move_that_is_on_its_way_cannot_be_taken_back(visitor, seat_at):
    seat_at("basic", "R7 G1 | B4", "V6 | Y6")
    held = []
    visitor.page.route("**/move", lambda route: held.append(route))
    visitor.click(visitor.card("R7"))
    visitor.press("To palette")
    visitor.press("Confirm")
    for control in (visitor.button("Take back"), visitor.card("R7")):
        expect(control).to_be_disabled()
        visitor.pause()
        visitor.page.mouse.click(*visitor.spot(control))
    visitor.keys("Escape", "Backspace")
    assert visitor.cards("#own-seat") == ["V6", "R7"]
    visitor.pressing(held[0].continue_)
    visitor.sees("You played R7", "#log")


def test_p_on_a_second_card_plays_that_card(visitor, seat_at):
    seat_at("basic", "R7 O7 G1 | B4", "V2 | Y6")
    visitor.keys("ArrowRight", "p", "ArrowRight")
    expect(visitor.card("O7")).to_be_focused()
    visitor.keys("p", "Enter")
    visitor.sees("You played O7", "#log")
    assert visitor.cards("#hand") == ["R7", "G1"]


def test_the_held_card_is_the_chosen_one_until_another_gets_the_ring(visitor, seat_at):
    seat_at("basic", "R7 O7 Y6 G5 V1 | B4", "V2 | Y1")
    visitor.keys(*["ArrowRight"] * 4, "Space")
    visitor.sees("Where does G5 go?")
    visitor.keys("ArrowRight", "c")
    assert visitor.cards("#canvas") == ["G5"]

    visitor.keys("Escape", "Space")
    while not visitor.card("V1").evaluate("card => card === document.activeElement"):
        visitor.keys("Shift+Tab")
    expect(visitor.page.locator(".held")).to_have_count(0)
    visitor.keys("c")
    assert visitor.cards("#canvas") == ["V1"]


def test_enter_still_confirms_after_a_click_on_the_pace_or_the_help(visitor, seat_at):
    seat_at("basic", "R7 O7 G1 | B4", "V2 | Y6")
    visitor.keys("ArrowRight", "p")
    visitor.press("No pauses", "#log-panel")
    visitor.press("Help", "header")
    visitor.keys("Escape")
    expect(visitor.button("Confirm")).to_be_focused()
    visitor.keys("Enter")
    visitor.sees("You played R7", "#log")


def test_the_keys_work_after_the_pace_or_the_reviewed_player_is_changed(visitor):
    visitor.deal()
    visitor.press("No pauses", "#log-panel")
    visitor.keys("h")
    expect(visitor.page.locator(".suggestion").first).to_be_focused()
    visitor.finish()
    visitor.press("Review", "#summary")
    visitor.press("greedy", "#review")
    visitor.keys("ArrowRight")
    assert visitor.step == 1
    visitor.page.focus("#review-step")
    visitor.keys("ArrowRight")
    assert visitor.step == 2


def test_a_card_is_dragged_double_clicked_or_put_in_place_of_a_refused_one(visitor, seat_at):
    seat_at("basic", "R7 G1 I1 | B4", "V2 | Y5")
    visitor.card("G1").drag_to(visitor.page.locator("#canvas"))
    assert visitor.cards("#canvas") == ["G1"]
    visitor.press("Take back")
    visitor.pause()
    visitor.card("R7").dblclick()
    assert visitor.cards("#own-seat") == ["V2", "R7"]
    visitor.press("Take back")

    visitor.tap("I1")
    visitor.press("To palette")
    visitor.tap("R7")
    assert (visitor.cards("#own-seat"), visitor.cards("#canvas")) == (["V2", "R7"], [])
    expect(visitor.button("Confirm")).to_be_enabled()


def drag_by_finger(visitor, card, target):
    touch = visitor.page.context.new_cdp_session(visitor.page)
    (x0, y0), (x1, y1) = visitor.spot(card), visitor.spot(target)
    path = [{"x": x0 + (x1 - x0) * n / 4, "y": y0 + (y1 - y0) * n / 4} for n in range(5)]
    for kind, point in zip(["Start", *["Move"] * 4, "End"], [*path, None], strict=True):
        points = [point] if point else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})


@pytest.mark.parametrize("by", ["mouse", "finger"])
def test_a_drag_replaces_moves_or_takes_back_a_placed_card(visitor, seat_at, by):
    seat_at("basic", "R7 O7 G1 | B4", "V2 | Y5")
    visitor.page.set_viewport_size(PHONE)

    def drag(card, place, palette, canvas):
        card, place = visitor.card(card), visitor.page.locator(place)
        card.drag_to(place) if by == "mouse" else drag_by_finger(visitor, card, place)
        expect(visitor.page.locator("#dragged, .held")).to_have_count(0)
        assert (visitor.cards("#own-seat"), visitor.cards("#canvas")) == (palette, canvas)

    drag("R7", "#own-seat", ["V2", "R7"], [])
    drag("O7", "#own-seat", ["V2", "O7"], [])
    drag("O7", "#canvas", ["V2"], ["O7"])
    drag("O7", "#rivals", ["V2"], ["O7"])
    drag("O7", "#hand", ["V2"], [])
    assert visitor.page.evaluate("scrollY") == 0


def test_a_rivals_card_comes_from_their_seat_and_then_tab_is_on_the_hand(visitor, seat_at):
    seat_at("basic", "O7 G1 | R7 B4", "V2 | Y5", [text_to_action("palette R7")])
    page = visitor.page
    page.set_viewport_size(PHONE)
    page.emulate_media(reduced_motion="no-preference")
    page.evaluate("""() => {
      Element.prototype.animate = function ([{ transform }]) {
        const [dx, dy] = transform.match(/-?[\\d.]+/g).map(Number);
        const { x, y } = this.getBoundingClientRect();
        const seat = document.elementFromPoint(x + dx + 1, y + dy + 1)?.closest(".seat");
        if (this.dataset.card == "R7") window.source ??= seat?.dataset.seat ?? "elsewhere";
      };
    }""")
    visitor.keys("ArrowRight", "p")
    visitor.confirm()
    assert page.evaluate("source") == "1"
    visitor.keys("Tab")
    expect(visitor.card("G1")).to_be_focused()
