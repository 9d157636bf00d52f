"""What a release stored or computed must still hold. These fixtures are never rewritten."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from red7_agents import load, move_features
from red7_agents.cli import main
from red7_env import Game, Record, Rules
from tests.released import seeded_digests
from tests.training.small_runs import curve, resume, saved_steps

FIXTURES = Path(__file__).parent / "fixtures"
RELEASE = FIXTURES / "03ea7b3"


def stored(name):
    return json.loads((RELEASE / name).read_text())


def stored_views():
    for case in stored("outputs.json"):
        game = Game.from_position(Rules.from_variant(*case["setting"]), case["position"])
        yield game.view(game.to_move), case


def test_no_released_fixture_has_been_rewritten():
    for line in (FIXTURES / "SHA256SUMS").read_text().splitlines():
        digest, name = line.split()
        assert hashlib.sha256((FIXTURES / name).read_bytes()).hexdigest() == digest, name


def test_seeds_give_the_same_games():
    assert seeded_digests() == stored("seeds.json")


def test_the_features_are_the_same():
    for view, case in stored_views():
        assert move_features(view)[0] == pytest.approx(case["features_of_first_action"], abs=1e-4)


@pytest.mark.parametrize("name", ["run", "pretrained"])
def test_weights_judge_moves_the_same(name):
    agent = load(RELEASE / name if name == "run" else "pretrained-v1")
    for view, case in stored_views():
        expected = {int(action): chance for action, chance in case["chances"][name].items()}
        assert agent.win_chances(view) == pytest.approx(expected, abs=1e-5)
        assert agent.act(view) == next(iter(expected))


@pytest.mark.parametrize(("name", "end"), stored("record_ends.json").items())
def test_records_replay_and_are_written_the_same(name, end):
    file = RELEASE / "records" / f"{name}.json"
    record = Record.load(file)
    assert record.replay().position() | {"seed": None} == end | {"seed": None}
    assert record.to_json() == file.read_text()


def test_a_run_resumes_with_its_curve_and_workers(tmp_path):
    run = Path(shutil.copytree(RELEASE / "run", tmp_path / "run"))
    before = curve(run)
    assert resume(run, "--steps", 321) == 0
    assert saved_steps(run) == 320 + 2 * 8
    assert curve(run)[:-1] == before


@pytest.mark.parametrize("command", ["eval", "tournament"])
def test_reports_keep_their_keys_and_values(command, tmp_path, monkeypatch, capsys):
    def untimed(pairs):
        return {key: "seconds" in key or value for key, value in pairs}

    monkeypatch.chdir(tmp_path)
    assert main([command, "greedy", "random", "--games", "200", "--seed", "3", "--json"]) == 0
    now, then = (
        json.loads(text, object_pairs_hook=untimed, parse_float=lambda n: round(float(n), 5))
        for text in (capsys.readouterr().out, (RELEASE / f"{command}.json").read_text())
    )
    assert now == then
