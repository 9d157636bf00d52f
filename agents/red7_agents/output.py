"""What commands show: text and progress that no odd name or closed stream can spoil."""

import io
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from rich import progress as bars
from rich.console import Console

_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_LINES = 15


def make_safe() -> None:
    logging.getLogger("red7").addFilter(_as_printable)
    threading.excepthook = _unless_a_write_failed
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper) and mode == "w" and not _takes_any_text(stream):
            stream.reconfigure(errors="backslashreplace")


def _unless_a_write_failed(failure: threading.ExceptHookArgs) -> None:
    """TensorBoard's and the progress bar's threads write, and their owners report a failure."""
    if not isinstance(failure.exc_value, OSError):
        threading.__excepthook__(failure)


def _as_printable(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), ()
    return True


def _takes_any_text(stream: io.TextIOWrapper) -> bool:
    """With `surrogateescape`, UTF-8 also gives a path's odd bytes back as they were."""
    return stream.encoding.lower() == "utf-8" and stream.errors != "strict"


def discard(stream: TextIO) -> None:
    """Its reader has left, as `head` does. Python would complain again while it exits."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def printable(text: str) -> str:
    """A name may hold codes that a terminal would obey."""
    return _CONTROL_CODES.sub(lambda code: ascii(code[0])[1:-1], text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def tell(message: str) -> None:
    """Print to stderr, which a terminal that has hung up no longer takes."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


@contextmanager
def progress_display(
    total: float, on_stdout: bool = False
) -> Iterator[Callable[[float, str], None]]:
    """A function of the work done and a status: a bar on a terminal, and lines in a log.

    On stdout the progress is part of the output, so it is shown from start to end, and stays.
    """
    next_line = 0 if on_stdout else time.monotonic() + _SECONDS_BETWEEN_LINES

    def print_line(done: float, status: str) -> None:
        nonlocal next_line
        if time.monotonic() >= next_line or (on_stdout and done >= total):
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            (say if on_stdout else tell)(f"{done / total:4.0%}  {status}")

    console = Console(stderr=not on_stdout)
    if not console.is_terminal:
        yield print_line
        return
    columns = (
        bars.BarColumn(None),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(compact=True),
    )
    status_column = bars.TextColumn("{task.description}", markup=False)
    bar = bars.Progress(
        *columns, status_column, console=console, transient=not on_stdout, redirect_stdout=False
    )
    task = bar.add_task("", total=total)
    bar.start()
    try:
        yield lambda done, status: bar.update(task, completed=done, description=printable(status))
    finally:
        with suppress(OSError):  # the terminal has hung up
            bar.stop()


def red7_command(*arguments: object) -> str:
    """As the user can type it, also if this virtualenv is not activated."""
    words = [*_program(), *map(str, arguments)]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _program() -> list[str]:
    name = "red7.exe" if sys.platform == "win32" else "red7"
    script, found = Path(sysconfig.get_path("scripts"), name), shutil.which("red7")
    if found and Path(found) == script:
        return ["red7"]
    if not script.exists():
        return [sys.executable, "-m", "red7_agents"]
    return [str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script)]
