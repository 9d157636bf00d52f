"""Checks on the arrays that callers give for many games at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from red7_env.engine import Ints, check_rows
from red7_env.errors import Red7Error, quote


def integers(values: ArrayLike, count: int, name: str) -> NDArray[np.integer[Any]]:
    given = _array(values)
    if given is None:
        raise Red7Error(f"{name} must be {count} integers, not {quote(values)}")
    if given.shape != (count,) or (count and given.dtype.kind not in "iu"):
        found = f"{given.dtype} of shape {given.shape}: {quote(given.ravel()[:7].tolist())}"
        raise Red7Error(f"{name} must be {count} integers, not {found}")
    return given


def checked_rows(rows: ArrayLike, size: int, distinct: bool) -> Ints:
    """Row numbers, from such numbers or from a mask."""
    given = _array(rows)
    if given is not None and given.dtype == np.bool_ and given.shape == (size,):
        return np.flatnonzero(given)
    if given is not None and given.ndim == 1 and (given.dtype.kind in "iu" or not given.size):
        numbers = given.astype(np.int64)
        inside, rising = check_rows(numbers, size)
        if inside and distinct and not rising and (counts := np.bincount(numbers)).max() > 1:
            raise Red7Error(f"row {counts.argmax()} is given twice")
        if inside:
            return numbers
    raise Red7Error(
        f"rows must be a list of numbers from 0 to {size - 1}, or of {size} booleans, "
        f"not {quote(rows)}"
    )


def _array(values: ArrayLike) -> NDArray[Any] | None:
    try:
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError):  # a ragged list, or a tensor on a GPU
        return None
