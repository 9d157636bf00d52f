"""Tiny training runs, in this process or in real ones."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import torch

import red7_agents
from red7_agents import runs
from red7_agents.cli import main
from red7_agents.models.checkpoint import load_checkpoint

TRAIN_PY = str(Path(__file__).parents[2] / "train.py")
SMALL = "--games 32 --eval-games 16 --minibatches 2 --epochs 1".split()  # noqa: SIM905
SMALL_NETWORK = [*SMALL, "--widths", "16"]
STEPS_PER_UPDATE = 64  # with two workers
ENDLESS = ["--steps", "100000000", "--checkpoint-seconds", "0"]
PATIENCE = 300


def train(out, *flags):
    return main(["train", "--out", str(out), "--threads", "2", *SMALL_NETWORK, *map(str, flags)])


def train_small(out, steps=128, **settings):
    """In Python, and on a small network unless another is given."""
    small = {"games": 32, "eval_games": 8, "minibatches": 2, "epochs": 1, "threads": 2}
    small |= {} if settings.keys() & {"model", "init"} else {"widths": 4}
    return red7_agents.train(out=out, steps=steps, **small | settings)


def resume(out, *flags):
    return main(["train", "--resume", "--out", str(out), *map(str, flags)])


@contextmanager
def running(*arguments):
    """A Python process with its output piped, which cannot outlive the block."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def trainer_process(out, *flags):
    return running(TRAIN_PY, "--out", out, "--threads", 2, *SMALL_NETWORK, *flags)


def output_of(process):
    return process.communicate(timeout=PATIENCE)[0]


def saved_steps(out):
    return max((steps for steps, _ in runs.numbered_checkpoints(out)), default=-1)


def wait_for_steps(process, out, steps):
    deadline = time.monotonic() + PATIENCE
    while saved_steps(out) < steps:
        assert process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def newest(out):
    return load_checkpoint(runs.numbered_checkpoints(out)[-1][1])


def curve(out):
    """The metrics that do not depend on the clock."""
    with (out / runs.METRICS).open() as file:
        return [
            {k: v for k, v in row.items() if v and "second" not in k}
            for row in csv.DictReader(file)
        ]


def same_tensors(first, second):
    def same(ours, theirs):  # a model's extra state may be any data
        if torch.is_tensor(ours):
            return torch.equal(ours.cpu(), theirs.cpu())
        return repr(ours) == repr(theirs)

    return first.keys() == second.keys() and all(same(first[k], second[k]) for k in first)


def assert_same_run(first, second):
    """The same weights, optimiser moments, games in progress and curve."""
    ours, theirs = newest(first), newest(second)
    assert same_tensors(ours.weights, theirs.weights)
    assert same_tensors(ours.extras, theirs.extras)
    assert curve(first) == curve(second)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
