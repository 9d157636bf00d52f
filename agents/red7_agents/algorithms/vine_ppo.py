"""PPO's clipped objective on vine rollouts, with Gumbel top-k sampling.

From each position several moves are played out with common random numbers: here, on the same
deal. That is the *vine* scheme of TRPO (Schulman and others, 2015, arXiv:1502.05477). The moves
are drawn without replacement (Kool, van Hoof and Welling, 2019, arXiv:1903.06059), and the loss is
PPO's (Schulman and others, 2017, arXiv:1707.06347), summed over them.
"""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from red7_agents.agent import Agent
from red7_agents.algorithms.base import Algorithm, Experience, Worker, Workers
from red7_agents.algorithms.optimiser import MuonWithAdam, update_average
from red7_agents.algorithms.recipe import Recipe
from red7_agents.models.equity import movers_stakes
from red7_agents.models.inference import Choices, score_choices
from red7_agents.models.network import quick_copy
from red7_agents.players.playouts import play_out
from red7_env.engine import Ints

CLIP = 0.3
VALUE_WEIGHT = 1.0


class VinePPO(Algorithm):
    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        super().__init__(model, recipe)
        self.policy = copy.deepcopy(model).requires_grad_(False)  # the running average
        self.optimiser = MuonWithAdam(model, recipe.learning_rate)

    def collect(self, worker: Worker, actor: nn.Module, finisher: nn.Module) -> Experience:
        """Draw a few moves in each game, judge them all, and play the first."""
        choices = score_choices(actor, worker.batch)
        drawn = choices.sample(worker.random, self.recipe.judged_moves)
        experience = self.judge(worker, choices, drawn, finisher)
        worker.batch.step(choices.actions[drawn[:, 0]])
        return experience

    def judge(
        self,
        worker: Worker,
        choices: Choices,
        drawn: Ints,
        finisher: nn.Module,
        opponent: Agent | None = None,
    ) -> Experience:
        """Play each drawn move out on its game's own deal."""
        drawn = drawn[drawn[:, 1] >= 0]  # a forced move teaches nothing
        valid, returns = drawn >= 0, np.zeros(drawn.shape, np.float32)
        with worker.timed("playouts"):
            vines, actions = worker.batch.copy(choices.owners[drawn[valid]]), choices.actions[drawn]
            returns[valid] = play_out(
                finisher, vines, actions[valid], self.recipe.horizon, opponent
            )
        return {
            "moves": choices.inputs(drawn),
            "old_logits": np.where(valid, choices.logits[drawn], -np.inf),
            "returns": returns,
            "stakes": movers_stakes(choices.decisions.views)[choices.owners[drawn[:, :1]]],
        }

    def loss(self, batch: Experience) -> dict[str, Tensor]:
        logits, value_logits = batch["moves"].scored_by(self.model)
        valid, returns = batch["moves"].valid, batch["returns"]

        # Both policies are renormalised over the drawn moves.
        log_policy, old_policy = logits.log_softmax(1), batch["old_logits"].softmax(1)
        policy = log_policy.exp()

        # The moves were played out on one deal, so their mean is a baseline that holds its luck.
        baseline = (old_policy * returns).sum(1, keepdim=True)
        advantages = (returns - baseline) / batch["stakes"]
        clipped = policy.clamp(old_policy * (1 - CLIP), old_policy * (1 + CLIP))
        policy_loss = -torch.minimum(policy * advantages, clipped * advantages).sum(1).mean()
        entropy = -(policy * log_policy).sum(1).mean()
        value_loss = binary_cross_entropy_with_logits(value_logits[valid], returns[valid])

        return {
            "loss": policy_loss - self.recipe.entropy * entropy + VALUE_WEIGHT * value_loss,
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
        }

    def update(self, workers: Workers) -> dict[str, float]:
        actor, finisher = quick_copy(self.model), quick_copy(self.policy)
        experiences = workers.collect(lambda worker: self.collect(worker, actor, finisher))
        for minibatch in workers.minibatches(experiences):
            workers.backward(self.loss, minibatch)
            self.optimiser.step(workers.updates)
        update_average(self.policy, self.model, workers.updates)
        return {"learning_rate": self.optimiser.rate_at(workers.updates)}
