"""The pool of agents that a single learner plays against."""

import os
import pkgutil
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from red7_env.batch import Batch
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import Red7Error, quote
from red7_env.files import PathLike
from red7_env.rules import Rules
from red7_env.view import View

# Looked up by name, as Gymnasium does an entry point, and only for an opponent given by name.
_LOADER = "red7_agents:load"


@runtime_checkable
class Opponent(Protocol):
    """What an environment needs of a `red7_agents.Agent`."""

    def act(self, view: View) -> int: ...

    def act_concealed(self, batch: Batch, rows: Ints) -> Ints: ...

    def check_rules(self, rules: Rules) -> None: ...


Opponents = Opponent | PathLike | Sequence[Opponent | PathLike] | None


class Pool:
    """Agents, or names for `red7_agents.load`. Each opposing seat draws one for each episode."""

    def __init__(self, opponents: Opponents, rules: Rules, random: np.random.Generator) -> None:
        if isinstance(opponents, list | tuple):
            self.entries = list(opponents)
        else:
            self.entries = ["random" if opponents is None else opponents]
        if not self.entries:
            raise Red7Error("a pool of opponents needs at least one agent")
        # Named agents are loaded afresh. One that was given as an object keeps its own chance.
        seeds = random.integers(SEED_MASK, size=len(self.entries)).tolist()
        self.agents = list(map(_agent, self.entries, seeds))
        for agent in self.agents:
            agent.check_rules(rules)


def name_of(agent: Opponent) -> str:
    """For errors, which must blame the opponent and not the learner."""
    return f"opponent {type(agent).__name__}"


def _agent(entry: object, seed: int) -> Opponent:
    if isinstance(entry, str | os.PathLike):
        entry = pkgutil.resolve_name(_LOADER)(entry, seed)
    if isinstance(entry, Opponent) and not isinstance(entry, type):
        return entry
    raise Red7Error(
        f"an opponent must be an agent's name or path, or a red7_agents.Agent, not {quote(entry)}"
        + (": wrap a function in red7_agents.PolicyAgent" if callable(entry) else "")
    )
