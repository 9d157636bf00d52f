"""PPO from AgileRL on the move features, against `pretrained-v1`.

pip install -r examples/requirements/agilerl.txt
python examples/agilerl_ppo.py
"""

import gymnasium
import numpy as np
import torch
import tyro
from agilerl.algorithms import PPO
from agilerl.modules import EvolvableModule
from agilerl.networks import StochasticActor
from agilerl.networks.distributions import EvolvableDistribution
from agilerl.rollouts import collect_rollouts
from torch import nn

import red7_env
from red7_agents import MOVE_FEATURES, PolicyAgent, evaluate, load
from red7_agents.wrappers import VectorMoveFeatures

ENVS = 128
ROLLOUT = 2048


class RowEncoder(EvolvableModule):
    """One small network encodes each legal row. The others stay zero."""

    num_outputs = 64

    def __init__(self, device="cpu") -> None:
        super().__init__(device)
        self.hidden = nn.Linear(len(MOVE_FEATURES), self.num_outputs)

    def forward(self, tables):
        legal = tables.abs().amax(2) > 0
        hidden = tables.new_zeros(*legal.shape, self.num_outputs)
        return hidden.index_put((legal,), self.hidden(tables[legal]).relu())


class MeanRowEncoder(RowEncoder):
    def forward(self, tables):
        hidden = super().forward(tables)
        return hidden.sum(1) / hidden.any(2).sum(1, keepdim=True).clamp(min=1)


class RowLogits(EvolvableModule):
    def __init__(self, device="cpu") -> None:
        super().__init__(device)
        self.logit = nn.Linear(RowEncoder.num_outputs, 1)

    def forward(self, hidden):
        return self.logit(hidden).squeeze(2)


class RowActor(StochasticActor):
    def build_network_head(self, net_config) -> None:
        self.head_net = EvolvableDistribution(self.action_space, RowLogits())


def main(
    players: int = 2, variant: str = "basic", steps: int = 150_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    np.random.seed(seed)
    torch.manual_seed(seed)
    settings = {"players": players, "variant": variant, "illegal": "raise"}
    settings["opponents"] = "pretrained-v1"
    # In Gymnasium's usual mode, the step that resets a game would be learned from as a move.
    native = gymnasium.make_vec("red7/Red7-v0", ENVS, autoreset_mode="SameStep", **settings)
    envs = VectorMoveFeatures(native)
    spaces = envs.single_observation_space, envs.single_action_space
    learner = PPO(
        *spaces,
        actor_network=RowActor(*spaces, encoder=RowEncoder()),
        critic_network=MeanRowEncoder(),
        num_envs=ENVS,
        learn_step=ROLLOUT,
        batch_size=256,
        update_epochs=2,
        lr=3e-3,
        ent_coef=0.0,
        gamma=1.0,
        # AgileRL's GAE ends each episode one step early, which cuts off our only reward.
        rollout_buffer_config={"use_gae": False},
    )

    observations, info = envs.reset(seed=seed)
    ended, scores = np.zeros(ENVS), np.zeros(ENVS)
    for update, step in enumerate(range(0, steps, ROLLOUT)):
        # AgileRL reads the masks from `info["action_mask"]`.
        payoffs, observations, ended, scores, info = collect_rollouts(
            learner,
            envs,
            last_obs=observations,
            last_done=ended,
            last_scores=scores,
            last_info=info,
        )
        learner.learn()
        if update % 10 == 0:
            print(f"step {step + ROLLOUT}: mean payoff {np.mean(payoffs):+.2f}")

    @torch.no_grad()
    def policy(observations, masks):  # `get_action` would draw a move, and not take the likeliest
        logits = learner.actor.head_net.wrapped(
            learner.actor.encoder(torch.as_tensor(observations))
        )
        return logits.masked_fill(~torch.as_tensor(masks), -1e9).argmax(-1)

    agent = PolicyAgent(policy, batched=True, move_features=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
