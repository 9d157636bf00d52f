"""PPO from TorchRL on the native vector environment, against random opponents.

pip install -r examples/requirements/torchrl.txt
python examples/torchrl_ppo.py
"""

import math

import gymnasium
import torch
import tyro
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.data import Binary, Composite
from torchrl.envs import GymWrapper, default_info_dict_reader
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import red7_env
from red7_agents import PolicyAgent, evaluate, load

ENVS = 256
ROLLOUT = 2048
MINIBATCH = 256
EPOCHS = 2


class CardLogits(nn.Module):
    """An action is `50 * palette card + canvas card`, so its logit is one for each, added."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = MLP(red7_env.OBSERVATION_SIZE, 51 + 50, 1, 128, nn.ReLU)

    def forward(self, observations):
        palette, canvas = self.layers(observations).split([51, 50], dim=-1)
        return (palette[..., :, None] + canvas[..., None, :]).flatten(-2)


def make_env(players: int, variant: str) -> GymWrapper:
    settings = {"players": players, "variant": variant, "illegal": "raise"}
    # TorchRL resets the finished games itself.
    envs = gymnasium.make_vec("red7/Red7-v0", ENVS, autoreset_mode="Disabled", **settings)
    env = GymWrapper(envs, categorical_action_encoding=True)
    masks = Composite(action_mask=Binary(shape=(ENVS, 2550), dtype=torch.int8), shape=(ENVS,))
    return env.set_info_dict_reader(default_info_dict_reader(["action_mask"], masks))


def main(
    players: int = 2, variant: str = "basic", steps: int = 100_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    torch.manual_seed(seed)
    env = make_env(players, variant)
    env.set_seed(seed)
    network = CardLogits()
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=lambda logits, mask: MaskedCategorical(logits, mask=mask.bool()),
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(red7_env.OBSERVATION_SIZE, 1, 1, 128, nn.ReLU))
    advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic, average_gae=True)
    objective = ClipPPOLoss(actor, critic, entropy_bonus=False)
    optimizer = torch.optim.Adam(objective.parameters(), lr=1e-3)

    collector = Collector(
        env,
        actor,
        frames_per_batch=ROLLOUT,
        total_frames=math.ceil(steps / ROLLOUT) * ROLLOUT,
        auto_register_policy_transforms=False,
    )
    for update, rollout in enumerate(collector):
        with torch.no_grad():
            rows = advantage(rollout).exclude("next", "logits").reshape(-1)
        for _ in range(EPOCHS):
            for chosen in torch.randperm(ROLLOUT).split(MINIBATCH):
                losses = objective(rows[chosen])
                optimizer.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"]).backward()
                optimizer.step()
        if update % 10 == 0:
            payoffs = rollout["next", "reward"][rollout["next", "done"]]
            print(f"step {(update + 1) * ROLLOUT}: mean payoff {payoffs.mean():+.2f}")
    collector.shutdown()

    @torch.no_grad()
    def policy(observations, masks):
        logits = network(torch.as_tensor(observations))
        return logits.masked_fill(~torch.as_tensor(masks), -torch.inf).argmax(-1)

    agent = PolicyAgent(policy, batched=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
