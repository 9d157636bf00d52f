"""Runs the page's server: on loopback, or on an address that a phone can reach."""

import contextlib
import errno
import ipaddress
import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import segno
import uvicorn

from red7_agents.play.coach import Coach
from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_agents.play.web.guard import Access, new_secret
from red7_agents.play.web.lobby import Lobby
from red7_env import Red7Error, Rules
from red7_env.errors import quote

_GRACE_SECONDS = 1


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
    if address is None:
        access = Access(key=new_secret(), guests=True, ticket=new_secret())
    else:
        access = Access(_url_name(address), new_secret())
    with _listen(access.name, port) as listener:
        host.check(rules, host.invited)
        app = create_app(host, coach, rules, seats, folder, access)
        # An access log would hold the key.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        server, port = uvicorn.Server(config), listener.getsockname()[1]
        link = access.link(port, access.key)
        # Off the main thread, it leaves the signals to us.
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        with contextlib.suppress(KeyboardInterrupt):
            if address is not None:
                segno.make_qr(link).terminal(compact=True)
            print(f"Red7 is at {link} (Ctrl-C stops it)", flush=True)
            if open_browser and address is None:
                entrance = access.link(port, access.ticket)
                # Opening a browser can block until it closes.
                threading.Thread(target=webbrowser.open, args=(entrance,), daemon=True).start()
            while serving.is_alive():
                time.sleep(0.1)  # on Windows, Ctrl-C cannot end a join
        server.should_exit = True
        _finish(serving, app.state.lobby)


def _finish(serving: threading.Thread, lobby: Lobby) -> None:
    with contextlib.suppress(KeyboardInterrupt):
        serving.join(_GRACE_SECONDS)
    if not serving.is_alive():
        return lobby.close()
    # An agent or the coach is still at work. Python would wait for it, or crash under it.
    try:
        lobby.close()
    except Red7Error as error:
        print(f"red7 play: {error}", file=sys.stderr, flush=True)
        os._exit(2)
    os._exit(0)


def _url_name(address: str) -> str:
    with contextlib.suppress(ValueError):
        parsed = ipaddress.ip_address(address.strip(" []"))
        if not parsed.is_unspecified:  # no link could name that one
            return f"[{parsed}]" if parsed.version == 6 else str(parsed)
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
