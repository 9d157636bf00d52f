"""The server's games outlast it, and wait for no other game."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from red7_agents.play.host import Host
from red7_agents.play.positions import taken_over
from red7_agents.play.web.lobby import MAX_IN_MEMORY, Lobby, UnknownGameError
from red7_agents.play.web.store import Store
from red7_env import Game, Red7Error, Rules
from red7_env.record import Record
from tests.games import played_out
from tests.play.doubles import table_at

KEPT = Path(__file__).parents[1] / "fixtures" / "kept_game_v1.json"
ID = "0123456789abcdef" * 2
MATCH = Rules.from_variant("full", 3, target=9)


def lobby_in(folder):
    return Lobby(Host(), Store(folder))


def step(table):
    if table.status == "your move":
        table.play(table.view.legal_actions()[0])
    else:
        table.advance()


def test_a_match_that_is_restarted_at_every_step_goes_as_an_unbroken_one(tmp_path):
    def opened(seed):
        return Host(seed=seed).open_table(MATCH, [None, "pretrained", "pretrained"])

    def rounds(table):
        while table.status != "game over":
            step(table)
        return len(table.scene().results)

    # Which deals give two rounds depends on the weights.
    seed = next(seed for seed in range(100) if rounds(opened(seed)) == 2)
    unbroken, first = opened(seed), opened(seed)
    game_id = lobby_in(tmp_path).add(first)
    while unbroken.status != "game over":
        with lobby_in(tmp_path).visit(game_id, unbroken.step) as table:
            assert table.scene() == unbroken.scene()
            step(table)
        step(unbroken)
    assert table.record() == unbroken.record() and len(table.scene().results) == 2


def test_a_kept_game_of_version_1_opens_as_people_may_have_saved_it(tmp_path):
    text = KEPT.read_text()
    for saved in (text, "\ufeff" + json.dumps(json.loads(text), indent=1).replace("\n", "\r\n")):
        (tmp_path / f"{ID}.json").write_bytes(saved.encode())
        with lobby_in(tmp_path).visit(ID) as table:
            assert (table.status, table.names) == ("round over", ["You", "greedy"])
            table.advance()
            assert table.view.hand == ["I7", "O5", "Y2", "I2", "R1", "Y1", "I1"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"agents": [None, "runs/mine"]}, "start red7 play with that --opponent"),
        ({"agents": [None]}, "has 2 seats, not 1"),
        ({"version": 2}, "version: Input should be 1"),
        ({"record": {}}, "not a Red7 record"),
    ],
)
def test_a_kept_game_that_cannot_be_opened_says_why_and_stays(tmp_path, change, message):
    file = tmp_path / f"{ID}.json"
    file.write_text(text := json.dumps(json.loads(KEPT.read_text()) | change))
    with pytest.raises(Red7Error, match=message), lobby_in(tmp_path).visit(ID):
        pass
    assert file.read_text() == text


def test_the_list_passes_over_damaged_and_foreign_files(tmp_path, caplog):
    shutil.copy(KEPT, tmp_path / f"{ID}.json")
    shutil.copy(KEPT, tmp_path / "notes.json")
    (tmp_path / f"{ID[::-1]}.json").write_text("{")
    assert [listing["id"] for listing in lobby_in(tmp_path).latest(5)] == [ID]
    assert ID[::-1] in caplog.text
    with pytest.raises(UnknownGameError), lobby_in(tmp_path).visit("notes"):
        pass


def test_games_stay_in_memory_if_the_folder_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    lobby = lobby_in(tmp_path / "file" / "games")
    first, *_ = [lobby.add(table_at(Game(seed=1), None)) for _ in range(MAX_IN_MEMORY + 2)]
    with lobby.visit(first) as table:
        assert table.step == 0
    assert len(lobby.latest(3)) == 3 and "cannot write" in lobby.trouble


def test_a_slow_game_holds_up_no_other(tmp_path):
    lobby = lobby_in(tmp_path)
    slow, other = (lobby.add(table_at(Game(seed=1), None)) for _ in "12")

    def look(game_id):
        with lobby.visit(game_id) as table:
            return table.step

    with ThreadPoolExecutor() as pool, lobby.visit(slow):
        same = pool.submit(look, slow)
        assert pool.submit(look, other).result(timeout=60) == 0
        assert not same.done()


@pytest.mark.parametrize("seat", range(3))
def test_a_game_that_is_taken_over_looks_the_same_from_the_new_seat(seat):
    record = Record.from_game(played_out(MATCH))
    for moves in range(0, len(record.moves), 3):
        then, now = record.replay(moves).view(seat), taken_over(record, moves, seat, 1).view(0)
        assert (now.observation() == then.observation()).all()
        assert now.legal_actions() == then.legal_actions()
        assert len(now.history) == len(then.history)
    with pytest.raises(Red7Error, match="the game is over there"):
        taken_over(record, len(record.moves), seat, 1)


def test_the_medium_rung_samples_and_a_run_of_its_name_stays_apart():
    def moves(label):
        table = Host(seed=1).open_table(MATCH, [label] * 3)
        for _ in range(20):
            table.advance()
        return table.record().moves

    assert moves("casual") == moves("casual") != moves("pretrained")
    assert Host(["runs/casual"]).invited == ["casual (2)"]
