"""What a move needs is in view together, on any screen."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from red7_env import Game, Rules, text_to_action
from red7_env.record import Record
from tests.games import played_out, position
from tests.play.doubles import Scripted, table_at

pytestmark = pytest.mark.slow

SIZES = [
    *[(320, 568), (360, 640), (375, 553), (390, 664), (568, 320), (667, 375), (844, 390)],
    *[(768, 1024), (1024, 768), (1280, 800), (1366, 650)],
]
HANDS = "R7 O5 Y3 G1 B2 I4 V6 | R1 O1 | Y1 B1 I1 | V1"
PALETTES = (
    "R2 R3 R4 R5 O2 O3 O4 Y2 V4 | G2 G3 G4 G5 G6 Y4 Y5 Y6 | B3 B4 B5 B6 B7 O6 | I2 I3 I5 I6 V2"
)

# The parts whose corners are off the screen, cut off, or under something else.
HIDDEN = """parts => parts.filter(part => {
  const { left, right, top, bottom } = part.getBoundingClientRect();
  return [[left + 6, top + 6], [right - 6, bottom - 6]].some(([x, y]) => {
    const above = document.elementFromPoint(x, y);
    const pastRoundCorner = above?.contains(part) && part.matches("button, .tag");
    return !(part.contains(above) || pastRoundCorner);
  });
}).map(part => part.outerHTML.slice(0, 90))"""
BOXES = "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
CUT = "parts => parts.filter(p => p.scrollWidth > p.clientWidth).map(p => p.textContent)"
PHONES = [(320, 568), (360, 640), (640, 360)]
# Text that is wider than a box around it, or taller than one that does not scroll to it.
SPILLED = """() => {
  const root = document.querySelector("dialog[open]") ?? document.body;
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), spilled = [];
  for (let text; (text = texts.nextNode()); ) {
    const owner = text.parentElement, range = new Range();
    if (!text.data.trim() || !owner.checkVisibility() || owner.closest(".art, svg")) continue;
    range.selectNodeContents(text);
    const ink = range.getBoundingClientRect();
    let scrolls = false;
    for (let part = owner; part && ink.width; part = part != root && part.parentElement) {
      const style = getComputedStyle(part), box = part.getBoundingClientRect();
      if (style.clipPath != "none" || style.position == "fixed" && part != root) break;
      if (["inline", "contents"].includes(style.display)) continue;
      scrolls ||= style.overflowY == "auto";
      const wide = ink.left < box.left - 1 || ink.right > Math.min(box.right, innerWidth) + 1;
      const tall = !scrolls && (ink.top < box.top - 3 || ink.bottom > box.bottom + 3);
      if (wide || tall) spilled.push(`${text.data} in ${part.cloneNode().outerHTML}`);
    }
  }
  return spilled;
}"""


def each_size(visitor, sizes=SIZES):
    for width, height in sizes:
        visitor.page.set_viewport_size({"width": width, "height": height})
        yield width, height


def overlapping(visitor, selector):
    boxes = visitor.page.locator(selector).evaluate_all(BOXES)
    assert boxes
    return [
        (a, b)
        for a, b in combinations(boxes, 2)
        if min(a["right"], b["right"]) - max(a["left"], b["left"]) > 0.5
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.5
    ]


def check_table(visitor):
    needed = "#hand .card, #hand .tag, #own-seat .card, #prompt, #actions button"
    for size in each_size(visitor):
        visitor.page.evaluate("scrollTo(0, 0)")
        assert visitor.page.locator(needed).evaluate_all(HIDDEN) == [], size
        words = visitor.page.locator("#message, #message > div > :first-child")
        message, title = words.evaluate_all(BOXES)
        assert title["top"] >= message["top"] - 1 and title["bottom"] <= message["bottom"] + 1, size
        assert overlapping(visitor, "#hand .card, #hand .tag, #own-seat .card, #prompt") == [], size
        assert overlapping(visitor, "#rivals .card[data-card]") == [], size
        assert not visitor.overflows_sideways(), size


def test_hand_tags_palette_and_prompt_are_in_view_at_each_step_of_a_move(visitor, seat_at):
    seat_at("full", HANDS, PALETTES, scores=[12, 25, 3, 18], rule="orange", deck="G7 I7")
    check_table(visitor)
    for size in each_size(visitor):
        expect(visitor.card("R7").locator(".power"), str(size)).to_be_visible()
    visitor.press("Hint")
    visitor.page.wait_for_selector(".suggestion")
    check_table(visitor)
    visitor.click(visitor.card("R7"))
    check_table(visitor)
    visitor.press("To palette")
    check_table(visitor)
    visitor.confirm()
    check_table(visitor)
    for size in each_size(visitor):
        widths = [box["width"] for box in visitor.page.locator(".wanted").evaluate_all(BOXES)]
        assert min(widths) >= 40, size


TABLE = "#rivals .card[data-card], #rivals h2, .rival-hand, #centre .card, #standing, #hand .card"
SCROLLED = "part => part.scrollHeight > part.clientHeight + 1"


@pytest.mark.parametrize("variant", ["advanced", "full"])
def test_a_hint_moves_and_hides_nothing_and_is_whole(visitor, seat_at, variant):
    seat_at(variant, HANDS, PALETTES, scores=[12, 25, 3, 18], rule="orange", deck="G7 I7")
    table = visitor.page.locator(TABLE)
    before = [table.evaluate_all(BOXES) for _ in each_size(visitor)]
    visitor.press("Hint")
    visitor.page.wait_for_selector(".suggestion")
    for size, boxes in zip(each_size(visitor), before, strict=True):
        assert table.evaluate_all(BOXES) == boxes, size
        assert visitor.page.locator(f"{TABLE}, .suggestion").evaluate_all(HIDDEN) == [], size
        for part in ("#rivals", "#message"):
            assert not visitor.page.locator(part).evaluate(SCROLLED), (size, part)


def test_four_players_are_in_view_in_a_review(visitor, tmp_path):
    game = played_out(Rules.from_variant("full", 4, target=5))
    Record.from_game(game, ["You", *["pretrained"] * 3]).save(tmp_path / "game.json")
    visitor.arrive()
    visitor.page.set_input_files("#record-file", tmp_path / "game.json")
    visitor.click("#costly-0")
    for size in each_size(visitor):
        assert not visitor.page.locator("#rivals").evaluate(SCROLLED), size
        assert visitor.page.locator("#actions button").evaluate_all(HIDDEN) == [], size


def test_a_phone_leads_to_the_rules_and_nothing_is_painted_over_the_table(visitor):
    visitor.deal()
    expect(visitor.page.locator("#rivals")).to_have_css("background-image", "none")
    visitor.page.set_viewport_size({"width": 320, "height": 568})
    visitor.press("Rules", "#centre")
    expect(visitor.page.locator("#rule-list")).to_be_in_viewport(ratio=0.99)
    visitor.press("Help", "header")
    visitor.sees("Longest run of numbers", "#help")


def test_a_rival_keeps_the_letter_of_its_name(visitor):
    visitor.arrive()
    visitor.choose("full", 4)
    for seat in "123":
        visitor.page.select_option(f"#seat-{seat}", "pretrained")
    for size in each_size(visitor):
        assert visitor.page.locator("#setup :is(label, select, small)").evaluate_all(CUT) == [], (
            size
        )
    visitor.press("Deal", "#setup")
    visitor.await_status()
    letters = visitor.page.locator("#rivals h2 .stem + span")
    for size in each_size(visitor):
        stems = visitor.page.locator("#rivals .stem").evaluate_all(BOXES)
        assert [letter.strip() for letter in letters.all_inner_texts()] == ["A", "B", "C"]
        assert min(stem["width"] for stem in stems) > 40, size
        assert overlapping(visitor, "#rivals :is(h2 span, .score, .badge)") == [], size


def test_a_position_can_be_entered_on_any_screen(visitor):
    visitor.arrive()
    visitor.press("At a real table", "#setup")
    for size in each_size(visitor):
        parts = visitor.page.locator("#picker button, #zone-hand")
        assert parts.evaluate_all(HIDDEN) == [], size
        assert min(box["height"] for box in parts.evaluate_all(BOXES)) >= 24, size
        assert not visitor.overflows_sideways(), size


def test_a_new_screen_opens_at_its_top(visitor):
    visitor.page.set_viewport_size({"width": 320, "height": 568})
    visitor.deal()
    visitor.finish()
    visitor.press("Review", "#summary")
    visitor.press("Play again", "#review")
    visitor.sees("Your turn")
    expect(visitor.page.locator("#rivals")).to_be_in_viewport(ratio=0.99)


def check_text(visitor, in_view=None):
    for size in each_size(visitor, PHONES):
        visitor.page.evaluate("scrollTo(0, 0)")
        assert visitor.page.evaluate(SPILLED) == [], size
        if in_view:
            assert visitor.page.locator(in_view).count()
            assert visitor.page.locator(in_view).evaluate_all(HIDDEN) == [], size


def test_no_text_is_cut_in_a_game(visitor, host, monkeypatch):
    more = {"scores": [12, 25, 3, 18], "rule": "yellow", "deck": "G7 I7", "known": ["R1"]}
    game = Game.from_position(Rules.from_variant("full", 4), position(HANDS, PALETTES, **more))
    table = table_at(game, *[Scripted(*[text_to_action("fold")] * 3)] * 3)
    table.names[1:] = [f"pretrained-v1 {letter}" for letter in "ABC"]
    monkeypatch.setattr(host, "open_table", lambda *_: table)
    visitor.arrive()
    check_text(visitor)
    visitor.deal()
    check_text(visitor, "#standing .chip")
    chip, count = visitor.page.locator(".rival-hand:has(.chip) > :visible").evaluate_all(BOXES)
    assert count["left"] - chip["right"] >= 5 or count["top"] >= chip["bottom"] - 1
    visitor.press("Hint")
    visitor.page.wait_for_selector(".suggestion")
    check_text(visitor)
    assert min(b["height"] for b in visitor.page.locator(".suggestion").evaluate_all(BOXES)) >= 44

    held = []
    visitor.page.route("**/advance", lambda route: held.append(route), times=1)
    visitor.press("Fold")
    visitor.press("Fold", "#fold")
    visitor.page.wait_for_selector("#near-pace-0")
    check_text(visitor, "#from-sidebar button")
    held[0].continue_()
    visitor.page.wait_for_selector("#summary")
    check_text(visitor, ".scoreboard span b")


def test_no_text_is_cut_in_a_review(visitor, tmp_path):
    game = played_out(Rules.from_variant("full", 4, target=5))
    Record.from_game(game, ["You", *["pretrained-v1"] * 3]).save(tmp_path / "game.json")
    visitor.deal("advanced", deck="mini")
    check_text(visitor)
    visitor.press("New game", "header")
    visitor.press("Your games", "#setup")
    visitor.page.wait_for_selector("#games")
    check_text(visitor)
    visitor.press("Back", "#games")
    visitor.page.set_input_files("#record-file", tmp_path / "game.json")
    visitor.click("#review-seat-1")
    visitor.click("#near-costly-0")
    visitor.sees("The coach to pretrained-v1 A")
    check_text(visitor, "#from-sidebar button, #actions button")
    visitor.page.set_viewport_size({"width": 1280, "height": 800})
    assert visitor.page.locator(".rival-hand .chip").evaluate_all(HIDDEN) == []


def test_no_text_is_cut_at_a_real_table(visitor):
    visitor.arrive()
    visitor.press("At a real table", "#setup")
    visitor.tap("G6 Y5 I4 G3 V3 O2 G1 Y2 R5")
    check_text(visitor, "#zones button, #zones select")
    visitor.press("Advice", "#picker")
    visitor.page.wait_for_selector("#advice")
    check_text(visitor)
    visitor.keys("Escape")
    visitor.page.select_option("#position-variant", "full")
    visitor.page.select_option("#position-players", "4")
    for zone, card in {"palette-2": "V4", "palette-3": "O7"}.items():
        visitor.click(f"#zone-{zone}")
        visitor.tap(card)
    check_text(visitor)
    visitor.press("Follow", "#picker")
    visitor.page.wait_for_selector("#advice-0")
    check_text(visitor, "#advice-0, #picker .card, #picker footer button, .zone")
    visitor.enter("G6 G1", "Confirm")
    visitor.tap("R6 O6")
    check_text(visitor, "#picker button, .zone")
