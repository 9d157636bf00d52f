"""What an algorithm is, and what the runner gives it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from torch import Tensor, nn

from red7_agents.algorithms.settings import bounded
from red7_env import Batch
from red7_env.aliases import SETTINGS, with_old_keywords
from red7_env.engine import MAX_LEGAL

Value = TypeVar("Value")

# Arrays, tensors or move inputs, each with a row for each position.
Experience = Mapping[str, Any]
Loss = Callable[[Experience], Mapping[str, Tensor]]


@dataclass
class Worker:
    """One thread's games, which go on from update to update and are saved with the run."""

    number: int
    batch: Batch
    random: np.random.Generator
    """Seeded afresh for each update. Draw from this alone, and a run resumes exactly."""
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timed(self, phase: str) -> Iterator[None]:
        """Count this part of collecting as a phase of its own in the run's metrics."""
        started = time.perf_counter()
        yield
        self.seconds[phase] = self.seconds.get(phase, 0.0) + time.perf_counter() - started


class Workers(Protocol):
    """All the workers of a run, on every thread and machine."""

    updates: int
    """How many updates came before this one."""
    random: np.random.Generator
    """For chance outside `collect`. It is seeded afresh for each update, alike on every machine."""

    def collect(self, task: Callable[[Worker], Value]) -> list[Value]:
        """Run the task once for each of this process's workers, at the same time."""

    def minibatches(self, experiences: Sequence[Experience]) -> Iterator[list[Experience]]:
        """For each epoch and minibatch, a shuffled share of each experience's rows, as tensors."""

    def backward(self, loss: Loss, minibatch: Sequence[Experience]) -> None:
        """Set every parameter's `grad` from the entry `loss`, averaged over all workers.

        The means of the other entries go on the learning curve.
        """


class Settings:
    """Every setting of a run as an attribute: the algorithm's own first, and then the others."""

    def __init__(self, *sources: Any) -> None:
        vars(self)["sources"] = sources

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source_of(name), SETTINGS.get(name, name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._source_of(name), SETTINGS.get(name, name), value)

    def _source_of(self, name: str) -> Any:
        sources = vars(self).get("sources", [None])
        return next((s for s in sources if hasattr(s, SETTINGS.get(name, name))), sources[-1])


class Algorithm(ABC):
    """Its attributes are saved with the run: docs/extending.md says which kinds.

    `policy` is the module that is rated and played against. It is `model`, or a copy of it.
    """

    @dataclass
    class Config:
        """The settings of an algorithm that declares none of its own."""

        learning_rate: float = bounded(0.01, 1e-30)
        entropy: float = bounded(0.025, 0)
        kl: float = bounded(0.05, 0)
        evaluated_actions: int = bounded(3, 2, MAX_LEGAL)
        horizon: int = bounded(2, 0, 100)
        rollout_steps: int = bounded(16, 1, 1000)

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Its own defaults for other settings of the run, such as `games`."""

    @with_old_keywords
    def __init__(self, model: nn.Module, settings: Any) -> None:
        """The runner passes `Settings`. A bare `Config` does too, for use without the runner."""
        self.model = self.policy = model
        self.settings = self.recipe = settings
        self.config = settings.sources[0] if isinstance(settings, Settings) else settings

    @abstractmethod
    def update(self, workers: Workers) -> Mapping[str, float] | None:
        """Play and learn once. Any metrics that this returns go on the learning curve."""
