import contextlib
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_env import Game, Red7Error, Rules, action_to_text, read_reply, text_to_action
from tests.games import main_settings, moments, position

VIEW = Game.from_position(Rules(), position("R7 G1 I3 V5 | B4", "V6 | Y7")).view(0)
DRESSES = [
    "MOVE",
    "MOVE.\n\n",
    "I could fold.\r\n**MOVE**",
    "**Final answer:** `MOVE`.",
    "So, my move is: MOVE!",
    "I'll play MOVE.",
    '> - "_MOVE_"',
    "2. MOVE",
    "```text\nMOVE\n```",
    "<think>fold?</think>\n<answer>\nMOVE\n</answer>",
    r"\boxed{MOVE}",
    r"Not \boxed{fold}, but $\boxed {MOVE.}$" + "\nOr should I fold?",
    "\\[\n\\boxed{\\textbf{\\text{MOVE}}}\n\\]",
    "\\begin{align*}\n\\text{MOVE}\n\\end{align*}",
    "<think>Maybe \\boxed{fold}? No.</think>\nMOVE",
    "Or \\boxed{fold}\nfold\n</think>MOVE",
    r"[THINK]\boxed{fold}[/THINK]MOVE",
    r"<|channel|>analysis<|message|>\boxed{fold}<|end|><|channel|>final<|message|>MOVE<|return|>",
    "MOVE<|im_end|>" + "<|endoftext|>" * 30,
    "MOVE<\uff5cend▁of▁sentence\uff5c>",
    r"\boxed{MOVE (highest card)}",
    r"$\boxed{\text{MOVE (it changes the rule)}}$",
    r"\boxed{MOVE} End your reply with one move in \boxed{}.",
    "You ask for one move in \\boxed{}.\nMOVE",
    "MOVE\n\\boxed{MOVE}, yes, \\boxed{MOVE}",
    "I could play:\n- palette R7\n- canvas V3\n\\boxed{MOVE}",
]
HALVED = [
    r"\boxed{FIRST}, \boxed{SECOND}",
    "First \\boxed{FIRST}, which is strong.\nAnd I finish with \\boxed{SECOND}",
    r"\boxed{FIRST} \boxed{SECOND} \boxed{SECOND}",
    r"\boxed{FIRST}, SECOND",
    r"FIRST, \boxed{SECOND}",
    r"\boxed{FIRST (then SECOND)}",
    "FIRST\nSECOND",
    "1. **FIRST** (the best)\n\n2. **SECOND**",
    "FIRST, which is strong.\nThen SECOND.",
]
PIECES = [r"\boxed{", r"\text", "{", "}", "\n", "*", "r7", "g1", "fold", "canvas", "i", " ", "3"]
PIECES += ["<think>", "</think>", "<|im_end|>", "(", ")", r"\boxed{}"]


@main_settings
def test_every_legal_move_is_read_in_every_dress(rules):
    for count, game in enumerate(moments(rules, games=1)):
        view = game.view(game.to_move)
        for index, action in enumerate(view.legal_actions()):
            dress = DRESSES[(count + index) % len(DRESSES)]
            assert read_reply(dress.replace("MOVE", action_to_text(action)), view) == action


@pytest.mark.parametrize("dress", DRESSES)
def test_each_dress_fits_one_card_two_cards_and_a_fold(dress):
    for move in ("palette R7", "canvas V5", "palette R7, canvas G1", "fold"):
        view = Game.from_position(Rules(), position("R7 G1 V5 | B3", "V2 | Y7")).view(0)
        assert action_to_text(read_reply(dress.replace("MOVE", move), view)) == move


@pytest.mark.parametrize("dress", HALVED)
def test_half_of_a_two_card_move_is_never_played(dress):
    tried = 0
    for game in moments(Rules(), games=2):
        view = game.view(game.to_move)
        for move in (text for text in map(action_to_text, view.legal_actions()) if "," in text):
            halves = move.split(", ")
            for first, second in (halves, halves[::-1], [half[-2:] for half in halves]):
                tried += 1
                with contextlib.suppress(Red7Error):
                    reply = dress.replace("FIRST", first).replace("SECOND", second)
                    assert read_reply(reply, view) == text_to_action(move)
    assert tried > 100


def test_a_card_that_could_go_to_either_place_is_asked_for_again():
    view = Game.from_position(Rules(), position("V7 G1 | B3", "V2 | Y6")).view(0)
    with pytest.raises(Red7Error, match="palette or to the canvas"):
        read_reply(r"\boxed{V7}", view)


@pytest.mark.parametrize(
    "reply",
    [
        r"\boxed{\text{palette } R_7,\ \text{canvas}\; G_{1}}",
        r"\boxed{R7 \to \mathrm{palette}, \quad G1 \to \mathrm{canvas}}",
        "**Palette:** red 7, **Canvas:** green 1",
        "I play R7 to my palette and G1 to the canvas.",
    ],
)
def test_other_spellings(reply):
    assert action_to_text(read_reply(reply, VIEW)) == "palette R7, canvas G1"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "is not a move"),
        (r"\boxed{1}", "'1' is not a move"),
        ("palette R7\nGood luck!", "'good luck' is not a move"),
        ("I will not fold", "is not a move"),
        ("R7 or G1", "is not a move"),
        (r"\boxed{}", "is not a move"),
        (r"\boxed{palette R7} \boxed{what?}", "is not a move"),
        (r"\boxed{palette R7}, \boxed{canvas G1}", "whole move in one box"),
        (r"canvas \boxed{R7}", "more than one move"),
        ("Legal moves:\npalette R7\nfold", "more than one move"),
        (r"\boxed{palette R7 (or fold)}", "is not a move"),
        ("R7 (as the new rule)", "is not a move"),
        (r"<think>Maybe \boxed{fold}", "thinking does not end"),
        ("<think>So.</think><think>\nfold", "thinking does not end"),
        (r"<think>\boxed{fold}</think>", "is not a move"),
        (r"\boxed{palette R7} \boxed{palette R7", "does not close"),
        ("\\boxed{palette B4}\npalette R7", "B4 is not in your hand"),
        (r"\boxed{palette G1}", "Y7 beats your V6"),
        ("I 3 to palette", "Y7 beats your V6"),
        ("Never" + " " * 500 + "fold", "is not a move"),
        (None, "must be a string"),
    ],
)
def test_no_other_move_stands_in_for_an_invalid_one(reply, reason):
    with pytest.raises(Red7Error, match=reason):
        read_reply(reply, VIEW)


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_a_legal_move_or_a_clear_error(text):
    with contextlib.suppress(Red7Error):
        assert read_reply(text, VIEW) in VIEW.legal_actions()
    assert action_to_text(read_reply(text + r"</think>\boxed{r7}", VIEW)) == "palette R7"
    if "<think>" not in text:
        assert action_to_text(read_reply(text + r"\boxed{fold}", VIEW)) == "fold"


@pytest.mark.parametrize("piece", [*PIECES, r"\boxed ", "<a", "my "])
def test_a_megabyte_is_handled_at_once(piece):
    text, start = piece * (2**20 // len(piece)), time.process_time()
    with pytest.raises(Red7Error) as refusal:
        read_reply(text, VIEW)
    ending = "</think>" * (piece == "<think>") + r"\boxed{fold}"
    assert action_to_text(read_reply(text + ending, VIEW)) == "fold"
    assert len(str(refusal.value)) < 100 and time.process_time() - start < 1
