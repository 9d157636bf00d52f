"""Who is winning.

A palette's standing under a rule is one integer, `size of its group << 49 | cards`. Two palettes
share no card, so the larger integer has the larger group or, failing that, the higher card.
Zero means that nothing matches.
"""

import numpy as np

from red7_env.engine.bits import (
    ALL_CARDS,
    BELOW_FOUR,
    BLUE,
    CARDS,
    COLOURS,
    COLUMN,
    EVENS,
    INDIGO,
    NUMBERS,
    ORANGE,
    RED,
    ROW,
    YELLOW,
    cards_of_colours,
    colours_in,
    count,
    highest,
    numbers_in,
)
from red7_env.engine.compiler import jit

# One value for each rule, indexed by colour.
ByRule = tuple[int, int, int, int, int, int, int]

ONE_CARD = 1 << CARDS
NO_STANDINGS = (0, 0, 0, 0, 0, 0, 0)


def _longest_run(numbers: int) -> int:
    """The standing of whole rows along the longest run in a seven-bit set of numbers."""
    best = run = 0
    for row in range(NUMBERS):
        run = run + ONE_CARD + (ROW << COLOURS * row) if numbers >> row & 1 else 0
        best = max(best, run)
    return best


LONGEST_RUN = np.array([_longest_run(numbers) for numbers in range(1 << NUMBERS)], np.int64)
_SAME_COLOUR = np.array([COLUMN << card % COLOURS for card in range(CARDS)], np.int64)
_SAME_NUMBER = np.array([ROW << card - card % COLOURS for card in range(CARDS)], np.int64)


@jit
def group_size(standing: int) -> int:
    return standing >> CARDS


@jit
def _as_group(cards: int) -> int:
    return count(cards) << CARDS | cards


@jit
def standings(palette: int) -> ByRule:
    """The standing under every rule.

    For red, blue and indigo the low bits also hold lower cards from outside the group, which
    cannot change a comparison. `matching_group` trims them.
    """
    one_number = one_colour = 0
    for line in range(COLOURS):
        one_number = max(one_number, _as_group(palette & ROW << COLOURS * line))
        one_colour = max(one_colour, _as_group(palette & COLUMN << line))
    return _standings_given(palette, one_colour, one_number)


@jit
def standings_with(palette: int, before: ByRule, card: int) -> ByRule:
    """`standings` once `card` has joined. Only its own colour and number can have improved."""
    grown = palette | 1 << card
    one_colour = max(before[YELLOW], _as_group(grown & _SAME_COLOUR[card]))
    one_number = max(before[ORANGE], _as_group(grown & _SAME_NUMBER[card]))
    return _standings_given(grown, one_colour, one_number)


@jit
def _standings_given(palette: int, one_colour: int, one_number: int) -> ByRule:
    return (
        _as_group(palette & BELOW_FOUR),
        int(LONGEST_RUN[numbers_in(palette)]) & (palette | ~ALL_CARDS),
        count(colours_in(palette)) << CARDS | palette,
        _as_group(palette & EVENS),
        one_colour,
        one_number,
        ONE_CARD | palette if palette else 0,
    )


@jit
def best_of(a: ByRule, b: ByRule) -> ByRule:
    return (
        max(a[0], b[0]),
        max(a[1], b[1]),
        max(a[2], b[2]),
        max(a[3], b[3]),
        max(a[4], b[4]),
        max(a[5], b[5]),
        max(a[6], b[6]),
    )


@jit
def rules_ahead(own: ByRule, rivals: ByRule) -> int:
    """Seven bits: the rules under which `own` beats `rivals`."""
    rules = 0
    for rule in range(COLOURS):
        rules |= (own[rule] > rivals[rule]) << rule
    return rules


@jit
def rules_won(palette: int, rivals: ByRule) -> int:
    return rules_ahead(standings(palette), rivals)


@jit
def _top_card(cards: int) -> int:
    return 1 << highest(cards) if cards else 0


@jit
def matching_group(palette: int, rule: int) -> int:
    return group_in(standings(palette)[rule], rule)


@jit
def group_in(standing: int, rule: int) -> int:
    cards = standing & ALL_CARDS
    # Shifted copies of the cards cover the lower ones of the same colour, or of the same number.
    same_colour, same_number = cards >> COLOURS, (cards & ~COLUMN) >> 1
    for doubling in range(3):
        shift = 1 << doubling
        same_colour |= same_colour >> COLOURS * shift
        same_number |= same_number >> shift & cards_of_colours(ROW >> shift)
    outranked = same_colour * (rule == BLUE) | same_number * (rule == INDIGO)
    return _top_card(cards) if rule == RED else cards & ~outranked
