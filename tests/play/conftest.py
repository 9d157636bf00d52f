import errno
import os
import socket
import threading
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from red7_agents.play.coach import Coach
from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_env import Game, Rules
from tests.games import position
from tests.play.doubles import ScaledChances, Scripted, table_at, thrifty_chances
from tests.play.visitor import DESKTOP, Visitor, program
from tests.reference import FOLD


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def host():
    return Host(["pretrained"], seed=3)


@pytest.fixture
def full_disk(monkeypatch):
    """A context in which no file can be written."""

    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    @contextmanager
    def filled():
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", refuse)
            yield

    return filled


class Server:
    """The page's server on a port of its own, which it keeps through a restart."""

    def __init__(self, folder, chances=thrifty_chances):
        self.folder, self.chances, self.port = folder, chances, 0

    def start(self, host):
        app = create_app(host, Coach(self.chances), Rules(), [None, "greedy"], self.folder)
        self._server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


@pytest.fixture
def chances():
    return ScaledChances()


@pytest.fixture
def server(host, chances, tmp_path):
    server = Server(tmp_path / "games", chances)
    server.start(host)
    yield server
    server.stop()


@pytest.fixture
def address(server):
    return f"http://127.0.0.1:{server.port}/"


@pytest.fixture
def visitor(browser, address):
    context = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    visitor = Visitor(context.new_page(), address)
    yield visitor
    context.close()
    assert visitor.problems == []


@pytest.fixture
def seat_at(host, visitor, monkeypatch):
    """Deals the visitor a chosen position, against rivals who make the given moves, or fold."""

    def deal(variant, hands, palettes, moves=(), **more):
        rules = Rules.from_variant(variant, hands.count("|") + 1)
        start = position(hands, palettes, **more)
        rivals = [Scripted(*moves, *[FOLD] * 3)] * (rules.players - 1)
        monkeypatch.setattr(
            host, "open_table", lambda *_: table_at(Game.from_position(rules, start), *rivals)
        )
        return visitor.deal()

    return deal
