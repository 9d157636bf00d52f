"""The page says what happened, to whom, and why."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from red7_env import text_to_action

pytestmark = pytest.mark.slow

RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"


def test_a_taken_card_is_called_yours(visitor, seat_at):
    moves = map(text_to_action, ["palette R1", "take O7", "end turn"])
    seat_at("actions", "G7 | R1 V4", "O7 V1 | B6", moves, to_move=1)
    visitor.sees("rival played R1, then used the 1 to put your O7 on the deck")
    assert visitor.text("#setting") == "Actions · 2 players"


def test_a_draw_is_foretold_named_and_marked(visitor, seat_at):
    moves = [text_to_action("palette B4")]
    seat_at("draw", "G5 V1 | B4 B1", "V2 | Y3", moves, deck="O3 O5")
    visitor.click(visitor.card("V1"))
    assert "draw" not in visitor.text("#message")
    visitor.click(visitor.card("G5"))
    visitor.sees("and you draw a card")
    visitor.press("Change rule")
    visitor.sees("You would be winning with V2, and draw a card")
    visitor.confirm()
    visitor.sees("with G5 and drew O3", "#log")
    assert visitor.cards("#hand .slot:has(.drawn)") == ["O3"]


def test_the_end_of_a_match_tells_the_match_from_its_last_round(visitor, seat_at):
    scored = "R1 R2 R3 R4 R5 R6 O1 O2 O3 O4 O5 O6 O7 Y1 Y2 Y3 Y4 Y5 Y6 Y7 G2 G3 G4 G5 G6 G7"
    seat_at(
        "advanced",
        " | G1",
        "V2 | R7",
        scores=[30, 2],
        scored=f"{scored} B1 B2 B3 B4 B5 B6 B7".split(),
    )
    visitor.press("Fold")
    expect(visitor.page.locator("#summary :is(h2, h3, p)")).to_have_text(
        [
            "You win the match",
            "Too few cards are left for another round, so the highest score wins.",
            "The last round",
            "You had no cards left. rival scored 7 points under red (highest card).",
        ]
    )


def test_ties_are_explained_and_a_seven_promises_only_what_it_can_do(visitor, seat_at):
    seat_at("actions", "I1 V7 | G1", "V1 | Y1")
    visitor.click(visitor.card("I1"))
    visitor.sees("it cannot act now")
    expect(visitor.card("I1").locator(".power")).to_have_count(0)
    visitor.press("To palette")
    visitor.sees("Y1 beats your I1, as yellow outranks indigo on equal numbers")
    visitor.press("Help", "header")
    visitor.sees("first by number, and then by colour", "#help")


def test_a_file_that_is_no_game_is_called_so(visitor, tmp_path):
    visitor.arrive()
    for name, content in {"a.txt": b"milk", "b.png": b"\x89PNG\r\n", "c.zip": bytes(2**21)}.items():
        (tmp_path / name).write_bytes(content)
        visitor.page.set_input_files("#record-file", tmp_path / name)
        visitor.sees(f"{name} does not open as a saved game", "#setup .error")
        assert not {"JSON", "request"} & set(visitor.text("#setup .error").split())


def test_a_review_tells_namesakes_apart(visitor, tmp_path):
    file = tmp_path / "game.json"
    file.write_text(json.dumps({**json.loads(RECORD.read_text()), "players": ["greedy"] * 2}))
    visitor.arrive()
    visitor.page.set_input_files("#record-file", file)
    expect(visitor.page.locator(".seat h2")).to_have_text(["greedy B", "greedy A"])


def test_a_failure_shows_in_the_dialog_and_a_needless_fold_gets_no_tick(visitor, seat_at, chances):
    seat_at("basic", "R7 | G1", "V2 | Y6")
    chances.scale = 0.05
    visitor.press("Hint")
    expect(visitor.page.locator(".suggestion")).to_have_text(["palette R73%"])
    visitor.press("Fold")
    visitor.confirm("Fold", "#fold")
    visitor.page.route("**/record", lambda route: route.abort(), times=1)
    visitor.press("Save", "#summary")
    visitor.sees("The server does not answer", "#summary .error")
    visitor.press("Review", "#summary")
    visitor.sees("Folding gave the game up")
    expect(visitor.page.locator("#message .prospect")).to_have_class("prospect loses")


def test_a_tie_is_named_at_the_table_in_a_refusal_and_at_the_end(visitor, seat_at):
    tie = "as the highest card breaks a tie"
    seat_at("basic", "Y1 | G1", "Y2 | G4", rule="yellow")
    visitor.sees(f"winning with G4, {tie}", "#standing")
    visitor.tap("Y1")
    visitor.press("Change rule")
    visitor.sees(f"G4 beats your Y2, {tie}")
    visitor.press("Take back")
    visitor.press("Fold")
    visitor.press("Fold", "#fold")
    visitor.sees(tie, "#summary")


def test_a_slow_server_and_a_game_that_has_moved_on_get_a_word(visitor, seat_at):
    seat_at("basic", "R7 O7 | G1 B2", "V2 | Y6")
    page, held = visitor.page, []
    page.route("**/move", lambda route: held.append(route))
    visitor.tap("R7")
    visitor.press("To palette")
    visitor.press("Confirm")
    expect(page.locator("#waiting")).to_have_css("opacity", "1")
    page.request.post(held[0].request.url, data={"step": 0, "move": "palette O7"})
    held[0].continue_()
    visitor.sees("moved on in another window", "#toast")
    expect(page.locator("#waiting")).to_have_count(0)


def test_what_cannot_work_is_said_at_once_and_blamed_on_its_cause(visitor):
    page = visitor.page
    visitor.arrive()
    visitor.choose(players=4, deck="tiny")
    visitor.sees("4 players with a hand of 2", "#setup .error")
    visitor.choose()
    page.route("**/review?*", lambda route: route.abort())
    page.set_input_files("#record-file", RECORD)
    expect(page.locator("#setup .error")).to_have_text(re.compile("^The server does not answer"))
    page.select_option("#seat-1", "greedy")
    visitor.choose("advanced", deck="mini")
    visitor.sees("the match ends when the cards run short", "#setup")
    visitor.press("Deal", "#setup")
    visitor.sees("until cards run short", "#setting")


def test_opponents_are_a_ladder_and_none_is_offered_that_cannot_play(visitor):
    page, options = visitor.page, visitor.page.locator("#seat-1 option")
    visitor.arrive()
    ladder = ["Very easy: random", "Easy: greedy", "Medium: casual"]
    expect(options).to_have_text([*ladder, "Hard (default): pretrained", "Hardest: expert"])
    visitor.press("Also list research agents", "#setup")
    page.select_option("#seat-1", "pimc")
    expect(options.filter(has_text="nash")).to_have_count(0)
    visitor.choose(players=3)
    expect(options.filter(has_text="pimc")).to_have_count(0)
    page.select_option("#seat-2", "casual")
    visitor.press("Deal", "#setup")
    expect(page.locator("#rivals h2")).to_have_text(["pretrained", "casual"])
