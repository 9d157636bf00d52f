"""Choosing among a network's best moves by playouts, in stages that drop the clear losers."""

from collections.abc import Callable

import numpy as np

from red7_agents.models.inference import Choices
from red7_agents.models.network import LOGIT_SCALE
from red7_env.engine import Floats, Ints

_CANDIDATES = 6
_STAGES = 4
# The network's own opinion weighs as much as this many deals.
_PRIOR_DEALS = 50
# A move is dropped once it trails by this many standard errors.
_CONFIDENCE = 2.0
# The spread, over deals, of the difference between two moves' results.
_SPREAD = 0.5


def race(choices: Choices, try_out: Callable[[Ints], tuple[Floats, int]]) -> int:
    """The best action of one decision.

    `try_out` plays each action out on the same new deals. It returns their sums of results, in
    units of the round's stake, and the number of deals.
    """
    top = np.argsort(-choices.logits, kind="stable")[:_CANDIDATES]
    actions, weight = choices.actions[top], _PRIOR_DEALS
    totals = choices.logits[top] * LOGIT_SCALE * _PRIOR_DEALS
    for _ in range(_STAGES):
        close = totals >= totals.max() - _CONFIDENCE * _SPREAD * np.sqrt(weight)
        actions, totals = actions[close], totals[close]
        if len(actions) == 1:
            break
        results, deals = try_out(actions)
        totals, weight = totals + results, weight + deals
    return int(actions[totals.argmax()])
