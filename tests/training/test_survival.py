"""Real trainer processes, meeting signals and failing disks."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.training.small_runs import (
    ENDLESS,
    PATIENCE,
    SMALL_NETWORK,
    STEPS_PER_UPDATE,
    TRAIN_PY,
    assert_same_run,
    output_of,
    resume,
    running,
    saved_steps,
    train,
    trainer_process,
    wait_for_steps,
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits"),
]


def assert_resumes_as_if_unbroken(out):
    steps = saved_steps(out) + 5 * STEPS_PER_UPDATE
    assert resume(out, "--steps", steps) == 0
    train(out.with_name("unbroken"), "--steps", steps)
    assert_same_run(out, out.with_name("unbroken"))
    assert not list(out.rglob("*.partial"))


def wait_for_a_progress_line(process):
    while "steps" not in process.stdout.readline().partition("%")[2]:
        assert process.poll() is None


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_saves_and_exits(tmp_path, name):
    out = tmp_path / "run"
    with trainer_process(out, "--steps", 10**8, "--checkpoint-seconds", 10**4) as process:
        wait_for_a_progress_line(process)
        process.send_signal(getattr(signal, name))
        output = output_of(process)
    assert process.returncode == 128 + getattr(signal, name)
    assert f"Saved at {saved_steps(out):,} steps" in output
    assert saved_steps(out) > 0
    assert_resumes_as_if_unbroken(out)


def test_a_closed_pipe_saves_and_says_so(tmp_path):
    command = [sys.executable, TRAIN_PY, "--out", tmp_path, *SMALL_NETWORK, "--minutes", "9"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close()
        message = process.stderr.read()
    assert message.startswith(f"Saved at {saved_steps(tmp_path):,} steps")
    assert (process.returncode, saved_steps(tmp_path) > 0) == (1, True)


def test_a_terminal_that_hangs_up_saves(tmp_path):
    import pty

    command = [sys.executable, TRAIN_PY, "--out", tmp_path, *SMALL_NETWORK, "--minutes", "9"]
    screen, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(["setsid", "--ctty", *command], env=environment, **streams) as process:
        while b"greedy" not in os.read(screen, 9999):
            assert process.poll() is None
        os.close(screen)
    os.close(terminal)
    assert (process.returncode, saved_steps(tmp_path) > 0) == (128 + signal.SIGHUP, True)


def test_a_second_trainer_is_refused_until_the_first_is_killed(tmp_path, capsys):
    out = tmp_path / "run"
    with trainer_process(out, *ENDLESS) as process:
        wait_for_steps(process, out, 5 * STEPS_PER_UPDATE)
        assert resume(out) == train(out) == 2
        assert capsys.readouterr().err.count("another trainer") == 2
        process.kill()
    assert_resumes_as_if_unbroken(out)


KILLED_IN_A_SAVE = """
import os, sys
from red7_agents.cli import main

def fsync(file):
    path = os.readlink(f"/proc/self/fd/{file}")
    if any("step-000000000192" in name for name in os.listdir(os.path.dirname(path))):
        os.ftruncate(file, 1000)
        os.kill(os.getpid(), 9)

os.fsync = fsync
main(sys.argv[1:])
"""


def test_a_kill_in_the_middle_of_a_save_loses_only_that_save(tmp_path):
    out = tmp_path / "run"
    flags = "train", "--out", out, "--threads", 2, *SMALL_NETWORK, *ENDLESS
    with running("-c", KILLED_IN_A_SAVE, *flags) as process:
        assert process.wait(PATIENCE) == -signal.SIGKILL
    assert list(out.rglob("*.partial"))
    assert_resumes_as_if_unbroken(out)


def test_a_full_disk_is_named_and_spoils_nothing(tmp_path):
    import resource

    out = tmp_path / "run"
    with trainer_process(out, *ENDLESS) as process:
        wait_for_steps(process, out, 4 * STEPS_PER_UPDATE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))
        output = output_of(process)
    assert process.returncode == 2
    assert "File too large" in output.splitlines()[-1]
    assert "Traceback" not in output
    assert_resumes_as_if_unbroken(out)


@pytest.mark.skipif(
    not Path("/proc/self").exists(), reason="needs /proc, which even root cannot write"
)
def test_an_unwritable_folder_is_named(capsys):
    assert train("/proc/self/run") == 2
    assert "cannot write to /proc/self/run" in capsys.readouterr().err
