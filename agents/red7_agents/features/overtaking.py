"""Which single cards would lift a palette past a standing, for all 49 cards at once."""

from functools import cache

import numpy as np

from red7_agents.compiled import jit
from red7_env.engine import (
    ALL_CARDS,
    BELOW_FOUR,
    BLUE,
    CARDS,
    COLOURS,
    COLUMN,
    EVENS,
    GREEN,
    INDIGO,
    NUMBERS,
    ONE_CARD,
    ORANGE,
    RED,
    ROW,
    VIOLET,
    YELLOW,
    ByRule,
    cards_of_colours,
    colours_in,
    group_size,
    highest,
    lowest,
    numbers_in,
)


@cache
def _run_through(numbers: int, row: int) -> int:
    """The length of the run that a card in `row` would be part of."""
    gaps = [other for other in range(NUMBERS) if other != row and not numbers >> other & 1]
    below = max((gap for gap in gaps if gap < row), default=-1)
    return min((gap for gap in gaps if gap > row), default=NUMBERS) - below - 1


def _in_runs(numbers: int, length: int) -> int:
    rows = (row for row in range(NUMBERS) if _run_through(numbers, row) >= length)
    return sum(ROW << COLOURS * row for row in rows)


_NUMBER_SETS = range(1 << NUMBERS)
_LENGTHS = range(NUMBERS + 3)  # a target may be `one_better` than a full run
# For the numbers in a palette and a length, the cards that would be in a run that long.
_IN_RUNS = np.array([[_in_runs(n, length) for length in _LENGTHS] for n in _NUMBER_SETS])


@jit
def _higher(target: int) -> int:
    """The cards above the target's highest."""
    return ALL_CARDS & -1 << highest(target & ALL_CARDS) + 1


@jit
def _passing(grown: int, candidates: int, target: int) -> int:
    """The candidates that beat `target`. `grown` counts the new card but does not hold it."""
    on_a_tie = candidates & _higher(target) if group_size(grown) == group_size(target) else 0
    return candidates if grown > target else on_a_tie


# In the next three, a card passes if its group is larger than the target, or as large and *high*:
# with a card above the target's highest, be it the new one or one in the palette.


@jit
def _by_colour(palette: int, target: int) -> int:
    held = ROW  # row n has the colours of which the palette holds n cards or more
    for row in range(NUMBERS):
        held |= (held & cards_of_colours(palette >> COLOURS * row & ROW)) << COLOURS
    size, higher = group_size(target), _higher(target)
    larger, as_large = held >> COLOURS * size & ROW, (held << COLOURS) >> COLOURS * size & ROW
    high = higher | cards_of_colours(colours_in(palette & higher))
    return cards_of_colours(larger) | cards_of_colours(as_large) & high


@jit
def _rows_with(counts: int, least: int) -> int:
    """Each row of `counts` is a number, and the sum carries into its top bit if that is enough."""
    return ((counts + ((1 << RED) - least) * COLUMN) >> RED & COLUMN) * ROW


@jit
def _by_number(palette: int, target: int) -> int:
    counts = 0
    for colour in range(COLOURS):
        counts += palette >> colour & COLUMN
    size, higher = group_size(target), _higher(target)
    high = higher | -1 << COLOURS * (lowest(palette & higher) // COLOURS)
    return _rows_with(counts, size) | _rows_with(counts, size - 1) & high


@jit
def _by_run(palette: int, target: int) -> int:
    numbers, size, higher = numbers_in(palette), group_size(target), _higher(target)
    # A card is in a run with a higher one of the palette if no gap lies between them.
    gaps_below = ~numbers & (1 << lowest(palette & higher) // COLOURS) - 1
    high = higher | -1 << COLOURS * max(highest(gaps_below), 0)
    return int(_IN_RUNS[numbers, size + 1] | _IN_RUNS[numbers, size] & high)


@jit
def overtaking_cards(palette: int, own: ByRule, targets: ByRule) -> ByRule:
    """For each rule, the cards with which the palette beats the target: all, if it does already."""
    held = cards_of_colours(colours_in(palette))
    colours = _passing(own[BLUE] + ONE_CARD, ALL_CARDS & ~held, targets[BLUE])
    low_cards = _passing(own[VIOLET] + ONE_CARD, BELOW_FOUR, targets[VIOLET])
    evens = _passing(own[GREEN] + ONE_CARD, EVENS, targets[GREEN])
    runs, one_colour = _by_run(palette, targets[INDIGO]), _by_colour(palette, targets[YELLOW])
    one_number = _by_number(palette, targets[ORANGE])
    return (
        ALL_CARDS if own[VIOLET] > targets[VIOLET] else low_cards,
        ALL_CARDS if own[INDIGO] > targets[INDIGO] else runs,
        colours | _passing(own[BLUE], held, targets[BLUE]),
        ALL_CARDS if own[GREEN] > targets[GREEN] else evens,
        ALL_CARDS if own[YELLOW] > targets[YELLOW] else one_colour,
        ALL_CARDS if own[ORANGE] > targets[ORANGE] else one_number,
        _passing(ONE_CARD | palette, ALL_CARDS, targets[RED]),
    )


@jit
def one_better(standings: ByRule) -> ByRule:
    """The standings after one more matching card. Under red, a card one number higher."""
    violet, indigo, blue, green, yellow, orange, red = standings
    higher = ONE_CARD | 1 << min(highest(red & ALL_CARDS) + COLOURS, CARDS - 2)
    return (
        violet + ONE_CARD,
        indigo + ONE_CARD,
        blue + ONE_CARD,
        green + ONE_CARD,
        yellow + ONE_CARD,
        orange + ONE_CARD,
        max(red, higher),
    )
