"""A run from start to finish: update, measure, save, and stop when told."""

import inspect
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from red7_agents import runs
from red7_agents.interrupts import deferring_signals
from red7_agents.models.checkpoint import save_checkpoint
from red7_agents.training.curve import Curve, is_best, joined
from red7_agents.training.folder import RunFolder
from red7_agents.training.reports import Reports, optional
from red7_agents.training.trainer import Progress, Row, Trainer, checked_metrics

Callback = Callable[..., Any]
Show = Callable[[Progress, float], None]

_LEAST_GRACE_SECONDS = 3.0


class Run:
    """Every rank has one, and calls the same methods together. Only rank 0 has a `folder`."""

    def __init__(self, trainer: Trainer, curve: Curve, folder: RunFolder | None) -> None:
        self.trainer, self.folder, self._curve = trainer, folder, curve
        self.finished = self._has_news = False  # news is what a callback added since the last save
        self.saved_steps, self._saved_at = 0, time.monotonic()
        self._stops: list[object] = []  # what asked this rank to stop: an answer, or an error

    def train(self, show: Show | None = None, callback: Callback | None = None) -> None:
        """Until the budget is spent. A signal, or an error in either function, waits for a save."""
        signals: list[int] = []
        with deferring_signals(signals, self._grace_seconds), ExitStack() as cleanup:
            if self.folder:
                self._reports = Reports(self.folder.path, self.trainer.progress)
                cleanup.callback(self._reports.close)
            self._loop(signals, show, callback)
        for error in (stop for stop in self._stops if isinstance(stop, Exception)):
            raise error

    def _loop(self, signals: list[int], show: Show | None, callback: Callback | None) -> None:
        ranks, config, progress = self.trainer.ranks, self.trainer.config, self.trainer.progress
        self._save()  # this finds an unusable folder before any work is at stake
        self.finished, stopped, has_callback = ranks.on_any_rank(
            self._used() >= 1, bool(signals), callback is not None
        )
        measures_start = config.init is not None and not (progress.updates or progress.metrics)
        next_save = time.monotonic() + config.checkpoint_seconds
        while not (self.finished or stopped):
            steps_before = progress.steps
            metrics, measures_start = {} if measures_start else self.trainer.update(), False
            (is_last,) = ranks.on_any_rank(self._used() >= 1)
            if has_point := is_last or self._curve.is_due(progress, steps_before):
                self._on_leader("evaluation", self._add_point, metrics, is_last)
            elif self.folder:
                self._reports.add_scalars(metrics, progress.steps)
            if show and ranks.leads:
                self._call(show, progress, self._used())
            if has_point and has_callback:
                self._save(draws=False)  # so that the callback can load the run
                if callback and ranks.leads:
                    self._call(self._report, callback)
            stopped, is_due = ranks.on_any_rank(
                bool(signals or self._stops), time.monotonic() >= next_save or self._has_news
            )
            spacing = config.checkpoint_steps
            passed_milestone = spacing and progress.steps // spacing > steps_before // spacing
            if is_last or stopped or is_due or passed_milestone:
                self._save()
                next_save = time.monotonic() + config.checkpoint_seconds
            self.finished = is_last

    def _add_point(self, folder: RunFolder, metrics: Row, is_last: bool) -> None:
        rows = self.trainer.progress.metrics
        row = self._curve.measure(self.trainer, metrics, is_last)
        if is_best(row, rows):
            with optional():
                save_checkpoint(folder.path / runs.BEST, self.trainer.agent_checkpoint())
        rows.append(row)
        self._reports.add_scalars(row, self.trainer.progress.steps)
        self._reports.write(rows, draws=False)

    def _report(self, callback: Callback) -> None:
        progress = self.trainer.progress
        agents = [self.trainer.agent()] if _needs_two_arguments(callback) else []
        answer = callback(dict(progress.metrics[-1]), *agents)
        if answer is False or answer is np.False_:
            self._stops.append(answer)
        elif isinstance(answer, Mapping):
            own = checked_metrics(answer, "the callback")
            progress.metrics[-1], self._has_news = joined(progress.metrics[-1], own), True
            self._reports.add_scalars(own, progress.steps)

    def _call(self, function: Callable[..., None], *arguments: Any) -> None:
        try:
            function(*arguments)
        except Exception as error:
            self._stops.append(error)

    def _used(self) -> float:
        progress = self.trainer.progress
        return self.trainer.config.fraction_used(progress.steps, progress.total_seconds)

    def _grace_seconds(self) -> float:
        """Giving an update up loses all since the last save, so it is worth waiting that long."""
        return max(time.monotonic() - self._saved_at, _LEAST_GRACE_SECONDS)

    def _save(self, draws: bool = True) -> None:
        def write(folder: RunFolder) -> None:
            folder.save(whole)
            # A killed run may have written points that its last checkpoint knows nothing of.
            self._reports.write(progress.metrics, draws)

        progress, started = self.trainer.progress, time.perf_counter()
        whole = self.trainer.whole_checkpoint()
        progress.spend("saving", time.perf_counter() - started)
        self._on_leader("saving", write)
        self.saved_steps, self._saved_at, self._has_news = progress.steps, time.monotonic(), False

    def _on_leader(self, phase: str, task: Callable[..., None], *arguments: Any) -> None:
        started = time.perf_counter()
        self.trainer.ranks.on_leader(lambda: task(self.folder, *arguments))
        self.trainer.progress.spend(phase, time.perf_counter() - started)


def _needs_two_arguments(function: Callback) -> bool:
    try:
        inspect.signature(function).bind("point")
    except (TypeError, ValueError) as error:  # the latter for some built-in functions
        return isinstance(error, TypeError)
    return False
