import contextlib
import io
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_agents.cli import main
from red7_agents.commands import play as command
from red7_agents.commands import review as review_command
from red7_agents.play.terminal.typed import read_move
from red7_env import Game, Red7Error, Rules, action_to_text, text_to_action
from red7_env.record import Record
from tests.games import main_settings, moments, position
from tests.play.doubles import COACH

FIXTURES = Path(__file__).parents[1] / "fixtures"
PLAY = ["play", "--terminal", "--opponent", "greedy", "--seed", "3"]
WORDS = ["r7", "g", "1", "7", "c", "p", "t", "to", "fold", "red", ",", "²"]
VIEW = Game.from_position(Rules(), position("R7 G1 O2 V5 | B4", "V6 | Y7")).view(0)


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        *[(text, "palette R7") for text in ("r7", " Red  7 ", "7r", "7 red", "play R7", "1", "1.")],
        *[(text, "canvas G1") for text in ("g1", "c g1", "discard green 1", "G1 to the canvas")],
        *[
            (text, "palette R7, canvas G1")
            for text in ("R7 g1", "r7,g1", "r7g1", "red 7 green 1", "7r 1g", "r7 + g1")
        ],
        *[
            (text, "palette R7, canvas G1")
            for text in ("canvas g1 palette r7", "r7 discard g1", "g1 to canvas, r7 to palette")
        ],
        ("FOLD", "fold"),
    ],
)
def test_moves_as_people_type_them(typed, move):
    assert action_to_text(read_move(typed, VIEW)) == move


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("r8", r"'r8' is not a move. Type a number from 1 to \d+, a move such as 'palette R7'"),
        ("99", "'99' is not a move"),
        ("r77", "is not a move"),
        ("r7 g1 o2", "is not a move"),
        ("palette r7 palette g1", "is not a move"),
        ("purple 3", "V3 is not in your hand"),
        ("b4", "B4 is not in your hand"),
        ("p g1", "Y7 beats your V6"),
        ("r7 r7", "cannot go to both"),
        pytest.param("9" * 9999, "is not a move", id="long"),
    ],
)
def test_a_typo_is_quoted_back(typed, message):
    with pytest.raises(Red7Error, match=message):
        read_move(typed, VIEW)


@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_any_text_is_a_legal_move_or_a_clear_error(typed):
    with contextlib.suppress(Red7Error):
        assert read_move(typed, VIEW) in VIEW.legal_actions()


@main_settings
def test_every_listed_move_can_be_typed_in_full_and_by_its_cards(rules):
    for game in moments(rules, games=1):
        view = game.view(game.to_move)
        legal = view.legal_actions()
        for action in legal[::3]:
            text = action_to_text(action)
            assert read_move(text, view) == action
            bare = text.replace("palette ", "").replace("canvas ", "").replace("take ", "")
            if not (text.startswith("canvas") and text_to_action(f"palette {bare}") in legal):
                assert read_move(bare, view) == action


@pytest.fixture
def red7(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder on piped lines, and gives its status and output."""
    for module in (command, review_command):
        monkeypatch.setattr(module, "load_coach", lambda *_: COACH)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(arguments, lines=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(lines))
        status = main(arguments)
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


def test_a_game_with_a_typo_a_hint_and_a_second_thought(red7):
    lines = "\ufeff[bold]r9\r\nhint\nfold\nn\nred 7\nsave\nfold\ny\nreview\nsave\nquit\n"
    status, output = red7(PLAY, lines)
    assert status == 0
    for expected in ("'[bold]r9' is not a move", "coach's pick", "You played R7", "Costliest"):
        assert expected in output
    hint, review = output.split("Costliest")
    assert "the next player has a reply" in hint and "the next player has a reply" in review
    assert "greedy won the game." in output
    early, late = (Record.load(f"red7-game-{number}.json").replay() for number in (1, 2))
    assert (early.over, late.payoffs) == (False, [-1, 1])


def test_a_review_shows_its_progress_on_a_terminal_only(red7, monkeypatch):
    lines = "fold\ny\nreview\nquit\n"
    assert "Reviewing" not in red7(PLAY, lines)[1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "Reviewing" in red7(PLAY, lines)[1]


def test_saving_never_overwrites(red7):
    Path("my game.json").write_text("mine")
    _, output = red7(PLAY, "save my game.json\nsave no/folder.json\n")
    assert "File exists" in output
    assert "No such file" in output
    assert Path("my game.json").read_text() == "mine"


@pytest.mark.parametrize("more", [[], ["--watch"]], ids=["playing", "watching"])
def test_a_whole_four_player_match(red7, more):
    status, output = red7([*PLAY, "--players", "4", "--variant", "full", *more], "1\n" * 150)
    assert status == 0
    assert "won the round and scored" in output
    assert "won the match." in output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--terminal", "--opponent", "nobody"], "nobody"),
        (["--no-browser", "--port", "0", "--opponent", "nobody"], "nobody"),
        (["--terminal", "--opponent", "greedy", "random"], "has room for 1 of these 2"),
        (["--players", "5"], "players must be a whole number from 2 to 4"),
        (["--port", "70000"], "--port must be"),
        (["--seed", "-1"], "seed must be"),
    ],
)
def test_bad_flags_are_explained(red7, flags, message):
    status, output = red7(["play", *flags])
    assert status == 2
    assert message in output


def test_a_busy_port_is_explained(red7):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, output = red7(["play", "--no-browser", "--port", str(port)])
    assert status == 2
    assert f"port {port} is in use" in output


def test_without_the_web_extra_the_terminal_is_offered(red7, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    status, output = red7(["play"])
    assert status == 2
    assert "pip install '.[web]'" in output
    assert "--terminal" in output


def test_review_prints_every_round_or_names_the_damage(red7):
    status, output = red7(["review", str(FIXTURES / "record_v1_full.json")])
    assert status == 0
    assert "Round 2" in output
    assert re.search(r"greedy [A-D] won the match\.", output)
    assert red7(["review", str(FIXTURES / "kept_game_v1.json")])[0] == 0
    text = (FIXTURES / "record_v1_basic.json").read_text()
    Path("bad.json").write_text(text.replace("canvas B7", "canvas V7"))
    status, output = red7(["review", "bad.json"])
    assert status == 2
    assert "bad.json: round 1, move 3: 'canvas V7' is not legal: V7 is not in your hand" in output


def started(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "red7_agents", *arguments],
        env={**os.environ, **environment},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A test runner in the background would pass on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_leaves_cleanly_and_no_color_is_obeyed():
    with started(*PLAY, NO_COLOR="1", FORCE_COLOR="1", TERM="xterm-256color") as process:
        output = ""
        while "fold" not in output and (line := process.stdout.readline()):
            output += line
        process.send_signal(signal.SIGINT)
        output += process.stdout.read()
    assert process.returncode == 130
    assert "\x1b[1m" in output
    assert "48;5;" not in output
    assert "Traceback" not in output


def test_the_command_serves_the_page_until_ctrl_c():
    flags = "--no-browser --port 0 --opponent random --variant scoring --target 10"
    with started("play", *flags.split()) as process:
        try:
            address = next(line for line in process.stdout if "http" in line).split()[3]
            setup = httpx.get(f"{address}api/setup", trust_env=False, timeout=60).json()
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stdout.read() == ""
    assert address.startswith("http://127.0.0.1:")
    assert setup["proposal"]["opponents"] == ["random"] and setup["proposal"]["target"] == 10
    assert process.returncode == 0
