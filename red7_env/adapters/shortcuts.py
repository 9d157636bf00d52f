"""Quicker stand-ins for two stock classes, which would cost more than playing a move."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from red7_env.engine import ACTIONS, Ints, list_ones


class QuickOrderEnforcingWrapper(OrderEnforcingWrapper):  # type: ignore[misc]
    """The stock wrapper reaches each attribute of the environment through two `__getattr__` calls.

    Calls that are out of order still take its path.
    """

    def __init__(self, env: AECEnv) -> None:
        super().__init__(env)
        self._started = self._moved = False

    def step(self, action: int | None) -> None:
        self._moved = True
        if self._started and self.env.agents:
            self.env.step(action)
        else:
            super().step(action)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if self._started:
            self.env.reset(seed, options)
        else:
            super().reset(seed, options)
            self.last = self.env.last  # it has nothing left to check
        self._started = self._moved = True

    def action_space(self, agent: str) -> Any:
        return self.env.action_spaces[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:
        return _Turns(self, max_iter) if self._started else super().agent_iter(max_iter)

    def turns(self, most: int) -> Iterator[str]:
        env = self.env
        while env.agents and most > 0:
            assert self._moved, "need to call step() or reset() in a loop over `agent_iter`"
            self._moved = False
            most -= 1
            yield env.agent_selection

    def __str__(self) -> str:
        return str(self.env)


class _Turns:
    """As PettingZoo's own, it can be looped over again."""

    def __init__(self, wrapper: QuickOrderEnforcingWrapper, most: int) -> None:
        self._wrapper, self._most = wrapper, most

    def __iter__(self) -> Iterator[str]:
        return self._wrapper.turns(self._most)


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
