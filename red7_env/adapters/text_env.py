"""One seat of the game, with prompts for observations and replies for actions."""

import string
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Text
from gymnasium.vector.utils import read_from_shared_memory

from red7_env.adapters.forfeit import forfeit_payoffs
from red7_env.adapters.opponents import Opponents
from red7_env.adapters.single_seat import Info, SingleSeatEnv
from red7_env.errors import Red7Error, true_or_false
from red7_env.text.prompts import prompt, second_prompt
from red7_env.text.replies import checked_reply, read_reply
from red7_env.view import View

_SPACE_LENGTH = 20_000  # more than any prompt has; a longer reply is still read


class PromptSpace(Text):
    """A `Text` that works in `AsyncVectorEnv`'s shared memory."""


class _SharedPrompts(Sequence[str]):
    """Gymnasium reads that memory once, and expects a live view. For `Text` it gets a snapshot."""

    def __init__(self, space: Text, shared_memory: Any, n: int = 1) -> None:
        self._space, self._memory, self._size = space, shared_memory, n

    def __deepcopy__(self, _: object) -> Any:
        return read_from_shared_memory.dispatch(Text)(self._space, self._memory, self._size)

    def __getitem__(self, index: Any) -> Any:
        return self.__deepcopy__(None)[index]

    def __len__(self) -> int:
        return self._size


read_from_shared_memory.register(PromptSpace, _SharedPrompts)  # type: ignore[arg-type]


class TextEnv(gymnasium.Env[str, str]):
    """An invalid reply gets its reason and one more try, and then forfeits the episode.

    The reward is the game's payoff. `opponent` is what `SingleSeatEnv` takes as `opponents`.
    """

    def __init__(
        self,
        players: int = 2,
        variant: str = "basic",
        opponent: Opponents = "greedy",
        legal_moves: bool = True,
        target: int | None = None,
        **sizes: Any,
    ) -> None:
        self._env = SingleSeatEnv(players, variant, opponent, target=target, **sizes)
        self._legal_moves = true_or_false(legal_moves, "legal_moves")
        self.rules = self._env.rules
        self.observation_space = PromptSpace(_SPACE_LENGTH, charset=string.printable)
        self.action_space = Text(_SPACE_LENGTH, min_length=0, charset=string.printable)
        self._seat = 0
        self._in_progress = self._warned = False

    @property
    def view(self) -> View:
        """What the last prompt was made from."""
        return self._env.game.view(self._seat)

    def reset(self, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        self._in_progress = self._warned = False
        self._seat = self._env.reset(seed=seed, options=options)[1]["seat"]
        self.np_random, self._in_progress = self._env.np_random, True
        return self._prompt(), self._info()

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        if not self._in_progress:
            raise Red7Error("no episode is in progress: call reset()")
        reply = checked_reply(action)
        try:
            move = read_reply(reply, self.view)
        except Red7Error as error:
            return self._refuse(str(error).encode("ascii", "backslashreplace").decode())
        self._in_progress = self._warned = False  # and it stays so if an opponent raises
        _, reward, ended, _, _ = self._env.step(move)
        self._in_progress = not ended
        forfeited = ended and not self.view.over
        text = "A rival has forfeited the game." if forfeited else self._prompt()
        return text, reward, ended, False, self._info()

    def _refuse(self, reason: str) -> tuple[str, float, bool, bool, Info]:
        if not self._warned:
            self._warned = True
            return second_prompt(self._prompt(), reason), 0.0, False, False, self._info(True)
        self._in_progress = False
        text = f"You forfeit the game: {reason}."
        return text, forfeit_payoffs(self.view)[self._seat], True, False, self._info(True)

    def _prompt(self) -> str:
        return prompt(self.view, self._legal_moves)

    def _info(self, invalid: bool = False) -> Info:
        scores = (*np.roll(self._env.game.scores, -self._seat).tolist(),)
        return {"seat": self._seat, "invalid_reply": int(invalid), "scores": scores}


text_env = TextEnv
