"""Moves as people type them."""

from red7_env import Red7Error, View, action_to_text
from red7_env.engine import FOLD
from red7_env.notation.cards import plain
from red7_env.text import replies


def numbered_moves(view: View) -> list[int]:
    """The legal actions as they are listed: single cards first, and the fold last."""

    def place(action: int) -> tuple[bool, bool, bool, int]:
        text = action_to_text(action)
        return action == FOLD, "," in text, text.startswith("canvas"), -action

    return sorted(view.legal_actions(), key=place)


def read_move(typed: str, view: View) -> int:
    """The legal action with this text or number. Otherwise the error says what would work."""
    text = plain(typed[: replies.MAX_MOVE_LENGTH]).rstrip(".")
    listed = numbered_moves(view)
    if text.isdecimal() and 1 <= int(text) <= len(listed):
        return listed[int(text) - 1]
    try:
        return replies.read_move(typed, view)
    except Red7Error as error:
        numbers = f"a number from 1 to {len(listed)}" if len(listed) > 1 else "1"
        advice = f"Type {numbers}, a move such as '{action_to_text(listed[0])}', or 'help'."
        raise Red7Error(f"{error}. {advice}") from None
