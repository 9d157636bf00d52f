"""`ismcts`."""

import numpy as np

from red7_agents import interrupts
from red7_agents.models.information_states import InformationStates
from red7_agents.players.base import BatchedAgent
from red7_agents.players.ismcts.tree import NODE, UNDECIDED, search
from red7_env.engine import MAX_LEGAL, STATE, Ints, State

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
