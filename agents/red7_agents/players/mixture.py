"""A mixed strategy: one of several agents, for a whole game."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from red7_agents.agent import Agent, as_agent
from red7_env import Batch, Rules, View
from red7_env.engine import MAX_PLAYERS, SEED_MASK, Flags, Ints, derive
from red7_env.errors import checked_seed
from red7_env.indices import integers
from red7_env.weights import weighted

_UNDRAWN = -1
_REMEMBERED_MOVES = 100_000


class Mixture(Agent):
    """Draws a member by weight at a seat's first move of a game, and plays as it to the end.

    In a `Batch` it knows a game by its row. Given views, it knows one by its own moves in the
    round, and takes a new round to go on with the match that this seat last played.
    """

    def __init__(
        self, members: Mapping[Any, float] | Sequence[Any], seed: int | None = None
    ) -> None:
        entries, self.weights = weighted(members, "a mixture")
        self._random = np.random.default_rng(checked_seed(seed))
        self.members = [as_agent(entry, self._next_seed()) for entry in entries]
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_in_batch": None}  # weak references cannot be pickled

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """A copy remembers no game."""
        vars(self).update(attributes)
        self._in_batch = WeakKeyDictionary[Batch, Ints]()
        self._of_move: dict[tuple[View, int], int] = {}
        self._of_seat: dict[int, int] = {}

    def check_rules(self, rules: Rules) -> None:
        for member in self.members:
            member.check_rules(rules)

    def with_seed(self, seed: int) -> Self:
        twin = super().with_seed(seed)
        twin.members = [
            m.with_seed(derive(checked_seed(seed), ~n)) for n, m in enumerate(self.members)
        ]
        return twin

    def act(self, view: View) -> int:
        self._check_view(view)
        number = self._of_seat.get(view.seat) if view.round else None
        if earlier := _own_moves(view):
            number = self._of_move.get(earlier[-1], number)
        number = int(self._draw(1)[0]) if number is None else number
        action = self.members[number].act_dispatched(view)
        if len(self._of_move) == _REMEMBERED_MOVES:
            del self._of_move[next(iter(self._of_move))]
        self._of_move[view, action] = self._of_seat[view.seat] = number
        return action

    def probabilities(self, view: View) -> dict[int, float]:
        """Each member counts by its weight, and by its chance of this seat's moves in the round."""
        self._check_view(view)
        earlier = _own_moves(view)
        likelihoods = [
            math.prod(member.probabilities(then).get(action, 0) for then, action in earlier)
            for member in self.members
        ]
        posterior = np.multiply(self.weights, likelihoods)
        posterior = posterior / posterior.sum() if posterior.any() else np.array(self.weights)
        chances = [member.probabilities(view) for member in self.members]
        return {a: float(posterior @ [c.get(a, 0) for c in chances]) for a in view.legal_actions()}

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        if not _is_plain_mixture(self):
            return super()._act_in_rows(batch, rows)
        if batch not in self._in_batch:
            self._in_batch[batch] = np.full((batch.size, MAX_PLAYERS), _UNDRAWN)
        drawn, seats = self._in_batch[batch], batch.to_move[rows]
        numbers = drawn[rows, seats]
        fresh = (numbers == _UNDRAWN) | _is_first_move(batch, rows)
        numbers[fresh] = self._draw(int(fresh.sum()))
        drawn[rows, seats], actions = numbers, np.empty(len(rows), np.int64)
        for number in np.unique(numbers):
            own = rows[numbers == number]
            chosen = self.members[number].act_concealed(batch, own)
            actions[numbers == number] = integers(chosen, len(own), "its actions")
        return actions

    def _draw(self, count: int) -> Ints:
        return self._random.choice(len(self.members), count, p=self.weights)

    def _next_seed(self) -> int:
        return int(self._random.integers(SEED_MASK))


def pure_strategies(agent: Any, weight: float = 1.0) -> Iterator[tuple[Agent, float]]:
    """The members of a mixture with their chances, however deeply nested; or any other agent."""
    if not _is_plain_mixture(agent):
        yield agent, weight
        return
    for member, share in zip(agent.members, agent.weights, strict=True):
        yield from pure_strategies(member, weight * share) if share else ()


def _is_plain_mixture(agent: Agent) -> bool:
    return isinstance(agent, Mixture) and agent.is_current("_act_in_rows")


def _own_moves(view: View) -> list[tuple[View, int]]:
    moves = enumerate(view.history)
    return [(view.rewound(index), move.action) for index, move in moves if move.seat == view.seat]


def _is_first_move(batch: Batch, rows: Ints) -> Flags:
    views, _, ends = batch.engine_histories(rows)
    game = np.arange(len(rows)).repeat(np.diff(ends, prepend=0))
    own_turns = np.bincount(game, views["to_move"] == batch.to_move[rows][game])
    return np.asarray((own_turns == 1) & (views["round"][ends - 1] == 0))
