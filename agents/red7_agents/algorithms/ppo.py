"""Plain self-play PPO (Schulman and others, 2017, arXiv:1707.06347), with GAE (arXiv:1506.02438).

It learns only from the moves that it played. An entropy bonus and a penalty on the KL divergence
from the policy that played regularise it, as in magnetic mirror descent with a uniform magnet
(Sokota and others, 2023, arXiv:2206.05825). Its sampled policy settles short of an equilibrium.
`magnet` adds a pull towards an earlier policy, which is refreshed now and then, as that paper and
Nash policy gradient do (Yu and others, 2025, arXiv:2510.18183).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from red7_agents.algorithms.base import Algorithm, Experience, Worker, Workers, bounded
from red7_agents.algorithms.diagnostics import diagnostics
from red7_agents.algorithms.optimiser import MuonWithAdam, OptimiserConfig, update_average
from red7_agents.models.evaluator import Evaluator
from red7_agents.models.move_inputs import MoveInputs
from red7_agents.models.network import frozen_copy, quick_copy
from red7_env.engine import MAX_LEGAL, Flags, Floats, Ints
from red7_env.rules import win_shares

_NEVER = -1e4  # the logit of a move that is not there


class PPO(Algorithm):
    @dataclass
    class Config(OptimiserConfig):
        entropy: float = bounded(0.1, 0)
        """The entropy bonus."""
        kl: float = bounded(0.05, 0)
        """The penalty on the KL divergence from the policy that played."""
        magnet: float = bounded(0.0, 0)
        """The penalty on the KL divergence from the magnet, an earlier policy."""
        magnet_updates: int = bounded(16, 1)
        """The magnet becomes the present policy after each this many updates."""
        clip: float = bounded(0.2, 0)
        """PPO's clip range."""
        gae_lambda: float = bounded(0.8, 0, 1)
        """The lambda of generalised advantage estimation."""
        value_weight: float = bounded(0.5, 0)
        """The weight of the value loss."""
        rollout_steps: int = bounded(16, 1, 1000)
        """The steps in each game between two updates."""
        games: int = 256
        """The games that each worker keeps going."""
        epochs: int = 1
        """Passes over each update's positions."""
        minibatches: int = 8
        """Gradient steps in each pass."""

    def __init__(self, model: nn.Module, settings: Any) -> None:
        super().__init__(model, settings)
        self.policy = frozen_copy(model)  # the running average
        self.magnet = frozen_copy(model) if self.config.magnet else None
        self.optimiser = MuonWithAdam(model, self.config.learning_rate, self.config.weight_decay)

    def collect(self, worker: Worker, actor: nn.Module) -> Experience:
        """Play a few steps in each game. In each row of moves, the one played comes first."""
        batch, evaluator, inputs, steps = worker.batch, Evaluator(actor), [], []
        for _ in range(self.config.rollout_steps):
            scores = evaluator(batch)
            drawn = scores.sample(worker.random, MAX_LEGAL)
            logits = np.where(drawn >= 0, scores.logits[drawn], _NEVER)
            policy, values = torch.from_numpy(logits).softmax(1).numpy(), scores.values[drawn]
            inputs.append(scores.inputs(drawn))
            movers, players = batch.to_move.copy(), scores.info_states.views["players"][:, None]
            payoffs, ended = batch.step(scores.actions[drawn[:, 0]])
            shares = win_shares(payoffs, players)
            steps.append((logits, values[:, 0], (policy * values).sum(1), movers, ended, shares))

        logits, move_values, state_values, movers, ended, shares = map(
            np.stack, zip(*steps, strict=True)
        )
        returns = lambda_returns(
            move_values, state_values, movers, ended, shares, self.config.gae_lambda
        )
        return {
            "moves": MoveInputs.concatenate(inputs),
            "old_logits": logits.reshape(-1, MAX_LEGAL),
            "returns": returns.ravel(),
            "advantages": (returns - state_values).ravel(),
        }

    def loss(self, batch: Experience) -> dict[str, Tensor]:
        logits, value_logits, *_ = batch["moves"].scored_by(self.model)
        log_policy, old_log_policy = logits.log_softmax(1), batch["old_logits"].log_softmax(1)
        policy, advantages, config = log_policy.exp(), batch["advantages"], self.config
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)

        ratio = (log_ratio := log_policy[:, 0] - old_log_policy[:, 0]).exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        entropy = -(policy * log_policy).sum(1).mean()
        kl = (policy * (log_policy - old_log_policy)).sum(1).mean()
        value_loss = binary_cross_entropy_with_logits(value_logits[:, 0], batch["returns"])

        regularisers = config.kl * kl - config.entropy * entropy
        if self.magnet is not None:
            log_magnet = batch["moves"].scored_by(self.magnet)[0].log_softmax(1)
            regularisers += config.magnet * (policy * (log_policy - log_magnet)).sum(1).mean()
        weights, values = torch.full_like(ratio, 1 / len(ratio)), value_logits[:, 0].sigmoid()
        return {
            "loss": policy_loss + regularisers + config.value_weight * value_loss,
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": kl,
            **diagnostics(log_ratio, weights, config.clip, values, batch["returns"]),
        }

    def update(self, workers: Workers) -> dict[str, float]:
        actor = quick_copy(self.model)
        experiences = workers.collect(lambda worker: self.collect(worker, actor))
        for minibatch in workers.minibatches(experiences):
            workers.backward(self.loss, minibatch)
            self.optimiser.step(workers.age)
        update_average(self.policy, self.model, self.config.averaged_after(workers.age))
        if self.magnet is not None and (workers.updates + 1) % self.config.magnet_updates == 0:
            self.magnet.load_state_dict(self.policy.state_dict())
        return {"learning_rate": self.optimiser.rate_at(workers.age)}


def lambda_returns(
    move_values: Floats,
    state_values: Floats,
    movers: Ints,
    ended: Flags,
    shares: np.ndarray,
    gae_lambda: float,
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
        blend = gae_lambda * returns[step] + (1 - gae_lambda) * state_values[step]
        following[games, movers[step]] = blend
    return returns
