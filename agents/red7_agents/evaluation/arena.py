"""Duplicate matches: one agent at a table of another, with each deal played from every seat."""

from collections.abc import Callable

import numpy as np

from red7_agents import interrupts
from red7_agents.agent import Agent
from red7_agents.players.contestant import Contestant
from red7_agents.players.endpoint import EndpointError
from red7_agents.result import Result, Shares
from red7_agents.small_games.exact import exact_result
from red7_env import Batch, Game, Red7Error, Rules
from red7_env.engine import Floats, Ints, derive, derived_seeds
from red7_env.errors import checked_seed, whole_number
from red7_env.files import PathLike
from red7_env.rules import SHARE_PARTS, checked_rules, win_shares

DEFAULT_GAMES, MAX_GAMES = 2000, 10_000_000

# A `Batch` deals from the streams 0 and up of its seed, so a trainer never meets these deals.
_EVALUATION_STREAM = -7
_DEALS_PER_BLOCK = 1024
# About an eighth of the games run at once, so that a slow agent shows steady progress.
_WAVES = 8
_MIN_ROWS, _MAX_ROWS = 32, 1024


def evaluate(
    agent: Agent | PathLike,
    opponent: Agent | PathLike,
    rules: Rules,
    games: int | None = None,
    seed: int = 0,
    *,
    exact: bool = False,
) -> Result:
    """The share that `agent` wins when `opponent` holds all the other seats.

    Either may be a name for `load`. `games`, by default 2000, is rounded up to whole deals, which
    depend on `seed` alone. On a small deck, `exact` covers every deal, and so has no interval.
    """
    if exact and games is not None:
        raise Red7Error("an exact result covers every deal, so it takes no number of games")
    deals = deals_for(DEFAULT_GAMES if games is None else games, rules)
    side, rival = Contestant.of(agent, seed, 0), Contestant.of(opponent, seed, 1)
    if exact:
        return exact_result(side, rival, rules)
    match = Match(side, rival, rules, deals, seed)
    try:
        match.play()
    except EndpointError as error:
        if len(match.shares):
            error.result = result = match.result
            error.add_note(f"The share after {result.deals:,} of {deals:,} deals was {result}.")
        raise
    return match.result


def deals_for(games: int, rules: Rules) -> int:
    """The fewest deals that make this many games."""
    return -(-whole_number(games, "games", 1, MAX_GAMES) // checked_rules(rules).players)


class Match:
    """Game number `deal * players + seat` has `side` in that seat."""

    def __init__(
        self, side: Contestant, rival: Contestant, rules: Rules, deals: int, seed: int
    ) -> None:
        side.agent.check_rules(rules)
        rival.agent.check_rules(rules)
        self._sides = side, rival
        self._rules = rules
        self._dealer = _Dealer(rules.players, deals * rules.players, seed)
        self._parts_won = np.zeros(deals, np.int64)
        self._games_ended = np.zeros(deals, np.int8)

    @property
    def shares(self) -> Shares:
        """The mean win share of `side` in each deal, up to the first that is not finished.

        Later ones are left out even if they are, since short games are no fair sample.
        """
        players = self._rules.players
        finished = np.append(self._games_ended == players, False).argmin()
        return self._parts_won[:finished] / (SHARE_PARTS * players)

    @property
    def result(self) -> Result:
        side, rival = self._sides
        return Result.from_deals(self.shares, self._rules.players, side.notes + rival.notes)

    def play(
        self,
        advance: Callable[[int], None] | None = None,
        keep: Callable[[int, Game], None] | None = None,
        kept: int = MAX_GAMES,
    ) -> Shares:
        """`advance` is told how many games have just ended.

        `keep` gets each of the first `kept` games, with its number.
        """
        players, dealer = self._rules.players, self._dealer
        size = min(max(dealer.games // _WAVES, _MIN_ROWS), _MAX_ROWS)
        batch = Batch(self._rules, size, autoreset=False)
        numbers = np.zeros(size, np.int64)  # of each row's game
        free, busy = np.arange(size), np.empty(0, np.int64)  # busy rows go oldest first
        while len(busy) or dealer.dealt < dealer.games:
            interrupts.check()
            first, seeds = dealer.dealt, dealer.deal(len(free))
            fresh, free = np.split(free, [len(seeds)])
            batch.restart(fresh, seeds)
            numbers[fresh], busy = np.arange(first, dealer.dealt), np.append(busy, fresh)

            over = np.zeros(size, np.bool_)
            sides_turn = batch.to_move[busy] == numbers[busy] % players
            for mover, rows in zip(self._sides, (busy[sides_turn], busy[~sides_turn]), strict=True):
                if len(rows):
                    payoffs, ended = mover.move(batch, rows)
                    over[rows] = ended
                    for row in rows[ended & (numbers[rows] < kept)].tolist() if keep else ():
                        keep(int(numbers[row]), batch.game(row))  # type: ignore[misc]
                    self._score(numbers[rows[ended]], payoffs[ended])

            free, busy = np.append(free, busy[over[busy]]), busy[~over[busy]]
            if advance:
                advance(int(over.sum()))
        return self.shares

    def _score(self, numbers: Ints, payoffs: Floats) -> None:
        deals, seats = np.divmod(numbers, self._rules.players)
        shares = win_shares(payoffs[np.arange(len(seats)), seats], self._rules.players)
        np.add.at(self._parts_won, deals, np.rint(shares * SHARE_PARTS).astype(np.int64))
        np.add.at(self._games_ended, deals, 1)


class _Dealer:
    """Hands out the seeds of `games` games in order, each deal once for every seat."""

    def __init__(self, players: int, games: int, seed: int) -> None:
        self.games = games
        self.dealt = 0
        self._players = players
        self._stream = derive(checked_seed(seed), _EVALUATION_STREAM)
        self._ready = np.empty(0, np.int64)

    def deal(self, most: int) -> Ints:
        if not len(self._ready):
            block = derive(self._stream, self.dealt // self._players)
            self._ready = derived_seeds(block, _DEALS_PER_BLOCK).repeat(self._players)
        seeds, self._ready = np.split(self._ready, [min(most, self.games - self.dealt)])
        self.dealt += len(seeds)
        return seeds
