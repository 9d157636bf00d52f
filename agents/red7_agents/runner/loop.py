"""A run from start to finish: update, measure, save, and stop when told."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from red7_agents import runs
from red7_agents.evaluation.curves import run_curves
from red7_agents.evaluation.figures import save_figure
from red7_agents.interrupts import Abandoned, Stop
from red7_agents.models.checkpoint import Checkpoint, save_checkpoint
from red7_agents.runner.config import Config
from red7_agents.runner.folder import RunFolder
from red7_agents.runner.metrics import measure, point_is_due
from red7_agents.runner.reports import EventLog, optional, write_metrics
from red7_agents.runner.trainer import Progress, Row, Trainer

Callback = Callable[[Row], Any]
Show = Callable[[Progress, float], None]


class Recorder:
    """Everything that is written during a run. Only rank 0 has one."""

    def __init__(self, trainer: Trainer, folder: RunFolder) -> None:
        self._trainer = trainer
        self._folder = folder
        self._events = EventLog(folder.path, trainer.progress)
        self._points_drawn = 0

    def add_point(self, figures: Row, is_last: bool) -> None:
        rows, path = self._trainer.progress.metrics, self._folder.path
        row = measure(self._trainer, figures, is_last)
        if all(row["win_share_greedy"] >= earlier["win_share_greedy"] for earlier in rows):
            with optional():
                save_checkpoint(path / runs.BEST, self._trainer.agent_checkpoint())
        rows.append(row)
        with optional():
            self._events.append(row)
        with optional():
            write_metrics(path, rows)

    def save(self, whole: Checkpoint) -> None:
        rows, path = self._trainer.progress.metrics, self._folder.path
        self._folder.save(whole)
        # A killed run may have written points that its last checkpoint knows nothing of.
        with optional():
            write_metrics(path, rows)
        if len(rows) != self._points_drawn:
            with optional():
                save_figure(run_curves(rows), path / runs.CURVE, replace=True)
                self._points_drawn = len(rows)


@dataclass
class Loop:
    trainer: Trainer
    recorder: Recorder | None
    config: Config
    checkpoint_seconds: float
    stop: Stop

    def run(self, show: Show, callback: Callback | None) -> bool:
        """Train until the budget is spent, which returns True, or until told to stop."""
        trainer, world = self.trainer, self.trainer.world
        # Saving at once finds an unusable folder before any work is at stake.
        next_save = self._save()
        finished, stopped = world.on_any_rank(self._used() >= 1, self.stop.requested)
        while not (finished or stopped):
            before, points = trainer.snapshot(), len(trainer.progress.metrics)
            try:
                figures = trainer.update()
                (finished,) = world.on_any_rank(self._used() >= 1)
                if finished or point_is_due(trainer.progress.updates, trainer.recipe):
                    self._record("evaluation", Recorder.add_point, figures, finished)
            except Abandoned:
                trainer.roll_back(before)
                self._save()
                return False
            show(trainer.progress, self._used())
            failure = self._report(callback, trainer.progress.metrics[points:])
            stopped, is_due = world.on_any_rank(self.stop.requested, time.monotonic() >= next_save)
            if finished or stopped or is_due or self._passed_milestone(before.progress.steps):
                next_save = self._save()
            if failure:
                raise failure
        return finished

    def _report(self, callback: Callback | None, points: list[Row]) -> Exception | None:
        """An error in the callback stops the run, and is raised once that is saved."""
        try:
            for answer in map(callback, map(dict, points)) if callback else ():
                if answer is False or answer is np.False_:
                    self.stop.request()
        except Exception as error:
            self.stop.request()
            return error
        return None

    def _used(self) -> float:
        progress = self.trainer.progress
        return self.config.budget.fraction_used(progress.steps, progress.total_seconds)

    def _passed_milestone(self, steps_before: int) -> bool:
        spacing = self.config.checkpoint_steps
        return (
            spacing is not None and self.trainer.progress.steps // spacing > steps_before // spacing
        )

    def _save(self) -> float:
        """Returns when the next save is due."""
        self._record("saving", Recorder.save, self.trainer.whole_checkpoint())
        return time.monotonic() + self.checkpoint_seconds

    def _record(self, phase: str, task: Callable[..., None], *arguments: Any) -> None:
        started = time.perf_counter()
        self.trainer.world.on_leader(lambda: task(self.recorder, *arguments))
        self.trainer.progress.spend(phase, time.perf_counter() - started)
