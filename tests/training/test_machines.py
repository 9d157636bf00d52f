"""Other people's machines, imitated."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from red7_agents import runs
from red7_agents.algorithms.recipe import Recipe
from red7_agents.cli import main
from red7_agents.commands import shell
from red7_agents.runner import cores
from red7_agents.runner.workers import ThreadWorkers
from red7_agents.runner.world import World, agree_on_attempt, choose_device
from red7_env import Red7Error
from tests.training.small_runs import SMALL_NETWORK, curve, resume, saved_steps, train

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.fixture
def sixteen_cores(monkeypatch, tmp_path):
    """Returns the folder of its control groups."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(cores, "_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(cores, "_OWN_CGROUPS", tmp_path / "own")
    (tmp_path / "own").write_text("0::/jobs/mine\n")
    return tmp_path / "cgroup"


@pytest.mark.parametrize(
    ("files", "ranks", "expected"),
    [
        ({}, 1, 16),
        ({}, 3, 5),
        ({}, 32, 1),
        ({"cpu.max": "max 100000"}, 1, 16),
        ({"cpu.max": "250000 100000"}, 1, 3),
        ({"jobs/cpu.max": "400000 100000", "jobs/mine/cpu.max": "800000 100000"}, 2, 2),
        ({"cpu/cpu.cfs_quota_us": "600000", "cpu/cpu.cfs_period_us": "100000"}, 1, 6),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 1, 16),
    ],
)
def test_the_cores_that_may_be_used(sixteen_cores, monkeypatch, files, ranks, expected):
    for name, text in files.items():
        (sixteen_cores / name).parent.mkdir(parents=True, exist_ok=True)
        (sixteen_cores / name).write_text(f"{text}\n")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    assert cores.usable_cores() == expected


def test_macos_and_windows_have_no_affinity_mask(sixteen_cores, monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(os, "cpu_count", lambda: 10)
    assert cores.usable_cores() == 10


def test_a_new_run_uses_every_core_and_a_resumed_one_its_own(sixteen_cores, tmp_path, capsys):
    assert main(["train", "--out", str(tmp_path / "new"), "--steps", "1", *SMALL_NETWORK]) == 0
    assert "(cpu, 16 workers)" in capsys.readouterr().out
    assert saved_steps(tmp_path / "new") == 16 * 32
    train(tmp_path / "old", "--steps", 1)
    assert resume(tmp_path / "old", "--steps", 65) == 0
    assert saved_steps(tmp_path / "old") == 128


def test_auto_leaves_an_unmeasured_gpu_alone_and_a_card_that_fails_is_named(monkeypatch):
    def unsupported(_):
        raise RuntimeError("no kernel image is available\nand much more")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "set_device", unsupported)
    monkeypatch.setenv("LOCAL_RANK", "7")
    assert choose_device("auto").type == "cpu"
    monkeypatch.setenv("LOCAL_RANK", "0")
    with pytest.raises(Red7Error, match=r"cannot use the card: no kernel image is available$"):
        choose_device("cuda")


@pytest.mark.parametrize(("device", "on_own_thread"), [("mps", True), ("cpu", False)])
def test_mps_is_used_from_one_thread(device, on_own_thread):
    workers = ThreadWorkers(Recipe(games=1), World(torch.device(device)), threads=3, updates=0)
    threads = set(workers.collect(lambda _: threading.get_ident()))
    assert (threads == {threading.get_ident()}) == on_own_thread


def test_restarted_ranks_agree_on_a_name_that_no_dead_one_used():
    store, names = torch.distributed.HashStore(), []
    store.set("red7/call/2", "from a rank that died while it waited")
    for late in range(3):

        def join(rank, late=late):
            time.sleep(0.05 * (rank == late))
            names.append(agree_on_attempt(store, rank, 3))

        ranks = [threading.Thread(target=join, args=(rank,)) for rank in range(3)]
        for act in (threading.Thread.start, threading.Thread.join):
            list(map(act, ranks))
    assert [len(set(names[start : start + 3])) for start in (0, 3, 6)] == [1, 1, 1]
    assert len(set(names)) == 3


def test_printed_commands_have_windows_quoting_there(monkeypatch):
    monkeypatch.setattr(shell, "_program", lambda: ["red7"])
    assert shell.red7_command("eval", r"runs\my run") == r"red7 eval 'runs\my run'"
    monkeypatch.setattr(shell.sys, "platform", "win32")
    assert shell.red7_command("eval", r"runs\my run", r"a\b") == r'red7 eval "runs\my run" a\b'


def test_metrics_that_excel_holds_open_do_not_end_the_run(tmp_path, monkeypatch, caplog):
    replace = Path.replace

    def held(source, target):
        if target.name == runs.METRICS:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held)
        assert train(tmp_path, "--steps", 64) == 0
    assert "Access is denied; the run goes on" in caplog.text
    assert resume(tmp_path) == 0
    assert [row["steps"] for row in curve(tmp_path)] == ["64"]


def test_a_live_tensorboard_follows_a_resumed_run(tmp_path):
    started = time.time()
    train(tmp_path, "--steps", 256)
    live = EventAccumulator(str(tmp_path / runs.TENSORBOARD)).Reload()
    resume(tmp_path, "--steps", 512)
    points = live.Reload().Scalars("entropy")
    assert [point.step for point in points] == [256, 512]
    assert all(started <= point.wall_time <= time.time() for point in points)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such names")
def test_a_folder_whose_name_is_not_utf_8(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = os.fsdecode(b"caf\xe9 $x^$")
    assert train(name, "--steps", 64) == resume(name, "--steps", 65) == 0
    assert main(["tournament", name, "--games", "2"]) == 0


@pytest.mark.slow
def test_make_replaces_a_virtualenv_whose_python_is_too_old(tmp_path):
    old = tmp_path / "old-python"
    old.write_text("#!/bin/sh\nexit 1\n")
    old.chmod(0o755)

    def make(python):
        command = ["make", "-f", Path(__file__).parents[2] / "Makefile", "venv", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "Python 3.11 or later" in make(old).stdout
    assert not (tmp_path / ".venv").exists()
    (tmp_path / ".venv/bin").mkdir(parents=True)
    old.rename(tmp_path / ".venv/bin/python")
    assert make(sys.executable).returncode == 0
    subprocess.run([tmp_path / ".venv/bin/python", "-m", "pip", "--version"], check=True)
