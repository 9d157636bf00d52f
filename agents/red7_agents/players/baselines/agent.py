"""The two simplest players."""

import numpy as np

from red7_agents.models.information_states import InformationStates
from red7_agents.players.base import MoveChances, PolicyStatingAgent
from red7_agents.players.baselines.kernel import baseline_actions, list_cheapest
from red7_env.engine import MAX_LEGAL, Ints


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
