"""One game of Red7."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from red7_env.actions import action_to_text, checked_action
from red7_env.engine.dealing import conceal_all, start_game
from red7_env.engine.moves import next_round, payoff
from red7_env.engine.state import GAME_OVER, MAX_LEGAL, ROUND_OVER, STATE, State, States
from red7_env.engine.stepping import play_and_survey, survey
from red7_env.errors import IllegalActionError, checked_seed, whole_number
from red7_env.position import Position, position_of, states_from
from red7_env.refusal import why_illegal
from red7_env.rules import Rules, blank_states
from red7_env.view import Move, View


@dataclass
class RoundLog:
    """A round's moves, and the bytes of the engine state before the first and after each."""

    snapshots: list[bytes]
    moves: list[Move] = field(default_factory=list)

    def states(self) -> States:
        return np.frombuffer(bytearray().join(self.snapshots), STATE)


class Game:
    """A round, or a match under `scoring`. The same rules and seed give the same deals."""

    def __init__(self, rules: Rules | None = None, seed: int | None = None) -> None:
        rules = Rules() if rules is None else rules
        states = blank_states(rules, 1)
        start_game(states[0], checked_seed(seed))
        self._begin(rules, states)

    @classmethod
    def from_position(cls, rules: Rules, position: Mapping[str, Any]) -> Self:
        """A game from `hands`, `palettes`, `deck`, `rule`, `to_move` and any other keys of
        `position()`."""
        return cls._from_states(rules, states_from(rules, position))

    @classmethod
    def _from_states(cls, rules: Rules, states: States) -> Self:
        game = cls.__new__(cls)
        game._begin(rules, states)
        return game

    def _begin(self, rules: Rules, states: States) -> None:
        self.rules = rules
        self._rounds: list[RoundLog] = []
        self._legal_buffer = np.empty(MAX_LEGAL, np.int64)
        self._attach(bytearray(states.data))
        self._begin_round()

    def _attach(self, memory: bytearray) -> None:
        # The record is a window on `memory`, which is much quicker to copy than the record.
        self._memory = memory
        self._state: State = np.frombuffer(memory, STATE)[0]

    def _begin_round(self) -> None:
        self._rounds.append(RoundLog([bytes(self._memory)]))
        self._remember(*survey(self._state, self._legal_buffer))

    def _remember(self, legal_count: int, to_move: int, phase: int) -> None:
        self._legal: list[int] = self._legal_buffer[:legal_count].tolist()
        self._to_move = to_move
        self._phase = phase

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
        seats = range(self.rules.players)
        return [payoff(self._state, seat) if self.over else 0.0 for seat in seats]

    def legal_actions(self) -> list[int]:
        """The mover's legal actions in rising order; none once the game is over."""
        return self._legal.copy()

    def step(self, action: int) -> None:
        """Play one action. The end of a round deals the next one, if the match goes on."""
        action = checked_action(action)
        if action not in self._legal:
            reason = why_illegal(self.view(self._to_move), action)
            raise IllegalActionError(f"'{action_to_text(action)}' is not legal: {reason}")
        log = self._rounds[-1]
        log.moves.append(Move(self._to_move, action))
        self._remember(*play_and_survey(self._state, action, self._legal_buffer))
        log.snapshots.append(bytes(self._memory))
        if self._phase == ROUND_OVER:
            next_round(self._state)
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
        return {name: value for name, value in vars(self).items() if name != "_state"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._attach(self._memory)

    def __copy__(self) -> Self:
        # A shallow copy would share the table, and so play in the original's game.
        return copy.deepcopy(self)
