"""A run from start to finish: update, measure, save, and stop when told."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import torch

from red7_agents import runs
from red7_agents.checkpoint import Checkpoint, save_checkpoint
from red7_agents.training.config import Budget
from red7_agents.training.display import progress_display
from red7_agents.training.folder import RunFolder
from red7_agents.training.metrics import Row, measure, point_is_due
from red7_agents.training.reports import EventLog, draw_curve, write_tables
from red7_agents.training.trainer import Trainer


class Recorder:
    """Everything that is written during a run. Only rank 0 has one."""

    def __init__(self, trainer: Trainer, folder: RunFolder) -> None:
        self._trainer = trainer
        self._folder = folder
        self._rows = trainer.progress.metrics
        # A killed run may have written points that its last checkpoint knows nothing of.
        write_tables(folder.path, self._rows)
        self._events = EventLog(folder.path, self._rows)

    def add_point(self, losses: Row) -> None:
        row = measure(self._trainer, losses)
        if all(row["win_share_greedy"] >= earlier["win_share_greedy"] for earlier in self._rows):
            save_checkpoint(self._folder.path / runs.BEST, self._trainer.agent_checkpoint())
        self._rows.append(row)
        write_tables(self._folder.path, self._rows)
        self._events.append(row)

    def save(self, whole: Checkpoint) -> None:
        self._folder.save(whole)
        if self._rows:
            draw_curve(self._folder.path, self._rows)


def train(
    trainer: Trainer, folder: RunFolder | None, budget: Budget, checkpoint_seconds: float
) -> bool:
    """Train until the budget is spent, which returns True, or until a signal comes."""
    world, progress = trainer.world, trainer.progress
    recorders: list[Recorder] = []
    world.on_leader(lambda: recorders.extend([Recorder(trainer, folder)] if folder else []))

    def record(phase: str, task: Callable[[Recorder], None]) -> None:
        started = time.perf_counter()
        world.on_leader(lambda: task(recorders[0]))
        progress.seconds[phase] += time.perf_counter() - started

    def save() -> float:
        record("saving", partial(Recorder.save, whole=trainer.whole_checkpoint()))
        return time.monotonic() + checkpoint_seconds

    def used() -> float:
        return budget.fraction_used(progress.steps, progress.total_seconds)

    def on_any_rank(*conditions: bool) -> list[bool]:
        votes = world.mean(torch.tensor(conditions, dtype=torch.float32, device=world.device))
        return list((votes > 0).tolist())

    with _deferred_signals() as signals, progress_display(world.leads) as show:
        # Saving at once finds an unusable folder before any work is at stake.
        next_save = save()
        finished, stopped = on_any_rank(used() >= 1, bool(signals))
        while not (finished or stopped):
            losses = trainer.update()
            # Clocks and signals differ between ranks, so they agree before they act.
            finished, stopped, save_is_due = on_any_rank(
                used() >= 1, bool(signals), time.monotonic() >= next_save
            )
            if finished or point_is_due(progress.updates):
                record("evaluation", partial(Recorder.add_point, losses=losses))
            if finished or stopped or save_is_due:
                next_save = save()
            show(progress, used())
    return finished


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collect Ctrl-C and SIGTERM, so that the update in hand can be finished and saved."""
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    usual = [signal.signal(number, lambda got, _: received.append(got)) for number in numbers]
    try:
        yield received
    finally:
        for number, handler in zip(numbers, usual, strict=True):
            signal.signal(number, handler)
