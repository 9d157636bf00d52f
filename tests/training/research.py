"""Models and algorithms as users might write them."""

from collections import Counter

import numpy as np
import torch
from torch import nn

import red7_agents
from red7_env import INFORMATION_STATE_SIZE, OBSERVATION_SIZE


class Deep(nn.Module):
    """It has every awkward thing: dropout, batch norm, a lazy layer, tied and idle weights."""

    def __init__(self, features):
        super().__init__()
        self.first, self.second = nn.Linear(8, 8), nn.Linear(8, 8)
        self.second.weight = self.first.weight
        self.body = nn.Sequential(nn.LazyLinear(8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.2))
        self.scale, self.idle = nn.Parameter(torch.ones(())), nn.Parameter(torch.zeros(2))
        self.head = nn.Linear(8, 2)

    def forward(self, features):
        return self.head(self.second(self.first(self.body(features)).relu())) * self.scale


class Dropping(nn.Sequential):
    def __init__(self, features):
        super().__init__(nn.Linear(features, 64), nn.Dropout(0.5), nn.Linear(64, 2))


class OneMoreLayer(red7_agents.MoveNetwork):
    def __init__(self, features):
        super().__init__(features, [8])
        self.before = nn.Linear(features, features)

    def forward(self, features):
        return super().forward(self.before(features))


class Historian(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.memory = nn.Linear(INFORMATION_STATE_SIZE, 4)
        self.action = nn.Embedding(2550, 4)
        self.moves, self.head = nn.Linear(features, 4), nn.Linear(4, 2)

    def forward(self, features, observations, information_states, batch_index, actions):
        assert torch.equal(observations, information_states[:, :OBSERVATION_SIZE])
        memory = self.memory(information_states)[batch_index]
        return self.head((self.moves(features) + memory + self.action(actions)).tanh())


class Reinforce(red7_agents.Algorithm):
    """With a second network, a schedule and plain numbers, which must all be resumed."""

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.critic = nn.Linear(878, 1)
        self.scale = nn.Parameter(torch.ones(()))
        self.optimiser = torch.optim.AdamW(
            [*model.parameters(), *self.critic.parameters(), self.scale]
        )
        self.schedule = torch.optim.lr_scheduler.ExponentialLR(self.optimiser, 0.9)
        self.bonus, self.counts = np.float32(1), np.zeros(2)[::-1]
        self.visits, self.past = Counter(), []

    def collect(self, worker):
        scores = red7_agents.score_actions(self.model, worker.batch)
        drawn = scores.sample(worker.random)
        actions = scores.actions[drawn[:, 0]]
        experience = {
            "moves": scores.inputs(drawn),
            "states": worker.batch.states(),
            "returns": red7_agents.rollout(self.model, worker.batch, actions),
        }
        worker.batch.step(actions)
        return experience

    def loss(self, batch):
        logits, _ = batch["moves"].scored_by(self.model)
        errors = batch["returns"] - self.scale * self.critic(batch["states"])[:, 0]
        gain = (logits.log_softmax(1)[:, 0] * errors.detach()).mean()
        return {"loss": errors.square().mean() - self.bonus * gain, "gain": gain}

    def critics_loss(self, batch):
        return {"loss": self.critic(batch["states"]).square().mean()}

    def update(self, workers):
        for minibatch in workers.minibatches(workers.collect(self.collect)):
            workers.backward(self.critics_loss, minibatch)
            self.optimiser.step()
            workers.backward(self.loss, minibatch)
            self.optimiser.step()
        self.schedule.step()
        self.bonus *= 0.99
        self.counts += 1
        self.visits[workers.updates % 2, "a"] += 1
        self.past.append(workers.random.random())
        return {"count": self.counts[0], "scale": self.scale.item()}
