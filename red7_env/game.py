"""One game of Red7."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np

from red7_env.actions import action_to_text
from red7_env.engine.dealing import conceal_all
from red7_env.engine.solo import (
    REFUSED,
    next_round_solo,
    payoffs_solo,
    play_solo,
    start_solo,
    survey_solo,
)
from red7_env.engine.state import ACTIONS, GAME_OVER, MAX_LEGAL, ROUND_OVER, STATE, State, States
from red7_env.errors import IllegalActionError, checked_seed, whole_number
from red7_env.position import Position, position_of, states_from
from red7_env.refusal import why_illegal
from red7_env.rules import Rules, blank_states, checked_rules
from red7_env.view import Move, View

# Looking a move up is quicker than building it.
_move = cache(Move)


@lru_cache(maxsize=256)
def _blank_memory(rules: Rules) -> bytes:
    return blank_states(rules, 1).tobytes()


@dataclass
class RoundLog:
    """A round's moves, and the bytes of the engine state before the first and after each."""

    snapshots: list[bytes]
    moves: list[Move]

    def states(self) -> States:
        return np.frombuffer(bytearray().join(self.snapshots), STATE)


class Game:
    """A round, or a match under `scoring`. The same rules and seed give the same deals."""

    def __init__(self, rules: Rules | None = None, seed: int | None = None) -> None:
        rules = Rules() if rules is None else checked_rules(rules)
        self._attach(bytearray(_blank_memory(rules)))
        start_solo(self._table, checked_seed(seed))
        self._begin(rules)

    @classmethod
    def from_position(cls, rules: Rules, position: Mapping[str, Any]) -> Self:
        """A game from `hands`, `palettes`, `deck`, `rule`, `to_move` and any other keys of
        `position()`."""
        return cls._from_states(rules, states_from(rules, position))

    @classmethod
    def _from_states(cls, rules: Rules, states: States) -> Self:
        game = cls.__new__(cls)
        game._attach(bytearray(states.data))
        game._begin(rules)
        return game

    def _begin(self, rules: Rules) -> None:
        self.rules = rules
        self._rounds: list[RoundLog] = []
        self._legal_buffer = np.empty(MAX_LEGAL, np.int64)
        self._begin_round()

    def _attach(self, memory: bytearray) -> None:
        # The array of one state is a window on `memory`, which is much quicker to copy.
        self._memory = memory
        self._table: States = np.frombuffer(memory, STATE)

    @property
    def _state(self) -> State:
        return self._table[0]

    @property
    def _legal(self) -> list[int]:
        return list(self._legal_buffer[: self._legal_count].tolist())

    def _begin_round(self) -> None:
        self._rounds.append(RoundLog([bytes(self._memory)], []))
        self._legal_count, self._to_move, self._phase = survey_solo(self._table, self._legal_buffer)

    @property
    def to_move(self) -> int:
        """The mover's seat. Once the game is over, the winner of its last round."""
        return self._to_move

    @property
    def over(self) -> bool:
        return self._phase == GAME_OVER

    @property
    def scores(self) -> list[int]:
        return list(self._state["scores"][: self.rules.players].tolist())

    @property
    def payoffs(self) -> list[float]:
        """Zero-sum: 1 for a sole winner. All zeros until the game is over."""
        if self._phase != GAME_OVER:
            return [0.0] * self.rules.players
        return list(payoffs_solo(self._table)[: self.rules.players])

    def legal_actions(self) -> list[int]:
        """The mover's legal actions in rising order; none once the game is over."""
        return self._legal

    def step(self, action: int) -> None:
        """Play one action. The end of a round deals the next one, if the match goes on."""
        action = whole_number(action, "an action", 0, ACTIONS - 1)
        after = play_solo(self._table, action, self._legal_buffer, self._legal_count)
        if after[0] == REFUSED:
            reason = why_illegal(self.view(self._to_move), action)
            raise IllegalActionError(f"'{action_to_text(action)}' is not legal: {reason}")
        log = self._rounds[-1]
        log.moves.append(_move(self._to_move, action))
        log.snapshots.append(bytes(self._memory))
        self._legal_count, self._to_move, self._phase = after
        if self._phase == ROUND_OVER:
            next_round_solo(self._table)
            self._begin_round()

    def view(self, seat: int) -> View:
        """All that this seat has seen, and nothing else."""
        seat = whole_number(seat, "seat", 0, self.rules.players - 1)
        log = self._rounds[-1]
        states = log.states()
        conceal_all(states, seat)
        return View(self.rules, seat, states, tuple(log.moves))

    def position(self) -> Position:
        """The whole state, hidden cards included, as plain lists, strings and numbers."""
        return position_of(self._state)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_table"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._attach(self._memory)

    def __copy__(self) -> Self:
        # A shallow copy would share the table, and so play in the original's game.
        return copy.deepcopy(self)
