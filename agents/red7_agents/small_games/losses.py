"""How much win share an agent gives away a move, by the exact values."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from red7_agents.result import CONFIDENCE
from red7_agents.small_games.action_values import action_values
from red7_agents.small_games.nash import NashAgent
from red7_env import Game, Red7Error, Rules

_BLUNDER = 0.5


@dataclass(frozen=True)
class Loss:
    """The best move's value less the chosen one's, as a mean over moves, with a 95% interval."""

    mean: float
    low: float
    high: float
    moves: int

    def __str__(self) -> str:
        mean, low, high = (f"{100 * share:.2f}" for share in (self.mean, self.low, self.high))
        return f"{mean} points (95% interval {low} to {high}), over {self.moves:,} moves"


def can_grade(rules: Rules) -> bool:
    try:
        NashAgent(seed=0).check_rules(rules)
    except Red7Error:
        return False
    return True


class Grader:
    """Grades one side of a two-player `Match`. A forced fold is no choice, so it does not count."""

    def __init__(self, deals: int) -> None:
        self.lost, self.moves = np.zeros((2, deals))  # by deal

    def keep(self, number: int, game: Game) -> None:
        deal, seat = divmod(number, 2)
        view = game.view(seat)
        for index, (mover, action) in enumerate(view.history):
            if mover == seat and len((then := view.rewound(index)).legal_actions()) > 1:
                values = action_values(then)
                self.lost[deal] += max(values.values()) - values[action]
                self.moves[deal] += 1

    def loss(self, deals: int) -> Loss | None:
        """Over the first `deals` deals, if they had a choice."""
        lost, moves = self.lost[:deals], self.moves[:deals]
        if not (count := int(moves.sum())):
            return None
        mean = float(lost.sum()) / count
        # Deals are independent, and their moves are not. One more deal with a blunder
        # keeps the interval honest when few have shown any.
        spread = math.sqrt(np.square(lost - mean * moves).sum() + _BLUNDER**2) / count
        margin = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * spread
        return Loss(mean, max(mean - margin, 0.0), min(mean + margin, 1.0), count)
