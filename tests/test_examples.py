"""The examples that need no other library. benchmarks/libraries.py trains them in full."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

import red7_agents
from examples import all_seeing_critic, clone_pretrained, history_model, ppo_from_scratch, psro
from red7_env import Rules

pytestmark = pytest.mark.slow


def share_against(name, printed):
    return float(printed.partition(f"against {name}: ")[2].partition("%")[0])


@pytest.mark.parametrize("example", [all_seeing_critic, history_model])
def test_an_own_model_learns(example, capsys):
    example.main(steps=20_000, games=400)
    assert share_against("random", capsys.readouterr().out) > 70


def test_ppo_from_scratch_learns(capsys, monkeypatch):
    ticks = itertools.count()  # a second for each update
    monkeypatch.setattr(ppo_from_scratch, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    ppo_from_scratch.main(ppo_from_scratch.Args(minutes=1.5, num_envs=512, games=1000))
    assert share_against("random", capsys.readouterr().out) > 60


def test_the_clone_learns_and_is_saved(tmp_path, capsys):
    clone_pretrained.main(steps=20_000, games=400, out=tmp_path / "clone.safetensors")
    printed = share_against("random", capsys.readouterr().out)
    loaded = red7_agents.evaluate(tmp_path / "clone.safetensors", "random", Rules(), 400)
    assert printed == pytest.approx(100 * loaded.share, abs=0.06)
    assert printed > 70


def test_psro_gets_harder_to_exploit_than_its_first_member():
    tiny = Rules.from_variant("tiny")
    *_, (steps, mixture) = psro.learn("tiny", seed=0, iterations=2, steps=65_536)
    assert steps == 131_072
    gains = [red7_agents.exploitability(agent, tiny).gain for agent in (mixture, "greedy")]
    assert gains[0] < gains[1]


def test_psros_equilibrium_of_a_lopsided_rock_paper_scissors():
    gains = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])
    assert psro.equilibrium(gains) == pytest.approx([0.25, 0.5, 0.25], abs=0.01)
