"""What every agent can do.

A class writes any of `act`, `act_many` and `act_batch`. When the class is made, it gets the others
in terms of those, so an inherited method never plays in place of an override.
"""

import copy
import pkgutil
import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Number
from pathlib import PurePath
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from red7_agents import interrupts
from red7_agents.imports import name_of
from red7_env import Batch, Red7Error, Rules, View
from red7_env.engine import Ints, derive
from red7_env.errors import checked_seed, quote, within
from red7_env.indices import integers

NO_ACTION = -1

_WAYS_TO_ACT = ("act", "act_many", "act_batch")
_WAYS_TO_STATE = ("probabilities", "probabilities_batch")
_CLAIMS = ("may_resign", "reads_seat")


class Agent(ABC):
    """A player. It sees only its seat's view."""

    policy_samples = 200
    """How many moves `probabilities` asks for. An agent that never varies needs only 1."""
    may_resign = True
    """Whether it might fold and lose while it has a move. False speeds up `exploitability`."""
    reads_seat = True
    """Whether its seat's number might change its play. False halves that work."""
    states_policy = False
    """Whether its class gives `probabilities` that are exact, and no estimate."""

    @abstractmethod
    def act(self, view: View) -> int:
        """A legal action for the seat that is to move."""

    def act_many(self, views: Iterable[View]) -> list[int]:
        """One action for each view. Override this to batch the work."""
        return _one_by_one(self.act, views)

    def act_batch(self, batch: Batch) -> Ints:
        """One action for each row, from its mover's view; -1 for a game that is over."""
        return self._by_rows(batch, lambda rows: self.act_many([*map(batch.view, rows)]))

    def probabilities(self, view: View) -> dict[int, float]:
        """For each legal action, the chance that `act` returns it.

        This estimate is from `policy_samples` moves. An agent that knows better overrides it.
        """
        self._check_view(view)
        counts = Counter(map(int, self.act_many([view] * self.policy_samples)))
        chances = {action: counts.pop(action, 0) for action in view.legal_actions()}
        if counts:
            raise Red7Error(f"agent {type(self).__name__} chose {min(counts)}, which is not legal")
        return {action: count / self.policy_samples for action, count in chances.items()}

    def probabilities_batch(self, batch: Batch) -> NDArray[np.float64]:
        """`probabilities` for each row's mover, laid out like `batch.legal` and padded with 0."""
        return self._chances_by_rows(batch, self.probabilities)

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

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        agent = super().__new__(cls)
        named = (f"{name}={_brief(it)}" for name, it in keywords.items() if name != "seed")
        vars(agent)["_made_from"] = ", ".join([*map(_brief, arguments), *named])
        return agent

    def __repr__(self) -> str:
        """A run tells its opponents apart by this."""
        return f"{type(self).__name__}({vars(self).get('_made_from', '')})"

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _WAYS_TO_ACT or name in _WAYS_TO_STATE:
            raise Red7Error(f"to change an agent's {name}, override it in a subclass")
        super().__setattr__(name, value)

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        player, stater = _first_with(cls, _WAYS_TO_ACT), _first_with(cls, _WAYS_TO_STATE)
        if player is cls or not issubclass(player, Agent):  # the latter is a mixin
            _complete(cls, player, _WAYS_TO_ACT)
            _drop_inherited(cls, player, (*_CLAIMS, *_WAYS_TO_STATE, "states_policy"))
        if stater is cls or not issubclass(stater, Agent):
            _complete(cls, stater, _WAYS_TO_STATE)
            _drop_inherited(cls, stater, _CLAIMS)
            cls.states_policy = vars(stater).get("probabilities") is not Agent.probabilities

    def _by_rows(self, batch: Batch, act: Callable[[Ints], Any]) -> Ints:
        self._check_batch(batch)
        actions, rows = np.full(batch.size, NO_ACTION), batch.legal_count.nonzero()[0]
        if len(rows):
            actions[rows] = integers(act(rows), len(rows), "its actions")
        return actions

    def _chances_by_rows(self, batch: Batch, state: Callable[[View], Any]) -> NDArray[np.float64]:
        self._check_batch(batch)
        matrix = np.zeros(batch.legal.shape)
        for row in np.flatnonzero(batch.legal_count).tolist():
            interrupts.check()
            view = batch.view(row)
            chances = _in_order(state(view), view.legal_actions())
            matrix[row, : len(chances)] = chances
        return matrix

    def _check_batch(self, batch: Batch) -> None:
        if not isinstance(batch, Batch):
            raise Red7Error(f"for many games an agent takes a red7_env.Batch, not {quote(batch)}")
        for rules in batch.settings:
            self.check_rules(rules)

    def _check_view(self, view: View) -> None:
        check_movers_view(view)
        self.check_rules(view.rules)


