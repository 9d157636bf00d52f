"""What the built-in agents share: a kernel that chooses for many games at once."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import Agent
from red7_agents.features.information_states import InformationStates
from red7_env import Batch, View
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import checked_seed


class MoveChances(NamedTuple):
    """For some legal moves: the position, the action and its chance."""

    batch_index: Ints
    actions: Ints
    chances: NDArray[np.float64]


class BatchedAgent(Agent):
    def __init__(self, seed: int | None = None) -> None:
        self._random = np.random.default_rng(checked_seed(seed))

    @abstractmethod
    def _choose(self, info_states: InformationStates) -> Ints:
        """One legal action for each."""

    def act(self, view: View) -> int:
        self._check_view(view)
        return int(self._choose(InformationStates.of_views([view]))[0])

    def act_many(self, views: Iterable[View]) -> list[int]:
        views = list(views)
        for view in views:
            self._check_view(view)
        return list(self._choose(InformationStates.of_views(views)).tolist())

    def act_batch(self, batch: Batch) -> Ints:
        return self._by_rows(
            batch, lambda rows: self._choose(InformationStates.of_batch(batch, rows))
        )

    def _next_seed(self) -> int:
        # What `integers(SEED_MASK)` gives, in a tenth of its time.
        return int(self._random.bit_generator.random_raw()) * SEED_MASK >> 64


class PolicyStatingAgent(BatchedAgent):
    """One that also knows the chance of each of its moves."""

    may_resign = reads_seat = False

    @abstractmethod
    def _chances(self, info_states: InformationStates) -> MoveChances:
        """Moves that are left out have none."""

    def probabilities(self, view: View) -> dict[int, float]:
        self._check_view(view)
        _, actions, chances = self._chances(InformationStates.of_views([view]))
        stated = zip(actions.tolist(), chances.tolist(), strict=True)
        return dict.fromkeys(view.legal_actions(), 0.0) | dict(stated)

    def probabilities_batch(self, batch: Batch) -> NDArray[np.float64]:
        self._check_batch(batch)
        matrix, rows = np.zeros(batch.legal.shape), np.flatnonzero(batch.legal_count)
        if len(rows):
            batch_index, actions, chances = self._chances(InformationStates.of_batch(batch, rows))
            legal = batch.legal[rows[batch_index], : batch.legal_count.max()]
            matrix[rows[batch_index], (legal == actions[:, None]).argmax(1)] = chances
        return matrix
