"""`VinePPO` in one seat of each game, while a frozen agent holds the others."""

from collections.abc import Sequence

import numpy as np
from torch import nn

from red7_agents.agent import Agent
from red7_agents.algorithms.base import Experience, Worker
from red7_agents.algorithms.recipe import Recipe
from red7_agents.algorithms.vine_ppo import VinePPO
from red7_agents.models.inference import score_choices
from red7_agents.players.playouts import opponents_actions


class BestResponse(VinePPO):
    def __init__(self, model: nn.Module, recipe: Recipe, opponents: Sequence[Agent]) -> None:
        """Each worker has its own copy of the opponent."""
        super().__init__(model, recipe)
        self._opponents = opponents

    def collect(self, worker: Worker, actor: nn.Module, finisher: nn.Module) -> Experience:
        batch, opponent = worker.batch, self._opponents[worker.number]
        choices = score_choices(actor, batch)
        drawn = choices.sample(worker.random, self.recipe.judged_moves)
        own = batch.to_move == np.arange(batch.size) % batch.rules.players
        experience = self.judge(worker, choices, drawn[own], finisher, opponent)
        actions = choices.actions[drawn[:, 0]]
        actions[~own] = opponents_actions(opponent, batch, np.flatnonzero(~own))
        batch.step(actions)
        return experience
