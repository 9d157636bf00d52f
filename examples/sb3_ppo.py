"""MaskablePPO from sb3-contrib, against random opponents.

pip install -r examples/requirements/sb3.txt
python examples/sb3_ppo.py
red7 eval examples.sb3_ppo:saved_agent greedy
"""

import gymnasium
import torch
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import red7_env
from red7_agents import PolicyAgent, evaluate, load
from red7_env.wrappers import CardByCard

MODEL_FILE = "runs/sb3_ppo.zip"


def main(
    players: int = 2,
    variant: str = "basic",
    steps: int = 100_000,
    games: int = 4000,
    seed: int = 0,
    card_by_card: bool = True,
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""

    def make_env() -> gymnasium.Env:
        env = gymnasium.make("red7/Red7-v0", players=players, variant=variant, illegal="raise")
        return CardByCard(env) if card_by_card else env

    model = MaskablePPO(
        "MlpPolicy",
        make_vec_env(make_env, n_envs=32, seed=seed),
        n_steps=64,
        batch_size=256,
        n_epochs=2,
        learning_rate=1e-3,
        gamma=1.0,
        policy_kwargs={"net_arch": [128], "activation_fn": torch.nn.ReLU},
        seed=seed,
        device="cpu",
        verbose=1,
    )
    model.learn(steps, log_interval=10)
    model.save(MODEL_FILE)

    agent, rules = saved_agent(), red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


def saved_agent() -> PolicyAgent:
    model = MaskablePPO.load(MODEL_FILE, device="cpu")

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    return PolicyAgent(policy, batched=True, card_by_card=model.action_space.n < 2550)


if __name__ == "__main__":
    tyro.cli(main)
