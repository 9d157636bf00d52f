"""Progress for a person: a bar on a terminal, and plain lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from red7_agents.commands.streams import printable, showing, stopping_if_closed
from red7_agents.evaluation.curves import win_shares
from red7_agents.interrupts import Stop
from red7_agents.runner.loop import Show
from red7_agents.runner.trainer import Progress

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress_display(visible: bool, stop: Stop) -> Iterator[Show]:
    """A function that shows the progress, given the fraction of the budget that is used."""
    console = Console()
    if not visible:
        yield lambda *_: None
    elif not console.is_terminal:
        yield _Lines(stop)
    else:
        columns = (
            bars.BarColumn(bar_width=None),
            bars.TaskProgressColumn(),
            bars.TimeRemainingColumn(compact=True),
            bars.TextColumn("{task.description}", markup=False),
        )
        with showing(
            bars.Progress(*columns, console=console, expand=True, refresh_per_second=2)
        ) as bar:
            task = bar.add_task("starting", total=1)
            yield lambda progress, used: bar.update(
                task, completed=used, description=_status(progress)
            )


class _Lines:
    def __init__(self, stop: Stop) -> None:
        self._stop = stop
        self._next_line = 0.0

    def __call__(self, progress: Progress, used: float) -> None:
        if time.monotonic() >= self._next_line or used >= 1:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            with stopping_if_closed(self._stop):
                print(f"{min(used, 1):4.0%}  {_status(progress)}", flush=True)


def _status(progress: Progress) -> str:
    speed = progress.steps / progress.total_seconds
    parts = [f"{progress.steps / 1e6:.2f}M steps", f"{speed / 1e3:.1f}k/s"]
    if progress.metrics:
        point = progress.metrics[-1]
        parts += [
            f"vs {opponent} {point[name]:.1%}" for name, opponent in win_shares(point).items()
        ]
        if (gain := point.get("exploitability")) is not None:
            parts.append(f"exploitability {100 * gain:.2f}")
    return printable("  ".join(parts))
