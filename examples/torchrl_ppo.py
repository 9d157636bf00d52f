"""PPO from TorchRL on the native vector environment's move features, against `pretrained-v1`.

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
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import red7_env
from red7_agents import MOVE_FEATURES, PolicyAgent, evaluate, load
from red7_agents.wrappers import VectorMoveFeatures

ENVS = 256
ROLLOUT = 2048
MINIBATCH = 256
EPOCHS = 2
LEARNING_RATE = 3e-3


class RowScorer(nn.Module):
    """One small network gives each legal row a logit and a value. The critic takes their mean."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = MLP(len(MOVE_FEATURES), 2, 1, 64, nn.ReLU)

    def forward(self, tables):
        legal = tables.abs().amax(-1) > 0  # most rows are empty
        outputs = tables.new_zeros(*legal.shape, 2)
        outputs[legal] = self.layers(tables[legal])
        logits, values = outputs.unbind(-1)
        return logits, values.sum(-1, keepdim=True) / legal.sum(-1, keepdim=True).clamp(min=1)


def make_env(players: int, variant: str) -> GymWrapper:
    settings = {
        "players": players,
        "variant": variant,
        "illegal": "raise",
        "opponents": "pretrained-v1",
    }
    # TorchRL resets the finished games itself.
    envs = gymnasium.make_vec("red7/Red7-v0", ENVS, autoreset_mode="Disabled", **settings)
    env = GymWrapper(VectorMoveFeatures(envs), categorical_action_encoding=True)
    masks = Composite(action_mask=Binary(shape=(ENVS, 57), dtype=torch.int8), shape=(ENVS,))
    return env.set_info_dict_reader(default_info_dict_reader(["action_mask"], masks))


def main(
    players: int = 2,
    variant: str = "basic",
    steps: int = 160_000,
    games: int = 20_000,
    seed: int = 0,
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    env = make_env(players, variant)
    env.set_seed(seed)
    network = RowScorer()
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=["observation"], out_keys=["logits", "_"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=lambda logits, mask: MaskedCategorical(logits, mask=mask.bool()),
        return_log_prob=True,
    )
    critic = TensorDictModule(RowScorer(), in_keys=["observation"], out_keys=["_", "state_value"])
    advantage = GAE(
        gamma=1.0, lmbda=0.8, value_network=critic, average_gae=True, deactivate_vmap=True
    )
    objective = ClipPPOLoss(actor, critic, entropy_bonus=False)
    optimizer = torch.optim.Adam(objective.parameters())

    collector = Collector(
        env,
        actor,
        frames_per_batch=ROLLOUT,
        total_frames=math.ceil(steps / ROLLOUT) * ROLLOUT,
        auto_register_policy_transforms=False,
    )
    for update, rollout in enumerate(collector):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update * ROLLOUT / steps)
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
        logits, _ = network(torch.as_tensor(observations))
        return logits.masked_fill(~torch.as_tensor(masks), -torch.inf).argmax(-1)

    agent = PolicyAgent(policy, batched=True, move_features=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
