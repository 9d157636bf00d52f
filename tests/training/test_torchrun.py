"""Real torchrun jobs, on loopback."""

import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import torch

from red7_agents.cli import main
from tests.training.small_runs import (
    ENDLESS,
    SMALL,
    SMALL_NETWORK,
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

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="finds the ranks in /proc"),
]


@pytest.fixture
def torchrun(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def launch(launcher_flags, out, *flags, network=SMALL_NETWORK):
        address = f"--master-addr 127.0.0.1 --master-port {port}"
        if "c10d" in launcher_flags:
            address = f"--rdzv-endpoint 127.0.0.1:{port} --local-addr 127.0.0.1"
        launcher = f"-m torch.distributed.run {address} {launcher_flags}".split()
        return running(*launcher, TRAIN_PY, "--out", out, "--threads", 1, *network, *flags)

    return launch


def ranks_of(launcher):
    tasks = Path(f"/proc/{launcher.pid}/task").iterdir()
    return sorted(int(pid) for task in tasks for pid in (task / "children").read_text().split())


def assert_equals_two_threads(out, *flags):
    """The mean of two gradients is exact, so two ranks must match two threads to the bit."""
    train(out.with_name("threads"), "--steps", saved_steps(out), *flags)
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


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_two_ranks_share_a_gpu(torchrun, tmp_path):
    out, on_gpu = tmp_path / "run", ("--device", "cuda:0")
    with torchrun("--nproc-per-node 2", out, "--steps", 512, *on_gpu) as job:
        output = output_of(job)
    assert job.returncode == 0, output
    assert_equals_two_threads(out, *on_gpu)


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
    assert resume(out, "--steps", saved_steps(out) + 1) == 0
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


@pytest.mark.parametrize("backend", ["static", "c10d"])
def test_two_nodes_restart_after_either_loses_its_rank(torchrun, tmp_path, backend):
    out = tmp_path / "run"
    flags = f"--nnodes 2 --max-restarts 3 --rdzv-backend {backend} --rdzv-id job --node-rank"
    with (
        torchrun(f"{flags} 0", out, *ENDLESS) as first,
        torchrun(f"{flags} 1", out, *ENDLESS) as second,
    ):
        wait_for_steps(first, out, 128)
        for node, other in ((second, first), (first, second)):
            # Under c10d the other node then restarts its stopped rank without counting that.
            survivor = ranks_of(other)[0]
            os.kill(survivor, signal.SIGSTOP if backend == "c10d" else 0)
            os.kill(ranks_of(node)[0], signal.SIGKILL)
            time.sleep(2)
            with suppress(ProcessLookupError):
                os.kill(survivor, signal.SIGCONT)
            wait_for_steps(first, out, saved_steps(out) + 256)
        os.kill(ranks_of(second)[0], signal.SIGINT)
        outputs = output_of(first) + output_of(second)
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert outputs.count("Resuming 2-player basic from") == 2


def test_a_new_job_under_an_old_jobs_id_does_not_take_over_its_run(torchrun, tmp_path):
    flags = "--rdzv-backend c10d --rdzv-id job"
    with torchrun(flags, tmp_path, "--steps", 64) as job:
        assert "Trained 64 steps" in output_of(job)
    before = contents(tmp_path)
    with torchrun(flags, tmp_path, "--steps", 128) as job:
        assert "already holds a run" in output_of(job)
    assert contents(tmp_path) == before


def test_a_users_model_and_algorithm_scale_out(torchrun, tmp_path):
    module = "tests.training.research"
    code = "--model", f"{module}:Historian", "--algorithm", f"{module}:Reinforce", "--steps", "256"
    with torchrun("--nproc-per-node 2", tmp_path / "ranks", *code, network=SMALL) as job:
        assert "Trained 256 steps" in output_of(job)
    assert main(["train", "--out", str(tmp_path / "threads"), "--threads", "2", *SMALL, *code]) == 0
    assert_same_run(tmp_path / "ranks", tmp_path / "threads")


def test_opponents_and_past_policies_scale_out_and_resume(torchrun, tmp_path):
    league = "--players", 3, "--opponents", "self", "random", "past=2"
    # The first launch ends on a point of the curve, or its last point would be one more.
    for flags in ((*league, "--steps", 768), ("--resume", "--steps", 1280)):
        with torchrun("--nproc-per-node 2", tmp_path / "ranks", *flags) as job:
            assert f"Trained {flags[-1]:,} steps" in output_of(job)
    train(tmp_path / "threads", *league, "--steps", 1280)
    assert_same_run(tmp_path / "ranks", tmp_path / "threads")
