"""PettingZoo's `OrderEnforcingWrapper`, with a short path for calls that come in order.

The stock wrapper reaches each attribute of the environment through two `__getattr__` calls, which
costs more than playing the move. Calls that are out of order still take its path.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper


class QuickOrderEnforcingWrapper(OrderEnforcingWrapper):  # type: ignore[misc]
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
