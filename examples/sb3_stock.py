"""Stable-Baselines3's stock policy on the raw observation, and how any such model becomes an agent.

It learns far less than `sb3_ppo.py` does from the move features.

pip install -r examples/requirements/sb3.txt
python examples/sb3_stock.py
"""

import gymnasium
import tyro
from sb3_contrib import MaskablePPO

import red7_agents
from red7_env import Rules
from red7_env.sb3 import SB3VecEnv


def main(steps: int = 100_000, games: int = 4000, seed: int = 0) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    settings = {"opponents": "pretrained-v1", "illegal": "raise", "autoreset_mode": "SameStep"}
    envs = SB3VecEnv(gymnasium.make_vec("red7/Red7-v0", 4, **settings))
    model = MaskablePPO("MlpPolicy", envs, seed=seed).learn(steps)

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    agent = red7_agents.PolicyAgent(policy, batched=True)
    for name in ("random", "greedy"):
        print(f"against {name}: {red7_agents.evaluate(agent, name, Rules(), games, seed)}")


if __name__ == "__main__":
    tyro.cli(main)
