"""Small agents that show how an environment treats its opponents."""

import numpy as np

from red7_agents import Agent
from red7_agents.players.policy import PolicyAgent

FOLD = 2499


def first_legal(observation, mask):
    return mask.argmax(-1)


def quitter():
    return PolicyAgent(lambda observation, mask: FOLD)


def any_legal(masks, rng):
    """A random legal action for each mask, and a fold only where there is nothing else."""
    scores = (1 + rng.random(masks.shape, np.float32)) * masks
    scores[..., FOLD] /= 4
    return scores.argmax(-1)


class Watcher(Agent):
    """Plays its first legal action, and keeps the views that it was shown."""

    def __init__(self):
        self.views = []

    def act(self, view):
        self.views.append(view)
        return view.legal_actions()[0]


class Stubborn(Agent):
    def __init__(self, answer):
        self.answer = answer

    def act(self, view):
        return self.answer
