"""An agent that plays a network's favourite move, without search."""

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import BatchAgent
from red7_agents.network import MoveNetwork
from red7_agents.scoring import favourites, score_choices
from red7_env import Rules, View
from red7_env.engine.state import FOLD, Ints, States
from red7_env.rules import blank_states


class NetworkAgent(BatchAgent):
    """`duel_network`, if given, takes over in two-player basic."""

    def __init__(self, network: MoveNetwork, duel_network: MoveNetwork | None = None) -> None:
        super().__init__()
        self._network = network
        self._duel_network = duel_network or network

    def _network_for(self, rules: Rules) -> MoveNetwork:
        return self._duel_network if is_duel(blank_states(rules, 1))[0] else self._network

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
        duels = is_duel(views)
        if not duels.any():
            return favourites(self._network, views)[0]
        actions = np.empty(len(views), np.int64)
        actions[duels], _ = favourites(self._duel_network, views.compress(duels))
        if not duels.all():
            actions[~duels], _ = favourites(self._network, views.compress(~duels))
        return actions


def is_duel(states: States) -> NDArray[np.bool_]:
    """Which of these games are two-player basic."""
    switched = states["draw"] | states["scoring"] | states["actions"]
    duels: NDArray[np.bool_] = (states["players"] == 2) & ~switched
    return duels
