"""A mixed strategy: one of several agents, for a whole game."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from red7_agents.agent import Agent, as_agent
from red7_env import Batch, Red7Error, Rules, View
from red7_env.engine import MAX_PLAYERS, SEED_MASK, Flags, Ints, derive
from red7_env.errors import checked_seed, weighted
from red7_env.indices import integers

_UNDRAWN = -1
_REMEMBERED_MOVES = 100_000


class Mixture(Agent):
    """Draws a member by weight at a seat's first move of a game, and plays as it to the end.

    In a `Batch` it knows a game by its row. Given views, it knows one by its own moves in the
    round. No view says which match a new round belongs to, so matches must come one at a time.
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
        self._in_batch = WeakKeyDictionary[object, Ints]()
        self._of_move: dict[tuple[View, int], int] = {}
        self._of_seat: dict[int, tuple[View, int]] = {}  # the latest view, and who answered it

    def __repr__(self) -> str:
        pairs = zip(self.members, self.weights, strict=True)
        return f"{type(self).__name__}({', '.join(f'{it!r}: {share:g}' for it, share in pairs)})"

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
        earlier = _own_moves(view)
        if view.rules.scoring:
            number = self._member_in_match(view, [then for then, _ in earlier])
        else:
            number = self._of_move.get(earlier[-1]) if earlier else None
        number = int(self._draw(1)[0]) if number is None else number
        action = self.members[number].act(view)
        if len(self._of_move) == _REMEMBERED_MOVES:
            del self._of_move[next(iter(self._of_move))]
        self._of_move[view, action], self._of_seat[view.seat] = number, (view, number)
        return action

    def act_batch(self, batch: Batch) -> Ints:
        return self._by_rows(batch, partial(self._act_in_rows, batch))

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

    def _member_in_match(self, view: View, earlier: list[View]) -> int | None:
        """None at the seat's first move of a match."""
        if view.seat not in self._of_seat or not (view.round or earlier):
            return None
        latest, number = self._of_seat[view.seat]
        goes_on = view.round > latest.round and {*view.scored} >= {*latest.scored}
        if goes_on or latest in (*earlier, view):
            return number
        # The others may have folded each round so far before this seat's turn.
        if (
            not earlier
            and len(view.scored) == view.round
            and sum(view.scores) == view.scores[view.seat]
        ):
            return None
        raise Red7Error(
            "given views, a Mixture plays one match at a time: make one for each, or use a Batch"
        )

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        origin, seats = batch.origin, batch.to_move[rows]
        if origin not in self._in_batch:
            self._in_batch[origin] = np.full((origin.size, MAX_PLAYERS), _UNDRAWN)
        drawn, places = self._in_batch[origin], (batch.origin_rows[rows], seats)
        numbers, actions = drawn[places], np.empty(len(rows), np.int64)
        fresh = (numbers == _UNDRAWN) | _is_first_move(batch, rows)
        numbers[fresh] = self._draw(int(fresh.sum()))
        drawn[places] = numbers
        for number in np.unique(numbers):
            own = rows[numbers == number]
            chosen = self.members[number].act_batch(batch.for_agent(own))
            actions[numbers == number] = integers(chosen, len(own), "its actions")
        return actions

    def _draw(self, count: int) -> Ints:
        return self._random.choice(len(self.members), count, p=self.weights)

    def _next_seed(self) -> int:
        return int(self._random.integers(SEED_MASK))


def pure_strategies(agent: Any, weight: float = 1.0) -> Iterator[tuple[Agent, float]]:
    """The members of a mixture with their chances, however deeply nested; or any other agent."""
    if type(agent).act_batch is not Mixture.act_batch:  # a subclass may play otherwise
        yield agent, weight
        return
    for member, share in zip(agent.members, agent.weights, strict=True):
        yield from pure_strategies(member, weight * share) if share else ()


def _own_moves(view: View) -> list[tuple[View, int]]:
    moves = enumerate(view.history)
    return [(view.rewound(index), move.action) for index, move in moves if move.seat == view.seat]


def _is_first_move(batch: Batch, rows: Ints) -> Flags:
    views, _, ends = batch.engine_histories(rows)
    game = np.arange(len(rows)).repeat(np.diff(ends, prepend=0))
    own_turns = np.bincount(game, views["to_move"] == batch.to_move[rows][game])
    return np.asarray((own_turns == 1) & (views["round"][ends - 1] == 0))
