"""Which single cards would lift a palette past a standing, for all 49 cards at once."""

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
    count,
    group_size,
    highest,
    numbers_in,
)


def _run_through(numbers: int, row: int) -> int:
    """The standing of whole rows along the run that a card in `row` would be part of."""
    run = ONE_CARD + (ROW << COLOURS * row)
    for direction in (range(row + 1, NUMBERS), reversed(range(row))):
        for other in direction:
            if not numbers >> other & 1:
                break
            run += ONE_CARD + (ROW << COLOURS * other)
    return run


_RUN_THROUGH = np.array(
    [[_run_through(numbers, row) for row in range(NUMBERS)] for numbers in range(1 << NUMBERS)]
)


@jit
def _passing(grown: int, candidates: int, target: int) -> int:
    """The candidates that beat `target`. `grown` counts the new card but does not hold it."""
    higher = candidates & -1 << highest(target & ALL_CARDS) + 1
    on_a_tie = higher if group_size(grown) == group_size(target) else 0
    return candidates if grown > target else on_a_tie


@jit
def _joining(palette: int, kind: int, target: int) -> int:
    """The cards of one kind that beat `target` together with the palette's cards of that kind."""
    group = palette & kind
    return _passing(count(group) + 1 << CARDS | group, kind, target)


@jit
def overtaking_cards(palette: int, own: ByRule, targets: ByRule) -> ByRule:
    """For each rule, the cards with which the palette beats the target: all, if it does already."""
    runs = one_colour = one_number = 0
    numbers = numbers_in(palette)
    for line in range(COLOURS):
        row = ROW << COLOURS * line
        run = _RUN_THROUGH[numbers, line] & (palette | ~ALL_CARDS)
        runs |= _passing(run, row, targets[INDIGO])
        one_colour |= _joining(palette, COLUMN << line, targets[YELLOW])
        one_number |= _joining(palette, row, targets[ORANGE])
    held = cards_of_colours(colours_in(palette))
    colours = _passing(own[BLUE] + ONE_CARD, ALL_CARDS & ~held, targets[BLUE])
    colours |= _passing(own[BLUE], held, targets[BLUE])
    return (
        ALL_CARDS
        if own[VIOLET] > targets[VIOLET]
        else _joining(palette, BELOW_FOUR, targets[VIOLET]),
        ALL_CARDS if own[INDIGO] > targets[INDIGO] else runs,
        ALL_CARDS if own[BLUE] > targets[BLUE] else colours,
        ALL_CARDS if own[GREEN] > targets[GREEN] else _joining(palette, EVENS, targets[GREEN]),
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
