import os
import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_env import Rules
from tests.play.doubles import COACH
from tests.play.visitor import DESKTOP, Visitor

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        reason = "the browser tests need Chromium on PATH (on Debian: apt-get install chromium)"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def host():
    return Host(seed=3)


@pytest.fixture
def address(host):
    app = create_app(host, COACH, Rules(), [None, "greedy"])
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


@pytest.fixture
def visitor(browser, address):
    context = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    visitor = Visitor(context.new_page(), address)
    yield visitor
    context.close()
    assert visitor.problems == []
