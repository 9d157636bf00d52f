"""An algorithm with its workers, and the state that carries over from one update to the next."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.models.building import checkpoint_of, load_weights_into
from red7_agents.models.checkpoint import Checkpoint, prefixed, unprefixed
from red7_agents.models.network import copy_of, frozen_copy
from red7_agents.models.threads import seeded
from red7_agents.packing import DAMAGE, deflated, inflated, packed, unpacked
from red7_agents.players.network import NetworkAgent
from red7_agents.players.seating import SeatedBatch
from red7_agents.training.config import MAX_STEPS, RunConfig
from red7_agents.training.league import League
from red7_agents.training.ranks import Ranks
from red7_agents.training.state import AlgorithmState
from red7_agents.training.workers import NotFiniteError, ThreadWorkers
from red7_env import Red7Error
from red7_env.engine import derive
from red7_env.errors import checked_seed, quote, real_number, whole_number

Row = dict[str, float]

_PHASES = ("moves", "rollouts", "learning", "evaluation", "saving")
_IN_EVERY_ROW = {"seconds", "fair_share"}
# Updates use the seed's streams from 0 up, and a worker's games those of its own.
_ALGORITHM_STREAM = _OPPONENTS_STREAM = -1


@dataclass
class Progress:
    updates: int = 0
    steps: int = 0
    seconds: Row = field(default_factory=lambda: dict.fromkeys(_PHASES, 0.0))
    metrics: list[Row] = field(default_factory=list)
    age: float = 0.0
    """`updates`, in updates of the present number of workers."""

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
        age = real_number(values.get("age", updates), "age", True)
        return cls(updates, steps, seconds, metrics, age)


class Trainer:
    def __init__(
        self,
        algorithm: type[Algorithm],
        model: nn.Module,
        config: RunConfig,
        ranks: Ranks,
        league: League,
        resumed: Checkpoint | None = None,
    ) -> None:
        self.config, self.ranks, self._league = config, ranks, league
        # Any further networks must start alike on every rank.
        with seeded(derive(checked_seed(config.seed), _ALGORITHM_STREAM), ranks.device):
            self.algorithm = algorithm(model.to(ranks.device), config.for_algorithm(algorithm))
        self._state = AlgorithmState(self.algorithm)
        self._state.capture()
        modules, loose = self._state.learners()
        modules.to(ranks.device).eval()
        for tensor in loose:
            tensor.data = tensor.data.to(ranks.device)
        self.progress = Progress()
        self.start = frozen_copy(model).cpu() if config.plays_start else None
        """The weights of --init, if the learning curve plays against them."""
        if resumed:
            try:
                self._restore(resumed)
            except DAMAGE as error:
                cause = f"{type(error).__name__}: {error}"
                raise Red7Error(f"cannot resume from {resumed.source}: {cause}") from None
        else:
            self.workers = ThreadWorkers(config, ranks, updates=0)
            self._remember_policy()

    def update(self) -> Row:
        """Play and learn once. Returns the algorithm's metrics."""
        workers, progress, started = self.workers, self.progress, time.perf_counter()
        modules, loose = self._state.learners()
        workers.begin_update(progress.updates, round(progress.age), modules, loose)
        self._seat_opponents()
        moves_before, sums_before = self._moves_made(), self._weight_sums()
        try:
            metrics = checked_metrics(self.algorithm.update(workers), "update")
            if not (sums := self._weight_sums()).isfinite().all():
                raise NotFiniteError("the weights are not finite")
        except NotFiniteError as error:
            raise Red7Error(
                f"{error} after {progress.steps:,} steps. Nothing saved was replaced: start again "
                "with --init and a lower --learning-rate"
            ) from None
        for buffer in modules.buffers() if self.ranks.size > 1 else ():
            if buffer.is_floating_point():
                buffer.copy_(self.ranks.mean(buffer.clone()))

        # An algorithm that plays no game counts the rows that it learned from, or else its updates.
        steps = self.ranks.total(self._moves_made() - moves_before or workers.rows_learned)
        if not steps and sums.equal(sums_before):
            raise Red7Error("an update must step the games or learn, but this one did neither")
        if not progress.updates:
            self._state.capture()  # what cannot be saved must stop the run before much is at stake
        progress.updates += 1
        progress.age += 1
        progress.steps += steps or 1
        self._remember_policy()
        slowest = max((worker.seconds for worker in workers.members), key=lambda t: sum(t.values()))
        for phase, seconds in slowest.items():
            progress.spend(phase, seconds)
        progress.spend("moves", workers.collect_seconds - sum(slowest.values()))
        progress.spend("learning", time.perf_counter() - started - workers.collect_seconds)
        return workers.mean_metrics() | metrics

    def agent(self) -> NetworkAgent:
        """The present policy, which further training leaves alone."""
        return NetworkAgent(copy_of(self.algorithm.policy).cpu())

    def agent_checkpoint(self) -> Checkpoint:
        """The policy alone."""
        about = {"steps": self.progress.steps, "config": self.config.to_json()}
        return replace(checkpoint_of(self.algorithm.policy, self.config.model), about=about)

    def whole_checkpoint(self) -> Checkpoint:
        """All that resuming needs. Every rank must call this together.

        Its extras are `state.*`, the algorithm's attributes; `games.N`, each worker's games; with
        opponents `seats.N` for those games, and `league.*`; and with --init, `start.*`.
        """
        checkpoint = self.agent_checkpoint()
        checkpoint.about["progress"] = asdict(self.progress)
        own: dict[str, Tensor] = {}
        for worker in self.workers.members:
            # Logs, not raw states: they are checked when read, and outlive the engine's layout.
            own[f"games.{worker.number}"] = deflated(worker.batch.logs())
            if isinstance(worker.batch, SeatedBatch):
                own[f"seats.{worker.number}"] = torch.tensor(worker.batch.seats)
        for part in self.ranks.gather(own):
            checkpoint.extras |= part
        if self.ranks.leads:
            checkpoint.extras |= self._state.capture()
        if not self._league.is_self_play:
            checkpoint.extras |= prefixed("league", packed(self._league.state()))
        if self.start:
            checkpoint.extras |= prefixed("start", packed(checkpoint_of(self.start).weights))
        return checkpoint

    def _seat_opponents(self) -> None:
        for worker in () if self._league.is_self_play else self.workers.members:
            seed = derive(self.workers.seed_of(worker.number), _OPPONENTS_STREAM)
            seats = worker.batch.seats if isinstance(worker.batch, SeatedBatch) else None
            worker.batch = SeatedBatch.of(worker.batch, self._league.lineup(seed), seats)

    def _remember_policy(self) -> None:
        if self._league.wants_snapshot(updates := self.progress.updates):
            own = [np.unique(getattr(worker.batch, "seats", 0)) for worker in self.workers.members]
            seated = {int(key) for part in self.ranks.gather(own) for keys in part for key in keys}
            self._league.add_snapshot(updates, self.algorithm.policy, seated)

    def _moves_made(self) -> int:
        return sum(worker.batch.steps for worker in self.workers.members)

    @torch.no_grad()
    def _weight_sums(self) -> Tensor:
        modules, loose = self._state.learners()
        return torch.stack([w.sum().float().cpu() for w in (*modules.parameters(), *loose)])

    def _restore(self, resumed: Checkpoint) -> None:
        self.progress = Progress.from_json(resumed.about["progress"])
        self.workers = ThreadWorkers(self.config, self.ranks, self.progress.updates)
        self._state.restore(resumed, self.ranks.device)
        if not self._league.is_self_play:
            league = unpacked(unprefixed("league", resumed.extras))
            self._league.restore(league, self.algorithm.policy)
        if self.start and (weights := unprefixed("start", resumed.extras)):
            load_weights_into(self.start, unpacked(weights))
        else:
            self.start = None
        # After a change in the number of workers, new ones keep their fresh games.
        if before := sum(name.startswith("games.") for name in resumed.extras):
            self.progress.age *= before / (len(self.workers.members) * self.ranks.size)
        for worker in self.workers.members:
            if (games := resumed.extras.get(f"games.{worker.number}")) is not None:
                worker.batch = worker.batch.restored(inflated(games))
            if (seats := resumed.extras.get(f"seats.{worker.number}")) is not None:
                lineup = self._league.lineup(0)
                worker.batch = SeatedBatch.of(worker.batch, lineup, seats.numpy().copy())


def checked_metrics(metrics: Any, source: str) -> Row:
    if metrics is not None and not isinstance(metrics, Mapping):
        raise Red7Error(f"{source} returns nothing, or numbers by name, not {quote(metrics)}")
    row = {}
    for name, value in (metrics or {}).items():
        try:
            row[str(name)] = float(value.detach() if isinstance(value, Tensor) else value)
        except (TypeError, ValueError, RuntimeError):
            raise Red7Error(f"{source}'s {name!r} must be one number, not {quote(value)}") from None
    return row
