"""MaskablePPO from sb3-contrib, with its default settings, against `pretrained-v1`.

pip install -r examples/requirements/sb3.txt
python examples/sb3_ppo.py
red7 play --opponent sb3_ppo.safetensors
"""

import tyro
from sb3_contrib import MaskablePPO

import red7_agents
from red7_agents.sb3 import MovePolicy, make_env
from red7_env import Rules

FILE = "sb3_ppo.safetensors"


def main(
    players: int = 2,
    variant: str = "basic",
    steps: int = 100_000,
    games: int = 20_000,
    seed: int = 0,
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    envs = make_env(players=players, variant=variant, illegal="raise")
    model = MaskablePPO(MovePolicy, envs, seed=seed, verbose=1).learn(steps)
    red7_agents.save(model.policy.network, FILE)

    rules = Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {red7_agents.evaluate(saved_agent(), name, rules, games, seed)}")


def saved_agent() -> red7_agents.Agent:
    return red7_agents.load(FILE)


if __name__ == "__main__":
    tyro.cli(main)
