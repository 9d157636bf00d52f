"""Thousands of games, stepped together."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from red7_env.engine.encoding import OBSERVATION_SIZE
from red7_env.engine.state import MAX_LEGAL, Floats, Ints
from red7_env.engine.stepping import first_illegal, start_games, step_games, survey_games
from red7_env.errors import Red7Error, checked_seed, quote, whole_number
from red7_env.game import Game
from red7_env.rules import Rules, blank_states

MAX_SIZE = 2_000_000


class Batch:
    """`size` independent games. A finished game deals itself again.

    The four public arrays describe each game for its mover. `step`
    overwrites them in place, so copy what you keep. `step` releases the GIL.
    """

    def __init__(self, rules: Rules, size: int, seed: int | None = 0) -> None:
        self.rules = rules
        self.size = whole_number(size, "size", 1, MAX_SIZE)
        self._states = blank_states(rules, self.size)
        self._observations = np.empty((self.size, OBSERVATION_SIZE), np.float32)
        self._legal = np.empty((self.size, MAX_LEGAL), np.int64)
        self._legal_count = np.empty(self.size, np.int64)
        self._to_move = np.empty(self.size, np.int64)
        start_games(self._states, checked_seed(seed))
        self._survey()

    @property
    def observations(self) -> Floats:
        """Shape (size, OBSERVATION_SIZE)."""
        return self._observations

    @property
    def legal(self) -> Ints:
        """Shape (size, 57): action ids in rising order, padded with -1."""
        return _read_only(self._legal)

    @property
    def legal_count(self) -> Ints:
        return _read_only(self._legal_count)

    @property
    def to_move(self) -> Ints:
        return _read_only(self._to_move)

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.bool_]]:
        """Play one action in each game, or none at all if any is illegal.

        Returns the payoffs, shape (size, players) and zero for games that go on, and which
        games ended.
        """
        checked = self._checked(actions)
        payoffs = np.zeros((self.size, self.rules.players), np.float32)
        ended = np.zeros(self.size, np.bool_)
        step_games(self._states, checked, payoffs, ended)
        self._survey()
        return payoffs, ended

    def _survey(self) -> None:
        survey_games(
            self._states, self._observations, self._legal, self._legal_count, self._to_move
        )

    def _checked(self, actions: ArrayLike) -> Ints:
        try:
            given = np.asarray(actions)
        except ValueError:  # a ragged list
            raise Red7Error(f"actions must be {self.size} integers, not {quote(actions)}") from None
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            raise Red7Error(
                f"actions must be {self.size} integers, not {given.dtype} of shape {given.shape}"
            )
        checked = given.astype(np.int64)
        index = first_illegal(checked, self._legal)
        if index >= 0:
            try:  # a copy of that game knows the reason
                Game._from_states(self.rules, self._states[index : index + 1]).step(given[index])
            except Red7Error as error:
                raise type(error)(f"game {index}: {error}") from None
        return checked


def _read_only(array: Ints) -> Ints:
    """Compiled code trusts these arrays, so callers must not be able to change them."""
    window = array.view()
    window.flags.writeable = False
    return window
