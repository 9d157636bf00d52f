"""Self-play PPO in one file, in CleanRL's manner: on `Batch` and the raw observation.

The game is two-player basic, in which the players take turns, so one's value is minus the other's.

python examples/ppo_from_scratch.py
"""

import time
from dataclasses import dataclass

import numpy as np
import torch
import tyro
from torch import nn

import red7_agents  # only to measure the result
from red7_env import OBSERVATION_SIZE, Batch, Rules


@dataclass
class Args:
    minutes: float = 4.5
    """How long to train. The learning rate falls to zero over this time."""
    num_envs: int = 1024
    """The games that are played at once."""
    num_steps: int = 16
    """The steps in each game between two updates."""
    num_minibatches: int = 8
    learning_rate: float = 0.01
    """Muon's, for the two hidden matrices. Adam has a fifth of it for the other weights."""
    gae_lambda: float = 0.8
    clip_coef: float = 0.2
    ent_coef: float = 0.03
    vf_coef: float = 0.5
    games: int = 20_000
    """The games against each baseline, after training."""
    seed: int = 0


class ActorCritic(nn.Module):
    """Action `50 * p + c` sends card p to the palette and card c to the canvas, with 49 for none.

    So a logit for each card in each place is enough, and is learned far sooner than 2,550.
    """

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(OBSERVATION_SIZE, 256), nn.Linear(256, 256)
        self.actor, self.critic = nn.Linear(256, 3 * 50), nn.Linear(256, 1)

    def forward(self, observations):
        hidden = self.second(self.first(observations).relu()).relu()
        palette, canvas, others = self.actor(hidden).split(50, 1)
        plays = (palette[:, :, None] + canvas[:, None, :]).flatten(1)
        return torch.cat([plays, others], 1), self.critic(hidden)[:, 0]


def policy_and_value(model, observations, legal):
    """The log chance of each entry of `legal`, which is padded with -1, and the expected payoff."""
    logits, win_logit = model(observations)
    logits = logits.gather(1, legal.clamp(min=0)).masked_fill(legal < 0, -1e9)
    return logits.log_softmax(1), 2 * win_logit.sigmoid() - 1


@torch.no_grad()
def muon_step(matrix, momentum, rate):
    """Momentum, made orthogonal by Newton-Schulz iterations (Jordan and others, 2024)."""
    step = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
    step /= step.norm() + 1e-7
    for _ in range(5):
        square = step @ step.T
        step = 3.4445 * step + (2.0315 * square @ square - 4.775 * square) @ step
    matrix -= rate * step


@torch.no_grad()
def collect(model, batch, args):
    steps = []
    for _ in range(args.num_steps):
        observations, legal = torch.tensor(batch.observations), torch.tensor(batch.legal)
        log_policy, values = policy_and_value(model, observations, legal)
        slots, movers = log_policy.exp().multinomial(1), batch.to_move.copy()
        payoffs, ended = batch.step(legal.gather(1, slots)[:, 0].numpy())
        rewards = torch.tensor(payoffs[np.arange(batch.size), movers])
        log_probs = log_policy.gather(1, slots)[:, 0]
        steps.append((observations, legal, slots, log_probs, values, rewards, torch.tensor(ended)))
    observations, legal, slots, log_probs, values, rewards, ended = map(
        torch.stack, zip(*steps, strict=True)
    )

    # GAE. What follows a move is the rival's turn, so it counts with the opposite sign.
    returns = torch.zeros_like(values)
    following = 2 * model(torch.tensor(batch.observations))[1].sigmoid() - 1
    for step in reversed(range(args.num_steps)):
        returns[step] = torch.where(ended[step], rewards[step], -following)
        following = values[step].lerp(returns[step], args.gae_lambda)
    columns = observations, legal, slots, log_probs, returns - values, returns
    return [column.flatten(0, 1) for column in columns]


def ppo_loss(model, args, observations, legal, slots, old_log_probs, advantages, returns):
    log_policy, values = policy_and_value(model, observations, legal)
    ratio = (log_policy.gather(1, slots)[:, 0] - old_log_probs).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
    policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
    entropy = -(log_policy.exp() * log_policy).sum(1).mean()
    return policy_loss - args.ent_coef * entropy + args.vf_coef * (values - returns).square().mean()


def train(args):
    """The model, and the steps that it has played."""
    torch.manual_seed(args.seed)
    model, batch = ActorCritic(), Batch(Rules(), args.num_envs, args.seed)
    momenta = {
        layer.weight: torch.zeros_like(layer.weight) for layer in (model.first, model.second)
    }
    adam = torch.optim.Adam(weights for weights in model.parameters() if weights not in momenta)
    started = time.monotonic()
    while (left := 1 - (time.monotonic() - started) / 60 / args.minutes) > 0:
        data, rate = collect(model, batch, args), args.learning_rate * left
        adam.param_groups[0]["lr"] = rate / 5
        for rows in torch.randperm(len(data[0])).chunk(args.num_minibatches):
            model.zero_grad()
            (loss := ppo_loss(model, args, *(column[rows] for column in data))).backward()
            adam.step()
            for matrix, momentum in momenta.items():
                muon_step(matrix, momentum, rate)
        print(f"{batch.steps:,} steps, loss {loss.item():.3f}", end="\r")
    return model, batch.steps


def main(args):
    model, steps = train(args)
    print(f"\ntrained {steps:,} steps")
    agent = red7_agents.NetworkAgent(model)
    for name in ("random", "greedy"):
        print(
            f"against {name}: {red7_agents.evaluate(agent, name, Rules(), args.games, args.seed)}"
        )


if __name__ == "__main__":
    main(tyro.cli(Args))
