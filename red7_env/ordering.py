"""PettingZoo's `OrderEnforcingWrapper`, with a short path for calls that come in order.

The stock wrapper reaches each attribute of the environment through two `__getattr__` calls, which
costs more than playing the move. Calls that are out of order still take its path.
"""

from collections.abc import Iterator
from typing import Any

from pettingzoo.utils.wrappers.order_enforcing import (
    AECOrderEnforcingIterable,
    OrderEnforcingWrapper,
)


class QuickOrderEnforcingWrapper(OrderEnforcingWrapper):  # type: ignore[misc]
    _has_reset: bool

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def step(self, action: int | None) -> None:
        if self._has_reset and self.env.agents:
            self._has_updated = True
            self.env.step(action)
        else:
            super().step(action)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.reset(seed, options)
        self._has_reset = self._has_updated = True

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        return _Turns(self, max_iter) if self._has_reset else super().agent_iter(max_iter)

    def __str__(self) -> str:
        return str(self.env)


class _Turns(AECOrderEnforcingIterable):  # type: ignore[misc]
    def __iter__(self) -> Iterator[str]:
        wrapper, env, turns_left = self.env, self.env.env, self.max_iter
        while env.agents and turns_left > 0:
            assert wrapper._has_updated, (
                "need to call step() or reset() in a loop over `agent_iter`"
            )
            wrapper._has_updated = False
            turns_left -= 1
            yield env.agent_selection
