import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from red7_agents import load, runs
from red7_agents.commands import common
from red7_agents.evaluation import pictures
from red7_agents.evaluation.ratings import Rating
from red7_agents.evaluation.tournament import Entrant, Standing, entrants_from
from red7_agents.players.base import BatchedAgent
from red7_agents.result import Result


class Learner(BatchedAgent):
    """Plays like greedy in this percentage of its moves, and otherwise at random."""

    def __init__(self, percent, seed):
        super().__init__(seed)
        self.percent, self.styles = percent, (load("greedy", seed), load("random", seed))

    def _choose(self, info_states):
        skilled = self._random.random(len(info_states)) < self.percent / 100
        return np.where(skilled, *(style._choose(info_states) for style in self.styles))


@pytest.fixture
def make_run(red7, monkeypatch):
    """Makes run folders whose checkpoints play as a `Learner` of their steps."""

    def load_learner(source, seed, model):
        if source.endswith(".safetensors"):
            return Learner(int(Path(source).read_text()), seed)
        return load(source, seed)

    def make(name, all_steps):
        folder = Path(name)
        (folder / runs.CHECKPOINTS).mkdir(parents=True)
        (folder / runs.CONFIG).write_text("{}")
        for steps in all_steps:
            runs.numbered_checkpoint(folder, steps).write_text(str(steps))
        return name

    monkeypatch.setattr(common, "load", load_learner)
    return make


@pytest.mark.parametrize("players", [2, 4])
def test_a_round_robin_ranks_the_agents_and_saves_its_results(red7, players):
    report = red7.json("tournament", "random", "greedy", "greedy", "--players", players)
    first, second, last = report["agents"]
    assert {first["name"], second["name"]} == {"greedy", "greedy#2"}
    assert first["low"] < second["high"]
    assert last["low"] < last["rating"] < last["high"] < second["low"]
    assert first["rating"] + second["rating"] + last["rating"] == pytest.approx(0, abs=1e-6)

    matches = {(match["agent"], match["opponent"]): match for match in report["matches"]}
    assert len(matches) == 6
    assert matches["random", "greedy"]["high"] < 1 / players < matches["greedy", "random"]["low"]
    assert {match["games"] for match in matches.values()} == {2000}

    folder = Path("runs/tournament-001")
    assert {path.name for path in folder.iterdir()} == {"tournament.json", "heatmap.png"}
    assert json.loads((folder / "tournament.json").read_text()) == report
    with Image.open(folder / "heatmap.png") as picture:
        assert min(picture.size) > 500


def test_two_agents_play_the_games_of_eval_and_the_tables_show_them(red7):
    match = red7.json("eval", "greedy", "random", "--seed", 3)
    text = red7.output("tournament", "greedy", "random", "--seed", 3, "--anchor", " Random")
    rows = [line.split() for line in text.splitlines()]
    gap = round(400 * np.log10((1000 * match["share"] + 0.5) / (1000.5 - 1000 * match["share"])))
    assert ["1", "greedy", str(gap)] in [row[:3] for row in rows]
    assert ["2", "random", "0", "0", "to", "0"] in [row[:6] for row in rows]
    assert ["1", "greedy", "-", f"{100 * match['share']:.1f}"] in rows


def test_a_run_shows_its_strength_over_training(red7, make_run):
    name = make_run(r"[bold]$\x$ :smile: " + "long" * 30, range(0, 101, 10))
    text = red7.output("tournament", name, "greedy", "--checkpoints", 3, "--out", "out")
    assert f"{name}@50" in text
    table = text.partition(f"Strength over training: {name}\n")[2]
    steps, ratings = zip(
        *(map(int, row.split()[:2]) for row in table.splitlines()[2:]), strict=True
    )
    assert steps == (0, 50, 100)
    assert ratings[0] + 50 < ratings[1] < ratings[2] - 50
    with Image.open("out/strength.png") as picture:
        assert min(picture.size) > 500


@pytest.mark.parametrize(
    ("most", "steps"),
    [(1, [90]), (2, [10, 90]), (5, [10, 30, 50, 70, 90]), (64, list(range(10, 91, 10)))],
)
def test_checkpoints_are_thinned_evenly(make_run, most, steps):
    entrants = entrants_from(["greedy", make_run("run", range(10, 91, 10))], most)
    assert [entrant.steps for entrant in entrants] == [None, *steps]


def test_names_are_unique_and_built_in_ones_come_before_folders(make_run):
    sources = [make_run("run", [5]), "run/", make_run("greedy", [7]), "./greedy"]
    names = [entrant.name for entrant in entrants_from(sources, 8)]
    assert names == ["run@5", "run#2@5", "greedy", "greedy#2@7"]


def test_the_pictures_put_each_figure_in_its_place():
    def standing(steps, rating, rival, share):
        results = {f"run@{rival}": Result(share, share - 0.02, share + 0.02, 300, 100, 1 / 3)}
        entrant = Entrant(f"run@{steps}", "", "run", steps)
        return Standing(entrant, Rating(rating, rating - 5, rating + 5), results, None)

    standings = [standing(20, 40, 10, 0.45), standing(10, -40, 20, 0.25)]
    (axes,) = pictures.heat_map(standings, 3, "").axes
    assert axes.images[0].get_array().tolist() == [[None, 45], [25, None]]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["run@20", "run@10"]
    (axes,) = pictures.strength_curve(standings, {"run": ["run"]}, "").axes
    assert axes.lines[0].get_xydata().tolist() == [[10, -40], [20, 40]]


def test_earlier_results_are_never_overwritten(red7):
    earlier = Path("runs/tournament-001/heatmap.png")
    earlier.parent.mkdir(parents=True)
    earlier.write_text("mine")
    command = "tournament", "greedy", "random", "--games", 1
    assert "already exists" in red7.refusal(*command, "--out", earlier.parent)
    red7.output(*command)
    assert Path("runs/tournament-002/heatmap.png").exists()
    assert earlier.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("greedy", "needs two agents"),
        ("short", "needs two agents"),
        ("greedy empty", "empty has no numbered checkpoints"),
        ("greedy nobody", "nobody"),
        ("greedy ~no-such-user/model", "model"),
        ("greedy random --anchor pimc", "'pimc' is not entered: choose from greedy, random"),
        ("greedy random --checkpoints 0", "checkpoints must be"),
        ("greedy random --players 1", "players must be"),
        ("greedy random --games -5", "games must be"),
        pytest.param("greedy " * 65, "at most 64", id="too many"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(red7, make_run, arguments, cause):
    make_run("short", [10])
    make_run("empty", [])
    assert cause in red7.refusal("tournament", *arguments.split())
    assert not Path("runs").exists()


@pytest.mark.parametrize(("size", "figures"), [(3, 12), (64, 0)])
def test_a_large_heat_map_shows_only_colours(size, figures):
    names, level = [*map(str, range(size))], Result(0.5, 0.4, 0.6, 2, 1, 0.5)
    standings = [
        Standing(Entrant(n, n), Rating(0, 0, 0), dict.fromkeys({*names} - {n}, level), None)
        for n in names
    ]
    figure = pictures.heat_map(standings, 2, "caption")
    assert len(figure.axes[0].texts) == figures + 1 and max(figure.get_size_inches()) < 13
