"""A set of cards as one int64: bit `7 * (number - 1) + colour` stands for that card.

Picture a 7 x 7 grid with a row for each number and a column for each colour.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from red7_env.engine.compiler import jit

COLOURS = 7
NUMBERS = 7
CARDS = COLOURS * NUMBERS
NO_CARD = CARDS
VIOLET, INDIGO, BLUE, GREEN, YELLOW, ORANGE, RED = range(COLOURS)

ALL_CARDS = (1 << CARDS) - 1
ROW = (1 << COLOURS) - 1
COLUMN = sum(1 << COLOURS * row for row in range(NUMBERS))
ONES, TWOS, THREES, FOURS, FIVES, SIXES, SEVENS = (ROW << COLOURS * row for row in range(NUMBERS))
EVENS = TWOS | FOURS | SIXES
BELOW_FOUR = ONES | TWOS | THREES

_REDS = COLUMN << RED
_NOT_REDS = ALL_CARDS & ~_REDS
# Multiplying by this moves bit 7 * row to bit 36 + row. No two partial products meet, so
# nothing carries.
_GATHER_COLUMN = sum(1 << 6 * row for row in range(NUMBERS))
_GATHERED_AT = 36


@intrinsic  # type: ignore[untyped-decorator]
def _ones(typing_context: Any, value: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic  # type: ignore[untyped-decorator]
def _trailing_zeros(typing_context: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _leading_zeros(typing_context: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit


@jit
def count(cards: int) -> int:
    return int(_ones(cards))


@jit
def lowest(cards: int) -> int:
    return int(_trailing_zeros(cards))


@jit
def highest(cards: int) -> int:
    """The highest card, or -1 for the empty set."""
    return 63 - int(_leading_zeros(cards))


@jit
def without_lowest(cards: int) -> int:
    return cards & (cards - 1)


@jit
def number_of(card: int) -> int:
    return card // COLOURS + 1


@jit
def colour_of(card: int) -> int:
    return card % COLOURS


@jit
def colours_in(cards: int) -> int:
    """Seven bits, one for each colour present: the rows folded onto each other."""
    cards |= cards >> 4 * COLOURS
    cards |= cards >> 2 * COLOURS
    return (cards | cards >> COLOURS) & ROW


@jit
def numbers_in(cards: int) -> int:
    """Seven bits, one for each number present."""
    # Adding six ones to a row's low six bits carries into its seventh unless they are all zero.
    occupied = (((cards & _NOT_REDS) + _NOT_REDS) | cards) & _REDS
    return (occupied >> RED) * _GATHER_COLUMN >> _GATHERED_AT & ROW


@jit
def cards_of_colours(colours: int) -> int:
    """Every card of the given colours: the seven bits repeated in each row."""
    return colours * COLUMN


@jit
def absent_cards(colours: int, numbers: int) -> int:
    """Those that a deck of the first `colours` colours from red, and the first `numbers`, lacks."""
    present = cards_of_colours(ROW & ROW << COLOURS - colours) & (1 << COLOURS * numbers) - 1
    return ALL_CARDS & ~present


@jit
def face_value(cards: int) -> int:
    """The sum of the numbers, taken one binary digit at a time."""
    return (
        count(cards & ~EVENS)
        + 2 * count(cards & (TWOS | THREES | SIXES | SEVENS))
        + 4 * count(cards & ~BELOW_FOUR)
    )
