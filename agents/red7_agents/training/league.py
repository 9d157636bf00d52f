"""Whom a run trains against: agents, the learner itself, and its past policies."""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from torch import nn

from red7_agents import registry
from red7_agents.agent import Agent, as_agent
from red7_agents.models.network import quick_copy
from red7_agents.players.mixture import pure_strategies
from red7_agents.players.network import NetworkAgent, PretrainedAgent, for_rollouts
from red7_agents.players.search import SearchAgent
from red7_agents.players.seating import LEARNER, Lineup
from red7_agents.runs import kept_steps
from red7_agents.training.parsing import items_in
from red7_env import Red7Error, Rules
from red7_env.engine import MAX_PLAYERS, Ints, derive
from red7_env.errors import quote, weighted, within
from red7_env.notation.cards import plain

SELF, PAST = "self", "past"
MAX_OPPONENTS = 1000

_UPDATES_BETWEEN_SNAPSHOTS = 8

Entry = tuple[Any, float]


def entries_of(given: Any, subject: str) -> list[Entry]:
    """Each agent or name with its weight: from a mapping, or from a list that may hold `a=3`."""
    listed = items_in(given)
    entries = [*given.items()] if isinstance(given, Mapping) else [*map(_with_weight, listed)]
    if len(entries) > MAX_OPPONENTS:
        raise Red7Error(f"{subject} takes at most {MAX_OPPONENTS:,} agents")
    weighted({place: weight for place, (_, weight) in enumerate(entries)}, subject)
    for source, _ in entries:
        if not isinstance(source, Agent | str | os.PathLike):
            raise Red7Error(f"{subject} takes agents, their names and paths, not {quote(source)}")
    return entries


def written(source: Any, weight: float = 1) -> str:
    """As config.json has it. An agent that was given as an object is in angle brackets."""
    name = f"<{type(source).__name__}>" if isinstance(source, Agent) else os.fspath(source).strip()
    name = os.path.join(os.curdir, name) if isinstance(source, os.PathLike) else name  # noqa: PTH118
    return name if weight == 1 else f"{name}={float(weight)!r}".removesuffix(".0")


def identity_of(source: Any, agent: Agent, rule_sets: Sequence[Rules]) -> str:
    """Who an opponent really is. A file's name says nothing, and `pretrained` changes."""
    if isinstance(agent, PretrainedAgent) and len(models := {*map(agent.model_for, rule_sets)}) < 2:
        agent = NetworkAgent(models.pop(), agent.temperature)  # as its checkpoint would be
    if isinstance(source, Agent) or registry.parse(source).kind == registry.FILE:
        return repr(agent)
    name: str = source.strip()
    return f"{name}: {agent!r}" if isinstance(agent, NetworkAgent | SearchAgent) else name


def without_names(identities: object) -> str:
    """The names are for plots. A later release may have the same weights under another."""
    return re.sub(r"[\w+:.-]+: ", "", str(identities))


def checked_agent(source: Any, rule_sets: Sequence[Rules], model: Any) -> Agent:
    """A checkpoint may hold the run's own `model`."""
    agent = as_agent(source, 0, model)
    for rules in rule_sets:
        agent.check_rules(rules)
    return agent


def _with_weight(source: Any) -> Entry:
    if isinstance(source, str) and "=" in source and not os.path.exists(source):  # noqa: PTH110
        name, _, weight = source.rpartition("=")
        with suppress(ValueError):
            return name, float(weight)
    return source, 1.0


class League:
    """An opponent's key is its place in the list. Past policies follow, by their update."""

    def __init__(self, entries: Sequence[Entry], rule_sets: Sequence[Rules], model: Any) -> None:
        self._agents: list[Agent] = []
        self._weights = {LEARNER: 0.0}
        self._past_weight = 0.0
        self.identities = []
        for source, weight in entries:
            name = plain(source)
            if name == SELF:
                self._weights[LEARNER] += weight
            elif name == PAST:
                self._past_weight += weight
            else:
                with within("--opponents"):
                    agent = checked_agent(source, rule_sets, model)
                name = identity_of(source, agent, rule_sets)
                for member, share in pure_strategies(agent, weight):
                    self._weights[len(self._agents)] = share
                    self._agents.append(for_rollouts(member))
            self.identities.append(written(name, weight))
        shared = (key for key, agent in enumerate(self._agents) if agent.with_seed(0) is agent)
        self._locks = {key: threading.Lock() for key in shared}
        self._past: dict[int, NetworkAgent] = {}
        self._in_pool: list[int] = []  # the others only finish their games

    @property
    def is_self_play(self) -> bool:
        return not self._agents and not self._past_weight

    def lineup(self, seed: int) -> Lineup:
        """For one worker and update. All of its chance comes from the seed, so none is saved."""
        agents = {key: a.with_seed(derive(seed, key + 1)) for key, a in enumerate(self._agents)}
        agents |= {len(self._agents) + update: agent for update, agent in self._past.items()}
        weights = self._weights | {
            len(self._agents) + update: self._past_weight / len(self._in_pool)
            for update in self._in_pool
        }
        random = np.random.default_rng(derive(seed, 0))
        return Lineup(agents, partial(_draw_seats, weights, random), self._locks)

    def wants_snapshot(self, updates: int) -> bool:
        return bool(self._past_weight) and updates % _UPDATES_BETWEEN_SNAPSHOTS == 0

    def add_snapshot(self, updates: int, policy: nn.Module, seated: set[int]) -> None:
        """The pool is thinned as checkpoints are. `seated` are the keys of games in progress."""
        self._past[updates] = NetworkAgent(quick_copy(policy))
        self._in_pool = sorted(kept_steps([*self._in_pool, updates]))
        needed = {*self._in_pool, *(key - len(self._agents) for key in seated)}
        self._past = {update: agent for update, agent in self._past.items() if update in needed}

    def state(self) -> Any:
        weights = {n: agent.model_for(Rules()).state_dict() for n, agent in self._past.items()}
        return weights, self._in_pool

    def restore(self, state: Any, policy: nn.Module) -> None:
        weights, self._in_pool = state
        self._past = {update: NetworkAgent(quick_copy(policy)) for update in weights}
        for update, agent in self._past.items():
            agent.model_for(Rules()).load_state_dict(weights[update])


def _draw_seats(weights: dict[int, float], random: np.random.Generator, players: Ints) -> Ints:
    chances = np.array([*weights.values()]) / sum(weights.values())
    seats: Ints = random.choice([*weights], (len(players), MAX_PLAYERS), p=chances)
    seats[np.arange(len(players)), random.integers(players.astype(np.int64))] = LEARNER
    return seats
