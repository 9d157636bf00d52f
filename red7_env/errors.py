"""The errors that bad input raises, and the checks that several modules share."""

import operator
import reprlib
import secrets
from typing import Any

from red7_env.engine.chance import SEED_MASK


class Red7Error(ValueError):
    """Bad input. The message names the cause, and nothing has changed."""


class IllegalActionError(Red7Error):
    """An action that the rules do not allow in this position."""


def quote(value: object) -> str:
    """A user's value for a message, cut short if it is long."""
    return reprlib.repr(value)


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    """`value` as an int in [low, high]. NumPy integers and 0-d arrays count; bools do not."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or type(value) is bool or not low <= number <= high:
        raise Red7Error(f"{name} must be a whole number from {low} to {high}, not {quote(value)}")
    return number


def checked_seed(seed: int | None) -> int:
    """A seed that the engine can hold; a random one for None."""
    if seed is None:
        return secrets.randbits(63)
    return whole_number(seed, "seed", 0, 2**64 - 1) & SEED_MASK
