"""Cards and colours by name, and which palette of them is winning."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain

from red7_env.engine import CARDS, COLOURS, VIOLET, matching_group, standings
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

_COLOUR_IDS = {name: colour for colour, name in enumerate(COLOUR_NAMES)} | {"purple": VIOLET}
_COLOUR_WORDS = _COLOUR_IDS | {name[0]: _COLOUR_IDS[name] for name in COLOUR_NAMES}
_COLOUR = f"(?:{'|'.join(_COLOUR_WORDS)})"
# Matches "r7", "red 7", "7r" and "7 red" in `plain` text.
CARD_PATTERN = rf"(?:{_COLOUR}\s*[1-7]|[1-7]\s*{_COLOUR}\b)"
_CARD = re.compile(CARD_PATTERN)
_CARD_OR_WORD = re.compile(rf"{CARD_PATTERN}(?![^\s,])|[^\s,]+", re.IGNORECASE)
_CARD_IDS = {name: card for card, name in enumerate(CARD_NAMES)}


def plain(text: object) -> str:
    """Text in lower case, with single spaces and ordinary letters. Empty for anything else."""
    if not isinstance(text, str):
        return ""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def card_id(name: object) -> int:
    """The number of a card written like `R7`, `r7`, `7r` or `red 7`."""
    if isinstance(name, str) and name in _CARD_IDS:
        return _CARD_IDS[name]
    text = plain(name)
    if not _CARD.fullmatch(text):
        raise Red7Error(
            f"{quote(name)} is not a card: write one of R O Y G B I V and a number 1-7, like R7"
        )
    number, colour = (text[0], text[1:]) if text[0].isdigit() else (text[-1], text[:-1])
    return COLOURS * (int(number) - 1) + _COLOUR_WORDS[colour.strip()]


def colour_id(name: object) -> int:
    """The number of a colour, from its name, its initial or a card of it."""
    if _CARD.fullmatch(plain(name)):
        return card_id(name) % COLOURS
    if plain(name) not in _COLOUR_WORDS:
        raise Red7Error(f"{quote(name)} is not a rule: choose from {', '.join(RULE_TEXT)}")
    return _COLOUR_WORDS[plain(name)]


def colour_name(card: str) -> str:
    return COLOUR_NAMES[card_id(card) % COLOURS]


def split_cards(text: str) -> list[str]:
    """The cards in text such as `R7 blue 2, 3g`, with any other word left for `card_id`."""
    return _CARD_OR_WORD.findall(unicodedata.normalize("NFKC", text))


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


def cards_in(cards: int) -> list[int]:
    """The inverse of `card_set`, lowest first."""
    cards = int(cards)
    return [card for card in range(CARDS) if cards >> card & 1]


def card_names(cards: int) -> list[str]:
    """The names of the cards in a bit set, highest first."""
    return [CARD_NAMES[card] for card in reversed(cards_in(cards))]


def matching(palette: Iterable[str], rule: str) -> list[str]:
    """The palette's best matching group under a rule, highest card first."""
    return card_names(matching_group(card_set(card_ids(palette)), colour_id(rule)))


def leader(palettes: Iterable[Iterable[str]], rule: str) -> int | None:
    """The index of the winning palette, or None if no palette has a matching card."""
    colour = colour_id(rule)
    if not isinstance(palettes, Iterable):
        raise Red7Error(f"expected a list of palettes, not {quote(palettes)}")
    cards = [card_ids(palette) for palette in palettes]
    card_set(chain.from_iterable(cards))  # refuses a card that is in two palettes
    ranks = [standings(card_set(palette))[colour] for palette in cards]
    return ranks.index(max(ranks)) if any(ranks) else None
