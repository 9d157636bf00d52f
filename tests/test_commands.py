"""Every long command as a real process: signals, closed streams and the first compile."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from red7_agents import load
from tests.training.small_runs import output_of, running

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

ROOT = Path(__file__).parents[1]
# Far above the second or so that it takes, and far below the hours that the work would.
NO_HANG = 20


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stopped(command, ready, number=signal.SIGINT):
    """The status and output of a command that gets a signal once it is `ready`."""
    with running("-m", "red7_agents", *command.split()) as process:
        while not ready(process):
            assert process.poll() is None, output_of(process)
            time.sleep(0.1)
        process.send_signal(number)
        output = process.communicate(timeout=NO_HANG)[0]
    assert "Traceback" not in output
    return process.returncode, output


def well_past(short_command):
    """Ready after twice the CPU time that this takes from start to end, on any machine."""
    before = os.times().children_user
    with running("-m", "red7_agents", *short_command.split()) as process:
        output = output_of(process)
    assert process.returncode == 0, output
    seconds = os.times().children_user - before
    return lambda process: cpu_time(process) > 2 * seconds


def cpu_time(process):
    user_ticks = Path(f"/proc/{process.pid}/stat").read_text().split()[13]
    return int(user_ticks) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize(
    "command", ["eval pimc:1000000 greedy", "eval ismcts:1000000 greedy --variant full --players 4"]
)
def test_ctrl_c_ends_a_long_search(command):
    short_search = command.replace(":1000000", ":10") + " --games 4"
    assert stopped(command, well_past(short_search))[0] == 130


SLOW_AFTER_ITS_TRIAL = """
import red7_agents
class Slow(red7_agents.Agent):
    names = iter(["greedy", "pimc:1000000"])
    def act(self, view):
        return red7_agents.load(next(self.names)).act(view)
"""


def test_ctrl_c_ends_the_server_while_an_agent_thinks():
    def thinks(process):
        address = re.search(r"http\S+", process.stdout.readline())[0]
        wish = {"variant": "basic", "watch": "slow:Slow", "opponents": ["slow:Slow"]}
        with httpx.Client(base_url=address, trust_env=False) as client:
            game = client.post("/api/games", json=wish).json()["id"]
            with pytest.raises(httpx.ReadTimeout):
                client.post(f"/api/games/{game}/advance", json={"step": 0}, timeout=1)
        return True

    Path("slow.py").write_text(SLOW_AFTER_ITS_TRIAL)
    assert stopped("play --no-browser --port 0 --opponent slow:Slow", ready=thinks)[0] == 0


def test_ctrl_c_gives_up_a_long_update():
    flags = "--out run --games 100000 --threads 2 --variant full --horizon 0 --evaluated-actions 9"
    set_up = []

    def two_seconds_into_the_update(process):
        if not set_up and Path("run/checkpoints/latest.safetensors").exists():
            set_up.append(cpu_time(process))
        return set_up and cpu_time(process) > set_up[0] + 2

    status, output = stopped(f"train {flags}", ready=two_seconds_into_the_update)
    assert (status, "Saved at 0 steps" in output) == (130, True)


def test_a_stopped_match_reports_its_finished_deals():
    command = "eval greedy random --variant full --games"
    status, output = stopped(f"{command} 10000000", well_past(f"{command} 10000"), signal.SIGTERM)
    assert status == 128 + signal.SIGTERM
    assert "Stopped after" in output and "greedy is stronger" in output


def test_a_stopped_tournament_saves_its_finished_matches():
    command = "tournament greedy random ismcts:30000 --games 2000 --out here"
    past_one_match = well_past("tournament greedy random --games 2000 --out short")
    assert stopped(command, past_one_match, signal.SIGHUP)[0] == 128 + signal.SIGHUP
    (match,) = json.loads(Path("here/unfinished.json").read_text())["matches"]
    assert (match["agent"], match["opponent"], match["games"]) == ("greedy", "random", 2000)


def test_a_stopped_exploit_saves_its_response():
    def trains(process):
        return "steps" in process.stdout.readline()

    status, output = stopped("exploit greedy --games 2 --save response", ready=trains)
    assert (status, "saved the response" in output) == (130, True)
    assert load("response").win_chances


@pytest.mark.parametrize("closed", ["<&-", "<&- >&- 2>&-"])
def test_closed_streams_end_a_terminal_game_quietly(closed):
    command = f"{sys.executable} -m red7_agents play --terminal --opponent greedy {closed}"
    run = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_training_compiles_what_it_needs_and_compile_does_the_rest(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stderr

    def compiled():
        return {file.name for file in (tmp_path / "cache").rglob("*.nbc")}

    def modules_after_training(*flags):
        assert "compiling for training" in python(
            "-m", "red7_agents", "train", "--steps", 1, *flags
        )
        return {name.split(".")[0] for name in compiled()}

    searches, further = {"pimc", "ismcts", "cfr"}, {"belief_features", "lookahead_features"}
    modules = modules_after_training("--algorithm", "ppo")
    assert "move_features" in modules and not modules & (searches | further)
    assert modules_after_training() & (searches | further) == further
    python("-m", "red7_agents", "compile")
    before = compiled()
    assert python("-m", "red7_agents", "train", "--steps", 1, "--variant", "full") == ""
    public = (
        "test_docs.py play/test_table.py libraries env/test_open_batch.py agents/test_endings.py"
    )
    python("-m", "pytest", "-p", "no:cacheprovider", *(ROOT / "tests" / n for n in public.split()))
    assert compiled() - before == set()


def test_a_stopped_search_reports_the_deals_that_it_has_finished():
    command = "exploit greedy --variant tiny --method search --threads 1 --search-games"
    status, output = stopped(f"{command} 1000000", well_past(f"{command} 20"))
    assert status == 128 + signal.SIGINT
    assert "Stopped the search after" in output and "by search" in output
