"""PPO from RLlib on the move features, by self-play: one policy holds every seat.

pip install -r examples/requirements/rllib.txt
python examples/rllib_self_play.py
"""

import ray
import torch
import tyro
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import red7_env
from red7_agents import MOVE_FEATURES, PolicyAgent, evaluate, load
from red7_agents.wrappers import AECMoveFeatures

ROLLOUT = 2048


class RowScorer(nn.Module):
    """One small network gives each legal row a number, and the others 0."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(len(MOVE_FEATURES), 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, tables, legal):
        return torch.zeros(legal.shape).masked_scatter(legal, self.layers(tables[legal]))


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.actor, self.critic = RowScorer(), RowScorer()

    def logits(self, tables, masks):
        return self.actor(tables, masks > 0).masked_fill(masks == 0, -1e9)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        return {Columns.ACTION_DIST_INPUTS: self.logits(seen["observation"], seen["action_mask"])}

    def compute_values(self, batch, embeddings=None):
        tables, legal = batch[Columns.OBS]["observation"], batch[Columns.OBS]["action_mask"] > 0
        return self.critic(tables, legal).sum(1) / legal.sum(1).clamp(min=1)


def main(
    players: int = 2, variant: str = "basic", steps: int = 100_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    ray.init(num_cpus=1, include_dashboard=False)
    settings = {"players": players, "variant": variant, "illegal": "raise"}
    register_env("red7", lambda _: PettingZooEnv(AECMoveFeatures(red7_env.env(**settings))))
    algorithm = (
        PPOConfig()
        # RLlib's own check of the environment ignores the mask.
        .environment("red7", disable_env_checking=True)
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        # With a seed, "complete_episodes" would play the same deals in every rollout.
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32, batch_mode="truncate_episodes")
        .training(
            train_batch_size_per_learner=ROLLOUT,
            minibatch_size=256,
            num_epochs=2,
            lr=3e-3,
            gamma=1.0,
            lambda_=0.8,
            use_kl_loss=False,
        )
        .debugging(seed=seed)
        .build_algo()
    )
    for update, step in enumerate(range(0, steps, ROLLOUT)):
        played = algorithm.train()["env_runners"]
        if update % 10 == 0:
            # Self-play is zero-sum, so progress shows in how long the players last.
            print(f"step {step + ROLLOUT}: {played.get('episode_len_mean', 0):.1f} moves a game")
    module = algorithm.get_module("shared")
    algorithm.stop()
    ray.shutdown()

    @torch.no_grad()
    def policy(observations, masks):
        return module.logits(torch.as_tensor(observations), torch.as_tensor(masks)).argmax(-1)

    agent = PolicyAgent(policy, batched=True, move_features=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
