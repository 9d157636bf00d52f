"""A batch of games, each between one learner and its opponents."""

import numpy as np
from numpy.typing import NDArray

from red7_env.adapters.opponents import LEARNER, Opponent, Pool, name_of
from red7_env.batch import Batch
from red7_env.engine import SEED_MASK, Flags, Ints
from red7_env.errors import within
from red7_env.rules import Rules, payoff_of, win_shares


class Seating:
    """A finished game stays in its row until `deal`."""

    def __init__(self, rules: Rules, size: int) -> None:
        self.batch = Batch(rules, size, autoreset=False)
        self.seats = np.zeros(size, np.int64)
        self._payoffs = np.zeros((size, rules.players), np.float32)
        self.redeals = np.zeros(size, np.int64)
        self.forfeited = np.zeros(size, np.bool_)
        self.drawn = np.zeros((size, rules.players), np.int64)  # by seat: places in the pool
        self._players = rules.players
        # For each seat, `LEARNER` or a key of `_agents`, which outlives a change of pool.
        self._owners = np.full((size, rules.players), LEARNER, np.int64)
        self._agents: dict[int, Opponent] = {}

    @property
    def ended(self) -> Flags:
        ended: Flags = self.forfeited | (self.batch.legal_count == 0)
        return ended

    @property
    def payoffs(self) -> NDArray[np.float64]:
        """The learner's, and zero while its game goes on."""
        own = self._payoffs[np.arange(len(self.seats)), self.seats]
        exact = payoff_of(win_shares(own, self._players), self._players)
        return np.where(self.ended, exact, 0.0)

    @property
    def scores(self) -> Ints:
        """By seat, the learner's first."""
        if not self.batch.rules.scoring:
            return np.zeros_like(self.drawn)
        seats = (self.seats[:, None] + np.arange(self._players)) % self._players
        return np.take_along_axis(self.batch.engine_views()["scores"], seats, 1).astype(np.int64)

    def deal(self, rows: Ints, pool: Pool) -> None:
        """Start new games, and play them up to the learner's first move."""
        self.redeals[rows] = -1
        while len(rows):
            self.redeals[rows] += 1
            self._seat(rows, pool)
            self.play_opponents(rows)
            rows = rows[self.ended[rows]]

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play these actions, or none if any is illegal."""
        self._payoffs[rows], _ = self.batch.step(actions, rows)

    def forfeit(self, rows: Ints) -> None:
        self.forfeited[rows] = True
        self._payoffs[rows] = payoff_of(0, self._players)

    def _seat(self, rows: Ints, pool: Pool) -> None:
        keys = self._register(pool.agents)
        self.drawn[rows] = pool.draw((len(rows), self._players))
        self._owners[rows] = keys[self.drawn[rows]]
        self.seats[rows] = pool.random.integers(self._players, size=len(rows))
        self._owners[rows, self.seats[rows]] = self.drawn[rows, self.seats[rows]] = LEARNER
        self.forfeited[rows] = False
        self.batch.restart(rows, pool.random.integers(SEED_MASK, size=len(rows)))

    def _register(self, agents: list[Opponent]) -> Ints:
        """Each agent's key. New agents displace those that sit in no game."""
        keys = {id(agent): key for key, agent in self._agents.items()}
        if not all(id(agent) in keys for agent in agents):
            first = max(self._agents, default=LEARNER) + 1
            seated = set(np.unique(self._owners).tolist())
            self._agents = {key: agent for key, agent in self._agents.items() if key in seated}
            self._agents.update(enumerate(agents, first))
            keys = {id(agent): key for key, agent in self._agents.items()}
        return np.array([keys[id(agent)] for agent in agents])

    def play_opponents(self, rows: Ints) -> None:
        """Up to the learner's next move."""
        batch = self.batch
        to_move, legal_count = batch.to_move, batch.legal_count  # each step updates these
        while True:
            owners = self._owners[rows, to_move[rows]]
            waiting = (owners != LEARNER) & (legal_count[rows] > 0)
            rows, owners = rows[waiting], owners[waiting]
            if not len(rows):
                return
            keys = sorted(set(owners.tolist()))
            for key in keys:
                agent, theirs = self._agents[key], rows[owners == key] if len(keys) > 1 else rows
                with within(name_of(agent)):
                    self.play(theirs, agent.act_batch(batch.for_agent(theirs)))
