"""Hidden cards as training signals: a critic that sees all hands, and a head that predicts them.

The policy still sees only its own seat's view. The game is two-player basic.

python examples/all_seeing_critic.py
"""

from dataclasses import dataclass
from tempfile import TemporaryDirectory

import numpy as np
import torch
import tyro
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

import red7_agents
from red7_env import STATE_SLICES, Rules

CARDS = 49


class Guesser(nn.Module):
    """Beside each move's two logits, it returns one for each card that the rival may hold."""

    def __init__(self, features):
        super().__init__()
        self.moves, self.table = nn.Linear(features, 128), nn.Linear(633, CARDS)
        self.head, self.cards = nn.Linear(128, 2), nn.Linear(128, CARDS)

    def forward(self, features, observations, batch_index):
        hidden = self.moves(features).relu()
        logits, values = self.head(hidden).unbind(1)
        return logits, values, self.cards(hidden) + self.table(observations)[batch_index]


class WithCritic(red7_agents.Algorithm):
    @dataclass
    class Config:
        learning_rate: float = 0.003
        guess_weight: float = 0.5
        """The weight of the loss for the rival's cards."""

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.critic = nn.Sequential(nn.Linear(878, 64), nn.ReLU(), nn.Linear(64, 2))  # by seat
        weights = [*model.parameters(), *self.critic.parameters()]
        self.optimiser = torch.optim.Adam(weights, self.config.learning_rate)

    def collect(self, worker):
        batch, scores = worker.batch, red7_agents.score_actions(self.model, worker.batch)
        drawn, states = scores.sample(worker.random), batch.states()
        actions, hands = scores.actions[drawn[:, 0]], states[:, STATE_SLICES["hands"]]
        experience = {
            "moves": scores.inputs(drawn),
            "returns": red7_agents.rollout(self.model, batch, actions),
            "states": states,
            "seats": batch.to_move[:, None].copy(),
            "rival": hands.reshape(-1, 4, CARDS)[np.arange(batch.size), 1 - batch.to_move],
        }
        batch.step(actions)
        return experience

    def loss(self, batch):
        logits, values, cards = batch["moves"].scored_by(self.model)
        critic = self.critic(batch["states"]).gather(1, batch["seats"])[:, 0]
        advantages = batch["returns"] - critic.sigmoid().detach()
        policy_loss = -(logits.log_softmax(1)[:, 0] * advantages).mean()
        value_loss = sum(cross_entropy(v, batch["returns"]) for v in (critic, values[:, 0]))
        guess_loss = cross_entropy(cards[:, 0], batch["rival"])
        total = policy_loss + value_loss + self.config.guess_weight * guess_loss
        return {"loss": total, "guess_loss": guess_loss}

    def update(self, workers):
        for minibatch in workers.minibatches(workers.collect(self.collect)):
            workers.backward(self.loss, minibatch)
            self.optimiser.step()


def main(steps: int = 200_000, games: int = 4000, seed: int = 0) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    with TemporaryDirectory() as out:
        agent = red7_agents.train(
            **{"out": out, "steps": steps, "seed": seed, "threads": 2, "games": 1024, "epochs": 1},
            model=Guesser,
            algorithm=WithCritic,
            eval_games=2,
            callback=lambda point: print(f"step {point['steps']}: {point['guess_loss']:.3f} nats"),
        )
    for name in ("random", "greedy"):
        print(f"against {name}: {red7_agents.evaluate(agent, name, Rules(), games, seed)}")


if __name__ == "__main__":
    tyro.cli(main)
