"""Measures training speed by phase, and its scaling over threads and ranks. Takes 3 minutes.

python benchmarks/training.py
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TRAIN_PY = Path(__file__).parents[1] / "train.py"
PHASES = ("moves", "playouts", "learning")
TWO_RANKS = "-m torch.distributed.run --master-addr 127.0.0.1 --nproc-per-node 2"
LAYOUTS = {
    "one thread": ("", "--threads 1"),
    "two threads": ("", "--threads 2"),
    "two one-thread ranks": (TWO_RANKS, "--threads 1"),
    "two threads, 4-player full": ("", "--threads 2 --players 4 --variant full"),
}


def measure(launcher, flags):
    """Steps and the seconds of each phase, after the warm-up that the first point covers."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, *launcher.split(), TRAIN_PY, "--out", out, *flags.split()]
        command += ["--minutes", "0.5", "--eval-games", "2", "--device", "cpu"]
        subprocess.run(
            command, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )
        with Path(out, "metrics.csv").open() as file:
            first, *_, last = csv.DictReader(file)
    columns = ("steps", *(f"seconds_{phase}" for phase in PHASES))
    return [float(last[column]) - float(first[column]) for column in columns]


def main():
    print(f"| Layout | Steps/s | Against one thread | {' | '.join(PHASES)} |\n{'|---' * 6}|")
    speeds = []
    for name, layout in LAYOUTS.items():
        steps, *seconds = measure(*layout)
        speeds.append(steps / sum(seconds))
        phases = " | ".join(f"{spent / sum(seconds):.0%}" for spent in seconds)
        print(
            f"| {name} | {speeds[-1]:,.0f} | {speeds[-1] / speeds[0]:.2f}x | {phases} |", flush=True
        )


if __name__ == "__main__":
    main()
