import contextlib
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_env import Game, Red7Error, Rules, action_to_text, read_reply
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
]
PIECES = [r"\boxed{", r"\text", "{", "}", "\n", "*", "r7", "g1", "fold", "canvas", "i", " ", "3"]


@main_settings
def test_every_legal_move_is_read_in_every_dress(rules):
    for count, game in enumerate(moments(rules, games=1)):
        view = game.view(game.to_move)
        for index, action in enumerate(view.legal_actions()):
            dress = DRESSES[(count + index) % len(DRESSES)]
            assert read_reply(dress.replace("MOVE", action_to_text(action)), view) == action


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
        (r"\boxed{palette R7} \boxed{}", "is not a move"),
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
    assert action_to_text(read_reply(text + r"\boxed{r7}", VIEW)) == "palette R7"


@pytest.mark.parametrize("piece", [*PIECES, r"\boxed ", "<a", "my "])
def test_a_megabyte_is_handled_at_once(piece):
    text, start = piece * (2**20 // len(piece)), time.process_time()
    with pytest.raises(Red7Error) as refusal:
        read_reply(text, VIEW)
    assert action_to_text(read_reply(text + r"\boxed{fold}", VIEW)) == "fold"
    assert len(str(refusal.value)) < 100 and time.process_time() - start < 1
