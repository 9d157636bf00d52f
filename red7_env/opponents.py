"""The pool of agents that a single learner plays against."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from red7_env.actions import checked_action
from red7_env.engine.chance import SEED_MASK
from red7_env.errors import Red7Error, quote
from red7_env.game import Game
from red7_env.rules import Rules

if TYPE_CHECKING:
    from red7_agents import Agent

Opponent: TypeAlias = "Agent | str | os.PathLike[str]"
Opponents: TypeAlias = "Opponent | Sequence[Opponent] | None"


class Pool:
    """Agents, or names for `red7_agents.load`. Each opposing seat draws one for each episode."""

    def __init__(self, opponents: Opponents, rules: Rules, random: np.random.Generator) -> None:
        if isinstance(opponents, list | tuple):
            self._entries = list(opponents)
        else:
            self._entries = ["random" if opponents is None else opponents]
        if not self._entries:
            raise Red7Error("a pool of opponents needs at least one agent")
        self.seed(random)
        for agent in self.agents:
            agent.check_rules(rules)

    def seed(self, random: np.random.Generator) -> None:
        """Load the named agents afresh. One that was given as an object keeps its own chance."""
        seeds = random.integers(SEED_MASK, size=len(self._entries)).tolist()
        self.agents = list(map(_agent, self._entries, seeds))


def check_reply(game: Game, agent: "Agent", action: int) -> None:
    """Raise if an opponent's action is not legal. The error names it, not the learner."""
    try:
        if checked_action(action) not in game.legal_actions():
            game.step(action)  # this raises with the reason, and changes nothing
    except Red7Error as error:
        raise type(error)(f"opponent {type(agent).__name__}: {error}") from None


def _agent(entry: object, seed: int | None) -> "Agent":
    import red7_agents  # it imports this package

    if isinstance(entry, str | os.PathLike):
        return red7_agents.load(entry, seed)
    if isinstance(entry, red7_agents.Agent):
        return entry
    raise Red7Error(
        f"an opponent must be an agent's name or path, or a red7_agents.Agent, not {quote(entry)}"
        + (": wrap a function in red7_agents.PolicyAgent" if callable(entry) else "")
    )
