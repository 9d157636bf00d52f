"""No kept game is lost, changed, or shown to another account."""

import json
import os
import re
import signal
import sys
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import httpx
import pytest
from fastapi.testclient import TestClient

from red7_agents import MoveNetwork, save
from red7_agents.cli import main
from red7_agents.play.followed import FollowedGame
from red7_agents.play.host import Host
from red7_agents.play.web.app import create_app
from red7_env import Rules
from tests.play.doubles import COACH
from tests.play.test_terminal import started

FIXTURES = Path(__file__).parents[1] / "fixtures"
ID = "0123456789abcdef" * 2
WATCHED = {"variant": "advanced", "watch": "greedy", "opponents": ["greedy"]}


def server_on(folder, *invited):
    app = create_app(Host(invited, seed=3), COACH, Rules(), [None, "greedy"], folder)
    return TestClient(app, base_url="http://127.0.0.1")


def new_game(client, wish=WATCHED):
    return "api/games/" + client.post("api/games", json=wish).json()["id"]


def advance(client, game, steps):
    for _ in range(steps):
        scene = client.post(f"{game}/advance", json={"step": step_of(client, game)}).json()
    return scene


def step_of(client, game):
    return client.get(game).json()["step"]


def test_a_second_server_sees_the_moves_of_the_first(tmp_path):
    first, second = server_on(tmp_path), server_on(tmp_path)
    game = new_game(first)
    assert step_of(second, game) == 0
    advance(first, game, 20)
    assert second.post(f"{game}/advance", json={"step": 0}).status_code == 409
    advance(second, game, 1)
    assert step_of(first, game) == step_of(server_on(tmp_path), game) == 21


def test_a_move_that_took_long_does_not_overwrite_those_made_meanwhile(tmp_path):
    slow, other = server_on(tmp_path), server_on(tmp_path)
    game = new_game(slow)
    with pytest.raises(ValueError, match="moved on"), slow.app.state.lobby.visit(game[-32:]) as t:
        advance(other, game, 5)
        t.advance()
    assert step_of(slow, game) == 5


def test_a_full_disk_is_told_and_a_reload_saves_what_it_refused(tmp_path, full_disk):
    client = server_on(tmp_path)
    game = new_game(client)
    advance(client, game, 5)
    with full_disk():
        told = advance(client, game, 15)
    reloaded = client.get(game).json()
    assert step_of(server_on(tmp_path), game) == 20
    assert "No space left on device" in told["unsaved"] and not reloaded["unsaved"]


def test_unsaved_moves_become_a_game_of_their_own_if_another_server_went_on(tmp_path, full_disk):
    first, second = server_on(tmp_path), server_on(tmp_path)
    game = new_game(first)
    with full_disk():
        advance(first, game, 7)
    advance(second, game, 2)
    assert step_of(first, game) == 2
    listed = second.get("api/games?count=9").json()
    assert sorted(step_of(second, f"api/games/{row['id']}") for row in listed) == [2, 7]


def command_with_browser(monkeypatch, folder, browse):
    """Runs `red7 play` with this function as its browser, and then presses Ctrl-C."""
    outcome = Queue()

    def browser(link):
        try:
            with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
                outcome.put(browse(client, link))
        finally:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(webbrowser, "open", browser)
    status = main(["play", "--port", "0", "--opponent", "greedy", "--games", str(folder)])
    return status, outcome.get_nowait()


@pytest.mark.parametrize("freed", [True, False])
def test_ctrl_c_saves_what_is_unsaved_or_fails(tmp_path, monkeypatch, capsys, freed):
    folder = tmp_path / "file" / "games"
    folder.parent.touch()

    def browse(client, link):
        client.base_url = client.get(link, follow_redirects=True).url
        advance(client, game := new_game(client), 3)
        if freed:
            folder.parent.unlink()
        return game

    status, game = command_with_browser(monkeypatch, folder, browse)
    if freed:
        assert (status, step_of(server_on(folder), game)) == (0, 3)
    else:
        assert status == 2 and "1 game could not be saved" in capsys.readouterr().err


