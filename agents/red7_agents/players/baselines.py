"""`random` and `greedy`, the two simplest players."""

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.information_states import InformationStates
from red7_agents.players.base import MoveChances, PolicyStatingAgent
from red7_env.engine import (
    ACTION_STRIDE,
    END_TURN,
    FOLD,
    MAX_LEGAL,
    NO_CARD,
    TAKE,
    Ints,
    State,
    States,
    below,
    legal_actions,
)

_KEEPS_HAND, _PALETTE, _CANVAS, _BOTH, _FOLD = range(5)


@jit
def _expense(action: int) -> int:
    if action >= TAKE:
        return _KEEPS_HAND if action == END_TURN else _PALETTE
    if action == FOLD:
        return _FOLD
    if action % ACTION_STRIDE == NO_CARD:
        return _PALETTE
    return _CANVAS if action // ACTION_STRIDE == NO_CARD else _BOTH


@jit
def keep_cheapest(actions: Ints, count: int, greedy: bool) -> int:
    """Move the cheapest kind of the first `count` actions to the front, and count them.

    Unless `greedy`, all but the fold are of one kind.
    """
    cheapest, size = _FOLD, 0
    for slot in range(count):
        action = actions[slot]
        expense = _expense(action) if greedy or action == FOLD else _PALETTE
        if expense < cheapest:
            cheapest, size = expense, 0
        if expense == cheapest:
            actions[size] = action
            size += 1
    return size


@jit
def pick_cheapest(actions: Ints, count: int, greedy: bool, stream: int) -> tuple[int, int]:
    """The advanced stream, and a uniform choice of the cheapest. This overwrites `actions`."""
    stream, slot = below(stream, keep_cheapest(actions, count, greedy))
    return stream, actions[slot]


@jit
def baseline_action(state: State, greedy: bool, legal: Ints, stream: int) -> tuple[int, int]:
    return pick_cheapest(legal, legal_actions(state, legal), greedy, stream)


@jit
def baseline_actions(views: States, greedy: bool, seed: int, legal: Ints, out: Ints) -> None:
    for index in range(len(views)):
        seed, out[index] = baseline_action(views[index], greedy, legal, seed)


@jit
def list_cheapest(views: States, greedy: bool, counts: Ints, actions: Ints) -> None:
    """The moves that each view's choice is among, one view after another."""
    total = 0
    for index in range(len(views)):
        room = actions[total:]
        counts[index] = keep_cheapest(room, legal_actions(views[index], room), greedy)
        total += counts[index]


class RandomAgent(PolicyStatingAgent):
    """Chooses uniformly, and folds only when it must."""

    _greedy = False

    def _choose(self, info_states: InformationStates) -> Ints:
        actions = np.empty(len(info_states), np.int64)
        scratch = np.empty(MAX_LEGAL, np.int64)
        baseline_actions(info_states.views, self._greedy, self._next_seed(), scratch, actions)
        return actions

    def _chances(self, info_states: InformationStates) -> MoveChances:
        counts, actions = (
            np.empty(len(info_states), np.int64),
            np.empty(len(info_states) * MAX_LEGAL, np.int64),
        )
        list_cheapest(info_states.views, self._greedy, counts, actions)
        batch_index = np.arange(len(info_states)).repeat(counts)
        return MoveChances(batch_index, actions[: len(batch_index)], 1 / counts[batch_index])


class GreedyAgent(RandomAgent):
    """A random palette move, else canvas, else both. It ends a turn as soon as it may."""

    _greedy = True
