"""What a step of a plain actor-critic costs in `ppo`, beside the bare loop. Takes two minutes.

python benchmarks/actor_critic.py
"""

import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import torch

import red7_agents

sys.path.append(str(Path(__file__).parents[1]))
from examples import ppo_from_scratch

STEPS = 2**18
# The games played at once, with 16 steps and 8 minibatches in an update.
GAMES = {"as in the example": 1024, "as in `ppo`": 256}


def bare_loop(games):
    started = time.process_time()
    _, steps = ppo_from_scratch.train(ppo_from_scratch.Args(minutes=0.3, num_envs=games))
    return (time.process_time() - started) / steps


def trainer(games):
    """From the first point to the last, which leaves the start-up out."""
    times = []
    with tempfile.TemporaryDirectory() as out:
        red7_agents.train(
            **{"out": out, "steps": STEPS, "games": games, "threads": 1, "algorithm": "ppo"},
            **{"eval_opponents": "random", "eval_games": 2, "eval_steps": STEPS // 4},
            model=ppo_from_scratch.ActorCritic,
            callback=lambda _: times.append(time.process_time()),
        )
    return (times[-1] - times[0]) / (STEPS * 3 // 4)


def main():
    torch.set_num_threads(1)
    print("| Games at once | `ppo`, CPU microseconds | The bare loop | Ratio |\n|---|--:|--:|--:|")
    for name, games in GAMES.items():
        with redirect_stdout(None):
            ours, bare = 1e6 * trainer(games), 1e6 * bare_loop(games)
        print(f"| {games:,}, {name} | {ours:.0f} | {bare:.0f} | {ours / bare:.2f}x |")


if __name__ == "__main__":
    main()
