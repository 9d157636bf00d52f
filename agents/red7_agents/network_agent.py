"""An agent that plays a network's favourite move, without search."""

from collections.abc import Sequence

import numpy as np

from red7_agents import pretrained
from red7_agents.agent import BatchAgent
from red7_agents.network import MoveNetwork
from red7_agents.scoring import favourites, score_choices
from red7_env import Rules, View
from red7_env.engine.state import FOLD, Ints, States
from red7_env.rules import blank_states


class NetworkAgent(BatchAgent):
    def __init__(self, network: MoveNetwork) -> None:
        super().__init__()
        self._network = network

    def _network_for(self, rules: Rules) -> MoveNetwork:
        return self._network

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, favourite first."""
        self._check_view(view)
        choices = score_choices(self._network_for(view.rules), view._states[-1:])
        order = np.argsort(-choices.preferences, kind="stable")
        estimates = choices.win_chances(order)
        chances = dict(zip(choices.actions[order].tolist(), estimates.tolist(), strict=True))
        if not view.rules.scoring and FOLD in view.legal_actions():
            chances[FOLD] = 0.0
        return chances

    def _choose(self, views: States) -> Ints:
        return favourites(self._network, views)[0]


class PretrainedAgent(NetworkAgent):
    """Gives each game to its own one of the networks in `pretrained.FILES`."""

    def __init__(self, networks: Sequence[MoveNetwork]) -> None:
        super().__init__(networks[0])
        self._networks = networks

    def _network_for(self, rules: Rules) -> MoveNetwork:
        return self._networks[int(pretrained.file_numbers(blank_states(rules, 1))[0])]

    def _choose(self, views: States) -> Ints:
        numbers, actions = pretrained.file_numbers(views), np.empty(len(views), np.int64)
        for number in set(numbers.tolist()):
            own = numbers == number
            actions[own], _ = favourites(self._networks[number], views.compress(own))
        return actions
