"""Trying a list of moves in turn, and noticing what each has in common with the one before.

Neighbouring moves mostly share their rivals, and often their palette card too. So each block of
features is written in three layers, of which the first two are kept for as long as they hold.
"""

from typing import Any

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.layout import Row
from red7_env.engine import (
    ACTION_STRIDE,
    AFTER_ONE,
    AFTER_SEVEN,
    FOLD,
    STATE,
    TURN,
    Ints,
    State,
    count,
    next_seat,
    play,
)


def scratch_for(row: np.dtype[Any], **more: np.dtype[Any]) -> np.dtype[Any]:
    """Room for the afterstate, and for the `shared` part of a row."""
    return np.dtype([("after", STATE), ("shared", row), *more.items()], align=True)


@jit
def try_move(view: State, action: int, scratch: Row) -> int:
    """Leave the afterstate in `scratch.after`, and return the mover's seat."""
    scratch.after = view
    after = scratch.after
    if action == FOLD:
        # Not `play`, which may score the round and clear the group that is of interest.
        after.in_round &= ~(1 << view.to_move)
        after.to_move = next_seat(view, view.to_move)
        after.phase = TURN
    else:
        play(after, action)
    return np.int64(view.to_move)  # type: ignore[return-value]  # a byte compiles anew


@jit
def rival_count(state: State, seat: int) -> int:
    """Of those still in the round. In the afterstate of a fold, the seat itself is out."""
    return count(state.in_round & ~(1 << seat))


@jit
def same_rivals(view: State, batch_index: Ints, index: int) -> bool:
    """Whether a move leaves the rivals' cards and the scores as the one before does."""
    same_position = index > 0 and batch_index[index] == batch_index[index - 1]
    return bool(same_position and view.phase != AFTER_ONE)


@jit
def same_palettes(view: State, batch_index: Ints, actions: Ints, index: int) -> bool:
    """Whether a move differs from the one before only in the card that it discards from hand."""
    if not same_rivals(view, batch_index, index):
        return False
    action, other = actions[index], actions[index - 1]
    from_hand = view.phase != AFTER_SEVEN and max(action, other) < FOLD
    return bool(from_hand and action // ACTION_STRIDE == other // ACTION_STRIDE)
