"""An algorithm with its workers, and the state that carries over from one update to the next."""

import copy
import json
import time
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import torch
from torch import nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.algorithms.recipe import Recipe
from red7_agents.models.building import checkpoint_of
from red7_agents.models.checkpoint import Checkpoint
from red7_agents.models.network import is_finite
from red7_agents.models.threads import seeded
from red7_agents.runner.state import AlgorithmState
from red7_agents.runner.workers import NotFiniteError, ThreadWorkers
from red7_agents.runner.world import World
from red7_env import Batch, Red7Error
from red7_env.engine import derive
from red7_env.errors import checked_seed, real_number, whole_number

Row = dict[str, float]
MakeAlgorithm = Callable[[nn.Module, Recipe], Algorithm]

MAX_STEPS = 10**12 - 1
_PHASES = ("moves", "playouts", "learning", "evaluation", "saving")
_IN_EVERY_ROW = {"seconds", "win_share_greedy", "win_share_random", "fair_share"}
_MAX_GAMES_BYTES = 1 << 30
# Updates use the seed's streams from 0 up.
_ALGORITHM_STREAM = -1


@dataclass
class Progress:
    updates: int = 0
    steps: int = 0
    seconds: Row = field(default_factory=lambda: dict.fromkeys(_PHASES, 0.0))
    metrics: list[Row] = field(default_factory=list)

    @property
    def total_seconds(self) -> float:
        return sum(self.seconds.values())

    def spend(self, phase: str, seconds: float) -> None:
        self.seconds[phase] = self.seconds.get(phase, 0.0) + seconds

    @classmethod
    def from_json(cls, values: Any) -> Self:
        updates, steps = (whole_number(values[n], n, 0, MAX_STEPS) for n in ("updates", "steps"))
        seconds = {name: real_number(t, name, True) for name, t in values["seconds"].items()}
        metrics = [
            {name: float(value) for name, value in row.items()} | {"steps": int(row["steps"])}
            for row in values["metrics"]
        ]
        if any(not row.keys() >= _IN_EVERY_ROW for row in metrics):
            raise ValueError("a point of the curve is not whole")
        return cls(updates, steps, seconds, metrics)


class Snapshot(NamedTuple):
    """The state between two updates, in memory."""

    checkpoint: Checkpoint
    batches: list[Batch]
    progress: Progress


class Trainer:
    def __init__(
        self,
        make_algorithm: MakeAlgorithm,
        model: nn.Module,
        recipe: Recipe,
        world: World,
        threads: int,
        resumed: Checkpoint | None = None,
    ) -> None:
        self.recipe = recipe
        self.world = world
        # Any further networks must start alike on every rank.
        with seeded(derive(checked_seed(recipe.seed), _ALGORITHM_STREAM)):
            self.algorithm = make_algorithm(model.to(world.device), recipe)
        self._state = AlgorithmState(self.algorithm)
        self._state.modules().to(world.device).eval()
        try:
            self.progress = Progress.from_json(resumed.about["progress"]) if resumed else Progress()
            self.workers = ThreadWorkers(recipe, world, threads, self.progress.updates)
            if resumed:
                self._restore(resumed)
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            ArithmeticError,
            RuntimeError,
            zlib.error,
        ) as error:
            source = resumed.source if resumed else "the run"
            raise Red7Error(
                f"cannot resume from {source}: {type(error).__name__}: {error}"
            ) from None

    def update(self) -> Row:
        """Play and learn once. Returns the algorithm's figures."""
        workers, progress, started = self.workers, self.progress, time.perf_counter()
        modules, before = self._state.modules(), self._steps_taken()
        workers.begin_update(progress.updates, modules)
        try:
            figures = self.algorithm.update(workers) or {}
            if not is_finite(modules):
                raise NotFiniteError("the weights are not finite")
        except NotFiniteError as error:
            raise Red7Error(
                f"{error} after {progress.steps:,} steps. Nothing saved was replaced: start again "
                "with --init and a lower --learning-rate"
            ) from None
        for buffer in modules.buffers() if self.world.size > 1 else ():
            if buffer.is_floating_point():
                buffer.copy_(self.world.mean(buffer.clone()))

        steps = self.world.total(self._steps_taken() - before)
        if not steps:
            raise Red7Error("an update must step the games of `worker.batch`, but this one did not")
        slowest = max((worker.seconds for worker in workers.members), key=lambda t: sum(t.values()))
        for phase, seconds in slowest.items():
            progress.spend(phase, seconds)
        progress.spend("moves", workers.collect_seconds - sum(slowest.values()))
        progress.spend("learning", time.perf_counter() - started - workers.collect_seconds)
        progress.updates += 1
        progress.steps += steps
        return workers.mean_figures() | {name: float(value) for name, value in figures.items()}

    def agent_checkpoint(self) -> Checkpoint:
        """The policy alone."""
        about = {"steps": self.progress.steps, "recipe": self.recipe.to_json()}
        return replace(checkpoint_of(self.algorithm.policy, self.recipe.model), about=about)

    def whole_checkpoint(self) -> Checkpoint:
        """All that resuming needs. Every rank must call this together."""
        checkpoint = self._with_algorithms_state()
        checkpoint.about["progress"] = asdict(self.progress)
        # Logs, not raw states: they are checked when read, and outlive the engine's layout.
        own = [zlib.compress(json.dumps(w.batch.logs()).encode(), 1) for w in self.workers.members]
        for number, games in enumerate(sum(self.world.gather(own), [])):  # noqa: RUF017
            checkpoint.extras[f"games.{number}"] = torch.frombuffer(
                bytearray(games), dtype=torch.uint8
            )
        return checkpoint

    def snapshot(self) -> Snapshot:
        checkpoint = self._with_algorithms_state()
        checkpoint.weights = {name: tensor.clone() for name, tensor in checkpoint.weights.items()}
        batches = [worker.batch.copy() for worker in self.workers.members]
        return Snapshot(checkpoint, batches, copy.copy(self.progress))

    def roll_back(self, snapshot: Snapshot) -> None:
        """Undo an update that was given up. Its time still counts."""
        self._state.restore(snapshot.checkpoint)
        for worker, batch in zip(self.workers.members, snapshot.batches, strict=True):
            worker.batch = batch
        self.progress = snapshot.progress

    def _with_algorithms_state(self) -> Checkpoint:
        checkpoint = self.agent_checkpoint()
        checkpoint.about["state"], checkpoint.extras = self._state.capture()
        return checkpoint

    def _steps_taken(self) -> int:
        return sum(worker.batch.steps for worker in self.workers.members)

    def _restore(self, resumed: Checkpoint) -> None:
        self._state.restore(resumed)
        # After a change in the number of workers, new ones keep their fresh games.
        for worker in self.workers.members:
            if (games := resumed.extras.get(f"games.{worker.number}")) is not None:
                text = zlib.decompressobj().decompress(games.numpy().tobytes(), _MAX_GAMES_BYTES)
                logs = json.loads(text)
                if resumed.format == 1:  # it kept positions, without the moves before them
                    logs = [{"start": position, "moves": []} for position in logs]
                worker.batch = worker.batch.restored(logs)


def saved_workers(checkpoint: Checkpoint) -> int:
    return sum(name.startswith("games.") for name in checkpoint.extras)
