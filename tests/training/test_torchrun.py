"""Real torchrun jobs, on loopback."""

import os
import signal
import socket
import sys
from pathlib import Path

import pytest

from tests.training.small_runs import (
    ENDLESS,
    SMALL,
    TRAIN_PY,
    assert_same_run,
    contents,
    output_of,
    resume,
    running,
    saved_steps,
    train,
    wait_for_steps,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the ranks in /proc")


@pytest.fixture
def torchrun(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"--master-addr 127.0.0.1 --master-port {probe.getsockname()[1]}"

    def launch(launcher_flags, out, *flags):
        launcher = f"-m torch.distributed.run {address} {launcher_flags}".split()
        return running(*launcher, TRAIN_PY, "--out", out, "--threads", 1, *SMALL, *flags)

    return launch


def ranks_of(launcher):
    tasks = Path(f"/proc/{launcher.pid}/task").iterdir()
    return sorted(int(pid) for task in tasks for pid in (task / "children").read_text().split())


def assert_equals_two_threads(out):
    """The mean of two gradients is exact, so two ranks must match two threads to the bit."""
    train(out.with_name("threads"), "--steps", saved_steps(out))
    assert_same_run(out, out.with_name("threads"))


def test_two_nodes_continue_a_run_of_one_process(torchrun, tmp_path):
    out, unused = tmp_path / "run", tmp_path / "unused"
    train(out, "--steps", 256)
    flags = ("--resume", "--steps", 768)
    with (
        torchrun("--nnodes 2 --node-rank 0", out, *flags) as leader,
        torchrun("--nnodes 2 --node-rank 1", unused, *flags) as follower,
    ):
        outputs = output_of(leader), output_of(follower)
    assert (leader.returncode, follower.returncode) == (0, 0), outputs
    assert ["Trained 768 steps" in output for output in outputs] == [True, False]
    assert not unused.exists()
    assert_equals_two_threads(out)


def test_a_killed_rank_restarts_and_a_signalled_rank_stops_all(torchrun, tmp_path):
    out = tmp_path / "run"
    with torchrun("--nproc-per-node 2 --max-restarts 1", out, *ENDLESS) as job:
        wait_for_steps(job, out, 256)
        os.kill(ranks_of(job)[1], signal.SIGKILL)
        wait_for_steps(job, out, saved_steps(out) + 256)
        os.kill(ranks_of(job)[1], signal.SIGTERM)
        output = output_of(job)
    assert job.returncode == 0, output
    assert "Resuming 2-player basic from" in output
    assert f"Saved at {saved_steps(out):,} steps" in output
    assert resume(out, "--threads", 2, "--steps", saved_steps(out) + 1) == 0
    assert_equals_two_threads(out)


def test_a_killed_rank_on_another_node_ends_the_job(torchrun, tmp_path):
    out = tmp_path / "run"
    with (
        torchrun("--nnodes 2 --node-rank 0", out, *ENDLESS) as leader,
        torchrun("--nnodes 2 --node-rank 1", out, *ENDLESS) as follower,
    ):
        wait_for_steps(leader, out, 128)
        os.kill(ranks_of(follower)[0], signal.SIGKILL)
        output = output_of(leader)
    assert leader.returncode != 0
    assert "lost contact with another rank" in output


def test_a_restart_does_not_take_over_another_jobs_run(torchrun, tmp_path):
    train(tmp_path, "--steps", 64)
    before = contents(tmp_path)
    with torchrun("--max-restarts 1", tmp_path, "--steps", 128) as job:
        output = output_of(job)
    assert output.count("already holds a run") == 2
    assert contents(tmp_path) == before
