"""What happens after an illegal action, also under wrappers that number actions their own way."""

import warnings
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from red7_env.errors import IllegalActionError
from red7_env.rules import payoff_of
from red7_env.view import View

# One card cannot go to both the palette and the canvas.
NEVER_LEGAL = 0

_warned = WeakSet[object]()


def forfeit_payoffs(view: View) -> list[float]:
    """When this seat forfeits, the others who could still have won share the win."""
    players = view.rules.players
    losers = {view.seat} if view.rules.scoring else {view.seat, *view.out}
    shares = [0 if seat in losers else 1 / (players - len(losers)) for seat in range(players)]
    return [payoff_of(share, players) for share in shares]


def warn_of_forfeit(env: object, offender: str, reason: object) -> None:
    """Once for each environment, since a policy that ignores the mask forfeits most episodes."""
    if env not in _warned:
        _warned.add(env)
        advice = "Apply the action_mask. Later forfeits show only in info['illegal_action']"
        warnings.warn(f"{offender} forfeits, because {reason}. {advice}", stacklevel=4)


def step_illegally(wrapper: Any, choice: int, mask: ArrayLike) -> Any:
    """Make the environment handle an illegal action, but give the reason in the wrapper's terms."""
    reason = f"{choice} is not legal: the mask allows only {np.flatnonzero(mask).tolist()}"
    try:
        with warnings.catch_warnings(action="ignore"):
            outcome = wrapper.env.step(NEVER_LEGAL)
    except IllegalActionError:
        raise IllegalActionError(reason) from None
    warn_of_forfeit(wrapper, "the learner", reason)
    return outcome
