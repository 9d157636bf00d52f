"""The pool of agents that a single learner plays against."""

import copy
import os
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from red7_env.batch import Batch
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import Red7Error, quote, weighted
from red7_env.files import PathLike
from red7_env.notation.actions import checked_action
from red7_env.rules import Rules
from red7_env.view import View

# Looked up by name, as Gymnasium does an entry point, and only for an opponent given by name.
_LOADER = "red7_agents:load"

# In place of an opponent, for the learner's own seat.
LEARNER = -1


@runtime_checkable
class Opponent(Protocol):
    """What an environment needs of a `red7_agents.Agent`."""

    def act(self, view: View) -> int: ...

    def act_batch(self, batch: Batch) -> Ints: ...

    def check_rules(self, rules: Rules) -> None: ...


Entry = Opponent | PathLike
Opponents = Entry | Sequence[Entry] | Mapping[Any, float] | None


class Pool:
    """Agents, or names for `red7_agents.load`. Each opposing seat draws one for each episode."""

    def __init__(self, opponents: Opponents, rules: Rules, random: np.random.Generator) -> None:
        given = "random" if opponents is None else opponents
        self._entries, self._chances = weighted(given, "a pool of opponents")
        self.random = random
        self.agents = list(map(opponent_from, self._entries, self._seeds()))
        for agent in self.agents:
            agent.check_rules(rules)

    def following(self, random: np.random.Generator) -> "Pool":
        """This pool, with its named agents seeded from that generator.

        An agent that was given as an object keeps its own random numbers.
        """
        if random is self.random:
            return self
        twin = copy.copy(self)
        twin.random = random
        twin.agents = list(map(_reseeded, self._entries, self.agents, twin._seeds()))  # noqa: SLF001
        return twin

    def draw(self, shape: int | tuple[int, int]) -> Ints:
        """Places in `agents`."""
        if len(self.agents) == 1:
            return np.zeros(shape, np.int64)
        if len(set(self._chances)) == 1:  # released seeds give these draws
            return self.random.integers(len(self.agents), size=shape)
        return self.random.choice(len(self.agents), shape, p=self._chances)

    def _seeds(self) -> list[int]:
        return list(self.random.integers(SEED_MASK, size=len(self._entries)).tolist())


def move_of(agent: Opponent, view: View) -> int:
    return checked_action(agent.act(view))


def name_of(agent: Opponent) -> str:
    """For errors, which must blame the opponent and not the learner."""
    return f"opponent {type(agent).__name__}"


def opponent_from(entry: object, seed: int | None) -> Opponent:
    if isinstance(entry, str | os.PathLike):
        entry = pkgutil.resolve_name(_LOADER)(entry, seed)
    if isinstance(entry, Opponent) and not isinstance(entry, type):
        return entry
    raise Red7Error(
        f"an opponent must be an agent's name or path, or a red7_agents.Agent, not {quote(entry)}"
        ": wrap a function, or another library's model, in red7_agents.PolicyAgent"
    )


def _reseeded(entry: Any, agent: Any, seed: int) -> Opponent:
    # Only the maker of a user's own agent knows what it does with a seed.
    twin: Opponent = agent if entry is agent else agent.with_seed(seed)
    return opponent_from(entry, seed) if twin is agent else twin
