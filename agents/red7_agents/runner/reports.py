"""The metrics as a CSV file and as TensorBoard events."""

import csv
import io
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from red7_agents import runs
from red7_agents.runner.trainer import Progress, Row
from red7_env import Red7Error
from red7_env.files import trying_to, write_atomically

_EVENTS = "events.out.tfevents.red7"


@contextmanager
def optional() -> Iterator[None]:
    """For files that the checkpoints can make again. One that Excel holds must not end a run."""
    try:
        yield
    except Red7Error as error:
        logging.getLogger("red7").warning("warning: %s; the run goes on", error)


def write_metrics(folder: Path, rows: Sequence[Row]) -> None:
    """The file is written whole, so a resumed run has no doubled or missing point."""
    text = io.StringIO()
    if rows:
        columns = dict.fromkeys(name for row in rows for name in row)
        writer = csv.DictWriter(text, list(columns), lineterminator="\n")
        # A spreadsheet would run a name such as =1+1.
        writer.writerow({n: f"'{n}" if n.lstrip().startswith((*"=+-@",)) else n for n in columns})
        writer.writerows({name: round(value, 6) for name, value in row.items()} for row in rows)
    write_atomically(folder / runs.METRICS, text.getvalue().encode())


class EventLog:
    """TensorBoard stops following a file that is replaced, so each launch appends to a new one.

    Every record has a checksum, so one that a kill cuts short spoils no other. `SummaryWriter`
    writes from a thread of its own, where a full disk would end in a traceback.
    """

    def __init__(self, folder: Path, progress: Progress) -> None:
        paths = (folder / runs.TENSORBOARD / f"{_EVENTS}.{number:06d}" for number in count(1))
        is_first = not any((folder / runs.TENSORBOARD).glob(f"{_EVENTS}*"))
        self._path = next(path for path in paths if not path.exists())
        now, earlier = time.time(), progress.metrics if is_first else []
        # This drops any points that a killed launch wrote after its last checkpoint.
        restart = SessionLog(status=SessionLog.START)
        events = [
            Event(wall_time=now, file_version="brain.Event:2"),
            *(_event(row, now - progress.total_seconds + row["seconds"]) for row in earlier),
            Event(wall_time=now, step=progress.steps + 1, session_log=restart),
        ]
        write_atomically(self._path, _records(events), replace=False)

    def append(self, row: Row) -> None:
        with trying_to("write", self._path), self._path.open("ab") as file:
            file.write(_records([_event(row, time.time())]))


def _event(row: Row, wall_time: float) -> Event:
    values = [Summary.Value(tag=tag, simple_value=row[tag]) for tag in row if tag != "steps"]
    return Event(step=int(row["steps"]), wall_time=wall_time, summary=Summary(value=values))


def _records(events: list[Event]) -> bytes:
    buffer = io.BytesIO()
    writer = RecordWriter(buffer)
    for event in events:
        writer.write(event.SerializeToString())
    return buffer.getvalue()
