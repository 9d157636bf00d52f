"""What every agent can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from red7_env import Red7Error, Rules, View
from red7_env.engine.chance import SEED_MASK
from red7_env.engine.state import STATE, Ints, States
from red7_env.errors import checked_seed, quote


class Agent(ABC):
    """A player. It sees only its seat's view."""

    @abstractmethod
    def act(self, view: View) -> int:
        """A legal action for the seat that is to move."""

    def act_many(self, views: Sequence[View]) -> list[int]:
        """One action for each view. Override this to batch the work."""
        return [self.act(view) for view in views]

    def check_rules(self, rules: Rules) -> None:  # noqa: B027 (most agents play every setting)
        """Raise `Red7Error` if this agent cannot play this setting."""

    def _check_view(self, view: View) -> None:
        if not isinstance(view, View):
            raise Red7Error(f"an agent takes game.view(game.to_move), not {quote(view)}")
        if view.over:
            raise Red7Error("the game is over, so there is no move to choose")
        if view.seat != view.to_move:
            raise Red7Error(f"this is seat {view.seat}'s view, but seat {view.to_move} is to move")
        self.check_rules(view.rules)


class BatchAgent(Agent):
    """An agent that needs no history, and so can work on arrays of concealed engine states."""

    def __init__(self, seed: int | None = None) -> None:
        self._random = np.random.default_rng(checked_seed(seed))

    @abstractmethod
    def _choose(self, views: States) -> Ints:
        """One legal action for each state, which is concealed for its mover."""

    def act(self, view: View) -> int:
        return self.act_many([view])[0]

    def act_many(self, views: Sequence[View]) -> list[int]:
        for view in views:
            self._check_view(view)
        present = bytearray().join(view._states[-1:].tobytes() for view in views)
        return list(self._choose(np.frombuffer(present, STATE)).tolist())

    def _next_seed(self) -> int:
        return int(self._random.integers(SEED_MASK))
