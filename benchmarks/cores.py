"""Imitates training on more cores than this machine has. Takes about 10 minutes.

python benchmarks/cores.py

Each row has the workers and games that such a machine gets, and as many updates as it would make in
the time that two cores take for UPDATES. It is assumed that more cores make no update of the same
size quicker, so the rows are a lower bound. The last row shows what a worker for each core would
do: its count of updates is extrapolated from the part of an update that holds the GIL.
"""

import json
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import red7_agents
from red7_env import Rules

UPDATES = 48
GAMES, DEALS = 20_000, 2026


def default_layout(cores):
    """The workers and games of a run on such a machine."""
    with tempfile.TemporaryDirectory() as out, patch("joblib.cpu_count", return_value=cores):
        red7_agents.train(out=out, steps=1, eval_games=1)
        config = json.loads(Path(out, "config.json").read_text())
    return config["threads"], config["games"]


@cache
def result(workers, games, updates):
    with tempfile.TemporaryDirectory() as out:
        layout = {"threads": workers, "games": games, "steps": workers * games * updates}
        agent = red7_agents.train(out=out, seed=1, eval_games=1, **layout)
    return red7_agents.evaluate(agent, "pretrained-v1", Rules(), GAMES, DEALS)


def main():
    rows = {str(cores): (*default_layout(cores), UPDATES) for cores in (2, 8, 16, 64)}
    rows["64, with `--threads 64 --games 2048`"] = (64, 2048, round(UPDATES * 40 / 264))
    print("| Cores | Workers | Games each | Updates | Against `pretrained-v1` |")
    print("|---|--:|--:|--:|---|")
    for name, layout in rows.items():
        print(f"| {name} | {' | '.join(map(str, layout))} | {result(*layout)} |", flush=True)


if __name__ == "__main__":
    main()
