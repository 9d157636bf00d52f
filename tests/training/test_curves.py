"""Names on the learning curve: in its columns, its plots and the terminal."""

import csv
import sys
from pathlib import Path

import pytest

from red7_agents import VinePPO, plot_runs, runs, train
from red7_agents.cli import main
from red7_agents.evaluation.curves import win_shares
from tests.training import small_runs
from tests.training.small_runs import train_small

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().texts]


def reporting(metrics):
    class Reporting(VinePPO):
        def update(self, workers):
            return super().update(workers) | metrics

    return Reporting


@pytest.mark.parametrize(
    ("opponents", "curves"),
    [
        (["lr_high"], ["lr_high"]),
        (["greedy", "lr_high"], ["greedy", "lr_high"]),
        (["lr", "lr_high"], ["lr", "lr_high#2"]),
    ],
)
def test_an_opponent_may_be_named_like_the_end_of_an_interval(opponents, curves):
    for name in {*opponents} - {"greedy"}:
        train_small(name, 1)
    points = []
    train_small("run", 1, eval_opponents=opponents)
    train(out="run", resume=True, steps=65, callback=points.append)
    assert [*win_shares(points[-1]).values()] == curves
    assert plot_runs(["run"]).axes[0].get_ylabel().endswith(curves[0].replace("_", " "))


def test_runs_of_one_seed_are_no_band_over_seeds():
    for name, seed in (("a", 0), ("again", 0), ("b", 1)):
        train_small(name, 1, seed=seed)
    assert "seeds" not in plot_runs(["a", "again"]).axes[0].get_title()
    assert legend(plot_runs(["a", "again", "b"]))[:2] == ["a and 1 more", "again"]


@pytest.mark.parametrize("name", ["Q_mean", "=1+1", "@SUM(A1)", "-x"])
def test_a_metric_of_any_name_is_drawn_and_is_no_formula(name):
    train_small("run", 1, algorithm=reporting({name: 3}))
    assert plot_runs(["run"], name).axes[0].lines[0].get_ydata().tolist() == [3]
    with (Path("run") / runs.METRICS).open() as file:
        assert all(header[0] not in "=+-@" for header in next(csv.reader(file)))


def test_the_legend_lies_beside_the_curves():
    for width in (2, 3, 4):
        train_small(f"w{width}", 1, widths=width)
    figure = plot_runs(["w2", "w3", "w4"])
    figure.draw_without_rendering()
    box = (axes := figure.axes[0]).get_legend().get_window_extent()
    assert not box.overlaps(axes.get_window_extent()) and box.x1 <= figure.bbox.x1


@pytest.mark.parametrize("on_a_terminal", [False, True])
def test_names_reach_the_terminal_as_text(on_a_terminal, capsys, monkeypatch):
    train_small(rival := "old[red]x[/]y\x1b]0;z\x07", 1)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_a_terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "200")
    assert small_runs.train("run", "--steps", 1, "--eval-opponents", rival) == 0
    assert small_runs.resume(rival) == 0
    assert small_runs.train(rival) == 2
    for command in ("eval", "tournament", "exploit --exact --variant 3x2x2"):
        name, *flags = command.split()
        assert main([name, rival, *(flags or ["greedy", "--games", "2"])]) == 0
    printed = "".join(capsys.readouterr())
    assert "vs old[red]x[/]y" in printed and "\x1b]" not in printed and "\x07" not in printed
