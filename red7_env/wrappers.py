"""A Gymnasium wrapper that offers a turn's two cards as two steps. This module is public."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from red7_env.adapters.forfeit import step_illegally
from red7_env.adapters.single_seat import Info
from red7_env.adapters.split_move import CHOICES, Mask, SplitMove
from red7_env.engine import INFORMATION_STATE_SIZE, OBSERVATION_SIZE, Floats
from red7_env.errors import Red7Error, whole_number

Outcome = tuple[Floats, SupportsFloat, bool, bool, Info]

_COMES_FIRST = (
    "CardByCard shows a half-played turn in the observation, so it must come before any wrapper "
    "that changes that"
)


class CardByCard(
    gymnasium.Wrapper[Floats, Any, Floats, int], gymnasium.utils.RecordConstructorArgs
):
    """149 actions in place of 2,550: a turn that plays two cards takes two steps."""

    def __init__(self, env: gymnasium.Env[Floats, int]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if env.observation_space.shape not in ((OBSERVATION_SIZE,), (INFORMATION_STATE_SIZE,)):
            raise Red7Error(f"{_COMES_FIRST}: this one has shape {env.observation_space.shape}")
        self.action_space = gymnasium.spaces.Discrete(CHOICES)
        self._move: SplitMove | None = None
        self._info: Info = {}

    def action_masks(self) -> Mask:
        return self._current_move().mask.copy()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        return self._begin_move(*self.env.reset(seed=seed, options=options))

    def step(self, action: int) -> Outcome:
        move = self._current_move()
        choice = whole_number(action, "an action", 0, CHOICES - 1)
        if not move.mask[choice]:
            outcome = step_illegally(self, choice, move.mask)
        elif (whole := move.choose(choice)) is not None:
            outcome = self.env.step(whole)
        else:
            observation, info = self._observe()
            return observation, 0.0, False, False, info
        observation, reward, terminated, truncated, info = outcome
        observation, info = self._begin_move(observation, info)
        return observation, reward, terminated, truncated, info

    def _current_move(self) -> SplitMove:
        if self._move is None:
            raise Red7Error("no episode is in progress: call reset()")
        return self._move

    def _begin_move(self, observation: Floats, info: Info) -> tuple[Floats, Info]:
        plain, _ = self.get_wrapper_attr("game").observe(info["seat"])
        if not np.array_equal(observation[:OBSERVATION_SIZE], plain.astype(observation.dtype)):
            raise Red7Error(f"{_COMES_FIRST}: this one has other values")
        self._move, self._info = SplitMove(observation, info["action_mask"]), info
        return self._observe()

    def _observe(self) -> tuple[Floats, Info]:
        move = self._current_move()
        return move.observation.copy(), {**self._info, "action_mask": move.mask.astype(np.int8)}
