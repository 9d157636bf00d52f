"""Gymnasium's `Discrete`, with a quicker way to sample from a long, sparse mask."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from red7_env.engine import ACTIONS, Ints, list_ones

_INT8 = np.dtype(np.int8)


class ActionSpace(Discrete[np.int64]):
    """`sample(mask)` gives what the stock one does for the same seed, in one pass and not five."""

    def __init__(self) -> None:
        super().__init__(ACTIONS)
        self._ones: Ints = np.empty(ACTIONS, np.int64)

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        usual = type(mask) is np.ndarray and mask.dtype is _INT8 and mask.shape == (ACTIONS,)
        if usual and probability is None and (count := list_ones(mask, self._ones)) > 0:
            return self._ones[self.np_random.integers(count)]  # type: ignore[no-any-return]
        return super().sample(mask, probability)
