"""Runs that start from trained weights."""

import json

import pytest
import torch

from red7_agents import runs, train
from red7_agents.models.checkpoint import load_checkpoint
from red7_agents.training.curve import is_best
from red7_env import Red7Error
from tests.training.small_runs import assert_same_run, curve, newest, train_small

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.mark.parametrize("algorithm", ["vine-ppo", "ppo"])
def test_the_default_rate_is_far_below_that_for_a_fresh_network(tmp_path, algorithm):
    def rate(name, **settings):
        train_small(tmp_path / name, 1, algorithm=algorithm, games=2, **settings)
        return json.loads((tmp_path / name / runs.CONFIG).read_text())["learning_rate"]

    assert rate("fresh") == {"vine-ppo": 0.015, "ppo": 0.01}[algorithm]
    assert rate("tuned", init=tmp_path / "fresh") == 0.0001
    assert rate("chosen", init=tmp_path / "fresh", learning_rate=0.01) == 0.01


def test_the_start_outweighs_the_first_updates_in_the_average(tmp_path):
    def moved(name, **settings):
        train_small(tmp_path / name, init=tmp_path / "start", **settings)
        ends = (newest(tmp_path / run).weights["hidden.0.weight"] for run in ("start", name))
        return torch.dist(*ends)

    train_small(tmp_path / "start")
    assert 0 < moved("default") < moved("plain", start_weight=0) / 10


def test_the_curve_sees_a_drop_and_the_start_stays_the_best(tmp_path):
    points = []
    settings = {"init": "pretrained", "learning_rate": 0.3, "start_weight": 0, "eval_games": 400}
    train_small(tmp_path, 256, callback=points.append, **settings)
    first, last = points
    assert (first["steps"], first["win_share_start"]) == (0, 0.5)
    assert last["win_share_start_high"] < 0.5
    assert (
        load_checkpoint(tmp_path / runs.BEST).about["steps"] == 0 < newest(tmp_path).about["steps"]
    )


def test_only_a_point_that_beat_the_start_replaces_it():
    def point(share, margin):
        ends = {"": 0, "_low": -margin, "_high": margin}
        return {"fair_share": 0.5} | {f"win_share_start{e}": share + by for e, by in ends.items()}

    assert is_best(start := point(0.5, 0), [])
    assert not is_best(point(0.48, 0.04), [start])
    assert is_best(point(0.51, 0.04), [start])


def test_a_resumed_run_still_plays_its_own_start(tmp_path):
    train_small(first := tmp_path / "first")
    settings = {"init": first, "learning_rate": 0.1, "eval_games": 100}
    train_small(tmp_path / "whole", 512, **settings)
    train_small(tmp_path / "broken", 256, **settings)
    train(out=first, resume=True, steps=512)
    train(out=tmp_path / "broken", resume=True, steps=512)
    assert_same_run(tmp_path / "whole", tmp_path / "broken")
    assert [row["steps"] for row in curve(tmp_path / "broken")] == ["0", "256", "512"]


def test_a_run_that_failed_at_once_leaves_its_folder_free(tmp_path):
    with pytest.raises(Red7Error, match="not finite"):
        train_small(tmp_path, init="pretrained-v1", learning_rate=1e30)
    train_small(tmp_path, init="pretrained-v1")
    assert [row["steps"] for row in curve(tmp_path)] == ["0", "128"]
