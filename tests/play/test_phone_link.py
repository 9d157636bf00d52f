"""`red7 play --host`. Every address that is listened on here is a loopback one."""

import errno
import io
import re
import secrets
import signal
import socket

import httpx
import pytest
import segno
from fastapi.testclient import TestClient

from red7_agents.cli import main
from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_agents.play.web.guard import Access
from red7_env import Rules
from tests.play.doubles import COACH
from tests.play.test_terminal import started

KEY = "k" * 32


@pytest.fixture
def client(tmp_path):
    app = create_app(Host(), COACH, Rules(), [None, "greedy"], tmp_path, Access("127.0.0.2", KEY))
    return TestClient(app, base_url="http://127.0.0.2:7707")


@pytest.mark.parametrize("path", ["", "js/main.js", "api/setup", "api/games?count=1"])
def test_nothing_is_served_without_the_key(client, path):
    assert client.get(f"/{KEY}/{path}").status_code == 200
    for wrong in ("", f"{KEY[1:]}/", f"{KEY}k/", f"{KEY.upper()}/", "é/", f"x/{KEY}/"):
        response = client.get(f"/{wrong}{path}")
        assert response.status_code == 403
        assert "lacks the key" in response.text and KEY not in response.text


def test_a_browser_without_the_key_gets_a_page(client):
    response = client.get("/", headers={"Accept": "text/html"})
    assert response.status_code == 403 and "<p>This link lacks the key: open" in response.text


def test_a_link_that_has_lost_its_last_slash_still_opens(client):
    assert client.get(f"/{KEY}").url.path == f"/{KEY}/"


def test_the_key_is_compared_in_constant_time(client, monkeypatch):
    monkeypatch.setattr(secrets, "compare_digest", lambda *_: False)
    assert client.get(f"/{KEY}/").status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.2:7707"}, 201),
        ({"Host": "other.invalid:7707"}, 403),
        ({"Host": "127.0.0.3:7707"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
    ],
)
def test_the_key_does_not_excuse_another_host_or_origin(client, headers, status):
    wish = {"variant": "basic", "opponents": ["greedy"]}
    assert client.post(f"/{KEY}/api/games", json=wish, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--host 0.0.0.0", "own address on your network"),
        ("--host ::", "own address on your network"),
        ("--host kitchen", "not 'kitchen'"),
        ("--host 127.0.0.2", "127.0.0.2 is not an address of this computer"),
        ("--host ::1", "[::1] is not an address of this computer"),
        ("--host 127.0.0.2 --terminal", "cannot go with --terminal"),
    ],
)
def test_an_address_that_cannot_serve_is_explained(flags, message, monkeypatch, capsys):
    def unavailable(*_, **__):
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    monkeypatch.setattr(socket, "create_server", unavailable)
    assert main(["play", *flags.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_prints_a_link_and_its_code_and_never_the_key_again(tmp_path):
    flags = "--host", "127.0.0.2", "--port", "0", "--games", str(tmp_path)
    with started("play", *flags, PYTHONIOENCODING="utf-8", BROWSER="echo") as process:
        try:
            printed = ""
            while "http" not in printed and (line := process.stdout.readline()):
                printed += line
            link, root = re.search(r"((http://127\.0\.0\.2:\d+/)[\w-]{32}/) ", printed).groups()
            asked = [link, f"{link}api/setup", f"{link}api/games/x", root, f"{root}api/setup"]
            statuses = [httpx.get(url, trust_env=False, timeout=60).status_code for url in asked]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stdout.read() == ""
    assert statuses == [200, 200, 404, 403, 403]
    segno.make_qr(link).terminal(code := io.StringIO(), compact=True)
    assert code.getvalue() in printed
