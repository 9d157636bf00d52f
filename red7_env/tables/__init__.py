"""Many games, each between one learner and its opponents."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.chance import SEED_MASK
from red7_env.engine.encoding import OBSERVATION_SIZE
from red7_env.engine.state import ACTIONS, GAME_OVER, MAX_LEGAL, STATE, Floats, Ints
from red7_env.errors import Red7Error
from red7_env.game import Game
from red7_env.opponents import Pool, check_reply
from red7_env.rules import Rules, blank_states
from red7_env.tables import kernels
from red7_env.tables.kernels import Flags

if TYPE_CHECKING:
    from red7_agents import Agent

_LEARNER = -1


class Tables:
    """The engine states of a `Batch`, but stepped by rows, as opponents need unequal numbers of
    moves. A finished game stays on its table until `deal`."""

    def __init__(self, rules: Rules, size: int, keep_games: bool) -> None:
        self.seats = np.zeros(size, np.int64)
        self.payoffs = np.zeros(size, np.float64)
        self.redeals = np.zeros(size, np.int64)
        self.forfeited = np.zeros(size, np.bool_)
        # The engine state has no history, so a row that needs one is also played as a `Game`.
        self.games: dict[int, Game] = {}
        self._keep_games = keep_games
        self._rules = rules
        self._states = blank_states(rules, size)
        self._scratch = np.empty(MAX_LEGAL, np.int64)
        # For each seat, `_LEARNER` or a key of `_agents`, which outlives a change of pool.
        self._owners = np.full((size, rules.players), _LEARNER, np.int64)
        self._agents: dict[int, Agent] = {}

    @property
    def ended(self) -> Flags:
        ended: Flags = self.forfeited | (self._states["phase"] == GAME_OVER)
        return ended

    def deal(self, rows: Ints, pool: Pool, random: np.random.Generator) -> None:
        """Start new games, and play them up to the learner's first move."""
        self.redeals[rows] = -1
        while len(rows):
            self.redeals[rows] += 1
            self._seat(rows, pool, random)
            self._play_opponents(rows)
            rows = rows[self.ended[rows]]

    def is_legal(self, rows: Ints, actions: Ints) -> Flags:
        legal = np.empty(len(rows), np.bool_)
        kernels.mark_legal(self._states, rows, actions, self._scratch, legal)
        return legal

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play the learner's legal actions, and the replies up to its next move."""
        self._play(rows, actions)
        self._play_opponents(rows)

    def observe(self, rows: Ints) -> tuple[Floats, NDArray[np.int8]]:
        observations = np.empty((len(rows), OBSERVATION_SIZE), np.float32)
        masks = np.zeros((len(rows), ACTIONS), np.int8)
        kernels.observe_rows(
            self._states, rows, self.seats, self.ended, self._scratch, observations, masks
        )
        return observations, masks

    def copy_of_game(self, row: int) -> Game:
        return Game._from_states(self._rules, self._states[row : row + 1])

    def _seat(self, rows: Ints, pool: Pool, random: np.random.Generator) -> None:
        keys = self._register(pool.agents)
        draws = random.integers(len(keys), size=(len(rows), self._rules.players))
        self._owners[rows] = keys[draws]
        self.seats[rows] = random.integers(self._rules.players, size=len(rows))
        self._owners[rows, self.seats[rows]] = _LEARNER
        self.payoffs[rows] = 0
        self.forfeited[rows] = False
        seeds = random.integers(SEED_MASK, size=len(rows))
        kernels.deal_rows(self._states, rows, seeds)

        keep = self._keep_games or not all(map(_works_on_states, pool.agents))
        if keep or self.games:
            for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
                self.games.pop(row, None)
                if keep:
                    self.games[row] = Game(self._rules, seed)

    def _register(self, agents: list["Agent"]) -> Ints:
        """Each agent's key. New agents displace those that sit at no table."""
        keys = {id(agent): key for key, agent in self._agents.items()}
        if not all(id(agent) in keys for agent in agents):
            first = max(self._agents, default=_LEARNER) + 1
            seated = set(np.unique(self._owners).tolist())
            self._agents = {key: agent for key, agent in self._agents.items() if key in seated}
            self._agents.update(enumerate(agents, first))
            keys = {id(agent): key for key, agent in self._agents.items()}
        return np.array([keys[id(agent)] for agent in agents])

    def _play_opponents(self, rows: Ints) -> None:
        while True:
            owners = self._owners[rows, self._states["to_move"][rows]]
            waiting = (owners != _LEARNER) & (self._states["phase"][rows] != GAME_OVER)
            rows, owners = rows[waiting], owners[waiting]
            if not len(rows):
                return
            for key in sorted(set(owners.tolist())):
                theirs = rows[owners == key]
                self._play(theirs, self._replies(self._agents[key], theirs))

    def _replies(self, agent: "Agent", rows: Ints) -> Ints:
        if _works_on_states(agent):  # these are the project's own, and only give legal actions
            views = np.empty(len(rows), STATE)
            kernels.view_rows(self._states, rows, views)
            actions: Ints = agent._choose(views)  # type: ignore[attr-defined]
            return actions
        games = [self.games[row] for row in rows.tolist()]
        actions = np.asarray(agent.act_many([game.view(game.to_move) for game in games]))
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            raise Red7Error(f"opponent {type(agent).__name__} must give one integer for each game")
        actions = actions.astype(np.int64)
        if not (legal := self.is_legal(rows, actions)).all():
            check_reply(self.copy_of_game(rows[~legal][0]), agent, int(actions[~legal][0]))
        return actions

    def _play(self, rows: Ints, actions: Ints) -> None:
        kernels.play_rows(self._states, rows, actions, self.seats, self.payoffs)
        if self.games:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                if row in self.games:
                    self.games[row].step(action)


def _works_on_states(agent: "Agent") -> bool:
    from red7_agents.agent import BatchAgent  # it imports this package

    return isinstance(agent, BatchAgent)
