"""Runs the page's server: on loopback, or with a key on an address that a phone can reach."""

import contextlib
import errno
import ipaddress
import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

import segno
import uvicorn

from red7_agents.interrupts import Stop, obeying
from red7_agents.play.coach import Coach
from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_agents.play.web.guard import Access
from red7_env import Red7Error, Rules
from red7_env.errors import quote

_KEY_BYTES = 24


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
    address: str | None,
    port: int,
    open_browser: bool,
) -> None:
    access = Access() if address is None else _keyed(address)
    with _listen(access.name, port) as listener:
        host.check(rules, host.invited)
        app = create_app(host, coach, rules, seats, folder, access)
        # An access log would hold the key.
        server = _Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
        link = access.link(listener.getsockname()[1])
        if access.key:
            segno.make_qr(link).terminal(compact=True)
        print(f"Red7 is at {link} (Ctrl-C stops it)", flush=True)
        # A browser's command line would show the key to this computer's other users.
        if open_browser and not access.key:
            # Opening a browser can block until it closes. Its request waits at the listener.
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt), obeying(server.stop):
            server.run([listener])


def _keyed(address: str) -> Access:
    with contextlib.suppress(ValueError):
        parsed = ipaddress.ip_address(address.strip(" []"))
        if not parsed.is_unspecified:  # no link could name that one
            name = f"[{parsed}]" if parsed.version == 6 else str(parsed)
            return Access(name, secrets.token_urlsafe(_KEY_BYTES))
    raise Red7Error(
        "--host needs this computer's own address on your network, such as 192.168.1.20, "
        f"not {quote(address)}"
    )


def _listen(name: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in name else socket.AF_INET
    try:
        return socket.create_server((name.strip("[]"), port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise Red7Error(
                f"{name} is not an address of this computer: see its network settings"
            ) from None
        problem = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error})"
        raise Red7Error(
            f"port {port} {problem}: choose another with --port, or any free one with --port 0"
        ) from None
