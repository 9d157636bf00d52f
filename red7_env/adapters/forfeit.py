"""For wrappers that number the actions in their own way."""

import warnings
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from red7_env.errors import IllegalActionError

Outcome = TypeVar("Outcome")

# One card cannot go to both the palette and the canvas.
NEVER_LEGAL = 0


def step_illegally(step: Callable[[int], Outcome], choice: int, mask: ArrayLike) -> Outcome:
    """Make the environment handle an illegal action, but give the reason in the wrapper's terms."""
    reason = f"{choice} is not legal: the mask allows only {np.flatnonzero(mask).tolist()}"
    try:
        with warnings.catch_warnings(action="ignore"):
            outcome = step(NEVER_LEGAL)
    except IllegalActionError:
        raise IllegalActionError(reason) from None
    warnings.warn(f"the learner forfeits, because {reason}", stacklevel=3)
    return outcome
