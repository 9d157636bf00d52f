"""The names of cards and colours."""

import re
from collections.abc import Iterable, Mapping

from red7_env.engine.bits import CARDS, COLOURS
from red7_env.errors import Red7Error, quote

COLOUR_NAMES = ("violet", "indigo", "blue", "green", "yellow", "orange", "red")
CARD_NAMES = tuple(
    f"{COLOUR_NAMES[card % COLOURS][0].upper()}{card // COLOURS + 1}" for card in range(CARDS)
)
RULE_TEXT = {
    "red": "highest card",
    "orange": "most cards of one number",
    "yellow": "most cards of one colour",
    "green": "most even cards",
    "blue": "most different colours",
    "indigo": "longest run of numbers",
    "violet": "most cards below 4",
}

# Matches "r7" and "red 7" in lower-case text.
CARD_PATTERN = rf"(?:{'|'.join(COLOUR_NAMES)}|[vibgyor])\s*[1-7]"
_CARD = re.compile(CARD_PATTERN)
_CARD_IDS = {name: card for card, name in enumerate(CARD_NAMES)}


def card_id(name: object) -> int:
    """The number of a card written like `R7`, `r7` or `red 7`."""
    text = name.strip().lower() if isinstance(name, str) else ""
    if not _CARD.fullmatch(text):
        raise Red7Error(
            f"{quote(name)} is not a card: write one of R O Y G B I V and a number 1-7, like R7"
        )
    return _CARD_IDS[text[0].upper() + text[-1]]


def colour_id(name: object) -> int:
    text = name.strip().lower() if isinstance(name, str) else ""
    if text not in COLOUR_NAMES:
        raise Red7Error(f"{quote(name)} is not a rule: choose from {', '.join(RULE_TEXT)}")
    return COLOUR_NAMES.index(text)


def card_ids(names: object) -> list[int]:
    if isinstance(names, str | Mapping) or not isinstance(names, Iterable):
        raise Red7Error(f"expected a list of cards such as ['R7', 'B2'], not {quote(names)}")
    return [card_id(name) for name in names]


def card_set(cards: Iterable[int]) -> int:
    """Card numbers as the engine's bit set. No card may come twice."""
    bits = 0
    for card in cards:
        if bits >> card & 1:
            raise Red7Error(f"{CARD_NAMES[card]} appears twice")
        bits |= 1 << card
    return bits


def card_names(cards: int) -> list[str]:
    """The names of the cards in a bit set, highest first."""
    cards = int(cards)
    return [CARD_NAMES[card] for card in reversed(range(CARDS)) if cards >> card & 1]
