"""Actions as numbers and as text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from red7_env.engine import ACTION_STRIDE, ACTIONS, END_TURN, FOLD, NO_CARD, TAKE
from red7_env.errors import Red7Error, quote, whole_number
from red7_env.notation.cards import CARD_NAMES, CARD_PATTERN, card_id, plain

_WHOLE_MOVES = {
    **dict.fromkeys(("fold", "f", "pass"), FOLD),
    **dict.fromkeys(("end turn", "end", "e", "done"), END_TURN),
}
_PLACES = {
    **dict.fromkeys(("palette", "p"), "palette"),
    **dict.fromkeys(("canvas", "c", "discard", "d", "rule"), "canvas"),
    **dict.fromkeys(("take", "t", "deck"), "take"),
}
_FILLERS = {"play", "to", "on", "the", "my", "and", "then"}
_TOKEN = re.compile(rf"(?P<card>{CARD_PATTERN}(?!\d))|\w+")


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
    """The inverse of `action_to_text`. It also reads `discard B2`, `r7 b2` and the like."""
    for action in possible_actions(text):
        return action
    raise Red7Error(
        f"{quote(text)} is not a move: write 'palette R7', 'canvas B2', "
        "'palette R7, canvas B2', 'take G4', 'fold' or 'end turn'"
    )


def possible_actions(text: str, lone_card_places: Sequence[str] = ()) -> list[int]:
    """What the text could mean. A card that is named alone may go to `lone_card_places`."""
    words = plain(text).rstrip(".")
    if words in _WHOLE_MOVES:
        return [_WHOLE_MOVES[words]]
    cards: list[int] = []
    places: dict[int, str] = {}  # by the number of cards that come before the word
    for token in _TOKEN.finditer(words):
        if token["card"] and len(cards) < 2:
            cards.append(card_id(token[0]))
        elif token[0] in _PLACES and len(cards) not in places:
            places[len(cards)] = _PLACES[token[0]]
        elif token[0] not in _FILLERS:
            return []
    if len(cards) in places and 0 not in places:  # "r7 to canvas": places follow their cards
        places = {index - 1: place for index, place in places.items()}
    if len(cards) in places or not cards:
        return []
    if len(cards) == 1:
        return [_action_of(**{place: cards[0]}) for place in places.values() or lone_card_places]
    for order in (("palette", "canvas"), ("canvas", "palette")):
        if all(order[index] == place for index, place in places.items()):
            return [_action_of(**dict(zip(order, cards, strict=True)))]
    return []


def _action_of(palette: int = NO_CARD, canvas: int = NO_CARD, take: int = NO_CARD) -> int:
    return ACTION_STRIDE * palette + canvas if take == NO_CARD else TAKE + take
