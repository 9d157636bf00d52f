"""What an algorithm is, and what the trainer gives it."""

import dataclasses
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from torch import Tensor, nn

from red7_env import Batch, Red7Error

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
    age: int
    """The same for a schedule: an update with half of today's workers counts as half of one."""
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


def bounded(
    default: Any, low: float | None = None, high: float | None = None, *, with_init: Any = None
) -> Any:
    """A setting from `low` to `high`. `with_init` is its default in a run that fine-tunes."""
    return field(default=default, metadata={"low": low, "high": high, "with_init": with_init})


class Algorithm(ABC):
    """Its attributes are saved with the run: docs/extending.md says which kinds.

    `policy` is the module that is rated and played against. It is `model`, or a copy of it.
    """

    @dataclass
    class Config:
        """Its settings. A field that is named as a setting of the run changes that default."""

    unsaved: ClassVar[Sequence[str]] = ()
    """The attributes that `__init__` makes anew on resuming. All others must be fit to save."""

    def __init__(self, model: nn.Module, settings: Any) -> None:
        self.model = self.policy = model
        self.config = settings

    def __init_subclass__(cls) -> None:
        """A subclass's `Config` adds to that of its parent."""
        super().__init_subclass__()
        own, inherited = cls.Config, super(cls, cls).Config  # type: ignore[misc]
        if "__dataclass_fields__" not in vars(own):
            raise Red7Error(f"the Config of {cls.__name__} needs the decorator @dataclass")
        if dataclasses.fields(inherited) and not issubclass(own, inherited):
            cls.Config = dataclasses.make_dataclass("Config", [], bases=(own, inherited))  # type: ignore[misc, assignment]

    @abstractmethod
    def update(self, workers: Workers) -> Mapping[str, float] | None:
        """Play and learn once. Any metrics that this returns go on the learning curve."""
