"""What an algorithm is, and what the runner gives it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from torch import Tensor, nn

from red7_agents.algorithms.recipe import Recipe
from red7_env import Batch

Value = TypeVar("Value")

# Arrays, tensors or move tables, each with a row for each position.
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
        """For each epoch and minibatch, a shuffled share of each worker's rows, as tensors."""

    def backward(self, loss: Loss, minibatch: Sequence[Experience]) -> None:
        """Set every parameter's `grad` from the entry `loss`, averaged over all workers.

        The means of the other entries go on the learning curve.
        """


class Algorithm(ABC):
    """Attributes that have a `state_dict`, or are tensors or plain data, are saved with the run.

    `policy` is the module that is rated and played against. It is `model`, or a copy of it.
    """

    defaults: ClassVar[Mapping[str, Any]] = {}
    """Recipe values for the flags that a new run does not give."""

    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        self.model = self.policy = model
        self.recipe = recipe

    @abstractmethod
    def update(self, workers: Workers) -> Mapping[str, float] | None:
        """Play and learn once. Any figures that this returns go on the learning curve."""
