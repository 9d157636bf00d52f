"""Choosing among a network's best moves by rollouts, in stages that drop the clear losers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from red7_agents.features.equity import advantage_scales
from red7_agents.models.evaluator import ActionScores
from red7_env.engine import Floats, Ints

# A network's typical error in the advantage of one move over another.
_NETWORK_ERROR = 0.07
# A move is dropped once it trails by this many standard errors.
_CONFIDENCE = 2.0


class QEstimates(NamedTuple):
    """Some actions, rolled out on the same determinizations."""

    shares: Floats
    """Each action's mean share of the win."""
    sample_size: float
    """As how many independent determinizations they count."""


class Pick(NamedTuple):
    action: int
    chance: float
    """Its share of the win by the rollouts, and by the network as far as those were few."""
    gaps: dict[int, float]
    """For each action that was rolled out, how far it trailed, as a share of the win."""


@dataclass(frozen=True)
class Racing:
    """The network's opinion counts as the determinizations that would be as precise."""

    candidates: int
    stages: int
    logit_scale: float
    noise: float
    """How far one move's advantage over another varies from deal to deal."""

    def __call__(
        self, scores: ActionScores, estimate: Callable[[Ints], QEstimates], rated: bool = False
    ) -> Pick:
        """The best action of one position. `estimate` rolls actions out on new determinizations.

        Where the network leaves no doubt nothing is rolled out, unless the action is to be `rated`.
        """
        scale = float(advantage_scales(scores.info_states.views)[0])
        moves = np.argsort(-scores.logits, kind="stable")[: self.candidates]
        size = (self.noise / _NETWORK_ERROR) ** 2
        q_sums = scores.logits[moves] * (self.logit_scale * scale * size)
        wins = scores.values[moves] * size
        gaps: dict[int, float] = {}
        for stage in range(self.stages):
            close = q_sums >= q_sums.max() - _CONFIDENCE * self.noise * scale * np.sqrt(size)
            moves, q_sums, wins = moves[close], q_sums[close], wins[close]
            if len(moves) == 1 and (stage or not rated):
                break
            actions = scores.actions[moves]
            shares, added = estimate(actions)
            q_sums, wins, size = q_sums + shares * added, wins + shares * added, size + added
            gaps |= zip(actions.tolist(), ((q_sums.max() - q_sums) / size).tolist(), strict=True)
        best = q_sums.argmax()
        return Pick(int(scores.actions[moves[best]]), float(wins[best] / size), gaps)
