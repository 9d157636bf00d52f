"""Moves as people type them."""

from red7_env import Red7Error, View, action_to_text
from red7_env.engine import FOLD
from red7_env.errors import quote
from red7_env.notation.actions import possible_actions
from red7_env.notation.cards import plain
from red7_env.refusal import why_illegal

MAX_LENGTH = 200

# By phase, where a card that is named alone goes, if not to the canvas.
_USUAL_PLACES = {"turn": ["palette", "canvas"], "after five": ["palette"], "after one": ["take"]}


def numbered_moves(view: View) -> list[int]:
    """The legal actions as they are listed: single cards first, and the fold last."""

    def place(action: int) -> tuple[bool, bool, bool, int]:
        text = action_to_text(action)
        return action == FOLD, "," in text, text.startswith("canvas"), -action

    return sorted(view.legal_actions(), key=place)


def read_move(typed: str, view: View) -> int:
    """The legal action that the text means. Otherwise the error says what would work."""
    text = plain(typed[:MAX_LENGTH]).rstrip(".")
    listed = numbered_moves(view)
    numbers = f"a number from 1 to {len(listed)}" if len(listed) > 1 else "1"
    advice = f"Type {numbers}, a move such as '{action_to_text(listed[0])}', or 'help'."
    if text.isdecimal() and 1 <= int(text) <= len(listed):
        return listed[int(text) - 1]
    meanings = possible_actions(text, _USUAL_PLACES.get(view.phase, ["canvas"]))
    if not meanings or len(typed) > MAX_LENGTH:
        raise Red7Error(f"{quote(typed.strip())} is not a move. {advice}")
    for action in meanings:
        if action in listed:
            return action
    reason = why_illegal(view, meanings[0])
    raise Red7Error(f"{quote(typed.strip())} does not work: {reason}. {advice}")
