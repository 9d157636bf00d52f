"""Real trainer processes, meeting signals and failing disks."""

import os
import signal
from pathlib import Path

import pytest

from red7_agents import runs
from tests.training.small_runs import (
    ENDLESS,
    STEPS_PER_UPDATE,
    assert_same_run,
    output_of,
    resume,
    saved_steps,
    train,
    trainer_process,
    wait_for_steps,
)

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and files")


def assert_resumes_as_if_unbroken(out):
    steps = saved_steps(out) + 5 * STEPS_PER_UPDATE
    assert resume(out, "--steps", steps) == 0
    train(out.with_name("unbroken"), "--steps", steps)
    assert_same_run(out, out.with_name("unbroken"))
    assert not list(out.rglob("*.partial"))


def next_save_goes_to(process, out):
    """Pause the trainer, and name the temporary file of a numbered save that is still to come."""
    wait_for_steps(process, out, 4 * STEPS_PER_UPDATE)
    process.send_signal(signal.SIGSTOP)
    file = runs.numbered_checkpoint(out, saved_steps(out) + 3 * STEPS_PER_UPDATE)
    return file.with_name(f".{file.name}.partial")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_exits(tmp_path, number):
    out = tmp_path / "run"
    with trainer_process(out, "--steps", 10**8, "--checkpoint-seconds", 10**4) as process:
        while "steps" not in process.stdout.readline().partition("%")[2]:
            assert process.poll() is None
        process.send_signal(number)
        output = output_of(process)
    assert process.returncode == 0
    assert f"Saved at {saved_steps(out):,} steps" in output
    assert saved_steps(out) > 0
    assert_resumes_as_if_unbroken(out)


def test_a_second_trainer_is_refused_until_the_first_is_killed(tmp_path, capsys):
    out = tmp_path / "run"
    with trainer_process(out, *ENDLESS) as process:
        wait_for_steps(process, out, 5 * STEPS_PER_UPDATE)
        assert resume(out) == train(out) == 2
        assert capsys.readouterr().err.count("another trainer") == 2
        process.kill()
    assert_resumes_as_if_unbroken(out)


def test_a_kill_in_the_middle_of_a_save_loses_only_that_save(tmp_path):
    out = tmp_path / "run"
    with trainer_process(out, *ENDLESS) as process:
        # Nobody drains this pipe, so the save gets stuck part of the way through.
        partial = next_save_goes_to(process, out)
        os.mkfifo(partial)
        process.send_signal(signal.SIGCONT)
        with partial.open("rb", buffering=0) as pipe:
            beginning = pipe.read(1000)
            process.kill()
            process.wait()
    partial.unlink(missing_ok=True)
    partial.write_bytes(beginning)
    assert_resumes_as_if_unbroken(out)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_and_spoils_nothing(tmp_path):
    out = tmp_path / "run"
    with trainer_process(out, *ENDLESS) as process:
        next_save_goes_to(process, out).symlink_to("/dev/full")
        process.send_signal(signal.SIGCONT)
        output = output_of(process)
    assert process.returncode == 2
    assert "No space left on device" in output
    assert "Traceback" not in output
    assert_resumes_as_if_unbroken(out)


@pytest.mark.skipif(
    not Path("/proc/self").exists(), reason="needs /proc, which even root cannot write"
)
def test_an_unwritable_folder_is_named(capsys):
    assert train("/proc/self/run") == 2
    assert "cannot write to /proc/self/run" in capsys.readouterr().err
