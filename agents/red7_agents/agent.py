"""What every agent can do, and the one rule for which of its methods plays.

An agent can give moves through `act`, `act_many` or `act_batch`. The one that is defined latest
plays: on the instance, and then in the order of inheritance. Among those of one class, the
quickest does.
"""

import copy
import pkgutil
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from red7_agents import interrupts
from red7_env import Batch, Red7Error, Rules, View
from red7_env.engine import Ints, derive
from red7_env.errors import checked_seed, quote, within
from red7_env.indices import integers

NO_ACTION = -1


class Agent(ABC):
    """A player. It sees only its seat's view."""

    policy_samples = 200
    """How many moves `probabilities` asks for. An agent that never varies needs only 1."""
    may_resign = True
    """Whether it might fold and lose while it has a move. False speeds up `exploitability`."""
    reads_seat = True
    """Whether its seat's number might change its play. False halves that work."""

    # The methods that give moves, and those that give their chances, quickest first.
    _ways_to_act: tuple[str, ...] = ("act_batch", "act_many", "act")
    _ways_to_state: tuple[str, ...] = ("probabilities_batch", "probabilities")

    @abstractmethod
    def act(self, view: View) -> int:
        """A legal action for the seat that is to move."""

    def act_many(self, views: Iterable[View]) -> list[int]:
        """One action for each view. Override this to batch the work."""
        actions = []
        for view in views:
            interrupts.check()
            actions.append(self.act(view))
        return actions

    def act_batch(self, batch: Batch) -> Ints:
        """One action for each row, from its mover's view; -1 for a game that is over."""
        self._check_batch(batch)
        actions, rows = np.full(batch.size, NO_ACTION), np.flatnonzero(batch.legal_count)
        if len(rows):
            actions[rows] = self._act_in_rows(batch, rows)
        return actions

    def act_dispatched(self, view: View) -> int:
        """For single games: one action, by whichever method plays."""
        if self._latest("act", *self._ways_to_act) == "act":
            return self.act(view)
        return self._act_on_copies(view, 1)[0]

    def act_concealed(self, batch: Batch, rows: Ints) -> Ints:
        """For matches and training: the same, in these unfinished games."""
        if self._latest(*self._ways_to_act) == "act_batch":
            return self.act_batch(batch.copy(rows).conceal())
        return self._act_in_rows(batch, rows)  # this looks only at views, so needs no copy

    def probabilities(self, view: View) -> dict[int, float]:
        """For each legal action, the chance that `act` returns it.

        This estimate is from `policy_samples` moves. An agent that knows better overrides it.
        """
        self._check_view(view)
        counts = Counter(map(int, self._act_on_copies(view, self.policy_samples)))
        chances = {action: counts.pop(action, 0) for action in view.legal_actions()}
        if counts:
            raise Red7Error(f"agent {type(self).__name__} chose {min(counts)}, which is not legal")
        return {action: count / self.policy_samples for action, count in chances.items()}

    def probabilities_batch(self, batch: Batch) -> NDArray[np.float64]:
        """`probabilities` for each row's mover, laid out like `batch.legal` and padded with 0."""
        self._check_batch(batch)
        matrix = np.zeros(batch.legal.shape)
        for row in np.flatnonzero(batch.legal_count).tolist():
            interrupts.check()
            view = batch.view(row)
            chances = _in_order(self.probabilities(view), view.legal_actions())
            matrix[row, : len(chances)] = chances
        return matrix

    def check_rules(self, rules: Rules) -> None:  # noqa: B027 (most agents play every setting)
        """Raise `Red7Error` if this agent cannot play this setting."""

    def with_seed(self, seed: int) -> Self:
        """A twin whose generators, and those of the agents that it holds, start from this seed.

        An agent that has no such attribute gives itself.
        """
        fresh: dict[str, Any] = {}
        for name, value in vars(self).items():
            own = derive(checked_seed(seed), len(fresh)) if fresh else seed
            if isinstance(value, np.random.Generator):
                fresh[name] = np.random.default_rng(own)
            elif isinstance(value, random.Random):
                fresh[name] = random.Random(own)
            elif isinstance(value, Agent) and (held := value.with_seed(own)) is not value:
                fresh[name] = held
        twin = copy.copy(self) if fresh else self
        vars(twin).update(fresh)
        return twin

    def is_current(self, name: str, *others: str) -> bool:
        """Whether this member describes the agent: no method that plays, nor `others`, is later."""
        owner = self._namespaces()[depth := self._depth(name)]
        if getattr(owner, "act", None) is Agent.act:  # it leaves all play to its subclasses
            return owner is not Agent
        return depth <= min(map(self._depth, self._ways_to_act + others))

    def stated_policy(self) -> Callable[[Batch], Any] | None:
        """Its `probabilities_batch`, unless that would only be an estimate from sampling."""
        way = self._latest(*self._ways_to_state)
        if not self.is_current(way) or getattr(self, way) == Agent.probabilities.__get__(self):
            return None
        if way == "probabilities":
            return partial(Agent.probabilities_batch, self)
        return self.probabilities_batch

    def _namespaces(self) -> tuple[Any, ...]:
        return self, *type(self).__mro__

    def _depth(self, name: str) -> int:
        spaces = enumerate(self._namespaces())
        return next((depth for depth, space in spaces if name in space.__dict__), 0)

    def _latest(self, *names: str) -> str:
        for space in self._namespaces():
            defined = space.__dict__
            for name in names:
                if name in defined:
                    return name
        return names[0]

    def _act_on_copies(self, view: View, count: int) -> list[int]:
        if self._latest(*self._ways_to_act) == "act_batch":
            return [*map(int, self.act_batch(Batch.from_view(view).copy([0] * count)))]
        return self._act_on_views([view] * count)

    def _act_on_views(self, views: list[View]) -> list[int]:
        if self._latest("act_many", "act") == "act":
            return Agent.act_many(self, views)
        return self.act_many(views)

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        view_of = cache(batch.view)  # sampling asks for one row many times
        actions = self._act_on_views([*map(view_of, rows.tolist())])
        return integers(actions, len(rows), "its actions").astype(np.int64)

    def _check_batch(self, batch: Batch) -> None:
        if not isinstance(batch, Batch):
            raise Red7Error(f"for many games an agent takes a red7_env.Batch, not {quote(batch)}")
        for rules in batch.settings:
            self.check_rules(rules)

    def _check_view(self, view: View) -> None:
        check_movers_view(view)
        self.check_rules(view.rules)