def _first_with(cls: type, names: Iterable[str]) -> type:
    return next(kind for kind in cls.__mro__ if vars(kind).keys() & {*names})


def _drop_inherited(cls: type, writer: type, names: Iterable[str]) -> None:
    """What a parent says of its own play does not hold for the play of `writer`."""
    for name in names:
        source: Any = _first_with(cls, [name])
        plays = getattr(source, "act", Agent.act) is not Agent.act
        if plays and cls.__mro__.index(source) > cls.__mro__.index(writer):
            setattr(cls, name, vars(Agent)[name])


def _complete(cls: Any, writer: type, ways: tuple[str, ...]) -> None:
    """Give `cls` the ways that `writer` lacks.

    They call the methods of `cls` and not of `self`, so that a subclass may build on `super()`.
    """
    written = set(vars(writer))

    def act(self: Agent, view: View) -> int:
        try:
            return int(cls.act_many(self, [view])[0])
        except RecursionError:
            message = f"{cls.__name__} has no act of its own to call: write one, or use super().act"
            raise Red7Error(message) from None

    def act_many(self: Agent, views: Iterable[View]) -> list[int]:
        if "act" in written:
            return _one_by_one(lambda view: cls.act(self, view), views)
        games = [*map(Batch.from_view, views)]
        return [*map(int, cls.act_batch(self, Batch.concatenate(games)))] if games else []

    def act_batch(self: Any, batch: Batch) -> Any:
        return self._by_rows(batch, lambda rows: cls.act_many(self, [*map(batch.view, rows)]))

    def probabilities(self: Agent, view: View) -> dict[int, float]:
        chances = cls.probabilities_batch(self, Batch.from_view(view))[0]
        return dict(zip(view.legal_actions(), map(float, chances), strict=False))

    def probabilities_batch(self: Any, batch: Batch) -> Any:
        return self._chances_by_rows(batch, lambda view: cls.probabilities(self, view))

    for method in (act, act_many, act_batch, probabilities, probabilities_batch):
        if method.__name__ in ways and method.__name__ not in written:
            setattr(cls, method.__name__, method)


def _one_by_one(act: Callable[[View], int], views: Iterable[View]) -> list[int]:
    actions = []
    for view in views:
        interrupts.check()
        actions.append(act(view))
    return actions


def _brief(argument: object) -> str:
    """Without addresses in memory, which differ from launch to launch."""
    if isinstance(argument, list | tuple | dict):
        items = argument.items() if isinstance(argument, dict) else argument
        return f"[{', '.join(map(_brief, islice(items, 100)))}]"
    is_plain = isinstance(argument, Agent | Number | str | PurePath | None)
    return repr(argument) if is_plain else name_of(argument).partition(":")[2]


def as_agent(entry: object, seed: int | None, model: Any = None) -> Agent:
    """An agent as it is, or the one of this name. The registry is above all agents."""
    if isinstance(entry, Agent):
        return entry
    agent: Agent = pkgutil.resolve_name("red7_agents.registry:load")(entry, seed, model=model)
    return agent


def legal_actions_of(agent: Agent, games: Batch, rows: Ints) -> Ints:
    """Its actions in these unfinished games, or an error that names it."""
    with within(f"agent {type(agent).__name__}"):
        actions = integers(agent.act_batch(games.for_agent(rows)), len(rows), "its actions")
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
