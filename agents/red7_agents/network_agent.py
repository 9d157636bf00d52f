"""An agent that plays a network's favourite move, without search."""

import numpy as np
import torch

from red7_agents.agent import BatchAgent
from red7_agents.network import MoveNetwork
from red7_agents.scoring import score_choices
from red7_env import View
from red7_env.engine.state import FOLD, Ints, States


class NetworkAgent(BatchAgent):
    def __init__(self, network: MoveNetwork) -> None:
        super().__init__()
        self._network = network

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, favourite first."""
        self._check_view(view)
        choices = score_choices(self._network, view._states[-1:])
        order = np.argsort(-choices.preferences, kind="stable")
        estimates = torch.from_numpy(choices.win_odds[order]).sigmoid()
        chances = dict(zip(choices.actions[order].tolist(), estimates.tolist(), strict=True))
        if not view.rules.scoring and FOLD in view.legal_actions():
            chances[FOLD] = 0.0
        return chances

    def _choose(self, views: States) -> Ints:
        choices = score_choices(self._network, views)
        return choices.actions[choices.best()]
