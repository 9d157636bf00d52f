"""Ending long work on any thread, when Ctrl-C or a signal like it comes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# SIGHUP is not on Windows, and SIGBREAK only there.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
# torchrun passes a Ctrl-C on, so a second signal cannot mean "at once".
_PATIENCE_SECONDS = 5.0

stopping = threading.Event()
"""Only the main thread gets signals, and there a weak reference's callback can swallow one."""


def check() -> None:
    """Long loops call this between pieces of work."""
    if stopping.is_set():
        raise KeyboardInterrupt


@contextmanager
def handling_signals(handler: Any) -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    usual = {it: signal.getsignal(it) for it in signal.Signals if in_main and it.name in _NAMES}
    for number, was in usual.items():
        if (number.name, was) != ("SIGHUP", signal.SIG_IGN):  # as under nohup
            signal.signal(number, handler)
    try:
        yield
    finally:
        for number, was in usual.items():
            signal.signal(number, was or signal.SIG_DFL)
        if in_main:
            stopping.clear()


@contextmanager
def interrupting(received: list[int]) -> Iterator[None]:
    """Each signal is a `KeyboardInterrupt`, and its number joins the list."""

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        stopping.set()
        check()

    with handling_signals(interrupt):
        yield


@contextmanager
def deferring_signals(received: list[int], grace: Callable[[], float]) -> Iterator[None]:
    """Work gets `grace` seconds to notice the list, and is then given up. The signal follows."""
    timers: list[threading.Timer] = []

    def defer(number: int, _: object) -> None:
        check()
        timers.append(threading.Timer(_PATIENCE_SECONDS if received else grace(), stopping.set))
        timers[-1].start()
        received.append(number)

    with handling_signals(defer):
        try:
            yield
        except KeyboardInterrupt:
            if not stopping.is_set():
                raise
        finally:
            for timer in timers:
                timer.cancel()
    if received:
        signal.raise_signal(received[0])
