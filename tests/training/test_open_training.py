"""`red7_agents.train`, with users' own models and algorithms."""

import json
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace

import numpy as np
import pytest
import torch
from PIL import Image

import red7_agents
from red7_agents import interrupts, load, runs
from red7_agents.cli import main
from red7_agents.models.checkpoint import load_checkpoint, save_checkpoint
from red7_agents.training import train as training
from red7_agents.training.config import RunConfig
from red7_env import INFORMATION_STATE_SLICES, Batch, Game, Red7Error, Rules
from tests.env.test_open_batch import advance
from tests.training import research
from tests.training.research import Deep, Dropping, Historian, OneMoreLayer, Reinforce
from tests.training.small_runs import assert_same_run, contents, curve, newest, saved_steps

SMALL = {"games": 32, "eval_games": 8, "minibatches": 2, "epochs": 1, "threads": 2}
VIEW = Game(seed=1).view(Game(seed=1).to_move)

pytestmark = pytest.mark.usefixtures("no_pictures")


def train(out, steps=128, **flags):
    return red7_agents.train(out=out, steps=steps, **SMALL | flags)


@pytest.mark.parametrize(
    "code",
    [
        {"model": Deep},
        {"model": OneMoreLayer},
        {"model": Historian, "variant": "full", "players": [2, 3]},
        {"model": Historian, "algorithm": "ppo", "rollout_steps": 2, "games": 16},
        {"algorithm": Reinforce, "model": Dropping},
    ],
    ids=lambda code: "-".join(getattr(v, "__name__", str(v)) for v in code.values()),
)
def test_every_parameter_trains_and_a_run_resumes_exactly(code, tmp_path):
    torch_state, whole, broken = torch.get_rng_state(), tmp_path / "whole", tmp_path / "broken"
    agent = train(whole, 512, **code)
    train(broken, 256, **code)
    own = {name: code[name] for name in ("model", "algorithm") if name in code}
    red7_agents.train(out=broken, resume=True, steps=512, **own)
    assert_same_run(whole, broken)
    assert torch.equal(torch.get_rng_state(), torch_state)

    first, last = load_checkpoint(runs.numbered_checkpoint(whole, 0)).weights, newest(whole).weights
    assert {name for name in first if torch.equal(first[name], last[name])} <= {"idle", "uses_silu"}
    assert load(whole, model=code.get("model")).win_chances(VIEW) == agent.win_chances(VIEW)


def test_a_history_reading_model_gets_the_movers_own_in_playouts_and_learning():
    class Checker(Historian):
        def forward(self, features, observations, information_states, batch_index, actions):
            seen.extend(state.numpy().tobytes() for state in information_states)
            return super().forward(features, observations, information_states, batch_index, actions)

    batch, seen = advance(Batch(Rules.from_variant("full"), 24, seed=0), 3), []
    model, expected = Checker(240), set()
    agent = red7_agents.NetworkAgent(model)
    actions = agent.act_batch(batch)
    for row in range(24):
        game, action = batch.game(row), actions[row]
        while game.step(action) or game.rounds == batch.game(row).rounds:
            view = game.view(game.to_move)
            action = agent.act(view)
            expected.add(view.information_state().tobytes())
    seen.clear()
    red7_agents.rollout(model, batch, actions)
    assert len(seen) > 30 and set(seen) <= expected
    assert all(
        np.frombuffer(state, "f4")[INFORMATION_STATE_SLICES["moves"]].any() for state in seen
    )

    scores = red7_agents.score_actions(model, batch)
    drawn, rows = scores.sample(np.random.default_rng(0)), torch.tensor([3, 1])
    table = scores.inputs(drawn)
    logits, _ = type(table).concatenate([table, table])[rows + 24].scored_by(model)
    valid = drawn[rows] >= 0
    assert logits[valid].tolist() == pytest.approx(scores.logits[drawn[rows]][valid], abs=1e-5)
    with pytest.raises(Red7Error, match="scores need shape"):
        scores.top(1, np.zeros(3))
    batch.step(actions)
    with pytest.raises(Red7Error, match="moved on"):  # or it would get the next mover's hand
        scores.inputs(drawn)


