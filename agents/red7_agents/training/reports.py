"""The learning curve as a CSV file, a picture and TensorBoard's events."""

import csv
import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from red7_agents import runs
from red7_agents.evaluation.curves import run_curves
from red7_agents.evaluation.figures import save_figure
from red7_agents.training.trainer import Progress, Row
from red7_env import Red7Error
from red7_env.files import write_atomically


@contextmanager
def optional() -> Iterator[None]:
    """For files that the checkpoints can make again. One that Excel holds must not end a run."""
    try:
        yield
    except (Red7Error, OSError, UnicodeError) as error:
        logging.getLogger("red7").warning("warning: %s; the run goes on", error)


class Reports:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder, self._points_drawn = folder, 0
        self._events: SummaryWriter | None = None
        with optional():
            # This drops any points that a killed launch wrote after its last checkpoint.
            after = progress.steps + 1
            self._events = SummaryWriter(folder.absolute() / runs.TENSORBOARD, purge_step=after)

    def add_scalars(self, row: Row, steps: int) -> None:
        events, self._events = self._events, None  # one that has failed is not tried again
        with optional():
            for name in row.keys() - {"steps"} if events else ():
                events.add_scalar(name, row[name], steps)  # type: ignore[union-attr]
            self._events = events

    def write(self, rows: Sequence[Row], draws: bool) -> None:
        """The files are written whole, so a resumed run has no doubled or missing point."""
        with optional():
            write_atomically(self._folder / runs.METRICS, _as_csv(rows).encode(errors="replace"))
        with optional():
            if self._events:
                self._events.flush()
        if draws and len(rows) != self._points_drawn:
            with optional():
                save_figure(run_curves(rows), self._folder / runs.CURVE, replace=True)
                self._points_drawn = len(rows)

    def close(self) -> None:
        with optional():
            if self._events:
                self._events.close()


def _as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    if columns := list(dict.fromkeys(name for row in rows for name in row)):
        writer = csv.DictWriter(text, columns, lineterminator="\n")
        # A spreadsheet would run a name such as =1+1.
        writer.writerow({n: f"'{n}" if n.lstrip().startswith((*"=+-@",)) else n for n in columns})
        writer.writerows({name: round(value, 6) for name, value in row.items()} for row in rows)
    return text.getvalue()