def test_only_a_browser_that_came_by_the_link_lists_the_games(tmp_path, monkeypatch, capsys):
    def browse(client, link):
        client.base_url = root = re.match(r"http://[^/]*/", link)[0]
        advance(client, new_game(client), 1)
        arrivals = [str(client.get(link, follow_redirects=True).url) for _ in "12"]
        pages = [*arrivals, root, f"{root}{'k' * 32}/"]  # the last had the key of an earlier start
        assert all(client.get(f"{page}api/setup").is_success for page in pages)
        return link, arrivals[0], [client.get(f"{page}api/games?count=1") for page in pages]

    _, (opened, page, lists) = command_with_browser(monkeypatch, tmp_path, browse)
    assert [listed.status_code for listed in lists] == [200, 403, 403, 403]
    assert "link that red7 play printed" in lists[-1].json()["error"]
    # Other accounts can read the browser's command line, so the key is not on it.
    assert page in capsys.readouterr().out and page.split("/")[3] not in opened


@pytest.mark.parametrize("fate", ["gone", "gone, with a namesake", "namesake"])
def test_a_game_asks_before_another_agent_plays_on(tmp_path, fate):
    first, second = (tmp_path / run / "best.safetensors" for run in "ab")
    for file in (first, second):
        file.parent.mkdir()
        save(MoveNetwork(240, [2]), file)
    game = new_game(server_on(tmp_path, str(first)), {**WATCHED, "opponents": ["best"]})
    advance(server_on(tmp_path, str(first)), game, 2)
    if "gone" in fate:
        first.unlink()
    client = server_on(tmp_path, *[str(second)] * ("namesake" in fate))
    asked = client.get(game).json()
    assert str(first) in asked["error"] and "random" in asked["opponents"]
    assert client.post(f"{game}/opponent", json={"agent": "nobody"}).status_code == 422
    client.post(f"{game}/opponent", json={"agent": "random"})
    scene = server_on(tmp_path).get(game).json()
    assert (scene["agents"], scene["step"]) == (["greedy", "random"], 2)


def test_a_finished_game_opens_without_its_opponent(tmp_path):
    client = server_on(tmp_path)
    game = new_game(client, {**WATCHED, "variant": "basic"})
    while advance(client, game, 1)["status"] != "game over":
        pass
    file = tmp_path / f"{game[-32:]}.json"
    file.write_text(file.read_text().replace('"greedy"]', '"mine"]'))
    assert server_on(tmp_path).get(game).json()["agents"] == ["greedy", "mine"]


def test_the_list_replays_no_game_but_once_one_of_the_last_release(tmp_path, monkeypatch):
    (tmp_path / f"{ID}.json").write_text((FIXTURES / "followed_game_v1.json").read_text())
    client = server_on(tmp_path)
    client.get("api/games?count=9")
    position = json.loads((FIXTURES / "followed_game_v1.json").read_text())
    client.post("api/followed", json={key: position[key] for key in ("variant", "players", "seen")})
    monkeypatch.delattr(FollowedGame, "__init__")
    listed = client.get("api/games?count=9").json()
    assert sorted(row["scores"] for row in listed) == [[0, 0], [6, 0]]


def test_a_killed_servers_partial_file_is_cleared_away(tmp_path):
    (litter := tmp_path / f".red7-{'0' * 16}.partial").touch()
    server_on(tmp_path)
    assert not litter.exists()


STUCK = """
import threading
from red7_agents import Agent

class Stuck(Agent):
    def act(self, view):
        if threading.current_thread() is not threading.main_thread():
            print("stuck", flush=True)
            threading.Event().wait()
        return view.legal_actions()[0]
"""


@pytest.mark.slow
@pytest.mark.parametrize("awaited", ["reply", "review"])
def test_ctrl_c_ends_the_server_while_the_page_waits(tmp_path, awaited):
    (tmp_path / "stuck.py").write_text(STUCK)
    flag = "--opponent" if awaited == "reply" else "--coach"
    command = "play", "--no-browser", "--port", "0", flag, "stuck:Stuck"
    with started(*command, PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path])) as process:
        try:
            link = next(line for line in process.stdout if "http" in line).split()[3]
            with httpx.Client(base_url=link, trust_env=False, timeout=60) as client:
                path, body = "api/review", (FIXTURES / "record_v1_basic.json").read_bytes()
                if awaited == "reply":
                    agents = {"watch": "stuck:Stuck", "opponents": ["stuck:Stuck"]}
                    path, body = f"{new_game(client, WATCHED | agents)}/advance", b'{"step": 0}'
            with ThreadPoolExecutor() as pool:
                request = {"content": body, "headers": {"Content-Type": "application/json"}}
                pool.submit(httpx.post, link + path, trust_env=False, timeout=60, **request)
                assert process.stdout.readline() == "stuck\n"
                process.send_signal(signal.SIGINT)
                assert (process.wait(60), process.stdout.read()) == (0, "")
        finally:
            process.kill()
