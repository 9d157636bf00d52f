"""Runs the page's server on loopback."""

import contextlib
import errno
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

import uvicorn

from red7_agents.interrupts import Stop, obeying
from red7_agents.play.coach import Coach
from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_env import Red7Error, Rules

_LOOPBACK = "127.0.0.1"


class _Server(uvicorn.Server):
    """It waits for requests in progress before it ends, so an agent must give up its search."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stop = Stop()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.stop.request()
        super().handle_exit(sig, frame)


def serve(
    host: Host,
    coach: Coach,
    rules: Rules,
    seats: Sequence[str | None],
    folder: Path,
    port: int,
    open_browser: bool,
) -> None:
    with _listen(port) as listener:
        host.check(rules, host.invited)
        app = create_app(host, coach, rules, seats, folder)
        server = _Server(uvicorn.Config(app, log_level="warning", ws="none"))
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        print(f"Red7 is at {address} (Ctrl-C stops it)", flush=True)
        if open_browser:
            # Opening a browser can block until it closes. Its request waits at the listener.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt), obeying(server.stop):
            server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        problem = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error})"
        raise Red7Error(
            f"port {port} {problem}: choose another with --port, or any free one with --port 0"
        ) from None
