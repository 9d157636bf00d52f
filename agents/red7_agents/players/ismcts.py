"""`ismcts`: single-observer information-set MCTS (Cowling, Powley and Whitehouse, 2012).

Every iteration deals the unseen cards afresh and walks one tree of public action sequences.
"""

import math

import numpy as np

from red7_agents import interrupts
from red7_agents.compiled import jit
from red7_agents.features.equity import advantage_scale, share_after_round
from red7_agents.features.information_states import InformationStates
from red7_agents.features.legal_moves import sensible_actions
from red7_agents.players.base import BatchedAgent
from red7_agents.players.baselines import baseline_action, pick_cheapest
from red7_env.engine import (
    ACTIONS,
    MAX_LEGAL,
    ROUND_OVER,
    STATE,
    Ints,
    State,
    States,
    derive,
    play,
    resample,
)

# The tree is a hash table of these. A node's place in the table is also its name.
NODE = np.dtype(
    [
        ("key", np.int64),  # from the parent and the action; 0 marks a free place
        ("parent", np.int64),
        ("seat", np.int64),  # who took the action
        ("visits", np.float64),
        ("availability", np.float64),  # how often the action was legal at the parent
        ("total_share", np.float64),
    ]
)

UNDECIDED = -1

_ROOT = -1
# Both were tuned for strength at 1,000 iterations. A node that branches too early has the
# opponent try out bad moves, which a greedy rollout would not make.
_EXPLORATION = 0.35
_VISITS_BEFORE_BRANCHING = 100
_CHECK_EVERY = 32
_HASH_MULTIPLIER = 0x9E3779B1


@jit
def search(
    view: State,
    span: tuple[int, int, int],
    seed: int,
    stream: int,
    nodes: States,
    scratch: States,
    legal: Ints,
) -> tuple[int, int]:
    """Run the iterations from `first` to `last` of `iterations`.

    Returns the advanced stream, and the most visited action, or UNDECIDED while that could still
    change. `nodes` must start zeroed, and its length be a power of two above `iterations`.
    """
    first, last, iterations = span
    if sensible_actions(view, legal) == 1:
        return stream, int(legal[0])
    exploration = _EXPLORATION * advantage_scale(view, view.to_move)
    for iteration in range(first, last):
        scratch[0] = view
        state = scratch[0]
        resample(state, derive(seed, iteration))
        stream, node = _descend(state, nodes, exploration, legal, stream)
        while state.phase < ROUND_OVER:
            stream, action = baseline_action(state, True, legal, stream)
            play(state, action)
        while node != _ROOT:
            nodes[node].visits += 1
            nodes[node].total_share += share_after_round(state, nodes[node].seat)
            node = nodes[node].parent
        # Stop once the iterations that are left could not change the choice.
        if (
            iteration % _CHECK_EVERY == 0
            and _leader(view, nodes, legal)[1] > iterations - iteration
        ):
            return stream, _leader(view, nodes, legal)[0]
    return stream, _leader(view, nodes, legal)[0] if last == iterations else UNDECIDED


@jit
def _leader(view: State, nodes: States, legal: Ints) -> tuple[int, float]:
    """The root's most visited action, and how many visits it leads by."""
    best, most, second_most = 0, -1.0, -1.0
    for slot in range(sensible_actions(view, legal)):
        child = nodes[_place(nodes, _ROOT, legal[slot])]
        # The mean share is below one visit, so it only breaks ties.
        merit = child.visits + child.total_share / (child.visits + 1)
        second_most = max(second_most, min(merit, most))
        if merit > most:
            best, most = legal[slot], merit
    return best, most - second_most


@jit
def _key(parent: int, action: int) -> int:
    return (parent - _ROOT) * ACTIONS + action + 1


@jit
def _place(nodes: States, parent: int, action: int) -> int:
    """Where this child is, or the free place where it would go."""
    key, last = _key(parent, action), len(nodes) - 1
    place = key * _HASH_MULTIPLIER >> 16 & last
    while nodes[place].key and nodes[place].key != key:
        place = place + 1 & last
    return place


@jit
def _descend(
    state: State, nodes: States, exploration: float, legal: Ints, stream: int
) -> tuple[int, int]:
    """Follow the upper confidence bounds to a new or little-visited node, or the round's end."""
    node = _ROOT
    while state.phase < ROUND_OVER:
        if node != _ROOT and nodes[node].visits < _VISITS_BEFORE_BRANCHING:
            break
        untried, action, best_bound = 0, 0, -1.0
        for slot in range(sensible_actions(state, legal)):
            child = nodes[_place(nodes, node, legal[slot])]
            if not child.key:
                legal[untried] = legal[slot]
                untried += 1
                continue
            child.availability += 1
            exploration_bonus = math.sqrt(math.log(child.availability) / child.visits)
            bound = child.total_share / child.visits + exploration * exploration_bonus
            if bound > best_bound:
                action, best_bound = legal[slot], bound
        if untried:
            stream, action = pick_cheapest(legal, untried, True, stream)
        parent, node = node, _place(nodes, node, action)
        mover = state.to_move
        play(state, action)
        if untried:
            child = nodes[node]
            child.key, child.parent, child.seat, child.availability = (
                _key(parent, action),
                parent,
                mover,
                1,
            )
            break
    return stream, node


# Python sees a signal only between calls into compiled code.
_ITERATIONS_PER_CALL = 4096


class IsmctsAgent(BatchedAgent):
    """Searches to the end of the round, with greedy rollouts, in any setting."""

    may_resign = reads_seat = False

    def __init__(self, iterations: int = 1000, seed: int | None = None) -> None:
        super().__init__(seed)
        self._iterations = iterations

    def _choose(self, info_states: InformationStates) -> Ints:
        return np.array([self._search(view) for view in info_states.views], np.int64)

    def _search(self, view: State) -> int:
        # An iteration adds at most one node, so the table stays at least half empty.
        nodes = np.zeros(2 << self._iterations.bit_length(), NODE)
        scratch, legal = np.empty(1, STATE), np.empty(MAX_LEGAL, np.int64)
        seed = stream = self._next_seed()
        first, action = 0, UNDECIDED
        while action == UNDECIDED:
            interrupts.check()
            span = first, min(first + _ITERATIONS_PER_CALL, self._iterations), self._iterations
            stream, action = search(view, span, seed, stream, nodes, scratch, legal)
            first += _ITERATIONS_PER_CALL
        return action
