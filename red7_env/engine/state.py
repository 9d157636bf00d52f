"""One game as a fixed-size NumPy record, and the numbers of the actions.

Compiled code checks no index. It is safe on a state that holds these invariants, and every legal
action keeps them. A deal holds them, and `notation/position.py` refuses whatever does not.

1. Each card is in exactly one place: a hand, a palette, the deck, the canvas or `scored`. Those
   that a small deck lacks are always in `scored`.
2. A hand has at most `hand_size` cards, also after the draw that an acting 7 may still earn. Any
   other draw replaces a card that has just left the hand. `hand_size` is at most HAND_SIZE.
3. A `known` card is in a hand, or on the deck above all unknown ones.
4. The mover is in the round. Until the round is over so is another seat, and the mover has a
   legal action.
5. Until the game is over, every score is below the target. That is at most MAX_TARGET.

So a position has at most MAX_LEGAL actions, and a round at most MAX_ROUND_MOVES moves.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.bits import ALL_CARDS, CARDS, COLOURS, NO_CARD, count
from red7_env.engine.compiler import jit
from red7_env.engine.standing import NO_STANDINGS, ByRule, best_of, standings

MAX_PLAYERS = 4
HAND_SIZE = 7
MAX_TARGET = 1000

# Phases: the start of a turn, the steps that odd cards open, and the two endings.
TURN, AFTER_FIVE, AFTER_ONE, AFTER_SEVEN, AFTER_THREE, FINISH, ROUND_OVER, GAME_OVER = range(8)

# A play is `ACTION_STRIDE * palette card + canvas card`, with NO_CARD for a part left out.
ACTION_STRIDE = CARDS + 1
FOLD = ACTION_STRIDE * NO_CARD + NO_CARD
TAKE = FOLD + 1
END_TURN = TAKE + NO_CARD
ACTIONS = END_TURN + 1
# Seven palette moves, seven canvas moves, 42 pairs and the fold.
MAX_LEGAL = HAND_SIZE * (HAND_SIZE + 1) + 1

# Playing a card takes this many moves at most, by its number: itself, its action, and ending.
_MOST_MOVES_OF_A_CARD = (3, 1, 2, 1, 1, 1, 3)
# A card is played again only after a 1 took it, and a 1 shrinks a hand for good. A position may
# also begin two moves before the end of a turn, with a 1 acting.
_MOST_TAKES = MAX_PLAYERS * HAND_SIZE + 1
MAX_ROUND_MOVES = (
    COLOURS * sum(_MOST_MOVES_OF_A_CARD)
    + _MOST_TAKES * max(_MOST_MOVES_OF_A_CARD)
    + 2
    + (MAX_PLAYERS - 1)  # the folds
)
# The count of rounds starts again from 0 here, so that no position leads to one out of range.
ROUND_LIMIT = 1 << 15

STATE = np.dtype(
    [
        ("seed", np.int64),
        ("hands", np.int64, MAX_PLAYERS),
        ("palettes", np.int64, MAX_PLAYERS),
        ("canvas", np.int64),
        ("scored", np.int64),  # removed from the match
        ("known", np.int64),  # in a hand or on the deck, and seen by everyone
        ("scores", np.int16, MAX_PLAYERS),
        ("target", np.int16),
        ("round", np.int16),
        ("players", np.int8),
        ("draw", np.bool_),
        ("scoring", np.bool_),
        ("actions", np.bool_),
        ("in_round", np.int8),  # one bit for each seat
        ("to_move", np.int8),  # once a round is over, its winner
        ("rule", np.int8),
        ("phase", np.int8),
        ("seven", np.int8),  # the 7 that is acting, or NO_CARD
        ("hidden", np.int8, MAX_PLAYERS),  # in a view: how many hand cards are blanked out
        ("deck_size", np.int8),
        ("deck", np.int8, CARDS),  # bottom first; in a view, NO_CARD where unseen
        ("colours", np.int8),
        ("numbers", np.int8),
        ("hand_size", np.int8),  # as dealt
        ("padding", np.int8, 2),  # named, so that copies keep it zero and states compare as bytes
    ],
    align=True,
)

# Compiled code reads a record's fields as attributes, which no static type describes.
State = Any
States = NDArray[np.void]
Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


@jit
def play_action(to_palette: int, to_canvas: int) -> int:
    return ACTION_STRIDE * to_palette + to_canvas


@jit
def is_in_round(state: State, seat: int) -> bool:
    return bool(state.in_round >> seat & 1)


@jit
def seat_after(state: State, seat: int, places: int) -> int:
    """The seat that many places round the table. A remainder would cost a division."""
    return seat + places if seat + places < state.players else seat + places - int(state.players)


@jit
def next_seat(state: State, seat: int) -> int:
    """The first seat after this one that is still in the round."""
    while True:
        seat = seat_after(state, seat, 1)
        if is_in_round(state, seat):
            return seat


@jit
def hand_size(state: State, seat: int) -> int:
    return count(state.hands[seat]) + int(state.hidden[seat])


@jit
def rival_standings(state: State, seat: int, ignored: int) -> ByRule:
    """The standings to beat: the best of the others still in, less the `ignored` cards."""
    best = NO_STANDINGS
    for places in range(1, state.players):
        rival = seat_after(state, seat, places)
        if is_in_round(state, rival):
            best = best_of(best, standings(state.palettes[rival] & ~ignored))
    return best


@jit
def unseen_cards(view: State) -> int:
    """The cards that are blanked out in a view."""
    seen: int = view.canvas | view.scored | view.known
    for seat in range(view.players):
        seen |= view.hands[seat] | view.palettes[seat]
    return ALL_CARDS & ~seen
