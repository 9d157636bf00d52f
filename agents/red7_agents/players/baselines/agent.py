"""The two simplest players."""

import numpy as np

from red7_agents.models.decisions import Decisions
from red7_agents.players.base import ArrayAgent
from red7_agents.players.baselines.kernel import baseline_actions, keep_cheapest
from red7_env import View
from red7_env.engine import MAX_LEGAL, Ints


class RandomAgent(ArrayAgent):
    """Chooses uniformly, and folds only when it must."""

    _greedy = False

    def choose(self, decisions: Decisions) -> Ints:
        actions = np.empty(len(decisions), np.int64)
        scratch = np.empty(MAX_LEGAL, np.int64)
        baseline_actions(decisions.views, self._greedy, self._next_seed(), scratch, actions)
        return actions

    def probabilities(self, view: View) -> dict[int, float]:
        self._check_view(view)
        legal = view.legal_actions()
        actions = np.array(legal, np.int64)
        cheapest = actions[: keep_cheapest(actions, len(legal), self._greedy)].tolist()
        return {action: (action in cheapest) / len(cheapest) for action in legal}


class GreedyAgent(RandomAgent):
    """A random palette move, else canvas, else both. It ends a turn as soon as it may."""

    _greedy = True