def test_every_command_takes_a_model(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = ["--model", f"{research.__name__}:Historian"]
    small = "--games 16 --eval-games 2 --threads 1 --steps 16 --out run".split()  # noqa: SIM905
    assert main(["train", *small, *model]) == 0
    assert " ".join(model) in capsys.readouterr().out.partition("Evaluate it")[2]
    monkeypatch.setattr(sys, "stdin", None)
    for command in (
        "train --resume --out run --steps 32",
        "train --init run --out next --games 8 --eval-games 2 --steps 1",
        "eval run greedy --games 4",
        "tournament run pretrained --games 4 --checkpoints 1",
        "play --terminal --opponent run",
    ):
        assert main(command.split()) == 2
        assert "--model" in (error := capsys.readouterr().err) and "Historian" in error
        assert main([*command.split(), *model]) == 0


def test_a_file_never_causes_an_import(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    train("run", 64, widths=4)
    save_checkpoint(
        tmp_path / "file", replace(newest(tmp_path / "run"), model={"name": "trap:Net"})
    )
    with pytest.raises(Red7Error, match="pass --model trap:Net"):
        load("file")
    config = tmp_path / "run" / runs.CONFIG
    for key in ("model", "algorithm"):
        config.write_text(
            json.dumps(json.loads(config.read_text()) | {"model": None, key: "trap:X"})
        )
        with pytest.raises(Red7Error, match=f"{key} 'trap:X'.*pass it again"):
            red7_agents.train(out="run", resume=True)
    assert not (tmp_path / "sprung").exists()


def test_the_wrong_model_is_named_and_not_called_damage(tmp_path):
    train(tmp_path, 64, model=OneMoreLayer)
    with pytest.raises(
        Red7Error, match=r"OneMoreLayer.*another class than red7_agents:MoveNetwork"
    ):
        load(tmp_path, model=red7_agents.MoveNetwork)
    assert load(tmp_path, model=[Deep, OneMoreLayer]).act(VIEW) in VIEW.legal_actions()
    with pytest.raises(Red7Error, match="contradicts"):
        red7_agents.train(out=tmp_path, resume=True, model=Deep)


class Idle(red7_agents.Algorithm):
    def update(self, workers):
        pass


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"model": lambda features: torch.nn.Linear(features, 1)}, r"shape \(\d+, 2\)"),
        ({"model": lambda features: torch.nn.Linear(7, 2)}, "fails on .* RuntimeError"),
        ({"model": lambda first, second: None}, "cannot build the model"),
        ({"model": lambda features: torch.nn.ReLU()}, "with parameters"),
        ({"model": "nowhere:Net"}, "cannot import 'nowhere'"),
        ({"model": Deep, "widths": 4}, "--widths is for the built-in"),
        ({"model": Deep, "init": "pretrained"}, "holds the built-in network"),
        ({"algorithm": "dqn"}, "choose vine-ppo or ppo"),
        ({"algorithm": red7_agents.Algorithm}, "needs an update"),
        ({"learning_rte": 1}, "did you mean learning_rate"),
        ({"learning_rate": 1e300}, "--learning-rate: it must be from"),
        ({"entropy": "high"}, "--entropy: Input should be a valid number"),
        ({"device": "tpu"}, "--device is one of"),
        ({"callback": 3}, "callback must be a function"),
    ],
)
def test_bad_keywords_are_named_and_leave_nothing(tmp_path, flags, message):
    with pytest.raises(Red7Error, match=message):
        train(tmp_path / "run", **flags)
    assert not list(tmp_path.iterdir())


def test_an_algorithm_that_never_plays_does_not_run_for_ever(tmp_path):
    with pytest.raises(Red7Error, match="must step the games or learn"):
        train(tmp_path, algorithm=Idle)
    train(tmp_path, algorithm=Reinforce, widths=4)  # the mended one may have the folder
    assert float(curve(tmp_path)[-1]["scale"]) != 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"at_first": {"policy": torch.nn.Linear(1, 1)}}, "that or a copy of it"),
        ({"later": {"frozen": torch.nn.Linear(1, 1)}}, "make the algorithm's frozen in __init__"),
        ({"figures": {"steps": 1}}, "its own 'steps'"),
        ({"figures": {"phase": "warm"}}, "update's 'phase' must be one number"),
        ({"figures": {"x": None}}, "update's 'x' must be one number"),
        ({"update": lambda self, workers: 0.5}, "nothing, or numbers by name"),
        ({"loss": lambda self, batch: {"loss": batch["returns"]}}, "must be one number"),
    ],
)
def test_an_algorithms_mistakes_are_named(tmp_path, body, message):
    class Mistaken(Reinforce):
        def __init__(self, model, settings):
            super().__init__(model, settings)
            vars(self).update(body.get("at_first", {}))

        def update(self, workers):
            vars(self).update(body.get("later", {}))
            return super().update(workers) | body.get("figures", {})

    with pytest.raises(Red7Error, match=message):
        train(tmp_path, algorithm=type("Mine", (Mistaken,), body), widths=4)


def test_every_flag_is_a_keyword_with_the_commands_meaning(tmp_path):
    defaults = {field.name: field.default for field in fields(RunConfig) if field.init} | SMALL
    red7_agents.train(**defaults | {"out": tmp_path / "python", "steps": 128, "players": 3})
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    main(["train", "--out", str(tmp_path / "command"), "--steps=128", "--players=3", *flags])
    assert_same_run(tmp_path / "python", tmp_path / "command")


