"""Stopping long work cleanly, from any thread, when a signal comes."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

# SIGHUP is not on Windows, and SIGBREAK only there.
_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
# torchrun passes a Ctrl-C on, so an early second signal does not mean impatience.
_PATIENCE_SECONDS = 5.0


class Signalled(KeyboardInterrupt):
    """Ctrl-C, or another signal that asks the process to end."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


class Abandoned(BaseException):
    """The work in hand is given up. It is no `Exception`, so that users' code lets it pass."""


class Stop:
    """A request to stop, which work can look at when it suits."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self.output_closed = False
        self.grace_seconds = 0.5  # work that ends this soon after a request is kept
        self._since: float | None = None

    @property
    def requested(self) -> bool:
        return self._since is not None

    @property
    def seconds_waited(self) -> float:
        return 0.0 if self._since is None else time.monotonic() - self._since

    def request(self) -> None:
        if self._since is None:
            self._since = time.monotonic()

    def on_signal(self, number: int, _: FrameType | None) -> None:
        if self.seconds_waited > _PATIENCE_SECONDS:
            raise Signalled(number)
        self.signal = self.signal or number
        self.request()


_current: ContextVar[Stop | None] = ContextVar("stop", default=None)


def overdue() -> bool:
    stop = _current.get()
    return stop is not None and stop.seconds_waited > stop.grace_seconds


def check() -> None:
    """Long loops call this between pieces of work."""
    if overdue():
        raise Abandoned


@contextmanager
def handling_signals(
    handler: Callable[[int, FrameType | None], None] | signal.Handlers,
) -> Iterator[None]:
    """Only the main thread gets signals. Under nohup, a hang-up stays ignored."""
    in_main = threading.current_thread() is threading.main_thread()
    usual = {number: signal.getsignal(number) for number in _SIGNALS if in_main}
    usual = {
        number: was
        for number, was in usual.items()
        if was is not None and (number.name, was) != ("SIGHUP", signal.SIG_IGN)
    }
    for number in usual:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number, was in usual.items():
            signal.signal(number, was)


def raise_signalled(number: int, _: FrameType | None) -> None:
    raise Signalled(number)


@contextmanager
def obeying(stop: Stop) -> Iterator[None]:
    """Have `check` obey a request on `stop`, after a short grace."""
    token = _current.set(stop)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def deferring_signals(stop: Stop) -> Iterator[None]:
    """Turn signals into a request on `stop`."""
    with obeying(stop), handling_signals(stop.on_signal):
        yield
