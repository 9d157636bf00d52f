"""The commands with checkpoints and search agents, where the other tests use stand-ins."""

from pathlib import Path

import pytest
import torch

from red7_agents import runs
from red7_agents.models.building import checkpoint_of
from red7_agents.models.checkpoint import save_checkpoint
from red7_agents.models.network import MoveNetwork


@pytest.fixture
def run(red7):
    """A run of three checkpoints, of which the first and the last hold the same weights."""
    folder = Path("run")
    (folder / runs.CHECKPOINTS).mkdir(parents=True)
    (folder / runs.CONFIG).write_text("{}")
    for steps, seed in [(100, 0), (200, 1), (300, 0)]:
        torch.manual_seed(seed)
        save_checkpoint(
            runs.numbered_checkpoint(folder, steps), checkpoint_of(MoveNetwork(240, [8]))
        )
    return folder


def test_a_tournament_loads_each_checkpoint_of_a_run(red7, run):
    report = red7.json("tournament", run, "--games", 200)
    shares = {(match["agent"], match["opponent"]): match["share"] for match in report["matches"]}
    assert shares["run@100", "run@300"] == 0.5
    assert shares["run@200", "run@100"] == shares["run@200", "run@300"] != 0.5


def test_a_damaged_checkpoint_is_named_before_any_game(red7, run):
    damaged = runs.numbered_checkpoint(run, 200)
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert f"{damaged} is truncated" in red7.refusal("tournament", run)
    assert not Path("runs").exists()


@pytest.mark.parametrize("command", ["eval", "tournament"])
def test_an_agent_that_cannot_play_the_setting_says_so(red7, command):
    refusal = red7.refusal(command, "greedy", "pimc", "--players", 3)
    assert "pimc plays only two-player basic" in refusal
    assert not list(Path().iterdir())
