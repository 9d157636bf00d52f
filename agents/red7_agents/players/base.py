"""What the built-in agents share: a kernel that chooses for many games at once."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import Agent
from red7_agents.models.information_states import InformationStates
from red7_env import Batch, View
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import checked_seed


class MoveChances(NamedTuple):
    """For some legal moves: the position, the action and its chance."""

    batch_index: Ints
    actions: Ints
    chances: NDArray[np.float64]


class BatchedAgent(Agent):
    """`choose` is one more way to act, and `policy` one more way to state chances."""

    _ways_to_act = ("choose", "act_batch", "act_many", "act")
    _ways_to_state = ("policy", "probabilities_batch", "probabilities")

    def __init__(self, seed: int | None = None) -> None:
        self._random = np.random.default_rng(checked_seed(seed))

    @abstractmethod
    def choose(self, info_states: InformationStates) -> Ints:
        """One legal action for each."""

    def policy(self, info_states: InformationStates) -> MoveChances:
        """For an agent that knows its chances. Moves that are left out have none."""
        raise NotImplementedError

    def act(self, view: View) -> int:
        return self._choose_on_views([view])[0]

    def act_many(self, views: Iterable[View]) -> list[int]:
        if self._latest("choose", "act") == "choose":
            return self._choose_on_views(list(views))
        return super().act_many(views)

    def probabilities(self, view: View) -> dict[int, float]:
        if not self.is_current("policy"):
            return super().probabilities(view)
        self._check_view(view)
        _, actions, chances = self.policy(InformationStates.of_views([view]))
        stated = zip(actions.tolist(), chances.tolist(), strict=True)
        return dict.fromkeys(view.legal_actions(), 0.0) | dict(stated)

    def probabilities_batch(self, batch: Batch) -> NDArray[np.float64]:
        if not self.is_current("policy") or self._latest("policy", "probabilities") != "policy":
            return super().probabilities_batch(batch)
        self._check_batch(batch)
        matrix, rows = np.zeros(batch.legal.shape), np.flatnonzero(batch.legal_count)
        if len(rows):
            batch_index, actions, chances = self.policy(InformationStates.of_batch(batch, rows))
            legal = batch.legal[rows[batch_index], : batch.legal_count.max()]
            matrix[rows[batch_index], (legal == actions[:, None]).argmax(1)] = chances
        return matrix

    def _act_on_views(self, views: list[View]) -> list[int]:
        if self._latest("choose", "act_many", "act") == "choose":
            return self._choose_on_views(views)
        return super()._act_on_views(views)

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        if self._latest("choose", "act_many", "act") == "choose":
            return self.choose(InformationStates.of_batch(batch, rows))
        return super()._act_in_rows(batch, rows)

    def _choose_on_views(self, views: list[View]) -> list[int]:
        for view in views:
            self._check_view(view)
        return list(self.choose(InformationStates.of_views(views)).tolist())

    def _next_seed(self) -> int:
        return int(self._random.integers(SEED_MASK))
