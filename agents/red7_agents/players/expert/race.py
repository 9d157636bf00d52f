"""Choosing among a network's best moves by playouts, in stages that drop the clear losers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from red7_agents.models.equity import movers_stakes
from red7_agents.models.inference import Choices
from red7_agents.models.network import LOGIT_SCALE
from red7_env.engine import Floats, Ints

_CANDIDATES = 6
_STAGES = 4
# The network's typical error in the difference between two moves, as a share of the stake.
_NETWORK_ERROR = 0.07
# A move is dropped once it trails by this many standard errors.
_CONFIDENCE = 2.0


class Trial(NamedTuple):
    """Some actions, played out on the same deals."""

    shares: Floats
    """Each action's mean share of the win."""
    deals: float
    """As how many independent deals they count."""


class Verdict(NamedTuple):
    action: int
    chance: float
    """Its share of the win by the playouts, and by the network as far as those were few."""
    gaps: dict[int, float]
    """For each action that was played out, how far it trailed, as a share of the win."""


def race(
    choices: Choices, try_out: Callable[[Ints], Trial], spread: float, rated: bool = False
) -> Verdict:
    """The best action of one decision. `try_out` plays actions out on new deals.

    `spread` is how far the difference between two moves' results varies from deal to deal, as a
    share of the stake. The network's opinion counts as the deals that would be as precise.
    Where the network leaves no doubt nothing is played out, unless the action is to be `rated`.
    """
    at_stake = float(movers_stakes(choices.decisions.views)[0])
    moves = np.argsort(-choices.logits, kind="stable")[:_CANDIDATES]
    deals = (spread / _NETWORK_ERROR) ** 2
    merits = choices.logits[moves] * (LOGIT_SCALE * at_stake * deals)
    wins = choices.values[moves] * deals
    gaps: dict[int, float] = {}
    for stage in range(_STAGES):
        close = merits >= merits.max() - _CONFIDENCE * spread * at_stake * np.sqrt(deals)
        moves, merits, wins = moves[close], merits[close], wins[close]
        if len(moves) == 1 and (stage or not rated):
            break
        actions = choices.actions[moves]
        trial = try_out(actions)
        merits, wins = merits + trial.shares * trial.deals, wins + trial.shares * trial.deals
        deals += trial.deals
        gaps |= zip(actions.tolist(), ((merits.max() - merits) / deals).tolist(), strict=True)
    best = merits.argmax()
    return Verdict(int(choices.actions[moves[best]]), float(wins[best] / deals), gaps)
