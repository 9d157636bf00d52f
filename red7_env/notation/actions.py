"""Actions as numbers and as text."""

import re
from typing import NamedTuple

from red7_env.engine import ACTION_STRIDE, ACTIONS, END_TURN, FOLD, NO_CARD, TAKE
from red7_env.errors import Red7Error, quote, whole_number
from red7_env.notation.cards import CARD_NAMES, CARD_PATTERN, card_id, plain

_CARD = f"({CARD_PATTERN})"
_PLAY = re.compile(rf"(?:palette {_CARD})?[ ,]*(?:canvas {_CARD})?")
_TAKE = re.compile(rf"take {_CARD}")


class Move(NamedTuple):
    """One public step of a round."""

    seat: int
    action: int


class Parts(NamedTuple):
    """The cards that an action moves, by where they go."""

    palette: str | None = None
    canvas: str | None = None
    deck: str | None = None


def checked_action(action: object) -> int:
    return whole_number(action, "an action", 0, ACTIONS - 1)


def action_parts(action: int) -> Parts:
    names = (*CARD_NAMES, None)
    if action >= TAKE:
        return Parts(deck=names[action - TAKE])
    return Parts(names[action // ACTION_STRIDE], names[action % ACTION_STRIDE])


def action_to_text(action: int) -> str:
    """`palette R7`, `canvas B2`, `palette R7, canvas B2`, `take G4`, `fold` or `end turn`."""
    action = checked_action(action)
    if action == FOLD:
        return "fold"
    if action == END_TURN:
        return "end turn"
    verbs = zip(("palette", "canvas", "take"), action_parts(action), strict=True)
    return ", ".join(f"{verb} {card}" for verb, card in verbs if card)


def text_to_action(text: str) -> int:
    """The inverse of `action_to_text`. Letter case and spacing do not matter."""
    words = plain(text)
    if words == "fold":
        return FOLD
    if words in ("end turn", "end"):
        return END_TURN
    if take := _TAKE.fullmatch(words):
        return TAKE + card_id(take[1])
    if (play := _PLAY.fullmatch(words)) and any(play.groups()):
        to_palette, to_canvas = (card_id(card) if card else NO_CARD for card in play.groups())
        return ACTION_STRIDE * to_palette + to_canvas
    raise Red7Error(
        f"{quote(text)} is not a move: write 'palette R7', 'canvas B2', "
        "'palette R7, canvas B2', 'take G4', 'fold' or 'end turn'"
    )
