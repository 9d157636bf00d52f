"""The two simplest players."""

import numpy as np

from red7_agents.models.decisions import Decisions
from red7_agents.players.base import ExplicitAgent, MoveChances
from red7_agents.players.baselines.kernel import baseline_actions, list_cheapest
from red7_env.engine import MAX_LEGAL, Ints


class RandomAgent(ExplicitAgent):
    """Chooses uniformly, and folds only when it must."""

    _greedy = False

    def choose(self, decisions: Decisions) -> Ints:
        actions = np.empty(len(decisions), np.int64)
        scratch = np.empty(MAX_LEGAL, np.int64)
        baseline_actions(decisions.views, self._greedy, self._next_seed(), scratch, actions)
        return actions

    def policy(self, decisions: Decisions) -> MoveChances:
        counts, actions = (
            np.empty(len(decisions), np.int64),
            np.empty(len(decisions) * MAX_LEGAL, np.int64),
        )
        list_cheapest(decisions.views, self._greedy, counts, actions)
        owners = np.arange(len(decisions)).repeat(counts)
        return MoveChances(owners, actions[: len(owners)], 1 / counts[owners])


class GreedyAgent(RandomAgent):
    """A random palette move, else canvas, else both. It ends a turn as soon as it may."""

    _greedy = True
