"""PPO's clipped objective on vine rollouts, with Gumbel top-k sampling.

From each position several moves are rolled out with common random numbers: here, on the same
deal. That is the *vine* scheme of TRPO (Schulman and others, 2015, arXiv:1502.05477). The moves
are drawn without replacement (Kool, van Hoof and Welling, 2019, arXiv:1903.06059), and the loss is
PPO's (Schulman and others, 2017, arXiv:1707.06347), summed over them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from red7_agents.algorithms.base import Algorithm, Experience, Worker, Workers, bounded
from red7_agents.algorithms.diagnostics import diagnostics
from red7_agents.algorithms.optimiser import (
    FINE_TUNING_RATE,
    MuonWithAdam,
    OptimiserConfig,
    update_average,
)
from red7_agents.algorithms.shortlist import SCOUT_RATE, Shortlisting, imitate, new_scout
from red7_agents.features.equity import advantage_scales
from red7_agents.models.evaluator import ActionScores, Evaluator
from red7_agents.models.inputs import Signature
from red7_agents.models.network import frozen_copy, quick_copy
from red7_agents.players.rollout import rollout
from red7_env.engine import MAX_LEGAL, Ints

_SHORTLIST = 2


class VinePPO(Algorithm):
    @dataclass
    class Config(OptimiserConfig):
        learning_rate: float = bounded(0.015, 1e-30, with_init=FINE_TUNING_RATE)
        """Muon's rate for the hidden layers at the start. It falls as one over the root of time.
        With --init, the default is 0.0001."""
        entropy: float = bounded(0.025, 0)
        """The entropy bonus."""
        clip: float = bounded(0.3, 0)
        """PPO's clip range."""
        value_weight: float = bounded(1.0, 0)
        """The weight of the value loss."""
        evaluated_actions: int = bounded(3, 2, MAX_LEGAL)
        """How many moves of each position are rolled out, all on the same deal."""
        horizon: int = bounded(2, 0, 100)
        """A rollout stops at the mover's turn this far ahead, and takes the network's estimates.
        0 plays to the end of the round."""
        shortlist: int | None = bounded(None, 0, MAX_LEGAL, with_init=0)
        """Rollouts score only this many moves, which a small imitation of the agent picks.
        0 scores all. The default is 2 for a new model with lookahead features, and else 0."""
        model: str | None = "red7_agents:LookaheadNetwork"
        """red7_agents:MoveNetwork, :BeliefNetwork, :LookaheadNetwork, or your own."""
        epochs: int = 2
        """Passes over each update's positions."""

    def __init__(self, model: nn.Module, settings: Any) -> None:
        super().__init__(model, settings)
        self.policy = frozen_copy(model)  # the running average
        self.optimiser = MuonWithAdam(model, self.config.learning_rate, self.config.weight_decay)
        self._shortlist = 0  # until `update` has taught the scout
        if self._wanted_shortlist():
            self.scout = new_scout()
            self.scout_optimiser = MuonWithAdam(self.scout, SCOUT_RATE)

    def _wanted_shortlist(self) -> int:
        if self.config.shortlist is not None:
            return int(self.config.shortlist)
        return _SHORTLIST if "lookahead_features" in Signature.of(self.model).names else 0

    def collect(self, worker: Worker, actor: nn.Module, rollout_policy: nn.Module) -> Experience:
        """Draw a few moves in each game, evaluate them all, and play the first."""
        scores = Evaluator(actor)(worker.batch)
        drawn = scores.sample(worker.random, self.config.evaluated_actions)
        experience = self.evaluate_actions(worker, scores, drawn, rollout_policy)
        worker.batch.step(scores.actions[drawn[:, 0]])
        return experience

    def evaluate_actions(
        self, worker: Worker, scores: ActionScores, drawn: Ints, rollout_policy: nn.Module
    ) -> Experience:
        """Roll each drawn move out on its game's own deal."""
        drawn = drawn[drawn[:, 1] >= 0]  # a forced move teaches nothing
        valid, returns = drawn >= 0, np.zeros(drawn.shape, np.float32)
        with worker.timed("rollouts"):
            moves = drawn[valid]
            vines, actions = worker.batch.copy(scores.batch_index[moves]), scores.actions[moves]
            player = (
                Shortlisting(rollout_policy, quick_copy(self.scout), self._shortlist)
                if self._shortlist
                else Evaluator(rollout_policy)
            )
            returns[valid] = rollout(player, vines, actions, self.config.horizon)
        return {
            "moves": scores.inputs(drawn),
            "old_logits": np.where(valid, scores.logits[drawn], -np.inf),
            "returns": returns,
            "stakes": advantage_scales(scores.info_states.views)[scores.batch_index[drawn[:, :1]]],
        }

    def loss(self, batch: Experience) -> dict[str, Tensor]:
        logits, value_logits, *_ = batch["moves"].scored_by(self.model)
        valid, returns, config = batch["moves"].valid, batch["returns"], self.config

        # Both policies are renormalised over the drawn moves.
        log_policy, old_policy = logits.log_softmax(1), batch["old_logits"].softmax(1)
        policy = log_policy.exp()

        # The moves were rolled out on one deal, so their mean is a baseline that holds its luck.
        baseline = (old_policy * returns).sum(1, keepdim=True)
        advantages = (returns - baseline) / batch["stakes"]
        clipped = policy.clamp(old_policy * (1 - config.clip), old_policy * (1 + config.clip))
        policy_loss = -torch.minimum(policy * advantages, clipped * advantages).sum(1).mean()
        entropy = -(policy * log_policy).sum(1).mean()
        value_loss = binary_cross_entropy_with_logits(value_logits[valid], returns[valid])

        log_ratio = (log_policy - batch["old_logits"].log_softmax(1))[valid]
        weights, values = old_policy[valid] / len(valid), value_logits[valid].sigmoid()
        return {
            "loss": policy_loss - config.entropy * entropy + config.value_weight * value_loss,
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            **diagnostics(log_ratio, weights, config.clip, values, returns[valid]),
        }

    def update(self, workers: Workers) -> dict[str, float]:
        actor, rollout_policy = quick_copy(self.model), quick_copy(self.policy)
        self._shortlist = self._wanted_shortlist()
        if self._shortlist:
            imitate(self.scout, self.scout_optimiser, rollout_policy, workers)
        experiences = workers.collect(lambda worker: self.collect(worker, actor, rollout_policy))
        for minibatch in workers.minibatches(experiences):
            workers.backward(self.loss, minibatch)
            self.optimiser.step(workers.age)
        update_average(self.policy, self.model, self.config.averaged_after(workers.age))
        return {"learning_rate": self.optimiser.rate_at(workers.age)}
