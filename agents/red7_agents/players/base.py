"""What the built-in agents share."""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np

from red7_agents.agent import Agent
from red7_agents.models.decisions import Decisions
from red7_env import Batch, View
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import checked_seed


class ArrayAgent(Agent):
    """An agent that chooses for many games at once, with no Python work for each."""

    def __init__(self, seed: int | None = None) -> None:
        self._random = np.random.default_rng(checked_seed(seed))

    @abstractmethod
    def choose(self, decisions: Decisions) -> Ints:
        """One legal action for each."""

    def act(self, view: View) -> int:
        return self.act_many([view])[0]

    def act_many(self, views: Iterable[View]) -> list[int]:
        views = list(views)
        for view in views:
            self._check_view(view)
        return list(self.choose(Decisions.of_views(views)).tolist())

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        return self.choose(Decisions.of_batch(batch, rows))

    def _next_seed(self) -> int:
        return int(self._random.integers(SEED_MASK))
