"""The errors that bad input raises, and the checks that several modules share."""

import numbers
import operator
import reprlib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any


class Red7Error(ValueError):
    """Bad input. The message names the cause, and nothing has changed."""


class IllegalActionError(Red7Error):
    """An action that the rules do not allow in this position."""


class ForfeitError(Red7Error):
    """An agent gives up its game. Matches and single environments count that as its loss."""

    NO_ACTION = -1

    def __init__(self, message: str, actions: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.actions = actions
        """One for each view that it was asked about, with `NO_ACTION` where it forfeits."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put `place` before the message of any `Red7Error`."""
    try:
        yield
    except Red7Error as error:
        raise type(error)(f"{place}: {error}") from None


def quote(value: object) -> str:
    """A user's value for a message, cut short if it is long."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to write an integer of thousands of digits
        return "a number with thousands of digits"


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    """`value` as an int in [low, high]. NumPy integers and 0-d arrays count; bools do not."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or type(value) is bool or not low <= number <= high:
        raise Red7Error(f"{name} must be a whole number from {low} to {high}, not {quote(value)}")
    return number


def real_number(value: Any, name: str, zero_too: bool = False) -> float:
    """`value` as a float above 0. The upper limit keeps it finite in float32."""
    usable = type(value) is not bool and isinstance(value, numbers.Real)
    if not usable or not (0 < value <= 1e30 or (zero_too and value == 0)):
        bounds = f"{'from' if zero_too else 'above'} 0, up to 1e30"
        raise Red7Error(f"{name} must be a number {bounds}, not {quote(value)}")
    return float(value)


def true_or_false(value: object, name: str) -> bool:
    if getattr(value, "ndim", 0) or value not in (False, True):
        raise Red7Error(f"{name} must be True or False, not {quote(value)}")
    return bool(value)


def checked_seed(seed: int | None) -> int:
    """A seed that the engine can hold; a random one for None."""
    if seed is None:
        return secrets.randbits(63)
    return whole_number(seed, "seed", 0, 2**64 - 1) % 2**63


def weighted(entries: object, subject: str) -> tuple[list[Any], list[float]]:
    """The entries of a list, of a mapping to weights, or a lone one; and the chance of each."""
    if isinstance(entries, Mapping):
        weights = [real_number(w, f"a weight of {subject}", True) for w in entries.values()]
        listed = list(entries)
    else:
        listed = list(entries) if isinstance(entries, list | tuple) else [entries]
        weights = [1.0] * len(listed)
    if not listed:
        raise Red7Error(f"{subject} needs at least one agent")
    if not (total := sum(weights)):
        raise Red7Error(f"the weights of {subject} are all zero")
    return listed, [weight / total for weight in weights]


def about(size: float) -> str:
    """A large number to two digits."""
    return f"about {float(f'{size:.2g}'):,.0f}" if size < 1e12 else f"about {size:.1e}"
