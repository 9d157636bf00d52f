"""Compares the ways to learn at equal CPU time, over three seeds. Takes about 12 minutes.

python benchmarks/methods.py
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

import red7_agents
from red7_env import Rules

MINUTES = 1
SEEDS = (1, 2, 3)
GAMES = 20_000
DEALS = 2026
METHODS = {
    "the defaults": {},
    "`--horizon 0`": {"horizon": 0},
    "`--shortlist 0`": {"shortlist": 0},
    "`--model red7_agents:MoveNetwork`": {"model": "red7_agents:MoveNetwork"},
    "`--opponents greedy`": {"opponents": "greedy"},
    "`--algorithm ppo`": {"algorithm": "ppo"},
}


def measure(flags, seed):
    """The run's steps, and its shares against `greedy` and `pretrained-v1`."""
    with tempfile.TemporaryDirectory() as folder:
        points = []
        options = {"minutes": MINUTES, "threads": 1, "seed": seed, "eval_games": 2, **flags}
        agent = red7_agents.train(out=Path(folder), callback=points.append, **options)
    results = (
        red7_agents.evaluate(agent, n, Rules(), GAMES, DEALS) for n in ("greedy", "pretrained-v1")
    )
    return points[-1]["steps"], *(result.share for result in results)


def main():
    print("| Method | Steps | Against `greedy` | Against `pretrained-v1` |\n|---|--:|---|---|")
    with ProcessPoolExecutor(2) as pool:
        runs = {n: [pool.submit(measure, f, seed) for seed in SEEDS] for n, f in METHODS.items()}
        for name, futures in runs.items():
            steps, *columns = zip(*(future.result() for future in futures), strict=True)
            cells = (f"{fmean(c):.1%} ({min(c):.1%} to {max(c):.1%})" for c in columns)
            print(f"| {name} | {fmean(steps) / 1e6:.2f}M | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
