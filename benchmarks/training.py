"""Measures training speed by phase, and its scaling over threads and ranks. Takes 5 minutes.

python benchmarks/training.py
"""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TRAIN_PY = Path(__file__).parents[1] / "train.py"
ROUNDS = 3
PHASES = {"moves": "Moves", "rollouts": "Rollouts", "learning": "Learning"}  # by their columns
TORCHRUN = "-m torch.distributed.run --master-addr 127.0.0.1 --nproc-per-node"
LAYOUTS = {
    "one thread": ("", "--threads 1 --steps 32768"),
    "two threads": ("", "--threads 2 --steps 65536"),
    "two one-thread ranks": (f"{TORCHRUN} 2", "--threads 1 --steps 65536"),
    "two threads, `MoveNetwork`": (
        "",
        "--threads 2 --steps 65536 --model red7_agents:MoveNetwork",
    ),
    "two threads, 4-player `full`": ("", "--threads 2 --steps 32768 --players 4 --variant full"),
}


def measure(launcher, flags):
    """Steps and the seconds of each phase, after the warm-up that the first point covers."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, *launcher.split(), TRAIN_PY, "--out", out, *flags.split()]
        command += ["--eval-games", "2"]
        subprocess.run(
            command, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )
        with Path(out, "metrics.csv").open() as file:
            first, *_, last = csv.DictReader(file)
    columns = ("steps", *(f"seconds_{phase}" for phase in PHASES))
    return [float(last[column]) - float(first[column]) for column in columns]


def main():
    # The layouts take turns, so that a slow spell of the machine falls on them all.
    rounds = [[measure(*layout) for layout in LAYOUTS.values()] for _ in range(ROUNDS)]
    speeds = [[steps / sum(seconds) for steps, *seconds in results] for results in rounds]
    print(f"| Layout | Steps/s | Against one thread | {' | '.join(PHASES.values())} |")
    print("|---" * 6 + "|")
    for index, name in enumerate(LAYOUTS):
        speed = statistics.median(row[index] for row in speeds)
        ratios = sorted(row[index] / row[0] for row in speeds)
        ratio = f"{statistics.median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        _, *seconds = map(sum, zip(*(results[index] for results in rounds), strict=True))
        phases = " | ".join(f"{spent / sum(seconds):.0%}" for spent in seconds)
        print(f"| {name} | {speed:,.0f} | {ratio} | {phases} |")


if __name__ == "__main__":
    main()
