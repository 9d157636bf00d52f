"""Moves as people type them."""

import re

from red7_env import Red7Error, View, action_to_text, text_to_action
from red7_env.engine import END_TURN, FOLD
from red7_env.errors import quote
from red7_env.notation.cards import CARD_PATTERN, plain
from red7_env.refusal import why_illegal

MAX_LENGTH = 200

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
    readings = _readings(text, view) if len(typed) <= MAX_LENGTH else []
    if not readings:
        raise Red7Error(f"{quote(typed.strip())} is not a move. {advice}")
    for action in readings:
        if action in listed:
            return action
    reason = why_illegal(view, readings[0])
    raise Red7Error(f"{quote(typed.strip())} does not work: {reason}. {advice}")


def _readings(text: str, view: View) -> list[int]:
    """The actions that the text could mean, the likeliest first."""
    if text in _WHOLE_MOVES:
        return [_WHOLE_MOVES[text]]
    cards: list[str] = []
    places: dict[int, str] = {}  # by the number of cards that come before the word
    for token in _TOKEN.finditer(text):
        word = token[0]
        if token["card"]:
            cards.append(word)
        elif word in _PLACES and len(cards) not in places:
            places[len(cards)] = _PLACES[word]
        elif word not in _FILLERS:
            return []
    if len(cards) in places and 0 not in places:  # "r7 to canvas": places follow their cards
        places = {index - 1: place for index, place in places.items()}
    if len(cards) in places:
        return []

    if len(cards) == 1:
        usual = {"turn": ["palette", "canvas"], "after five": ["palette"], "after one": ["take"]}
        meant = [places[0]] if places else usual.get(view.phase, ["canvas"])
        return [text_to_action(f"{place} {cards[0]}") for place in meant]
    if len(cards) == 2:
        for order in (("palette", "canvas"), ("canvas", "palette")):
            if all(order[index] == place for index, place in places.items()):
                by_place = dict(zip(order, cards, strict=True))
                return [text_to_action("palette {palette}, canvas {canvas}".format(**by_place))]
    return []
