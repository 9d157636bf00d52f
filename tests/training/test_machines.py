"""Other people's machines, imitated."""

import io
import json
import os
import runpy
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest import mock

import filelock
import joblib
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from red7_agents import output, runs
from red7_agents.cli import main
from red7_agents.models.threads import seeded
from red7_agents.training import folder
from red7_agents.training.config import RunConfig
from red7_agents.training.launch import usable_cores
from red7_agents.training.ranks import Ranks, agree_on_attempt, choose_device
from red7_agents.training.workers import ThreadWorkers
from red7_env import Batch, Red7Error, Rules
from tests.env.test_open_batch import advance
from tests.training.small_runs import SMALL_NETWORK, TRAIN_PY, curve, resume, saved_steps, train

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.mark.parametrize(("ranks", "expected"), [(1, 16), (3, 5), (32, 1)])
def test_local_ranks_share_the_cores(monkeypatch, ranks, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 16)
    monkeypatch.setenv("LOCAL_WORLD_SIZE", str(ranks))
    assert usable_cores() == expected


@pytest.mark.parametrize(
    ("cores", "flags", "workers", "steps"),
    [
        *((cores, [], workers, 4096) for cores, workers in ((2, 2), (4, 4), (8, 4), (128, 4))),
        (1, [], 1, 2048),
        (64, ["--threads", "16"], 16, 16 * 512),
        (64, ["--games", "100"], 4, 400),
    ],
)
def test_more_cores_do_not_make_updates_larger(monkeypatch, tmp_path, cores, flags, workers, steps):
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    small = "--steps 1 --widths 2 --eval-games 2 --horizon 1 --epochs 1".split()  # noqa: SIM905
    assert main(["train", "--out", str(tmp_path), *small, *flags]) == 0
    assert json.loads((tmp_path / runs.CONFIG).read_text())["threads"] == workers
    assert saved_steps(tmp_path) == steps


def test_a_resumed_run_keeps_its_own_workers(monkeypatch, tmp_path):
    train(tmp_path, "--steps", 1)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 16)
    assert resume(tmp_path, "--steps", 65) == 0
    assert saved_steps(tmp_path) == 128


def test_a_file_system_without_flock(tmp_path, monkeypatch):
    class WritingLock(filelock.SoftFileLock):
        """As newer releases of filelock fall back on."""

        def acquire(self):
            super().acquire()
            Path(self.lock_file).write_text(f"{os.getpid()}\n")

    monkeypatch.setattr(folder, "FileLock", WritingLock)
    assert train(tmp_path / "run", "--steps", 1) == resume(tmp_path / "run", "--steps", 65) == 0


def test_a_console_that_lacks_a_letter(tmp_path, monkeypatch):
    log = io.TextIOWrapper(io.BytesIO(), "cp1252", "surrogateescape", write_through=True)
    monkeypatch.setattr(sys, "stdout", log)
    assert train(tmp_path / "Łódź", "--steps", 1) == 0
    assert rb"\u0141" in log.buffer.getvalue()


@pytest.mark.slow
def test_a_torch_without_distributed(tmp_path):
    program = (
        "import sys, torch.distributed, torch._dynamo;"
        "torch.distributed.is_available = lambda: False;"
        "sys.modules['torch.distributed.distributed_c10d'] = None;"
        "from red7_agents.cli import main; sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "train", "--steps", "1", *SMALL_NETWORK]
    subprocess.run(command, cwd=tmp_path, check=True)
    ranks = subprocess.run(command, env=os.environ | {"WORLD_SIZE": "2"}, capture_output=True)
    assert b"no torch.distributed" in ranks.stderr


def test_an_accelerators_generator_is_seeded_and_put_back(monkeypatch):
    for name in ("get_rng_state", "set_rng_state", "manual_seed"):
        monkeypatch.setattr(torch.cuda, name, mock.Mock())
    with seeded(7, torch.device("cuda", 0)):
        torch.cuda.manual_seed.assert_called_once_with(7)
    torch.cuda.set_rng_state.assert_called_once()


def test_a_users_tensors_go_to_the_device():
    workers = ThreadWorkers(RunConfig(games=1), Ranks(torch.device("meta")), updates=0)
    (share,), *_ = workers.minibatches([{"own": torch.ones(8)}])
    assert share["own"].is_meta


def test_a_missing_card_and_one_that_fails_are_named(monkeypatch):
    def unsupported(_):
        raise RuntimeError("no kernel image is available\nand much more")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "set_device", unsupported)
    monkeypatch.setenv("LOCAL_RANK", "7")
    with pytest.raises(Red7Error, match="there is no GPU 7"):
        choose_device("cuda")
    with pytest.raises(Red7Error, match="cannot use the card"):
        choose_device("CUDA:0")
    monkeypatch.setenv("LOCAL_RANK", "0")
    with pytest.raises(Red7Error, match=r"cannot use the card: no kernel image is available$"):
        choose_device("cuda")


@pytest.mark.parametrize(("device", "on_own_thread"), [("mps", True), ("cpu", False)])
def test_mps_is_used_from_one_thread(device, on_own_thread):
    workers = ThreadWorkers(RunConfig(games=1, threads=3), Ranks(torch.device(device)), updates=0)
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
    monkeypatch.setattr(output, "_program", lambda: ["red7"])
    assert output.red7_command("eval", r"runs\my run") == r"red7 eval 'runs\my run'"
    monkeypatch.setattr(output.sys, "platform", "win32")
    assert output.red7_command("eval", r"runs\my run", r"a\b") == r'red7 eval "runs\my run" a\b'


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
    points = live.Reload().Scalars("win_share_greedy")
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


def test_each_worker_thread_uses_its_ranks_gpu(monkeypatch):
    chosen = threading.local()
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: setattr(chosen, "gpu", device))
    gpu = torch.device("cuda", 1)
    workers = ThreadWorkers(RunConfig(games=1, threads=2), Ranks(gpu), updates=0)
    assert workers.collect(lambda _: getattr(chosen, "gpu", None)) == [gpu, gpu]


def test_the_history_example_keeps_to_its_models_device():
    model = runpy.run_path(str(Path(TRAIN_PY).parent / "examples/history_model.py"))[
        "HistoryReader"
    ](1)
    states = torch.from_numpy(advance(Batch(Rules(), 2, seed=0), 1).information_states())
    with torch.device("meta"):  # where any tensor that names no device now lands
        assert model.read(states).is_cpu
