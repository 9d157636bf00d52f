"""Duplicate matches: one agent at a table of another, with each deal played from every seat."""

from collections.abc import Callable

import numpy as np

from red7_agents.agent import Agent, BatchAgent
from red7_agents.evaluation.result import Result, Shares
from red7_agents.evaluation.tables import GameTables, Side, StateTables, Tables
from red7_env import Game, Rules
from red7_env.engine.chance import derive
from red7_env.engine.state import Floats, Ints, States
from red7_env.engine.stepping import start_games
from red7_env.errors import checked_seed, whole_number
from red7_env.rules import blank_states

MAX_GAMES = 10_000_000

# A `Batch` deals from the streams 0 and up of its seed, so a trainer never meets these deals.
_EVALUATION_STREAM = -7
_DEALS_PER_BLOCK = 1024
# About an eighth of the games run at once, so that a slow agent shows steady progress.
_WAVES = 8
_MIN_TABLES, _MAX_TABLES = 32, 1024
# Every win share (1, 1/2, 1/3 or 1/4) is a whole number of twelfths, so sums of them are exact.
_PARTS = 12


def evaluate(agent: Agent, opponent: Agent, rules: Rules, games: int, seed: int = 0) -> Result:
    """The share that `agent` wins when `opponent` holds all the other seats.

    `games` is rounded up to whole deals. The deals depend on `seed` alone.
    """
    side, rival = (Side(player, type(player).__name__) for player in (agent, opponent))
    shares = play_deals(side, rival, rules, deals_for(games, rules), seed)
    return Result.from_deals(shares, rules.players)


def deals_for(games: int, rules: Rules) -> int:
    """The fewest deals that make this many games."""
    return -(-whole_number(games, "games", 1, MAX_GAMES) // rules.players)


def play_deals(
    side: Side,
    rival: Side,
    rules: Rules,
    deals: int,
    seed: int,
    advance: Callable[[int], None] | None = None,
    keep: Callable[[int, Game], None] | None = None,
) -> Shares:
    """The mean win share of `side` in each deal.

    Game number `deal * players + seat` has `side` in that seat. `advance` is told how many games
    have just ended, and `keep` gets each one's number and the game itself.
    """
    side.agent.check_rules(rules)
    rival.agent.check_rules(rules)
    players, games = rules.players, deals * rules.players
    size = min(max(games // _WAVES, _MIN_TABLES), _MAX_TABLES)
    tables: Tables
    if not keep and isinstance(side.agent, BatchAgent) and isinstance(rival.agent, BatchAgent):
        tables = StateTables(rules, size)
    else:
        tables = GameTables(rules, keep)

    dealer = _Dealer(rules, games, seed)
    parts_won = np.zeros(deals, np.int64)
    numbers = np.empty(0, np.int64)  # of the games in progress
    while len(numbers) or dealer.dealt < games:
        first = dealer.dealt
        tables.add(dealer.deal(size - len(numbers)))
        numbers = np.append(numbers, np.arange(first, dealer.dealt))

        sides_turn = tables.to_move() == numbers % players
        for mover, turn in ((side, sides_turn), (rival, ~sides_turn)):
            if turn.any():
                tables.move(mover, np.flatnonzero(turn))

        ended, payoffs = tables.finish_step(numbers)
        deal, seat = np.divmod(numbers[ended], players)
        np.add.at(parts_won, deal, _parts(payoffs[np.arange(len(seat)), seat], players))
        numbers = numbers[~ended]
        if advance:
            advance(len(deal))
    return parts_won / (_PARTS * players)


def _parts(payoffs: Floats, players: int) -> Ints:
    shares = (payoffs * (players - 1) + 1) / players
    return np.rint(shares * _PARTS).astype(np.int64)


class _Dealer:
    """Hands out `games` starting states in order, each deal once for every seat."""

    def __init__(self, rules: Rules, games: int, seed: int) -> None:
        self.dealt = 0
        self._rules = rules
        self._games = games
        self._stream = derive(checked_seed(seed), _EVALUATION_STREAM)
        self._ready = blank_states(rules, 0)

    def deal(self, most: int) -> States:
        if not len(self._ready):
            block = blank_states(self._rules, _DEALS_PER_BLOCK)
            start_games(block, derive(self._stream, self.dealt // self._rules.players))
            self._ready = block.repeat(self._rules.players)
        count = min(most, self._games - self.dealt, len(self._ready))
        states, self._ready = self._ready[:count], self._ready[count:]
        self.dealt += count
        return states