def as_agent(entry: object, seed: int | None, model: Any = None) -> Agent:
    """An agent as it is, or the one of this name. The registry is above all agents."""
    if isinstance(entry, Agent):
        return entry
    agent: Agent = pkgutil.resolve_name("red7_agents.registry:load")(entry, seed, model=model)
    return agent


def legal_actions_of(agent: Agent, games: Batch, rows: Ints) -> Ints:
    """Its actions in these rows, or an error that names it."""
    with within(f"agent {type(agent).__name__}"):
        actions = integers(agent.act_concealed(games, rows), len(rows), "its actions")
        if not ((games.legal[rows] == actions[:, None]).any(1) & (actions >= 0)).all():
            games.copy(rows).step(actions)  # this names the reason
    return actions.astype(np.int64)


def _in_order(chances: Any, legal: list[int]) -> list[float]:
    try:
        others = dict(chances)
        ordered = [float(others.pop(action, 0)) for action in legal]
        illegal = [action for action, chance in others.items() if chance]
    except (TypeError, ValueError):
        raise Red7Error(
            f"probabilities must map actions to chances, not {quote(chances)}"
        ) from None
    if illegal:
        raise Red7Error(f"its probabilities include {quote(illegal[0])}, which is not legal")
    return ordered


def check_movers_view(view: View) -> None:
    if not isinstance(view, View):
        raise Red7Error(f"an agent takes game.view(game.to_move), not {quote(view)}")
    if view.over:
        raise Red7Error("the game is over, so there is no move to choose")
    if view.seat != view.to_move:
        raise Red7Error(f"this is seat {view.seat}'s view, but seat {view.to_move} is to move")
