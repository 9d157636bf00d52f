"""Cheaper rollouts for a large network: it scores only the moves that a small *scout* likes."""

from dataclasses import dataclass

import numpy as np
import torch

import red7_agents
from red7_agents import MOVE_FEATURES, MoveNetwork, VinePPO
from red7_agents.algorithms.optimiser import MuonWithAdam
from red7_agents.models.evaluator import Evaluator
from red7_agents.models.threads import seeded, single_threaded
from red7_env import Batch, Rules


class Shortlisting(Evaluator):
    def __init__(self, model, scout, size):
        super().__init__(model)
        self.scout, self.size = scout, size

    def __call__(self, games, every_legal=False):
        rough = self.scout(games, every_legal).settled()
        top = np.sort(rough.top(self.size))
        moves, starts = top[top >= 0], np.r_[0, (top >= 0).sum(1).cumsum()]
        kept = rough.batch_index[moves], rough.actions[moves]
        return self.scores_of(rough.info_states, starts, *kept)


class ShortlistPPO(VinePPO):
    @dataclass
    class Config(VinePPO.Config):
        scout: str = "pretrained-v1"
        shortlist: int = 3
        skip_clear_choices: bool = False
        """Seldom roll out where one move has nearly all of the policy: it has little gradient."""

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.scout = red7_agents.load(self.config.scout).model_for(Rules(draw=True))

    def evaluate_actions(self, worker, scores, drawn, rollout_policy):
        if self.config.skip_clear_choices:
            doubt = 1 - scores.softmax()[scores.argmax()]
            drawn = drawn[worker.random.random(len(drawn)) < np.clip(4 * doubt, 0.1, 1)]
        quick = Shortlisting(rollout_policy, Evaluator(self.scout), self.config.shortlist)
        return super().evaluate_actions(worker, scores, drawn, quick)


@single_threaded()
def imitation_of(teacher, settings, updates=800, games=10):
    """A scout, trained on the teacher's policy in the teacher's games."""
    with seeded(0):
        scout = MoveNetwork(len(MOVE_FEATURES), (64, 32))
    optimiser, random = MuonWithAdam(scout, 0.03), np.random.default_rng(0)
    batch = Batch.concatenate([Batch(rules, games, seed) for seed, rules in enumerate(settings)])
    for update in range(updates):
        wanted, own = Evaluator(teacher)(batch), Evaluator(scout)(batch)
        moves = wanted.top(int(np.diff(wanted.starts).max()))
        targets = torch.from_numpy(np.where(moves >= 0, wanted.softmax()[moves], 0)).float()
        scout.zero_grad()
        torch.nn.functional.cross_entropy(own.inputs(moves).scored_by(scout)[0], targets).backward()
        optimiser.step(update)
        batch.step(wanted.actions[wanted.sample(random, 1)[:, 0]])
    return scout
