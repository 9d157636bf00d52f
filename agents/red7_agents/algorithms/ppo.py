"""Plain self-play PPO (Schulman and others, 2017, arXiv:1707.06347), with GAE (arXiv:1506.02438).

It learns only from the moves that it played. An entropy bonus and a penalty on the KL divergence
from the policy that played regularise it, as in magnetic mirror descent with a uniform magnet
(Sokota and others, 2023, arXiv:2206.05825).
"""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from red7_agents.algorithms.base import Algorithm, Experience, Worker, Workers
from red7_agents.algorithms.optimiser import MuonWithAdam, update_average
from red7_agents.algorithms.recipe import Recipe
from red7_agents.models.inference import score_choices
from red7_agents.models.inputs import MoveTable
from red7_agents.models.network import quick_copy
from red7_env.engine import MAX_LEGAL, Flags, Floats, Ints
from red7_env.rules import win_shares

CLIP = 0.2
GAE_LAMBDA = 0.8
VALUE_WEIGHT = 0.5
_NEVER = -1e4  # the logit of a move that is not there


class PPO(Algorithm):
    # The best of five settings that were tried for half a minute each.
    defaults = {"games": 256, "epochs": 1, "minibatches": 8, "entropy": 0.1}  # noqa: RUF012

    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        super().__init__(model, recipe)
        self.policy = copy.deepcopy(model).requires_grad_(False)  # the running average
        self.optimiser = MuonWithAdam(model, recipe.learning_rate)

    def collect(self, worker: Worker, actor: nn.Module) -> Experience:
        """Play a few steps in each game. In each row of moves, the one played comes first."""
        batch, tables, steps = worker.batch, [], []
        for _ in range(self.recipe.rollout_steps):
            choices = score_choices(actor, batch)
            drawn = choices.sample(worker.random, MAX_LEGAL)
            logits = np.where(drawn >= 0, choices.logits[drawn], _NEVER)
            policy, values = torch.from_numpy(logits).softmax(1).numpy(), choices.values[drawn]
            tables.append(choices.inputs(drawn))
            movers, players = batch.to_move.copy(), choices.decisions.views["players"][:, None]
            payoffs, ended = batch.step(choices.actions[drawn[:, 0]])
            shares = win_shares(payoffs, players)
            steps.append((logits, values[:, 0], (policy * values).sum(1), movers, ended, shares))

        logits, move_values, state_values, movers, ended, shares = map(
            np.stack, zip(*steps, strict=True)
        )
        returns = lambda_returns(move_values, state_values, movers, ended, shares)
        return {
            "moves": MoveTable.concatenate(tables),
            "old_logits": logits.reshape(-1, MAX_LEGAL),
            "returns": returns.ravel(),
            "advantages": (returns - state_values).ravel(),
        }

    def loss(self, batch: Experience) -> dict[str, Tensor]:
        logits, value_logits = batch["moves"].scored_by(self.model)
        log_policy, old_log_policy = logits.log_softmax(1), batch["old_logits"].log_softmax(1)
        policy, advantages = log_policy.exp(), batch["advantages"]
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)

        ratio = (log_policy[:, 0] - old_log_policy[:, 0]).exp()
        clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        entropy = -(policy * log_policy).sum(1).mean()
        kl = (policy * (log_policy - old_log_policy)).sum(1).mean()
        value_loss = binary_cross_entropy_with_logits(value_logits[:, 0], batch["returns"])

        regularisers = self.recipe.kl * kl - self.recipe.entropy * entropy
        return {
            "loss": policy_loss + regularisers + VALUE_WEIGHT * value_loss,
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": kl,
        }

    def update(self, workers: Workers) -> dict[str, float]:
        actor = quick_copy(self.model)
        experiences = workers.collect(lambda worker: self.collect(worker, actor))
        for minibatch in workers.minibatches(experiences):
            workers.backward(self.loss, minibatch)
            self.optimiser.step(workers.updates)
        update_average(self.policy, self.model, workers.updates)
        return {"learning_rate": self.optimiser.rate_at(workers.updates)}


def lambda_returns(
    move_values: Floats, state_values: Floats, movers: Ints, ended: Flags, shares: np.ndarray
) -> Floats:
    """For each (step, game), the mover's share of the win, along its own later turns.

    A seat's last move before the rollout is cut off gets the model's own estimate for it.
    """
    returns, games = np.empty_like(move_values), np.arange(movers.shape[1])
    following = np.full(shares.shape[1:], np.nan)  # by game and seat
    for step in reversed(range(len(returns))):
        following[ended[step]] = shares[step, ended[step]]
        own = following[games, movers[step]]
        returns[step] = np.where(np.isnan(own), move_values[step], own)
        blend = GAE_LAMBDA * returns[step] + (1 - GAE_LAMBDA) * state_values[step]
        following[games, movers[step]] = blend
    return returns
