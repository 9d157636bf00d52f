"""An agent as it takes part in a measurement."""

import time
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from red7_agents.agent import Agent, as_agent
from red7_agents.players.endpoint import EndpointAgent
from red7_agents.players.mixture import pure_strategies
from red7_agents.players.text import TextAgent
from red7_agents.result import policy_label
from red7_env import Batch, ForfeitError, Red7Error
from red7_env.adapters.forfeit import forfeit_payoffs
from red7_env.engine import Flags, Floats, Ints, derive
from red7_env.errors import about, checked_seed, within
from red7_env.files import PathLike
from red7_env.indices import integers

MAX_REQUESTS = 50_000


@dataclass
class Contestant:
    """An agent, the name that messages give it, and the time that it has taken."""

    agent: Agent
    name: str
    moves: int = 0
    seconds: float = 0.0

    def __post_init__(self) -> None:
        self._earlier_replies = self._replies()

    @classmethod
    def of(cls, agent: Agent | PathLike, seed: int, index: int) -> Self:
        if isinstance(agent, Agent):
            return cls(agent, type(agent).__name__)
        return cls(as_agent(agent, seed_of_contestant(seed, index)), str(agent))

    @property
    def seconds_per_move(self) -> float | None:
        return self.seconds / self.moves if self.moves else None

    @property
    def policy(self) -> str | None:
        """For a network, which of its policies plays."""
        agent: Any = self.agent  # `NetworkAgent` would import torch
        return policy_label(agent.temperature) if hasattr(agent, "evaluator_for") else None

    @property
    def reply_shares(self) -> dict[str, float]:
        """For a language model: how many of its replies as this side could not be played."""
        replies, invalid, cut_off = (self._replies() - self._earlier_replies).tolist()
        if not replies:
            return {}
        return {"invalid_share": invalid / replies, "cut_off_share": cut_off / replies}

    @property
    def notes(self) -> tuple[str, ...]:
        """The same in words, if there were any, since a figure then measures more than play."""
        if not any(shares := self.reply_shares.values()):
            return ()
        invalid, cut_off = shares
        return (f"{invalid:.1%} of the replies of {self.name} were invalid, {cut_off:.1%} cut off",)

    def check_requests(self, count: float, work: str) -> None:
        """For work whose size is not the user's to see, since each request may cost money."""
        members = (member for member, _ in pure_strategies(self.agent))
        if count > MAX_REQUESTS and any(isinstance(it, EndpointAgent) for it in members):
            raise Red7Error(
                f"{work} could send {self.name} {about(count)} requests, and the limit is "
                f"{MAX_REQUESTS:,}: to grade its moves, use red7 eval against nash on tiny or mini"
            )

    def move(self, batch: Batch, rows: Ints) -> tuple[Floats, Flags]:
        """Let the agent choose in these rows, from its views alone, and play that."""
        start = time.perf_counter()
        with within(f"agent {self.name}"):
            actions, forfeits = self._choose(batch, rows)
        self.seconds += time.perf_counter() - start
        self.moves += len(rows)
        with within(f"agent {self.name} chose an illegal action"):
            if not forfeits.any():
                return batch.step(actions, rows)
            payoffs, ended = np.zeros((len(rows), batch.rules.players), np.float32), forfeits.copy()
            payoffs[forfeits] = [forfeit_payoffs(batch.view(row)) for row in rows[forfeits]]
            payoffs[~forfeits], ended[~forfeits] = batch.step(actions[~forfeits], rows[~forfeits])
            return payoffs, ended

    def _replies(self) -> Ints:
        counts = np.zeros(3, np.int64)
        for member, _ in pure_strategies(self.agent):
            if isinstance(member, TextAgent):
                counts += member.replies, member.invalid_replies, member.cut_off_replies
        return counts

    def _choose(self, batch: Batch, rows: Ints) -> tuple[NDArray[np.integer], Flags]:
        """Its actions, and the games that it forfeits."""
        try:
            chosen = self.agent.act_batch(batch.for_agent(rows))
        except ForfeitError as error:
            if len(error.actions) != len(rows):  # it came from a part of this agent
                raise
            return np.array(error.actions), np.equal(error.actions, error.NO_ACTION)
        return integers(chosen, len(rows), "its actions"), np.zeros(len(rows), np.bool_)


def seed_of_contestant(seed: int, index: int) -> int:
    return derive(checked_seed(seed), index)
