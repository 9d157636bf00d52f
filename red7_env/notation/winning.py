"""Who is winning under a rule, for cards given by name."""

from collections.abc import Iterable
from itertools import chain

from red7_env.engine import matching_group, standings
from red7_env.errors import Red7Error, quote
from red7_env.notation.cards import card_ids, card_names, card_set, colour_id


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
