"""Thousands of games, stepped together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from red7_env import engine
from red7_env.engine import (
    ACTIONS,
    GAME_OVER,
    GLOBAL_STATE_SIZE,
    INFORMATION_STATE_SIZE,
    MAX_LEGAL,
    MAX_ROUND_MOVES,
    OBSERVATION_SIZE,
    STATE,
    Flags,
    Floats,
    Ints,
    States,
)
from red7_env.errors import Red7Error, checked_seed, quote, true_or_false, whole_number, within
from red7_env.game import Game
from red7_env.indices import checked_rows, integers
from red7_env.notation.json_text import listed
from red7_env.notation.position import position_of, states_from
from red7_env.possible_opening import possible_opening
from red7_env.rules import Rules, blank_states
from red7_env.view import View

MAX_SIZE = 2_000_000

_FIRST_LOG_WIDTH = 16
# The arrays that hold a row for each game. engine/stepping.py says how they make a history.
_ROW_ARRAYS = (
    *("_states", "_starts", "_log", "_lengths", "_setting_of"),
    *("_legal", "_legal_count", "_to_move", "_final_scores"),
)

Start = int | Mapping[str, Any]


@dataclass(eq=False)
class Origin:
    """Stands for a batch, so that an agent can know a game again without seeing its cards."""

    size: int


class Batch:
    """`size` independent games. With `autoreset`, a finished game deals itself again.

    The public arrays describe each game for its mover. `step` overwrites them in place, so copy
    what you keep. `step` releases the GIL. Wherever a method takes `rows`, they are row numbers
    or a mask, and the default is all.
    """

    def __init__(
        self, rules: Rules, size: int, seed: int | None = None, *, autoreset: bool = True
    ) -> None:
        size = whole_number(size, "size", 1, MAX_SIZE)
        self._states = blank_states(rules, size)
        self._starts = blank_states(rules, size)
        self._log = np.zeros((size, _FIRST_LOG_WIDTH), np.int16)
        self._lengths, self._setting_of, self._legal_count, self._to_move = np.zeros(
            (4, size), np.int64
        )
        self._legal = np.empty((size, MAX_LEGAL), np.int64)
        self._final_scores = np.zeros((size, rules.players), np.int64)
        self._settings: tuple[Rules, ...] = (rules,)
        self._concealed = False
        self._begin(true_or_false(autoreset, "autoreset"))
        self.restart(None, engine.derived_seeds(checked_seed(seed), size))

    def _begin(self, autoreset: bool) -> None:
        self.autoreset = autoreset
        self.steps = 0
        self._all_rows = self.origin_rows = np.arange(len(self._states))
        self.origin = Origin(len(self._states))
        self._observations: Floats = np.empty((0, OBSERVATION_SIZE), np.float32)

    @classmethod
    def _like(cls, model: "Batch") -> Self:
        """The model's attributes, whose row arrays the caller replaces."""
        twin = cls.__new__(cls)
        vars(twin).update(vars(model))
        return twin

    @classmethod
    def from_engine_states(cls, rules: Rules, states: States) -> Self:
        """For compiled code: a batch without autoreset, of whole states that are not checked."""
        batch = cls(rules, 1, seed=0, autoreset=False).copy(np.zeros(len(states), np.int64))
        for target in (batch._states, batch._starts):
            engine.copy_games(states, target, batch._all_rows)
        batch._refresh(batch._all_rows)
        return batch

    @classmethod
    def from_view(cls, view: View) -> Self:
        """One concealed game with the mover's view and its history. `copy` and `resample` it."""
        if not isinstance(view, View) or not view.legal_actions():
            raise Red7Error(f"a batch is made from the mover's view, not {quote(view)}")
        batch = cls.from_engine_states(view.rules, possible_opening(view.engine_views(), view.seat))
        for _, action in view.history:
            batch.step([action])
        return batch.conceal()

    def __copy__(self) -> Self:
        # A shallow copy would share its games with the original.
        return self.copy()

    @classmethod
    def concatenate(cls, batches: Sequence["Batch"]) -> Self:
        """A copy of all their games as one batch. They may have different rules."""
        if not listed(batches) or not all(isinstance(part, Batch) for part in batches):
            raise Red7Error(f"expected a list of batches, not {quote(batches)}")
        joined = cls._like(batches[0])
        for name in _ROW_ARRAYS:
            setattr(joined, name, _stacked([getattr(part, name) for part in batches]))
        every = tuple(dict.fromkeys(rules for part in batches for rules in part._settings))
        renumbered = [np.take([*map(every.index, b._settings)], b._setting_of) for b in batches]
        joined._settings, joined._setting_of = every, np.concatenate(renumbered)
        joined._concealed = any(part.concealed for part in batches)
        joined._begin(joined.autoreset)
        return joined

    @property
    def size(self) -> int:
        return len(self._states)

    @property
    def settings(self) -> tuple[Rules, ...]:
        """The rules in use. There are several only after `concatenate`."""
        if len(self._settings) == 1 or not self.size:
            return self._settings
        return tuple(self._settings[number] for number in np.unique(self._setting_of))

    @property
    def rules(self) -> Rules:
        rules, *others = self.settings
        if others:
            raise Red7Error("this batch mixes settings: use rules_of(row) or settings")
        return rules

    def rules_of(self, row: int) -> Rules:
        return self._settings[int(self._setting_of[self._row(row)])]

    @property
    def observations(self) -> Floats:
        """Shape (size, OBSERVATION_SIZE). It is kept up to date from its first use on."""
        if not len(self._observations):
            self._observations = self.observe()
        return self._observations

    @property
    def legal(self) -> Ints:
        """Shape (size, 57): action ids in rising order, padded with -1."""
        return _read_only(self._legal)

    @property
    def legal_count(self) -> Ints:
        """Zero for a finished game."""
        return _read_only(self._legal_count)

    @property
    def to_move(self) -> Ints:
        return _read_only(self._to_move)

    @property
    def final_scores(self) -> Ints:
        """Shape (size, players): the scores of the last game that ended in each row."""
        return _read_only(self._final_scores)

    @property
    def concealed(self) -> bool:
        return self._concealed

    def step(self, actions: ArrayLike, rows: ArrayLike | None = None) -> tuple[Floats, Flags]:
        """Play one action in each game, or none at all if any is illegal.

        Returns the payoffs, shape (games, players) and zero for games that go on, and which
        games ended. A game that was over already stays so, whatever its action.
        """
        self._check_open("step")
        rows = self._rows(rows, distinct=True)
        given = integers(actions, len(rows), "actions")
        checked = given.astype(np.int64, order="C")
        index = engine.first_illegal(rows, checked, self._legal, self._legal_count)
        if index >= 0:
            with within(f"game {rows[index]}"):  # a copy of that game knows the reason
                self.game(rows[index]).step(given[index])
        payoffs = np.zeros((len(rows), self._final_scores.shape[1]), np.float32)
        ended = np.zeros(len(rows), np.bool_)
        longest = engine.step_games(
            *(self._states, self._starts, self._log, self._lengths, rows, checked),
            *(bool(self.autoreset), payoffs, ended, self._final_scores),
        )
        if longest == self._log.shape[1]:
            self._log = np.pad(self._log, [(0, 0), (0, longest)])
        self.steps += len(rows)
        self._refresh(rows)
        return payoffs, ended

    def observe(self, rows: ArrayLike | None = None, seats: ArrayLike | None = None) -> Floats:
        """Fresh observations: the movers', or those of one seat for each row."""
        rows = self._rows(rows)
        out = np.empty((len(rows), OBSERVATION_SIZE), np.float32)
        engine.observe_games(self._states, rows, self._seats(rows, seats), out)
        return out

    def information_states(
        self, rows: ArrayLike | None = None, seats: ArrayLike | None = None
    ) -> Floats:
        """As `observe`, but with the whole round in order."""
        rows = self._rows(rows)
        out = np.empty((len(rows), INFORMATION_STATE_SIZE), np.float32)
        history = self._starts, self._log, self._lengths
        engine.recall_games(*history, rows, self._seats(rows, seats), _new_history(), out)
        return out

    def action_masks(self, rows: ArrayLike | None = None) -> NDArray[np.int8]:
        """Shape (games, 2550): 1 for each of the mover's legal actions."""
        rows = self._rows(rows)
        masks = np.zeros((len(rows), ACTIONS), np.int8)
        engine.mark_actions(self._legal, rows, masks)
        return masks

    def states(self, rows: ArrayLike | None = None) -> Floats:
        """The whole tables, hidden cards included: for a central critic, never for a policy."""
        self._check_open("states")
        rows = self._rows(rows)
        out = np.empty((len(rows), GLOBAL_STATE_SIZE), np.float32)
        engine.global_states(self._states, rows, out)
        return out

    def view(self, row: int) -> View:
        """What this row's mover has seen."""
        row, views = self._row(row), _new_history()
        moves = engine.trace_game(self._starts, self._log, self._lengths, row, views)
        views, seat = views.take(np.arange(moves + 1)), int(self._to_move[row])
        engine.conceal_all(views, seat)
        return View(self.rules_of(row), seat, views, self._moves(row)[self._lengths[row] - moves :])

    def engine_views(self, rows: ArrayLike | None = None) -> States:
        """For compiled code: each game's engine state, with what its mover has not seen wiped."""
        rows = self._rows(rows)
        views = np.empty(len(rows), STATE)
        engine.movers_views(self._states, rows, views)
        return views

    def engine_histories(
        self, rows: ArrayLike | None = None
    ) -> tuple[States, NDArray[np.int16], Ints]:
        """For compiled code: each mover's `View.engine_views()`, end to end; the action played in
        each of those, or -1 in the present one; and where each game's part ends."""
        rows = self._rows(rows)
        room = int(self._lengths[rows].sum()) + len(rows)
        views, actions = np.empty(room, STATE), np.empty(room, np.int16)
        ends = np.empty(len(rows), np.int64)
        engine.movers_histories(self._starts, self._log, self._lengths, rows, views, actions, ends)
        size = ends.max(initial=0)
        # A copy, since earlier rounds were traced in the room that is left, and not concealed.
        return views.take(np.arange(size)) if size < room else views, actions[:size], ends

    def game(self, row: int) -> Game:
        """A copy of this row as a `Game`, with its history."""
        self._check_open("game")
        row = self._row(row)
        game = Game.from_engine_state(self.rules_of(row), self._starts[row : row + 1])
        for action in self._moves(row):
            game.step(action)
        return game

    def copy(self, rows: ArrayLike | None = None, *, autoreset: bool | None = None) -> Self:
        """A batch of these games, with their histories and futures. A row may come many times."""
        rows, twin = self._rows(rows), self._like(self)
        for name in _ROW_ARRAYS:
            setattr(twin, name, getattr(self, name).take(rows, axis=0))
        twin._begin(self.autoreset if autoreset is None else true_or_false(autoreset, "autoreset"))
        return twin

    def for_agent(self, rows: ArrayLike | None = None) -> Self:
        """A concealed copy, whose `origin` and `origin_rows` say which games these are."""
        twin = self.copy(rows).conceal()
        twin.origin, twin.origin_rows = self.origin, self.origin_rows[self._rows(rows)]
        return twin

    def rewound(self, moves: int, rows: ArrayLike | None = None) -> Self:
        """A batch of these games as they were after their first `moves` moves."""
        self._check_open("rewound")
        twin = self.copy(rows)
        log = twin._log[:, : whole_number(moves, "moves", 0, twin._lengths.min(initial=2**62))]
        engine.copy_games(twin._starts, twin._states, twin._all_rows)
        twin._lengths[:] = 0
        twin._refresh(twin._all_rows)
        for actions in log.T:
            twin.step(actions)
        twin.steps = 0
        return twin

    def conceal(self) -> Self:
        """Show only what each mover has seen, until `resample`. Returns this batch."""
        self._concealed = True
        return self

    def resample(self, seed: int | None = None) -> Self:
        """Deal what each mover has not seen afresh, uniformly. Returns this batch.

        Each game keeps the moves of its present round, and nothing from earlier ones.
        """
        history = self._starts, self._log, self._lengths
        engine.resample_games(self._states, *history, checked_seed(seed), _new_history())
        self._concealed = False
        return self

    def restart(self, rows: ArrayLike | None, starts: Sequence[Start] | Ints) -> None:
        """Begin new games: for each row a seed, as `Game` takes it, or a position."""
        self._check_open("restart")
        rows = self._rows(rows, distinct=True)
        seeds, positions = self._checked_starts(rows, starts)
        engine.deal_games(self._states, rows, seeds)
        for row, state in positions.items():
            self._states[row] = state[0]
        engine.copy_games(self._states, self._starts, rows)
        self._lengths[rows] = 0
        self._refresh(rows)

    def logs(self) -> list[dict[str, Any]]:
        """Each game as plain data: its `start`, a seed or a position, and its `moves`."""
        self._check_open("logs")
        dealt, seeds = self._starts.take(self._all_rows), self._starts["seed"].copy()
        engine.deal_games(dealt, self._all_rows, seeds)
        starts = seeds.tolist()
        for row in np.flatnonzero(dealt != self._starts):
            starts[row] = position_of(self._starts[row])
        return [{"start": start, "moves": self._moves(row)} for row, start in enumerate(starts)]

    def restored(self, logs: Iterable[Mapping[str, Any]]) -> Self:
        """A batch like this one, with the games of `logs`. Every move is checked."""
        try:
            logs = list(logs)
            starts, moves = [log["start"] for log in logs], [listed(log["moves"]) for log in logs]
        except (KeyError, TypeError, IndexError):
            raise Red7Error("each game's log needs a 'start' and 'moves'") from None
        twin, lengths = self.copy(autoreset=False), np.array([*map(len, moves)], np.int64)
        twin.restart(None, starts)
        for step in range(lengths.max(initial=0)):
            rows = np.flatnonzero(lengths > step)
            if not twin.legal_count[rows].all():
                raise Red7Error("a game's log goes on after the game is over")
            twin.step([moves[row][step] for row in rows], rows)
        if self.autoreset and not twin.legal_count.all():
            raise Red7Error("a game's log has reached its end, which autoreset never leaves")
        return twin.copy(autoreset=self.autoreset)

    def _checked_starts(
        self, rows: Ints, starts: Sequence[Start] | Ints
    ) -> tuple[Ints, dict[int, States]]:
        """A seed for each row, and the states of the rows that have a position instead."""
        if isinstance(starts, np.ndarray) and starts.dtype == np.int64 and (starts >= 0).all():
            return integers(starts, len(rows), "starts").astype(np.int64), {}
        if not isinstance(starts, Sequence | np.ndarray) or np.shape(rows) != (len(starts),):
            raise Red7Error(f"starts must be {len(rows)} seeds or positions, not {quote(starts)}")
        seeds, positions = np.zeros(len(rows), np.int64), {}
        for index, (row, start) in enumerate(zip(rows.tolist(), starts, strict=True)):
            with within(f"game {row}"):
                if not isinstance(start, Mapping):
                    seeds[index] = checked_seed(start)
                    continue
                positions[row] = states_from(self.rules_of(row), start)
                if positions[row][0]["phase"] == GAME_OVER:
                    raise Red7Error("position: the game is over, so none can start there")
        return seeds, positions

    def _refresh(self, rows: Ints) -> None:
        refreshed = self._legal, self._legal_count, self._to_move, self._observations
        engine.refresh_games(self._states, rows, *refreshed)

    def _moves(self, row: int) -> list[int]:
        return list(self._log[row, : self._lengths[row]].tolist())

    def _row(self, row: int) -> int:
        return whole_number(row, "a row", -self.size, self.size - 1) % self.size

    def _rows(self, rows: ArrayLike | None, distinct: bool = False) -> Ints:
        return self._all_rows if rows is None else checked_rows(rows, self.size, distinct)

    def _seats(self, rows: Ints, seats: ArrayLike | None) -> Ints:
        if seats is None:
            return self._to_move[rows]
        self._check_open("another seat's observation")
        chosen = integers(seats, len(rows), "seats").astype(np.int64)
        if ((chosen < 0) | (chosen >= self._states["players"][rows])).any():
            raise Red7Error(f"seats must count from 0 and be at the table, not {quote(seats)}")
        return chosen

    def _check_open(self, wanted: str) -> None:
        if self._concealed:
            raise Red7Error(f"{wanted} needs the hidden cards, but this batch is concealed")


def _new_history() -> States:
    return np.empty(MAX_ROUND_MOVES + 1, STATE)


def _stacked(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """The arrays end to end, with narrower ones padded by zeros."""
    if arrays[0].ndim == 2:
        width = max(array.shape[1] for array in arrays)
        arrays = [np.pad(array, [(0, 0), (0, width - array.shape[1])]) for array in arrays]
    return np.concatenate(arrays, dtype=arrays[0].dtype)


def _read_only(array: Ints) -> Ints:
    """Compiled code trusts these arrays, so callers must not be able to change them."""
    window = array.view()
    window.flags.writeable = False
    return window
