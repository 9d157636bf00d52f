import io
import sys
import time
from pathlib import Path

import pytest

from red7_agents import Agent
from red7_agents.cli import main
from red7_agents.commands import common
from red7_env.record import Record


def without_times(report):
    return {key: value for key, value in report.items() if "seconds" not in key}


def test_json_has_the_setting_and_the_result(red7):
    report = red7.json("eval", "greedy", "random", "--games", 2000, "--seed", 4)
    assert 0.75 < report.pop("low") < report.pop("share") < report.pop("high") < 0.87
    assert report.pop("agent_seconds_per_move") > 0
    assert report.pop("opponent_seconds_per_move") > 0
    assert report == {
        "version": 1,
        "players": 2,
        "variant": "basic",
        "seed": 4,
        "agent": "greedy",
        "opponent": "random",
        "games": 2000,
        "deals": 1000,
        "fair_share": 0.5,
    }


@pytest.mark.parametrize(
    ("agent", "opponent", "verdict"),
    [
        ("greedy", "random", "is stronger"),
        ("random", "greedy", "is weaker"),
        ("greedy", "greedy", "is not clearly stronger or weaker"),
    ],
)
def test_the_report_agrees_with_the_json(red7, agent, opponent, verdict):
    command = "eval", agent, opponent, "--players", 3, "--variant", " Draw+ACTIONS", "--games", 500
    text, report = red7.output(*command), red7.json(*command)
    assert f"{agent} against 2 x {opponent}" in text
    assert "501 games of 3-player draw+actions (167 deals" in text
    assert "{share:.1%} (95% interval {low:.1%} to {high:.1%})".format(**report) in text
    assert f"33.3%, so {agent} {verdict}" in text


def test_the_seed_fixes_the_result(red7):
    first, again, other = (red7.json("eval", "greedy", "random", "--seed", n) for n in (1, 1, 2))
    assert without_times(first) == without_times(again)
    assert first["low"] != other["low"]


def test_each_side_is_charged_its_own_time_but_not_its_first_move(red7, monkeypatch):
    clock = [0.0]

    class Timed(Agent):
        def __init__(self, name, seed, model):
            self.cost, self.start_up = float(name), 60

        def act(self, view):
            clock[0] += self.cost + self.start_up
            self.start_up = 0
            return view.legal_actions()[0]

    monkeypatch.setattr(common, "load", Timed)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    assert "0.25 250.0 ms, 2 2.0 s" in red7.output("eval", "0.25", "2", "--games", 10)


def test_a_progress_bar_goes_to_a_terminal_and_leaves_the_json_clean(red7, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert red7.json("eval", "greedy", "random", "--games", 50)["games"] == 50
    assert "50 of 50 games" in terminal.getvalue()


@pytest.mark.parametrize(("variant", "players"), [("basic", 2), ("full", 4)])
def test_records_replay_to_the_reported_share(red7, variant, players):
    command = "eval", "greedy", "random", "--games", 8, "--players", players, "--variant", variant
    report = red7.json(*command, "--records", "saved/games")
    assert without_times(report) == without_times(red7.json(*command))
    payoffs = []
    for path in Path("saved/games").iterdir():
        record, seat = Record.load(path), int(path.stem[-1])
        assert record.players.index("greedy") == seat
        payoffs.append(record.replay().payoffs[seat])
    assert len(payoffs) == 8
    assert report["share"] == pytest.approx((sum(payoffs) / 8 * (players - 1) + 1) / players)


def test_records_never_overwrite(red7):
    mine = Path("deal-00003-seat-1.json")
    mine.write_text("mine")
    assert f"{mine} already exists" in red7.refusal("eval", "greedy", "random", "--records", ".")
    assert "needs a folder" in red7.refusal("eval", "greedy", "random", "--records", mine)
    assert "needs a folder" in red7.refusal("eval", "greedy", "random", "--records", mine / "in")
    assert list(Path().iterdir()) == [mine]
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("greedy nobody", "nobody"),
        ("greedy random --players 5", "players must be"),
        ("greedy random --variant expert", "unknown variant 'expert'"),
        ("greedy random --games 0", "games must be"),
        ("greedy random --games 99999999999", "games must be"),
        ("greedy random --games 200000", "at most 100,000 games"),
        ("greedy random --seed -1", "seed must be"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(red7, arguments, cause):
    assert cause in red7.refusal("eval", *arguments.split(), "--records", "games")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("opponent", "warns"), [("pretrained", True), ("greedy", False)])
def test_records_of_games_that_all_come_twice_get_a_warning(tmp_path, capsys, opponent, warns):
    assert main(["eval", "pretrained", opponent, "--games", "8", "--records", str(tmp_path)]) == 0
    assert ("the same game twice" in capsys.readouterr().err) == warns


def test_an_exact_share(red7):
    flags = "eval", "greedy", "random", "--variant", "tiny", "--exact"
    report = red7.json(*flags)
    assert report["low"] == report["share"] == report["high"] > 0.5
    assert f"exactly {report['share']:.3%}" in red7.output(*flags)
    assert "--games is not for --exact" in red7.refusal(*flags, "--games", 2)
