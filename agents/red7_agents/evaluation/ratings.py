"""Ratings on the Elo scale for any player count, with intervals from a bootstrap over deals.

Each agent has a strength, and wins a game in proportion to its strength among those at the table.
With two players this is the Bradley-Terry model.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from red7_agents.result import CONFIDENCE, Shares

Reals = NDArray[np.float64]
Pair = tuple[int, int]

_ELO_PER_LOGIT = 400 / math.log(10)
_RESAMPLES = 1000
# Deals are resampled in groups, so that the cost does not grow with their number.
_MAX_GROUPS = 1000
# Each match starts with half a deal won and half a deal lost (Jeffreys' prior). Without them a
# clean sweep has an infinite rating, and a handful of like results an interval of no width.
_PRIOR_DEALS = 0.5
_MAX_NEWTON_STEPS = 100
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Rating:
    rating: float
    low: float
    high: float


@dataclass(frozen=True)
class Tally:
    """A match's deals won and deals played, in groups that are the same for every match."""

    won: Reals
    played: Reals

    @classmethod
    def from_deals(cls, shares: Shares) -> Self:
        groups = np.arange(len(shares)) % _MAX_GROUPS
        won, played = np.bincount(groups, shares), np.bincount(groups)
        return cls(won.astype(np.float64), played.astype(np.float64))


def rate(tallies: dict[Pair, Tally], players: int, anchor: int | None = None) -> list[Rating]:
    """Rate the agents, from the matches of each `(lone agent, agent in the other seats)`.

    All matches were played on the same deals. The ratings average 0, or else `anchor` has 0.
    """
    pairs = list(tallies)
    played = tallies[pairs[0]].played
    shares = np.stack([tally.won / played for tally in tallies.values()], axis=1)

    # The Bayesian bootstrap scales each group's weight by an exponential draw, the same for
    # every match. Row 0 keeps the plain weights, and so gives the estimate itself.
    random = np.random.default_rng(0)
    weights = np.vstack([played, played * random.exponential(size=(_RESAMPLES, len(played)))])
    prior = random.gamma(_PRIOR_DEALS, size=(2, len(weights), len(pairs)))
    prior[:, 0] = _PRIOR_DEALS
    won, lost = weights @ shares + prior[0], weights @ (1 - shares) + prior[1]

    ratings = _ELO_PER_LOGIT * _log_strengths(pairs, won, lost, players)
    if anchor is not None:
        ratings -= ratings[:, [anchor]]
    tail = (1 - CONFIDENCE) / 2
    lows, highs = np.quantile(ratings[1:], [tail, 1 - tail], axis=0).tolist()
    return [Rating(*row) for row in zip(ratings[0].tolist(), lows, highs, strict=True)]


def _log_strengths(pairs: Sequence[Pair], won: Reals, lost: Reals, players: int) -> Reals:
    """The likeliest log strengths, with mean 0, for each row of results, by Newton's method."""
    lone, others = np.transpose(pairs)
    agents = int(np.max(pairs)) + 1
    signs = np.eye(agents)[lone] - np.eye(agents)[others]
    strengths = np.zeros((len(won), agents))
    for _ in range(_MAX_NEWTON_STEPS):
        chance = 1 / (1 + (players - 1) * np.exp(-strengths @ signs.T))
        slope = (won - (won + lost) * chance) @ signs
        links = np.zeros((len(won), agents, agents))
        links[:, lone, others] = (won + lost) * chance * (1 - chance)
        links = links + links.transpose(0, 2, 1)
        curvature = links.sum(axis=2, keepdims=True) * np.eye(agents) - links
        # Only differences matter, so the curvature is singular. Adding 1 pins the mean.
        step = np.linalg.solve(curvature + 1, slope[..., None])[..., 0]
        length = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(length, 1)  # a long step can overshoot
        if length.max() < _TOLERANCE:
            break
    return strengths
