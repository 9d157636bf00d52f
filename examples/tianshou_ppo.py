"""PPO from Tianshou, against random opponents.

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
from red7_agents import PolicyAgent, evaluate, load
from red7_env.wrappers import CardByCard

ENVS = 64
ROLLOUT = 2048


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou looks for the mask beside the observation, under these two names."""

    def __init__(self, env: CardByCard) -> None:
        super().__init__(env)
        masks = gymnasium.spaces.MultiBinary(int(env.action_space.n))
        self.observation_space = gymnasium.spaces.Dict(obs=env.observation_space, mask=masks)

    def observation(self, observation):
        return {"obs": observation, "mask": self.env.action_masks()}


class Critic(nn.Module):
    def __init__(self, outputs: int = 1) -> None:
        super().__init__()
        inputs = red7_env.OBSERVATION_SIZE
        self.layers = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs))

    def forward(self, seen):
        return self.layers(torch.as_tensor(seen.obs))


class Actor(Critic):
    def forward(self, seen, state=None, info=None):
        return super().forward(seen).masked_fill(~torch.as_tensor(seen.mask), -1e9), state


def main(
    players: int = 2, variant: str = "basic", steps: int = 100_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""

    def make_env() -> gymnasium.Env:
        env = gymnasium.make("red7/Red7-v0", players=players, variant=variant, illegal="raise")
        return WithMask(CardByCard(env))

    np.random.seed(seed)
    torch.manual_seed(seed)
    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(seed)
    actions = make_env().action_space  # `envs.action_space` would skip the wrappers
    actor = Actor(actions.n)
    algorithm = PPO(
        policy=DiscreteActorPolicy(actor=actor, action_space=actions),
        critic=Critic(),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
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

    agent = PolicyAgent(policy, batched=True, card_by_card=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
