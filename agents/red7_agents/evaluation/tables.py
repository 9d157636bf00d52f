"""Games in progress, held as `Game` objects or, for speed, as an array of engine states."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import Agent, BatchAgent
from red7_env import OBSERVATION_SIZE, Game, Red7Error, Rules
from red7_env.engine.dealing import movers_views
from red7_env.engine.state import MAX_LEGAL, STATE, Floats, Ints, States
from red7_env.engine.stepping import first_illegal, step_games, survey_games
from red7_env.errors import quote

Flags = NDArray[np.bool_]


@dataclass
class Side:
    """An agent, the name that messages give it, and the time that it has taken."""

    agent: Agent
    name: str
    moves: int = 0
    seconds: float = 0.0

    @property
    def seconds_per_move(self) -> float | None:
        return self.seconds / self.moves if self.moves else None

    def ask(self, choose: Callable[[Any], Any], views: Sequence[object] | States) -> Any:
        """Time one of the agent's methods, and check that it answers once for each view."""
        start = time.perf_counter()
        actions = choose(views)
        self.seconds += time.perf_counter() - start
        self.moves += len(views)
        if not hasattr(actions, "__len__") or len(actions) != len(views):
            raise Red7Error(
                f"agent {self.name} must return {len(views)} actions, not {quote(actions)}"
            )
        return actions

    def play(self, game: Game, action: int) -> None:
        try:
            game.step(action)
        except Red7Error as error:
            raise type(error)(f"agent {self.name} chose an illegal action: {error}") from None


class Tables(Protocol):
    """A row of games. The others keep their order when some leave."""

    def add(self, dealt: States) -> None:
        """Start these games at the end of the row."""

    def to_move(self) -> Ints: ...

    def move(self, side: Side, rows: Ints) -> None:
        """Let this side act in these games."""

    def finish_step(self, numbers: Ints) -> tuple[Flags, Floats]:
        """Once each game has its action: which ended, and their payoffs. Those leave the row."""


class GameTables:
    """Serves any agent, and hands each finished game, with its number, to `keep`."""

    def __init__(self, rules: Rules, keep: Callable[[int, Game], None] | None) -> None:
        self._rules = rules
        self._keep = keep
        self._games: list[Game] = []

    def add(self, dealt: States) -> None:
        self._games += [Game(self._rules, seed) for seed in dealt["seed"].tolist()]

    def to_move(self) -> Ints:
        return np.array([game.to_move for game in self._games], np.int64)

    def move(self, side: Side, rows: Ints) -> None:
        games = [self._games[row] for row in rows]
        actions = side.ask(side.agent.act_many, [game.view(game.to_move) for game in games])
        for game, action in zip(games, actions, strict=True):
            side.play(game, action)

    def finish_step(self, numbers: Ints) -> tuple[Flags, Floats]:
        ended = np.array([game.over for game in self._games], np.bool_)
        rows = np.flatnonzero(ended)
        payoffs = np.array([self._games[row].payoffs for row in rows], np.float32)
        if self._keep:
            for row in rows:
                self._keep(int(numbers[row]), self._games[row])
        self._games = [game for game in self._games if not game.over]
        return ended, payoffs.reshape(-1, self._rules.players)


class StateTables:
    """Serves `BatchAgent`s, in up to `size` games, with no Python work for each game."""

    def __init__(self, rules: Rules, size: int) -> None:
        self._rules = rules
        self._states: States = np.empty(0, STATE)
        self._observations = np.empty((size, OBSERVATION_SIZE), np.float32)
        self._legal = np.empty((size, MAX_LEGAL), np.int64)
        self._legal_count = np.empty(size, np.int64)
        self._to_move = np.empty(size, np.int64)
        self._actions = np.empty(size, np.int64)

    def add(self, dealt: States) -> None:
        self._states = np.concatenate([self._states, dealt], dtype=STATE)

    def to_move(self) -> Ints:
        survey_games(
            self._states, self._observations, self._legal, self._legal_count, self._to_move
        )
        return self._to_move[: len(self._states)]

    def move(self, side: Side, rows: Ints) -> None:
        states = self._states.take(rows)
        views = np.empty_like(states)
        movers_views(states, views)
        self._actions[rows] = side.ask(cast(BatchAgent, side.agent)._choose, views)
        index = first_illegal(self._actions[rows], self._legal[rows])
        if index >= 0:  # a copy of that game knows the reason
            game = Game._from_states(self._rules, states[index : index + 1])
            side.play(game, int(self._actions[rows[index]]))

    def finish_step(self, numbers: Ints) -> tuple[Flags, Floats]:
        ended = np.zeros(len(self._states), np.bool_)
        payoffs = np.zeros((len(ended), self._rules.players), np.float32)
        step_games(self._states, self._actions, payoffs, ended)
        self._states = self._states.compress(~ended)
        return ended, payoffs[ended]
