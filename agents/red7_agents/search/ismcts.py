"""Information-set Monte Carlo tree search."""

import numpy as np

from red7_agents.agent import BatchAgent
from red7_agents.kernels.tree import NODE, most_visited_action
from red7_env.engine.state import MAX_LEGAL, STATE, Ints, State, States


class IsmctsAgent(BatchAgent):
    """Searches to the end of the round, with greedy playouts, in any setting."""

    def __init__(self, iterations: int = 1000, seed: int | None = None) -> None:
        super().__init__(seed)
        self._iterations = iterations

    def _choose(self, views: States) -> Ints:
        return np.array([self._search(view) for view in views], np.int64)

    def _search(self, view: State) -> int:
        # An iteration adds at most one node, so the table stays at least half empty.
        nodes = np.zeros(2 << self._iterations.bit_length(), NODE)
        scratch, legal = np.empty(1, STATE), np.empty(MAX_LEGAL, np.int64)
        return most_visited_action(view, self._iterations, self._next_seed(), nodes, scratch, legal)
