"""SplitMix64 random numbers. The caller holds the state, so copies have the same future."""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.compiler import jit

SEED_MASK = (1 << 63) - 1

_STEP = 0x9E3779B97F4A7C15 - (1 << 64)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@jit
def _scramble(value: int) -> int:
    # Every operand is unsigned: Numba turns a mix of uint64 and int64 into a float.
    bits = np.uint64(value)
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST_MULTIPLIER
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND_MULTIPLIER
    return int(np.int64(bits ^ bits >> np.uint64(31))) & SEED_MASK


@jit
def derive(seed: int, index: int) -> int:
    """The seed of the index-th independent stream under `seed`."""
    return _scramble(_scramble(seed + _STEP) + _STEP * (index + 1))


@jit
def _derive_all(seed: int, out: NDArray[np.int64]) -> None:
    for index in range(len(out)):
        out[index] = derive(seed, index)


def derived_seeds(seed: int, count: int) -> NDArray[np.int64]:
    """The seeds of the first `count` streams under `seed`."""
    seeds = np.empty(count, np.int64)
    _derive_all(seed, seeds)
    return seeds


@jit
def below(stream: int, limit: int) -> tuple[int, int]:
    """The advanced stream, and a number in [0, limit)."""
    stream += _STEP
    return stream, (_scramble(stream) >> 31) * limit >> 32
