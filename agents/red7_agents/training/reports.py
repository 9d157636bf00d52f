"""The metrics as a CSV file, TensorBoard events and a picture.

Each is rewritten whole from the run's rows, so a resumed run has no doubled or missing point.
"""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from red7_agents import runs
from red7_agents.files import write_atomically
from red7_agents.training.metrics import BASELINES, Row

_EVENTS = "events.out.tfevents.red7"


def write_tables(folder: Path, rows: Sequence[Row]) -> None:
    text = io.StringIO()
    if rows:
        writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: round(value, 6) for name, value in row.items()} for row in rows)
    write_atomically(folder / runs.METRICS, text.getvalue().encode())


class EventLog:
    """TensorBoard follows a growing file, so within one process this appends."""

    def __init__(self, folder: Path, rows: Sequence[Row]) -> None:
        self._path = folder / runs.TENSORBOARD / _EVENTS
        self._path.parent.mkdir(exist_ok=True)
        write_atomically(
            self._path, _records([Event(file_version="brain.Event:2"), *map(_event, rows)])
        )

    def append(self, row: Row) -> None:
        with self._path.open("ab") as file:
            file.write(_records([_event(row)]))


def _event(row: Row) -> Event:
    values = [Summary.Value(tag=tag, simple_value=row[tag]) for tag in row if tag != "steps"]
    return Event(step=int(row["steps"]), wall_time=row["seconds"], summary=Summary(value=values))


def _records(events: list[Event]) -> bytes:
    buffer = io.BytesIO()
    writer = RecordWriter(buffer)
    for event in events:
        writer.write(event.SerializeToString())
    return buffer.getvalue()


def draw_curve(folder: Path, rows: Sequence[Row]) -> None:
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    steps = [row["steps"] for row in rows]
    for name in BASELINES:
        axes.plot(steps, [row[f"win_share_{name}"] for row in rows], ".-", label=f"against {name}")
    axes.axhline(rows[0]["fair_share"], color="grey", linestyle="--", label="fair share")
    axes.set(title="Win share during self-play training", xlabel="steps", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_atomically(folder / runs.CURVE, picture.getvalue())
