"""Checks on the arrays that callers give for many games at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from red7_env.engine import Ints
from red7_env.errors import Red7Error, quote


def integers(values: ArrayLike, count: int, name: str) -> NDArray[np.integer[Any]]:
    given = _array(values)
    if given is None:
        raise Red7Error(f"{name} must be {count} integers, not {quote(values)}")
    if given.shape != (count,) or (count and given.dtype.kind not in "iu"):
        raise Red7Error(
            f"{name} must be {count} integers, not {given.dtype} of shape {given.shape}"
        )
    return given


def checked_rows(rows: ArrayLike, size: int, distinct: bool) -> Ints:
    """Row numbers, from such numbers or from a mask."""
    given = _array(rows)
    if given is not None and given.dtype == np.bool_ and given.shape == (size,):
        return np.flatnonzero(given)
    if given is None or given.ndim != 1 or (given.size and not _all_below(given, size)):
        raise Red7Error(
            f"rows must be numbers from 0 to {size - 1}, or {size} booleans, not {quote(rows)}"
        )
    numbers = given.astype(np.int64)
    rising = distinct and (numbers[1:] > numbers[:-1]).all()
    if distinct and not rising and np.bincount(numbers).max() > 1:
        raise Red7Error(f"row {np.bincount(numbers).argmax()} is given twice")
    return numbers


def _all_below(given: NDArray[Any], size: int) -> bool:
    return given.dtype.kind in "iu" and given.min() >= 0 and given.max() < size


def _array(values: ArrayLike) -> NDArray[Any] | None:
    try:
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError):  # a ragged list, or a tensor on a GPU
        return None
