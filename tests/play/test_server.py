import json
from pathlib import Path

import httpx
import pytest

from red7_agents.play.web.lobby import MAX_IN_MEMORY
from red7_env import Game, Rules
from red7_env.record import Record

RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"
BASIC = {"variant": "basic", "opponents": ["greedy"]}
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def client(address):
    with httpx.Client(verify=False, base_url=address, trust_env=False, timeout=60) as client:
        yield client


def new_game(client):
    return "/api/games/" + client.post("/api/games", json=BASIC).json()["id"]


@pytest.fixture
def game(client):
    """A game at step 1, with the person to move and R7 in hand."""
    game = new_game(client)
    assert client.post(f"{game}/advance", json={"step": 0}).json()["status"] == "your move"
    return game


def test_a_whole_game_and_then_its_record(client, game):
    scene = client.get(game).json()
    while scene["status"] != "game over":
        assert client.get(f"{game}/record").status_code == 409
        request = {"step": scene["step"]}
        if scene["status"] == "your move":
            best = client.post(f"{game}/hint", json=request).json()[0]["move"]
            scene = client.post(f"{game}/move", json={**request, "move": best}).json()
        else:
            scene = client.post(f"{game}/advance", json=request).json()
    saved = client.get(f"{game}/record").content
    record = Record.from_json(saved)
    assert record.players == ("You", "greedy")
    assert record.replay(0).view(1).hand == Game(Rules(), 3).view(1).hand
    assert client.post("/api/review", content=saved).json()["winners"] == scene["winners"]
    assert client.post(f"{game}/advance", json={"step": scene["step"]}).status_code == 409


@pytest.mark.parametrize(
    ("route", "body", "status", "message"),
    [
        ("move", {"step": 0, "move": "palette R7"}, 409, "for step 0, but the game is at 1"),
        ("move", {"step": 1, "move": "palette G1"}, 422, "you would not be winning under red"),
        ("move", {"step": 1, "move": "palette V4"}, 422, "V4 is not in your hand"),
        ("move", {"step": 1, "move": "dance"}, 422, "'dance' is not a move"),
        ("move", {"step": 1, "move": "\ud800"}, 422, "move"),
        ("move", {"step": 1, "move": 2449}, 422, "move"),
        ("move", {"step": True, "move": "palette R7"}, 422, "step"),
        ("move", {"step": None, "move": "palette R7"}, 422, "step"),
        ("move", {"move": "palette R7"}, 422, "step"),
        ("move", {"step": 1, "move": "fold", "seat": 1}, 422, "seat"),
        ("move", [], 422, "body"),
        ("advance", {"step": 1}, 409, "it is your move"),
        ("hint", {"step": 5}, 409, "for step 5"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(client, game, route, body, status, message):
    before = client.get(game).json()
    response = client.post(f"{game}/{route}", content=json.dumps(body), headers=JSON)
    assert response.status_code == status
    assert message in response.json()["error"]
    assert client.get(game).json() == before


@pytest.mark.parametrize(
    "body", [b"", b"{", b"\xff\xfe{", b"[" * 99_999, b"9" * 9999], ids=range(5)
)
def test_a_body_that_is_not_json_is_refused(client, game, body):
    for route in (f"{game}/move", "/api/games", "/api/review"):
        response = client.post(route, content=body, headers=JSON)
        assert response.status_code in (400, 422)
        assert response.json()["error"]


def test_a_doubled_move_is_played_once(client, game):
    request = {"step": 1, "move": "palette R7"}
    assert [client.post(f"{game}/move", json=request).status_code for _ in "12"] == [200, 409]
    assert client.post(f"{game}/move", json={"step": 2, "move": "fold"}).status_code == 409
    assert client.post(f"{game}/hint", json={"step": 2}).status_code == 409
    assert client.get(game).json()["step"] == 2


@pytest.mark.parametrize(
    ("wish", "message"),
    [
        ({"opponents": [str(RECORD)]}, "unknown agent"),
        ({"opponents": ["pimc:999999"]}, "unknown agent"),
        ({"watch": "package.module:agent"}, "unknown agent"),
        ({"opponents": []}, "opponents"),
        ({"opponents": ["greedy"] * 4}, "opponents"),
        ({"variant": "turbo"}, "unknown variant 'turbo'"),
        ({"variant": "full", "opponents": ["pimc"]}, "pimc"),
        ({"seed": 1}, "seed"),
    ],
)
def test_a_game_needs_a_setting_and_agents_that_are_on_offer(client, wish, message):
    response = client.post("/api/games", json={**BASIC, **wish})
    assert response.status_code == 422
    assert message in response.json()["error"]


def test_a_game_that_leaves_memory_comes_back_from_its_file(client, game, server):
    before = client.get(game).json()
    for _ in range(MAX_IN_MEMORY):
        new_game(client)
    file = server.folder / f"{game.rpartition('/')[2]}.json"
    aside = file.rename(file.with_suffix(".aside"))
    assert client.get(game).status_code == 404
    aside.rename(file)
    assert client.get(game).json() == before


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 201),
        ({"Host": "other.invalid"}, 403),
        ({"Host": "127.0.0.1.other.invalid:7707"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:8000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_games_own_page_is_answered(client, headers, status):
    assert client.post("/api/games", json=BASIC, headers=headers).status_code == status


def test_a_large_request_is_refused_whether_or_not_it_declares_its_length(client):
    padded = RECORD.read_bytes().ljust(1_000_000)
    assert client.post("/api/review", content=padded).status_code == 200
    assert client.post("/api/review", content=padded + b" ").status_code == 413
    assert client.post("/api/review", content=iter([padded, b" "])).status_code == 413


def test_the_page_may_load_nothing_from_elsewhere(client):
    assert client.get("/").headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert client.get("/docs").status_code == 404


def test_a_followed_game_takes_each_entry_and_each_undo_once(client):
    seen = {"hand": ["R7", "G1"], "palettes": [["V2"], ["Y6"]], "hand_sizes": [2, 2], "rule": "red"}
    position = {"variant": "basic", "players": 2, "seen": seen}
    game = "/api/followed/" + client.post("/api/followed", json=position).json()["id"]

    def statuses(route, *bodies):
        return [client.post(f"{game}/{route}", json=body).status_code for body in bodies]

    advice = client.post(f"{game}/advice", json={"step": 0}).json()
    assert advice == client.post("/api/advice", json=position).json()["moves"]
    assert statuses("undo", {"step": 0}) == [409]
    move = {"step": 0, "entry": "palette R7"}
    assert statuses("enter", {**move, "entry": "palette G1"}, move, move) == [422, 200, 409]
    assert statuses("advice", {"step": 1}) == [409]
    assert statuses("undo", {"step": 1}, {"step": 1}) == [200, 409]
    assert statuses("enter", move) == [409]


def test_a_kept_game_is_reviewed_and_a_cut_off_file_is_called_so(client):
    def review(name, length=None):
        return client.post("/api/review", content=RECORD.with_name(name).read_bytes()[:length])

    assert review("kept_game_v1.json").json()["names"] == ["You", "greedy"]
    assert "under Your games" in review("followed_game_v1.json").json()["error"]
    for length in (1, 100, 400, -3):
        assert "cut off" in review(RECORD.name, length).json()["error"]
