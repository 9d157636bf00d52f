"""Cheaper rollouts: the network scores only the moves that a small *scout* network likes best."""

from dataclasses import replace

import numpy as np
from torch import Tensor, nn

from red7_agents.algorithms.base import Experience, Worker, Workers
from red7_agents.algorithms.optimiser import MuonWithAdam
from red7_agents.features.information_states import InformationStates
from red7_agents.features.names import FEATURES
from red7_agents.models.evaluator import ActionScores, Evaluator
from red7_agents.models.network import MoveNetwork
from red7_env import Batch

SCOUT_RATE = 0.03

_SCOUT_WIDTHS = (32, 32)
_TAUGHT_SHARE = 1 / 8  # of the games, in each update


def new_scout() -> nn.Module:
    return MoveNetwork(FEATURES, _SCOUT_WIDTHS)


def imitate(
    scout: nn.Module, optimiser: MuonWithAdam, teacher: nn.Module, workers: Workers
) -> None:
    """Fit the scout to the teacher's policy over all moves, so that it also learns the bad ones."""

    def lesson(worker: Worker) -> Experience:
        size = worker.batch.size
        rows = worker.random.permutation(size)[: int(size * _TAUGHT_SHARE) + 1]
        scores = Evaluator(teacher)(InformationStates.of_batch(worker.batch, rows))
        moves = scores.top(int(np.diff(scores.starts).max()))
        return {
            "moves": replace(scores, evaluator=Evaluator(scout)).inputs(moves),
            "policy": np.where(moves >= 0, scores.softmax()[moves], 0),
        }

    def loss(batch: Experience) -> dict[str, Tensor]:
        error = nn.functional.cross_entropy(batch["moves"].scored_by(scout)[0], batch["policy"])
        return {"loss": error, "scout_loss": error}

    for minibatch in workers.minibatches(workers.collect(lesson)):
        workers.backward(loss, minibatch)
        optimiser.step(workers.age)


class Shortlisting(Evaluator):
    def __init__(self, model: nn.Module, scout: nn.Module, size: int) -> None:
        super().__init__(model)
        self._scout, self._size = Evaluator(scout), size

    def __call__(self, games: Batch | InformationStates, every_legal: bool = False) -> ActionScores:
        rough = self._scout(games, every_legal).settled()
        top = np.sort(rough.top(self._size))  # neighbouring moves share work on their features
        moves, starts = top[top >= 0], np.r_[0, (top >= 0).sum(1).cumsum()]
        kept = rough.batch_index[moves], rough.actions[moves]
        return self.scores_of(rough.info_states, starts, *kept)
