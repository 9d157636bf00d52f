"""An agent as it takes part in a measurement."""

import time
from dataclasses import dataclass
from typing import Self

from red7_agents.agent import Agent
from red7_agents.registry import load
from red7_env import Batch
from red7_env.engine import Flags, Floats, Ints, derive
from red7_env.errors import checked_seed, within
from red7_env.files import PathLike
from red7_env.indices import integers


@dataclass
class Side:
    """An agent, the name that messages give it, and the time that it has taken."""

    agent: Agent
    name: str
    moves: int = 0
    seconds: float = 0.0

    @classmethod
    def of(cls, agent: Agent | PathLike, seed: int, index: int) -> Self:
        if isinstance(agent, Agent):
            return cls(agent, type(agent).__name__)
        return cls(load(agent, seed_of_side(seed, index)), str(agent))

    @property
    def seconds_per_move(self) -> float | None:
        return self.seconds / self.moves if self.moves else None

    def move(self, batch: Batch, rows: Ints) -> tuple[Floats, Flags]:
        """Let the agent choose in these rows, from its views alone, and play that."""
        start = time.perf_counter()
        with within(f"agent {self.name}"):
            actions = integers(self.agent.act_concealed(batch, rows), len(rows), "its actions")
        self.seconds += time.perf_counter() - start
        self.moves += len(rows)
        with within(f"agent {self.name} chose an illegal action"):
            return batch.step(actions, rows)


def seed_of_side(seed: int, index: int) -> int:
    return derive(checked_seed(seed), index)
