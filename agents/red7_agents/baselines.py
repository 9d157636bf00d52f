"""The two simplest players."""

import numpy as np

from red7_agents.agent import BatchAgent
from red7_agents.kernels.baselines import baseline_actions
from red7_env.engine.state import MAX_LEGAL, Ints, States


class RandomAgent(BatchAgent):
    """Chooses uniformly, and folds only when it must."""

    _greedy = False

    def _choose(self, views: States) -> Ints:
        actions = np.empty(len(views), np.int64)
        scratch = np.empty(MAX_LEGAL, np.int64)
        baseline_actions(views, self._greedy, self._next_seed(), scratch, actions)
        return actions


class GreedyAgent(RandomAgent):
    """A random palette move, else canvas, else both. It ends a turn as soon as it may."""

    _greedy = True
