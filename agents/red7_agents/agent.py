"""What every agent can do."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from red7_agents import interrupts
from red7_env import Batch, Red7Error, Rules, View
from red7_env.engine import Ints
from red7_env.errors import quote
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

    def act_concealed(self, batch: Batch, rows: Ints) -> Ints:
        """For matches and environments: `act_batch` in these unfinished games, concealed."""
        if type(self).act_batch is Agent.act_batch:  # ours looks only at views, so needs no copy
            return self._act_in_rows(batch, rows)
        return self.act_batch(batch.copy(rows).conceal())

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
        self._check_batch(batch)
        table = np.zeros(batch.legal.shape)
        for row in np.flatnonzero(batch.legal_count).tolist():
            interrupts.check()
            view = batch.view(row)
            chances = _in_order(self.probabilities(view), view.legal_actions())
            table[row, : len(chances)] = chances
        return table

    def check_rules(self, rules: Rules) -> None:  # noqa: B027 (most agents play every setting)
        """Raise `Red7Error` if this agent cannot play this setting."""

    def _act_in_rows(self, batch: Batch, rows: Ints) -> Ints:
        view_of = cache(batch.view)  # sampling asks for one row many times
        actions = self.act_many([*map(view_of, rows.tolist())])
        return integers(actions, len(rows), "its actions").astype(np.int64)

    def _check_batch(self, batch: Batch) -> None:
        if not isinstance(batch, Batch):
            raise Red7Error(f"for many games an agent takes a red7_env.Batch, not {quote(batch)}")
        for rules in batch.settings:
            self.check_rules(rules)

    def _check_view(self, view: View) -> None:
        check_movers_view(view)
        self.check_rules(view.rules)


def states_its_policy(agent: Agent) -> bool:
    """Whether its probabilities are its own, and not estimates from sampling."""
    return any(
        getattr(getattr(agent, name), "__func__", None) is not getattr(Agent, name)
        for name in ("probabilities", "probabilities_batch")
    )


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
