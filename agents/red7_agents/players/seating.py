"""A batch in which opponents hold some seats, and move by themselves."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from red7_agents.agent import Agent, legal_actions_of
from red7_env import Batch
from red7_env.engine import MAX_PLAYERS, Flags, Floats, Ints
from red7_env.indices import checked_rows

LEARNER = -1


@dataclass
class Lineup:
    agents: Mapping[int, Agent]
    """By their keys."""
    draw_seats: Callable[[Ints], Ints]
    """From the player counts of new games to `seats` for them."""
    locks: Mapping[int, "threading.Lock"] = field(default_factory=dict)
    """For agents that several threads share."""

    def actions(self, games: Batch, rows: Ints, keys: Ints) -> Ints:
        """In each row, the action of the agent with that key."""
        actions = np.empty(len(rows), np.int64)
        for key in np.unique(keys).tolist():
            with self.locks.get(key) or nullcontext():
                actions[keys == key] = legal_actions_of(self.agents[key], games, rows[keys == key])
        return actions


class SeatedBatch(Batch):
    """Every game waits for the learner: `step` also plays the opponents' replies.

    So an algorithm that was written for self-play learns from its own moves alone, unchanged.
    """

    seats: Ints
    """Shape (size, 4): `LEARNER`, or the key of an opponent."""
    lineup: Lineup

    @classmethod
    def of(cls, batch: Batch, lineup: Lineup, seats: Ints | None = None) -> Self:
        """The same games, not a copy. Without `seats` those are drawn, and opponents move."""
        seated = cls.__new__(cls)
        seated.__dict__ = batch.__dict__
        seated.lineup = lineup
        seated.seats = np.empty((batch.size, MAX_PLAYERS), np.int64) if seats is None else seats
        if seats is None:
            seated.seat_anew(np.arange(batch.size))
        return seated

    @property
    def unseated(self) -> Batch:
        """The same games, not a copy, with a `step` that plays one move."""
        plain = Batch.__new__(Batch)
        plain.__dict__ = self.__dict__
        return plain

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> tuple[Floats, Flags]:
        """The results are those of the game in which the learner moved, whoever ended it."""
        payoffs, ended = super().step(actions, rows)
        self._play_opponents(self._numbers(rows), payoffs, ended)
        return payoffs, ended

    def copy(self, rows: ArrayLike | None = None, *, autoreset: bool | None = None) -> Self:
        twin = super().copy(rows, autoreset=autoreset)
        twin.seats = self.seats[self._numbers(rows)]
        return twin

    def restart(self, rows: ArrayLike | None, starts: Any) -> None:
        super().restart(rows, starts)
        self.seat_anew(self._numbers(rows))

    def rewound(self, moves: int, rows: ArrayLike | None = None) -> Any:
        return self.unseated.rewound(moves, rows)

    def restored(self, logs: Any) -> Any:
        return self.unseated.restored(logs)

    @classmethod
    def concatenate(cls, batches: Sequence[Batch]) -> Any:
        return Batch.concatenate(batches)

    def seat_anew(self, rows: Ints) -> None:
        self._draw_seats(rows)
        payoffs = np.zeros((len(rows), self.final_scores.shape[1]), np.float32)
        self._play_opponents(rows, payoffs, np.zeros(len(rows), np.bool_))

    def movers(self, rows: Ints) -> Ints:
        """`LEARNER`, or the key of the opponent that is to move."""
        return np.asarray(self.seats[rows, self.to_move[rows]])

    def _play_opponents(self, rows: Ints, payoffs: Floats, ended: Flags) -> None:
        """Up to the learner's next move. Only its moves count as steps."""
        steps, live, just_ended = self.steps, np.arange(len(rows)), ended.copy()
        while True:
            if self.autoreset:
                self._draw_seats(rows[live[just_ended]])
            live = live[(self.legal_count[rows[live]] > 0) & (self.movers(rows[live]) != LEARNER)]
            if not len(live):
                break
            actions = self.lineup.actions(self.unseated, rows[live], self.movers(rows[live]))
            paid, just_ended = super().step(actions, rows[live])
            first = just_ended & ~ended[live]
            payoffs[live[first]], ended[live[first]] = paid[first], True
        self.steps = steps

    def _draw_seats(self, rows: Ints) -> None:
        self.seats[rows] = self.lineup.draw_seats(self.engine_views(rows)["players"])

    def _numbers(self, rows: ArrayLike | None) -> Ints:
        return np.arange(self.size) if rows is None else checked_rows(rows, self.size, False)
