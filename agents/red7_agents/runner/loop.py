"""A run from start to finish: update, measure, save, and stop when told."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from red7_agents import runs
from red7_agents.agent import Agent
from red7_agents.evaluation.curves import run_curves
from red7_agents.evaluation.figures import save_figure
from red7_agents.interrupts import Abandoned, Stop
from red7_agents.models.checkpoint import Checkpoint, save_checkpoint
from red7_agents.runner.folder import RunFolder
from red7_agents.runner.metrics import is_best, measure, updates_between_points
from red7_agents.runner.reports import EventLog, optional, write_metrics
from red7_agents.runner.trainer import Progress, Row, Trainer

Callback = Callable[..., Any]
Show = Callable[[Progress, float], None]

_LEAST_GRACE_SECONDS = 3.0


class Recorder:
    """Everything that is written during a run. Only rank 0 has one."""

    def __init__(self, trainer: Trainer, folder: RunFolder, opponents: dict[str, Agent]) -> None:
        self._trainer, self._folder, self._opponents = trainer, folder, opponents
        self._events = EventLog(folder.path, trainer.progress)
        self._points_drawn = 0

    def add_point(self, metrics: Row, is_last: bool) -> None:
        rows, path = self._trainer.progress.metrics, self._folder.path
        row = measure(self._trainer, self._opponents, metrics, is_last)
        if is_best(row, rows):
            with optional():
                save_checkpoint(path / runs.BEST, self._trainer.agent_checkpoint())
        rows.append(row)
        with optional():
            self._events.append(row)
        with optional():
            write_metrics(path, rows)

    def save(self, whole: Checkpoint, draws: bool) -> None:
        rows, path = self._trainer.progress.metrics, self._folder.path
        self._folder.save(whole)
        # A killed run may have written points that its last checkpoint knows nothing of.
        with optional():
            write_metrics(path, rows)
        if draws and len(rows) != self._points_drawn:
            with optional():
                save_figure(run_curves(rows), path / runs.CURVE, replace=True)
                self._points_drawn = len(rows)


@dataclass
class Loop:
    trainer: Trainer
    recorder: Recorder | None
    stop: Stop
    saved_steps: int = 0
    _saved_at: float = 0.0

    def run(self, show: Show | None = None, callback: Callback | None = None) -> bool:
        """Train until the budget is spent, which returns True, or until told to stop."""
        trainer, world, config = self.trainer, self.trainer.world, self.trainer.config
        progress = trainer.progress
        self._save()  # this finds an unusable folder before any work is at stake
        next_save = time.monotonic() + config.checkpoint_seconds
        finished, stopped, reports = world.on_any_rank(
            self._used() >= 1, self.stop.requested, callback is not None
        )
        if config.init and not (progress.updates or progress.metrics):
            try:
                self._record("evaluation", Recorder.add_point, {}, False)
            except Abandoned:
                return False
            self._save(draws=False)
            failure = self._report(callback) if callback and world.leads else None
            (stopped,) = world.on_any_rank(self.stop.requested)
            if failure:
                raise failure
        while not (finished or stopped):
            # Giving an update up loses all since the last save, so it is worth waiting that long.
            self.stop.grace_seconds = max(time.monotonic() - self._saved_at, _LEAST_GRACE_SECONDS)
            steps_before = progress.steps
            try:
                metrics = trainer.update()
                (finished,) = world.on_any_rank(self._used() >= 1)
                gap = updates_between_points(progress.updates, config)
                if has_point := finished or progress.updates % gap == 0:
                    self._record("evaluation", Recorder.add_point, metrics, finished)
            except Abandoned:
                return False
            if show:
                show(progress, self._used())
            failure = None
            if has_point and reports:
                self._save(draws=False)  # so that the callback can load the run
                failure = self._report(callback) if callback and world.leads else None
            stopped, is_due = world.on_any_rank(self.stop.requested, time.monotonic() >= next_save)
            spacing = config.checkpoint_steps
            passed_milestone = spacing and progress.steps // spacing > steps_before // spacing
            if finished or stopped or is_due or passed_milestone:
                self._save()
                next_save = time.monotonic() + config.checkpoint_seconds
            if failure:
                raise failure
        return finished

    def _report(self, callback: Callback) -> Exception | None:
        """An error in the callback stops the run, and is raised once that is saved."""
        point = dict(self.trainer.progress.metrics[-1])
        try:
            answer = callback(point, *[self.trainer.agent()] * _needs_two_arguments(callback))
        except Exception as error:
            self.stop.request()
            return error
        if answer is False or answer is np.False_:
            self.stop.request()
        return None

    def _used(self) -> float:
        progress = self.trainer.progress
        return self.trainer.config.fraction_used(progress.steps, progress.total_seconds)

    def _save(self, draws: bool = True) -> None:
        started = time.perf_counter()
        whole = self.trainer.whole_checkpoint()
        self.trainer.progress.spend("saving", time.perf_counter() - started)
        self._record("saving", Recorder.save, whole, draws)
        self.saved_steps, self._saved_at = self.trainer.progress.steps, time.monotonic()

    def _record(self, phase: str, task: Callable[..., None], *arguments: Any) -> None:
        started = time.perf_counter()
        self.trainer.world.on_leader(lambda: task(self.recorder, *arguments))
        self.trainer.progress.spend(phase, time.perf_counter() - started)


def _needs_two_arguments(function: Callback) -> bool:
    try:
        inspect.signature(function).bind("point")
    except (TypeError, ValueError) as error:  # the latter for some built-in functions
        return isinstance(error, TypeError)
    return False
