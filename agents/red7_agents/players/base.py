"""What the built-in agents share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import Agent
from red7_agents.models.decisions import Decisions
from red7_env import Batch, View
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import checked_seed


class ArrayAgent(Agent):
    """An agent that chooses for many games at once, with no Python work for each."""

    may_resign = reads_seat = False

    def __init_subclass__(cls) -> None:
        """A user's subclass may play otherwise, so it loses the shortcuts past its own methods."""
        if cls.__module__.startswith("red7_agents."):
            return
        lost = ["may_resign", "reads_seat", "probabilities", "probabilities_batch"]
        if "act" in vars(cls) or "act_many" in vars(cls):
            lost += ["_act_in_rows", "act_many"]
        for name in set(lost) - vars(cls).keys():
            if getattr(cls, name) is _built_in_version(cls, name):
                setattr(cls, name, getattr(Agent, name))

    def __init__(self, seed: int | None = None) -> None:
        self._random = np.random.default_rng(checked_seed(seed))

    @abstractmethod
    def choose(self, decisions: Decisions) -> Ints:
        """One legal action for each."""

    def act(self, view: View) -> int:
        self._check_view(view)
        return int(self.choose(Decisions.of_views([view]))[0])

    def act_many(self, views: Iterable[View]) -> list[int]:
        views = list(views)
        for view in views:
            self._check_view(view)
        return list(self.choose(Decisions.of_views(views)).tolist())

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        return self.choose(Decisions.of_batch(batch, rows))

    def _next_seed(self) -> int:
        return int(self._random.integers(SEED_MASK))


def _built_in_version(kind: type, name: str) -> object:
    return getattr(next(k for k in kind.__mro__ if k.__module__.startswith("red7_agents.")), name)


class MoveChances(NamedTuple):
    """For some legal moves: the decision, the action and its chance."""

    owners: Ints
    actions: Ints
    chances: NDArray[np.float64]


class ExplicitAgent(ArrayAgent):
    """One that also knows the chance of each of its moves."""

    @abstractmethod
    def policy(self, decisions: Decisions) -> MoveChances:
        """Moves that are left out have no chance."""

    def probabilities(self, view: View) -> dict[int, float]:
        self._check_view(view)
        _, actions, chances = self.policy(Decisions.of_views([view]))
        stated = zip(actions.tolist(), chances.tolist(), strict=True)
        return dict.fromkeys(view.legal_actions(), 0.0) | dict(stated)

    def probabilities_batch(self, batch: Batch) -> NDArray[np.float64]:
        self._check_batch(batch)
        table, rows = np.zeros(batch.legal.shape), np.flatnonzero(batch.legal_count)
        if len(rows):
            owners, actions, chances = self.policy(Decisions.of_batch(batch, rows))
            legal = batch.legal[rows[owners], : batch.legal_count.max()]
            table[rows[owners], (legal == actions[:, None]).argmax(1)] = chances
        return table
