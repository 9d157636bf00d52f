"""One game of Red7."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from red7_env import engine
from red7_env.engine import (
    ACTIONS,
    GAME_OVER,
    GLOBAL_STATE_SIZE,
    MAX_LEGAL,
    OBSERVATION_SIZE,
    REFUSED,
    ROUND_OVER,
    STATE,
    Floats,
    States,
)
from red7_env.errors import IllegalActionError, Red7Error, checked_seed, whole_number
from red7_env.notation.actions import action_to_text
from red7_env.notation.position import Position, position_of, states_from
from red7_env.refusal import why_illegal
from red7_env.rules import Rules, blank_state, checked_rules
from red7_env.view import View

_FLOAT32, _INT8, _INT16, _INT64 = map(np.dtype, (np.float32, np.int8, np.int16, np.int64))


# The bytes of a round's opening state, and the actions since.
_Round = tuple[bytes, list[int]]


class Game:
    """A round, or a match under `scoring`. The same rules and seed give the same deals."""

    def __init__(self, rules: Rules | None = None, seed: int | None = None) -> None:
        rules = Rules() if rules is None else checked_rules(rules)
        self._set_up(rules, blank_state(rules))
        self._begin_round(engine.start_one(self._states, checked_seed(seed), self._legal))

    @classmethod
    def from_position(cls, rules: Rules, position: Mapping[str, Any]) -> Self:
        """A game from `hands`, `palettes`, `deck`, `rule`, `to_move` and any other keys of
        `position()`."""
        return cls.from_engine_state(rules, states_from(rules, position))

    @classmethod
    def from_engine_state(cls, rules: Rules, states: States) -> Self:
        """For compiled code: a game from an array of one state, which is not checked."""
        game = cls.__new__(cls)
        game._set_up(rules, states.tobytes())
        game._begin_round()
        return game

    def _set_up(self, rules: Rules, state: bytes) -> None:
        self.rules = rules
        self._rounds: list[_Round] = []
        self._legal = np.empty(MAX_LEGAL, _INT64)
        # The array of one state is a window on `_memory`, which is much quicker to copy.
        self._memory = bytearray(state)
        self._states: States = np.frombuffer(self._memory, STATE)

    def _begin_round(self, status: tuple[int, int, int] | None = None) -> None:
        self._actions: list[int] = []
        self._rounds.append((bytes(self._memory), self._actions))
        status = status or engine.refresh_one(self._states, self._legal)
        self._legal_count, self._to_move, self._phase = status

    @property
    def to_move(self) -> int:
        """The mover's seat. Once the game is over, the winner of its last round."""
        return self._to_move

    @property
    def over(self) -> bool:
        return self._phase == GAME_OVER

    @property
    def rounds(self) -> int:
        """How many rounds this game has begun."""
        return len(self._rounds)

    @property
    def scores(self) -> list[int]:
        return list(self._states[0]["scores"][: self.rules.players].tolist())

    @property
    def payoffs(self) -> list[float]:
        """Zero-sum: 1 for a sole winner. All zeros until the game is over."""
        if self._phase != GAME_OVER:
            return [0.0] * self.rules.players
        return list(engine.payoffs_one(self._states)[: self.rules.players])

    def legal_actions(self) -> list[int]:
        """The mover's legal actions in rising order; none once the game is over."""
        return list(self._legal[: self._legal_count].tolist())

    def step(self, action: int) -> None:
        """Play one action. The end of a round deals the next one, if the match goes on."""
        action = whole_number(action, "an action", 0, ACTIONS - 1)
        after = engine.play_one(self._states, action, self._legal, self._legal_count)
        if after[0] == REFUSED:
            reason = why_illegal(self.view(self._to_move), action)
            raise IllegalActionError(f"'{action_to_text(action)}' is not legal: {reason}")
        self._actions.append(action)
        self._legal_count, self._to_move, self._phase = after
        if self._phase == ROUND_OVER:
            engine.next_round_one(self._states)
            self._begin_round()

    def view(self, seat: int, round: int = -1) -> View:
        """All that this seat has seen, and nothing else: now, or at an earlier round's end."""
        seat = whole_number(seat, "seat", 0, self.rules.players - 1)
        opening, actions = self._round(round)
        views = np.frombuffer(bytearray(opening) * (len(actions) + 1), STATE)
        engine.replay_view(views, np.array(actions, _INT16), seat)
        return View(self.rules, seat, views, actions)

    def observe(self, seat: int) -> tuple[Floats, NDArray[np.int8]]:
        """The seat's observation and action mask, without the cost of a view."""
        if type(seat) is not int or not 0 <= seat < self.rules.players:
            seat = whole_number(seat, "seat", 0, self.rules.players - 1)
        observation, mask = np.empty(OBSERVATION_SIZE, _FLOAT32), np.empty(ACTIONS, _INT8)
        offered = self._legal_count if seat == self._to_move else 0
        engine.observe_with_mask(self._states, seat, observation, mask, self._legal, offered)
        return observation, mask

    def state(self) -> Floats:
        """The whole table, hidden cards included: for a central critic, never for a policy."""
        state = np.empty(GLOBAL_STATE_SIZE, _FLOAT32)
        engine.global_state_one(self._states, state)
        return state

    def position(self) -> Position:
        """The whole state, hidden cards included, as plain lists, strings and numbers."""
        return position_of(self._states[0])

    def opening(self, round: int = -1) -> Position:
        """The position before a round's first move."""
        opening, _ = self._round(round)
        return position_of(np.frombuffer(opening, STATE)[0])

    def replace_opening(self, position: Mapping[str, Any]) -> None:
        """Begin the round that has just been dealt from this position instead."""
        if self._actions:
            raise Red7Error("a round's opening can be replaced only before its first move")
        self._memory[:] = states_from(self.rules, position).tobytes()
        self._rounds.pop()
        self._begin_round()

    def _round(self, index: int) -> _Round:
        return self._rounds[whole_number(index, "round", -self.rounds, self.rounds - 1)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_states"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._states = np.frombuffer(self._memory, STATE)

    def __copy__(self) -> Self:
        # A shallow copy would share the state, and so play in the original's game.
        return copy.deepcopy(self)
