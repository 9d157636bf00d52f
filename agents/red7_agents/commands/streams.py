"""Standard streams that cannot end a command: closed, hung up, or short of a letter."""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from rich.progress import Progress

from red7_agents.interrupts import Stop

_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def make_safe() -> None:
    logging.getLogger("red7").addFilter(_as_printable)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper) and mode == "w" and not _takes_any_text(stream):
            stream.reconfigure(errors="backslashreplace")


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


@contextmanager
def stopping_if_closed(stop: Stop) -> Iterator[None]:
    """For progress: when nobody reads it any more, the work is asked to stop and save."""
    try:
        yield
    except OSError:
        discard(sys.stdout)
        stop.output_closed = True
        stop.request()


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
def showing(bar: Progress) -> Iterator[Progress]:
    """A progress bar, which a terminal that has hung up cannot take down with it."""
    bar.start()
    try:
        yield bar
    finally:
        with suppress(OSError):
            bar.stop()