def test_a_callback_sees_each_point_and_can_stop_the_run_in_a_thread(tmp_path, capsys):
    points = []

    def watch(point):
        points.append(point)
        return point["steps"] < 500

    with ThreadPoolExecutor(1) as pool:
        pool.submit(train, tmp_path, 10**6, callback=watch, widths=4).result()
    assert [point["steps"] for point in points] == [256, 512]
    assert [float(row["entropy"]) for row in curve(tmp_path)] == [
        round(point["entropy"], 6) for point in points
    ]
    assert (saved_steps(tmp_path), capsys.readouterr().out) == (512, "")


@pytest.mark.parametrize(
    ("trouble", "error"),
    [(lambda: 1 / 0, ZeroDivisionError), (lambda: signal.raise_signal(2), KeyboardInterrupt)],
)
def test_an_error_in_a_callback_or_a_ctrl_c_is_raised_after_a_save(tmp_path, trouble, error):
    with pytest.raises(error):
        train(tmp_path, 2000, callback=lambda _: trouble(), widths=4)
    assert saved_steps(tmp_path) == 256


@pytest.mark.parametrize("where", ["collect", "loss"])
def test_an_update_that_is_given_up_leaves_no_trace(tmp_path, monkeypatch, where):
    train(tmp_path / "whole", 256, widths=4)
    calls, usual = [], getattr(red7_agents.VinePPO, where)

    def counted(*arguments):
        calls.append(None)
        # In the third update: while the workers play, or after its first gradient step.
        if len(calls) > {"collect": 4, "loss": 10}[where]:
            interrupts.stopping.set()
        return usual(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(red7_agents.VinePPO, where, counted)
        train(tmp_path / "broken", 256, widths=4, checkpoint_seconds=0)
    assert saved_steps(tmp_path / "broken") == 128
    red7_agents.train(out=tmp_path / "broken", resume=True)
    assert_same_run(tmp_path / "whole", tmp_path / "broken")


def test_seeds_line_up_and_are_drawn_as_a_mean_with_a_band(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, seconds in ((0, 0), (1, 1000)):
        train(
            f"s{seed}", 512, seed=seed, widths=4, checkpoint_steps=150, checkpoint_seconds=seconds
        )
        saved = [steps for steps, _ in runs.numbered_checkpoints(tmp_path / f"s{seed}")]
        assert saved == [0, 192, 320, 512]
    train("other", 256, widths=5)
    before = contents(tmp_path)
    (axes,) = red7_agents.plot_runs(["s0", "other", "s1"], "entropy").axes
    values = [[float(row["entropy"]) for row in curve(tmp_path / run)] for run in ("s0", "s1")]
    assert axes.lines[0].get_ydata().tolist() == pytest.approx(np.mean(values, axis=0))
    (band,) = axes.collections
    assert set(band.get_paths()[0].vertices[:, 1]) == set(np.ravel(values))
    assert [text.get_text() for text in axes.get_legend().texts] == [
        "s0 and 1 more\nwidths 4",
        "other\nwidths 5",
    ]
    assert main(["plot", "s0", "--metric", "nothing"]) == 2
    assert main(["plot", "s0", "--out", "s0/config.json"]) == 2
    assert contents(tmp_path) == before
    assert main(["plot", "s0", "s1"]) == 0
    assert Image.open("runs/curves-001.png").format == "PNG"


@pytest.mark.slow
def test_plain_ppo_learns_to_beat_greedy(tmp_path):
    agent = red7_agents.train(out=tmp_path, algorithm="ppo", steps=400_000, threads=2)
    assert red7_agents.evaluate(agent, "greedy", Rules(), 4000).low > 0.54


def test_runs_that_start_together_get_their_own_folders_and_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    both_planned = threading.Barrier(2)
    monkeypatch.setattr(training, "compile_for", lambda _: both_planned.wait())
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: train(None, model=Dropping), range(2)))
    assert_same_run(*(tmp_path / "runs").iterdir())


def test_a_signal_that_a_weak_references_callback_swallows_still_stops_a_match(monkeypatch):
    class Unlucky(red7_agents.Agent):
        def act(self, view):
            weakref.finalize(type("Brief", (), {})(), signal.raise_signal, signal.SIGTERM)
            return view.legal_actions()[0]

    monkeypatch.setattr(sys, "unraisablehook", lambda _: None)
    monkeypatch.setattr(research, "Unlucky", Unlucky, raising=False)
    assert main(["eval", f"{research.__name__}:Unlucky", "greedy"]) == 128 + signal.SIGTERM
