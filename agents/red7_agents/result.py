"""A win share and its uncertainty."""

import math
from dataclasses import dataclass, field, fields
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)

Shares = NDArray[np.float64]


@dataclass(frozen=True)
class Result:
    """The share of games that an agent won, and its 95% interval. A tie of k counts 1/k."""

    share: float
    low: float
    high: float
    games: int
    deals: int
    fair_share: float
    notes: tuple[str, ...] = field(default=(), compare=False)
    """For each language model with replies that could not be played: how many."""
    deal_shares: Shares = field(default_factory=lambda: np.empty(0), compare=False, repr=False)
    """Its mean share over the seats of each deal. One seed gives every agent the same deals."""

    @classmethod
    def from_deals(cls, shares: Shares, players: int, notes: tuple[str, ...] = ()) -> Self:
        """From each deal's mean share. Deals are independent; the games of one deal are not."""
        deals, share = len(shares), float(shares.mean())
        # Agresti and Coull's interval adds about two lost deals and two won ones. They keep it
        # honest when the deals are few or all end alike, and fade as the deals grow.
        added = _Z**2 / 2
        size = deals + 2 * added
        centre = (float(shares.sum()) + added) / size
        variance = (float(np.square(shares).sum()) + added) / size - centre**2
        margin = _Z * math.sqrt(variance / size)
        # They also pull the centre towards a half, so the far side is measured from the share.
        low = max(min(centre, share) - margin, 0.0)
        high = min(max(centre, share) + margin, 1.0)
        return cls(share, low, high, deals * players, deals, 1 / players, notes, shares)

    def figures(self) -> dict[str, Any]:
        """As the commands' JSON has it."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def games_to_show(self, gap: float) -> int:
        """About how many games show a true gap of this size from the fair share, 4 times in 5."""
        errors = (_Z + NormalDist().inv_cdf(0.8)) * (self.high - self.low) / 2 / _Z
        return int(float(f"{self.games * (errors / gap) ** 2:.2g}"))

    def __str__(self) -> str:
        share = f"{self.share:.1%} ({self.low:.1%} to {self.high:.1%})"
        return "; ".join([f"{self.share:.3%}" if self.low == self.high else share, *self.notes])


def policy_label(temperature: float) -> str:
    """Which of a network's policies a figure is of."""
    return f"sampled at temperature {temperature:g}" if temperature else "likeliest move"
