"""What the convenient interfaces cost beside the quick ones, with two players. Takes two minutes.

pip install -r examples/requirements/sb3.txt
python benchmarks/overheads.py
"""

import random
from functools import partial

import gymnasium
import numpy as np
import workloads
from speed import cpu_rates, print_table
from vector import random_legal

import red7_agents
from red7_env import Batch, Rules

GAMES = 128
DECISIONS = 1024
SECONDS = 0.2


def decisions(variant, batched):
    """`pretrained` decides in the same positions, from all through a game."""
    agent = red7_agents.load("pretrained")
    games = Batch(Rules.from_variant(variant), DECISIONS, seed=0)
    for _ in range(30):
        games.step(agent.act_batch(games))
    views = [games.view(row) for row in range(DECISIONS)]
    while True:
        yield len(agent.act_batch(games) if batched else [agent.act(view) for view in views])


def single_seat():
    env, rng = gymnasium.make("red7/Red7-v0", opponents="random"), random.Random(0)
    env.reset(seed=0)
    while True:
        (_, info), terminated, steps = env.reset(), False, 0
        while not terminated:
            legal = info["action_mask"].view(bool).nonzero()[0]
            _, _, terminated, _, info = env.step(legal[rng.randrange(len(legal))])
            steps += 1
        yield steps


def vector_env():
    return gymnasium.make_vec(
        "red7/Red7-v0", GAMES, autoreset_mode="SameStep", opponents="pretrained"
    )


def native():
    envs, rng = vector_env(), np.random.default_rng(0)
    _, infos = envs.reset(seed=0)
    while True:
        *_, infos = envs.step(random_legal(infos["action_mask"], rng))
        yield GAMES


def stable_baselines3():
    from sb3_contrib.common.maskable.utils import get_action_masks

    from red7_env.sb3 import SB3VecEnv

    envs, rng = SB3VecEnv(vector_env()), np.random.default_rng(0)
    envs.seed(0)
    envs.reset()
    while True:
        envs.step(random_legal(get_action_masks(envs), rng))
        yield GAMES


PAIRS = [
    *(
        {
            f"one `act` of `pretrained` in `{variant}`": partial(decisions, variant, batched=False),
            f"a decision in a batch of {DECISIONS:,}": partial(decisions, variant, batched=True),
        }
        for variant in ("basic", "advanced")
    ),
    {
        "a Gymnasium step against `random`": single_seat,
        "a step of `env()`": partial(workloads.red7_env_loop, "basic", 2),
    },
    {
        "a game's step in `SB3VecEnv`, against `pretrained`": stable_baselines3,
        "the same in `make_vec`": native,
    },
]


def main():
    rows = []
    for pair in PAIRS:
        (work, slow), (other, quick) = cpu_rates(pair, SECONDS).items()
        rows.append(
            [work, f"{1e6 / slow:.0f}", other, f"{1e6 / quick:.0f}", f"{quick / slow:.1f}x"]
        )
    print_table(["Work", "CPU microseconds", "Beside", "CPU microseconds", "Ratio"], rows)


if __name__ == "__main__":
    main()
