"""PPO from Tianshou on the move features, against `pretrained-v1`.

pip install -r examples/requirements/tianshou.txt
python examples/tianshou_ppo.py
"""

import gymnasium
import numpy as np
import torch
import tyro
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from torch import nn

import red7_env
from red7_agents import MOVE_FEATURES, PolicyAgent, evaluate, load
from red7_agents.wrappers import MoveFeatures

ENVS = 64
ROLLOUT = 2048


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou looks for the mask beside the observation, under these two names."""

    def __init__(self, env: MoveFeatures) -> None:
        super().__init__(env)
        masks = gymnasium.spaces.MultiBinary(int(env.action_space.n))
        self.observation_space = gymnasium.spaces.Dict(obs=env.observation_space, mask=masks)

    def observation(self, observation):
        return {"obs": observation, "mask": self.env.action_masks()}


class RowScorer(nn.Module):
    """One small network gives each legal row a number, and the others 0."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(len(MOVE_FEATURES), 64), nn.ReLU(), nn.Linear(64, 1))

    def scores(self, seen):
        tables, legal = torch.as_tensor(seen.obs), torch.as_tensor(seen.mask)
        scores = torch.zeros(legal.shape).masked_scatter(legal, self.layers(tables[legal]))
        return scores, legal


class Critic(RowScorer):
    def forward(self, seen):
        scores, legal = self.scores(seen)
        return scores.sum(1) / legal.sum(1)


class Actor(RowScorer):
    def forward(self, seen, state=None, info=None):
        scores, legal = self.scores(seen)
        return scores.masked_fill(~legal, -1e9), state


def main(
    players: int = 2, variant: str = "basic", steps: int = 80_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""

    def make_env() -> gymnasium.Env:
        settings = {"players": players, "variant": variant, "illegal": "raise"}
        env = gymnasium.make("red7/Red7-v0", opponents="pretrained-v1", **settings)
        return WithMask(MoveFeatures(env))

    np.random.seed(seed)
    torch.manual_seed(seed)
    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(seed)
    actions = make_env().action_space  # `envs.action_space` would skip the wrappers
    actor = Actor()
    algorithm = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=actions),
        critic=Critic(),
        optim=AdamOptimizerFactory(lr=3e-3),
        gamma=1.0,
        gae_lambda=0.8,
        ent_coef=0.0,
    )
    training = OnPolicyTrainerParams(
        training_collector=Collector(algorithm, envs, VectorReplayBuffer(ROLLOUT, ENVS)),
        max_epochs=1,
        epoch_num_steps=steps,
        collection_step_num_env_steps=ROLLOUT,
        batch_size=256,
        update_step_num_repetitions=2,
    )
    algorithm.run_training(training)

    @torch.no_grad()
    def policy(observations, masks):
        return actor(Batch(obs=observations, mask=masks))[0].argmax(-1)

    agent = PolicyAgent(policy, batched=True, move_features=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
