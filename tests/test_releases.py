"""What a release stored or computed must still hold. These fixtures are never rewritten."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import red7_agents
from red7_agents import (
    BELIEF_FEATURES,
    LOOKAHEAD_FEATURES,
    MOVE_FEATURES,
    load,
    move_features,
    train,
)
from red7_agents.cli import main
from red7_agents.features.information_states import InformationStates
from red7_env import PROMPT_VERSION, Batch, Game, Record, Rules, prompt
from tests.games import ALL_RULES
from tests.released import seeded_digests
from tests.training.research import Reinforce
from tests.training.small_runs import curve, resume, saved_steps

FIXTURES = Path(__file__).parent / "fixtures"
RELEASE, SECOND_RELEASE = FIXTURES / "03ea7b3", FIXTURES / "32d552e"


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


def mean_features():
    """Each feature's mean over every legal move of seeded games in all settings."""
    batch = Batch.concatenate([Batch(rules, 4, seed) for seed, rules in enumerate(ALL_RULES)])
    blocks, rows = ("features", "belief_features", "lookahead_features"), []
    for step in range(60):
        states = InformationStates.of_batch(batch, np.arange(batch.size))
        _, index, actions = states.moves(every_legal=True)
        rows.append(np.hstack([getattr(states, block)(index, actions) for block in blocks]))
        choices = np.maximum(batch.legal_count - 1, 1)  # the last action is mostly the fold
        batch.step(
            batch.legal[
                np.arange(batch.size), (step * 7919 + states.views["rule"].astype(int)) % choices
            ]
        )
    names = (*MOVE_FEATURES, *(f"belief {name}" for name in BELIEF_FEATURES))
    names += tuple(f"lookahead {name}" for name in LOOKAHEAD_FEATURES)
    return dict(zip(names, np.vstack(rows).mean(0, dtype=float).round(8).tolist(), strict=True))


def test_every_feature_has_the_same_mean_over_many_moves():
    means = json.loads((FIXTURES / "mean_features_v1.json").read_text())
    assert mean_features() == pytest.approx(means, abs=1e-6)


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


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("run", {}),
        ("run", {"model": "red7_agents:BeliefNetwork", "evaluated_actions": 2}),
        ("own_algorithm", {"algorithm": Reinforce}),
        ("instance", {}),
    ],
)
def test_a_run_of_format_2_opens_and_resumes_twice(name, code, tmp_path):
    run = Path(shutil.copytree(SECOND_RELEASE / name, tmp_path / "run"))
    before, (view, _) = curve(run), next(stored_views())
    opened = load(run).win_chances(view)
    assert train(out=run, resume=True, **code).win_chances(view) == opened
    train(out=run, resume=True, steps=65, **code)
    assert (saved_steps(run), curve(run)[:-1]) == (80, before)
    assert name != "own_algorithm" or curve(run)[-1]["count"] == "5.0"


def test_belief_features_information_states_and_their_weights_are_the_same():
    class Reader(torch.nn.Linear):
        def forward(self, features, belief_features):
            self.seen = belief_features[0].tolist()
            return super().forward(features)

    for case in json.loads((SECOND_RELEASE / "outputs.json").read_text()):
        game, reader = Game(Rules.from_variant(*case["setting"]), case["seed"]), Reader(240, 2)
        for action in case["moves"]:
            game.step(action)
        view = game.view(game.to_move)
        red7_agents.score_actions(reader, Batch.from_view(view))
        assert reader.seen == pytest.approx(case["readings_of_first_action"], abs=1e-4)
        assert hashlib.sha256(view.information_state()).hexdigest() == case["information_state"]
        expected = {int(action): chance for action, chance in case["chances"].items()}
        assert load(SECOND_RELEASE / "run").win_chances(view) == pytest.approx(expected, abs=1e-5)


def test_a_league_of_format_3_opens_and_resumes(tmp_path):
    run = Path(shutil.copytree(FIXTURES / "run_v3", tmp_path / "run"))
    before = curve(run)
    train(out=run, resume=True, steps=saved_steps(run) + 1)
    assert curve(run)[:-1] == before and saved_steps(run) > saved_steps(FIXTURES / "run_v3")


def test_a_league_of_format_4_with_a_magnet_opens_and_resumes(tmp_path):
    run = Path(shutil.copytree(FIXTURES / "run_v4", tmp_path / "run"))
    before, (view, _) = curve(run), next(stored_views())
    chances = json.loads((FIXTURES / "run_v4.json").read_text())
    expected = {int(action): chance for action, chance in chances.items()}
    assert load(run).win_chances(view) == pytest.approx(expected, abs=1e-5)
    train(out=run, resume=True, steps=49)
    assert (saved_steps(run), curve(run)[:-1]) == (64, before)


def test_a_run_from_a_gpu_resumes_on_the_cpu(tmp_path):
    run = Path(shutil.copytree(FIXTURES / "run_cuda", tmp_path / "run"))
    before = curve(run)
    train(out=run, resume=True, steps=17)
    assert (saved_steps(run), curve(run)[:-1]) == (24, before)


def test_lookahead_features_and_their_weights_are_the_same():
    agent, cases = load(FIXTURES / "run_v3"), json.loads((FIXTURES / "run_v3.json").read_text())
    for (view, _), case in zip(stored_views(), cases, strict=True):
        state = InformationStates.of_views([view])
        features = state.lookahead_features(*state.moves()[1:])[0]
        assert features == pytest.approx(case["lookahead_of_first_action"], abs=1e-3)
        assert agent.win_chances(view)[case["action"]] == pytest.approx(case["chance"], abs=1e-5)


def test_the_hint_report_is_the_same(capsys):
    flags = "--hand O1 B2 --palettes R2 R7 --hand-sizes 2 1 --agent pretrained-v1 --json"
    assert main(["hint", *flags.split()]) == 0
    now, then = (
        json.loads(text, parse_float=lambda n: round(float(n), 4))
        for text in (capsys.readouterr().out, (SECOND_RELEASE / "hint.json").read_text())
    )
    assert now == then


def test_the_prompts_are_the_same():
    for case in json.loads((FIXTURES / f"prompts_v{PROMPT_VERSION}.json").read_text()):
        game = Game(Rules.from_variant(*case["setting"]), case["seed"])
        for action in case["moves"]:
            game.step(action)
        assert prompt(game.view(case["seat"]), case["legal_moves"]).split("\n") == case["lines"]


@pytest.mark.parametrize("folder", ["03ea7b3/run", "32d552e/run", "run_v3"])
def test_a_resumed_run_has_todays_names_and_its_events_in_order(folder, tmp_path):
    run = Path(shutil.copytree(FIXTURES / folder, tmp_path / "run"))
    had_events, steps = (run / "tensorboard").exists(), [int(row["steps"]) for row in curve(run)]
    train(out=run, resume=True, steps=saved_steps(run) + 1)
    text = (run / "config.json").read_text() + (run / "metrics.csv").read_text()
    assert "evaluated_actions" in text and "seconds_rollouts" in text
    assert not re.search("judged|playouts|Reading", text)
    points = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("win_share_greedy")
    assert [point.step for point in points] == [*steps * had_events, saved_steps(run)]
