"""Samplers: from a view to whole games that look the same, each with a weight.

A sampler is any function of the view, how many games are wanted, and a NumPy generator.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import Agent, legal_actions_of
from red7_agents.models.evaluator import Evaluator
from red7_env import Batch, View
from red7_env.engine import SEED_MASK, Floats

Determinizations = tuple[Batch, Floats]
Sampler = Callable[[View, int, np.random.Generator], Determinizations]


def uniform(view: View, count: int, random: np.random.Generator) -> Determinizations:
    """All hands are equally likely."""
    games = Batch.from_view(view).copy(np.zeros(count, np.int64))
    return games.resample(int(random.integers(SEED_MASK))), np.ones(count, np.float32)


@dataclass(frozen=True)
class ImportanceSampler:
    """Favours hands with which a network would have played as the others did.

    The `temperature`, and some moves made at random, keep the evidence modest against a rival who
    thinks differently.
    """

    evaluator: Evaluator
    temperature: float
    random_moves: float = 0.05
    latest_moves: int = 4
    proposals: int = 2  # for each game that is wanted

    def __call__(self, view: View, count: int, random: np.random.Generator) -> Determinizations:
        games, _ = uniform(view, count * self.proposals, random)
        evidence = self.log_likelihoods(view, games)
        cumulative = np.exp(evidence - evidence.max()).cumsum()
        # Systematic resampling repeats a game no more often than its weight asks.
        picks = (np.arange(count) + random.random()) / count * cumulative[-1]
        drawn = np.minimum(cumulative.searchsorted(picks), games.size - 1)
        rows, copies = np.unique(drawn, return_counts=True)
        return games.copy(rows), copies.astype(np.float32)

    def log_likelihoods(self, view: View, games: Batch) -> NDArray[np.float64]:
        """For each game, the log chance that the others would have made their latest moves."""
        total = np.zeros(games.size)
        for index, action in _others_moves(view)[-self.latest_moves :]:
            scores = self.evaluator(games.rewound(index))
            chances = scores.softmax(self.temperature) * (scores.actions == action)
            chosen, by_chance = np.bincount(scores.batch_index, chances), 1 / np.diff(scores.starts)
            total += np.log((1 - self.random_moves) * chosen + self.random_moves * by_chance)
        return total


@dataclass(frozen=True)
class RejectionSampler:
    """Keeps the hands with which a known opponent repeats the others' moves."""

    opponent: Agent
    proposals: int = 10

    def __call__(self, view: View, count: int, random: np.random.Generator) -> Determinizations:
        games, weights = uniform(view, count * self.proposals, random)
        rows = np.arange(games.size)
        # The latest moves come first, as they are the quickest to ask about.
        for index, action in reversed(_others_moves(view)):
            then = games.rewound(index, rows)
            repeated = legal_actions_of(self.opponent, then, np.arange(len(rows))) == action
            rows = rows[repeated] if repeated.any() else rows  # or no hand explains that move
        return games.copy(rows[:count]), weights[rows[:count]]


def _others_moves(view: View) -> list[tuple[int, int]]:
    moves = enumerate(view.history)
    return [(index, move.action) for index, move in moves if move.seat != view.seat]
