"""A saved game. It holds its own deals, so it replays without the engine's shuffle.

The file is JSON with `format` "red7-record", `version` 1 and these fields:

- `variant`: as `Rules.from_variant` takes it. `target`: the winning score, or null for the usual.
- `players`: two to four names, in seat order. Seats count from 0.
- `result`: the `winners` by seat and all `scores`, or null if the game is unfinished. It must agree
  with the moves, which shows up a list that was cut short.
- `rounds`: for each, the deal and the `moves`. The deal is `hands`, `palettes` and `deck`, top
  first, which together hold every card that has not been scored. In the first round of a game from
  `Game.from_position`, a `position` replaces it, with the keys of `game.position()` but the seed.
- A move is a seat, a colon, and `palette R7`, `canvas B2`, `palette R7, canvas B2`, `take G4`,
  `fold` or `end turn`. Errors count rounds and moves from 1.

Letter case, spacing and line endings do not matter, and unknown fields are ignored. Cards may be
written `red 7` or `7R`, or as a JSON list. Files may be UTF-8 or UTF-16, with or without a
byte-order mark, or Windows-1252. A file is at most 1 MB, and a name at most 1,000 characters.
Control codes in a name are replaced.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from red7_env.errors import Red7Error, quote, whole_number, within
from red7_env.files import PathLike, read_at_most, user_path, write_atomically
from red7_env.game import Game
from red7_env.notation.actions import Move, action_to_text
from red7_env.notation.cards import CARD_NAMES, card_ids, card_names, card_set, leader
from red7_env.notation.position import Position, check_in_deck
from red7_env.notation.record_format import (
    MAX_BYTES,
    Outcome,
    Round,
    checked_names,
    parse,
    serialise,
)
from red7_env.rules import Rules, left_out
from red7_env.view import View


@dataclass(frozen=True)
class Record:
    """A game, finished or not. Get one from `from_game`, `load` or `from_json`."""

    rules: Rules
    players: tuple[str, ...]
    _rounds: tuple[Round, ...]
    _result: Outcome | None

    @classmethod
    def from_game(cls, game: Game, players: Sequence[str] | None = None) -> Self:
        """The game so far. `players` are names, in seat order."""
        if not isinstance(game, Game):
            raise Red7Error(f"a record is made from a red7_env.Game, not {quote(game)}")
        rounds: list[Round] = []
        for index in range(game.rounds):
            start, moves = game.opening(index), game.view(0, index).history
            del start["seed"]
            match = _match_before(start) if rounds else _new_match(game.rules)
            if start == _opening(start, match, game.rules):
                rounds.append(Round(_deal_of(start), moves))
            else:
                rounds.append(Round(start, moves, dealt=False))
        return cls(game.rules, checked_names(players, game.rules), tuple(rounds), _result_of(game))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a record, and check it by playing it through."""
        record = cls(*parse(text))
        result = _result_of(record.replay())
        if result != record._result:
            raise Red7Error(
                f"result: the moves give {result or 'an unfinished game'}, "
                f"but the record has {record._result or 'an unfinished game'}"
            )
        return record

    @classmethod
    def load(cls, path: PathLike) -> Self:
        text = read_at_most(user_path(path), MAX_BYTES + 1)
        with within(str(path)):
            return cls.from_json(text)

    def to_json(self) -> str:
        return serialise(self.rules, self.players, self._rounds, self._result)

    def save(self, path: PathLike) -> None:
        write_atomically(user_path(path), self.to_json().encode())

    @property
    def moves(self) -> list[Move]:
        """Every `(seat, action)`, through all rounds."""
        return [move for played in self._rounds for move in played.moves]

    def steps(self) -> list[tuple[View, int]]:
        """Every move as `(view, action)`: what its player knew, and did. It takes linear time."""
        game, steps = self.replay(), []
        for index, played in enumerate(self._rounds):
            ends = [game.view(seat, index) for seat in range(self.rules.players)]
            steps += [
                (ends[seat].rewound(n), action) for n, (seat, action) in enumerate(played.moves)
            ]
        return steps

    def replay(self, moves: int | None = None) -> Game:
        """The game after its first `moves` moves; after all of them by default."""
        total = len(self.moves)
        left = total if moves is None else whole_number(moves, "moves", 0, total)
        game = None
        for number, played in enumerate(self._rounds, 1):
            where = f"round {number}"
            try:
                game = self._begin_round(game, played, number)
                for count, move in enumerate(played.moves, 1):
                    if not left:
                        return game
                    where = f"round {number}, move {count}"
                    if game.rounds > number:
                        raise Red7Error("the round is already over")
                    _play(game, move)
                    left -= 1
            except Red7Error as error:
                raise Red7Error(f"{where}: {error}") from None
        assert game is not None
        if game.rounds > len(self._rounds):
            raise Red7Error(f"rounds: the match goes on, but round {game.rounds} is missing")
        return game

    def _begin_round(self, game: Game | None, played: Round, number: int) -> Game:
        if game is None:
            start = played.start
            if played.dealt:
                start = _checked_opening(start, _new_match(self.rules), self.rules)
            return Game.from_position(self.rules, start)
        if game.over:
            raise Red7Error("the game is already over")
        if game.rounds < number:
            raise Red7Error("the round before it has not ended, so moves are missing there")
        start = _checked_opening(played.start, _match_before(game.position()), self.rules)
        # Swap the deal that the engine has just shuffled for the recorded one.
        game.replace_opening(start)
        return game


def _new_match(rules: Rules) -> Position:
    return {"scored": card_names(left_out(rules)), "round": 0}


def _deal_of(position: Position) -> Position:
    return {key: position[key] for key in ("hands", "palettes", "deck")}


def _match_before(position: Position) -> Position:
    return {key: position[key] for key in ("scored", "scores", "round")}


def _opening(deal: Position, match: Position, rules: Rules) -> Position | None:
    """The position that this deal opens, or None if no dealer would have dealt it."""
    hands, palettes = deal["hands"], deal["palettes"]
    if {*map(len, hands)} != {rules.hand_size} or {*map(len, palettes)} != {1}:
        return None
    return {
        **_deal_of(deal),
        "rule": "red",
        "to_move": ((leader(palettes, "red") or 0) + 1) % len(hands),
        "out": [],
        "phase": "turn",
        "seven": None,
        "canvas": [],
        "known": [],
        "scores": [0] * len(hands),
        **match,
    }


def _checked_opening(deal: Position, match: Position, rules: Rules) -> Position:
    dealt = [card for cards in (*deal["hands"], *deal["palettes"], deal["deck"]) for card in cards]
    check_in_deck(card_set(set(card_ids(dealt))), rules)
    for card in CARD_NAMES:
        if card in match["scored"] and card in dealt:
            raise Red7Error(f"{card} is in the deal, but it was scored in an earlier round")
        if dealt.count(card) > 1:
            raise Red7Error(f"{card} appears twice in the deal")
    if missing := sorted(set(CARD_NAMES).difference(dealt, match["scored"])):
        raise Red7Error(f"the deal lacks {' '.join(missing)}")
    opening = _opening(deal, match, rules)
    if opening is None:
        raise Red7Error(
            f"each player is dealt {rules.hand_size} cards in 'hands' and 1 in 'palettes'"
        )
    return opening


def _play(game: Game, move: Move) -> None:
    if not game.over and move.seat != game.to_move:
        raise Red7Error(
            f"seat {move.seat} plays '{action_to_text(move.action)}', "
            f"but seat {game.to_move} is to move"
        )
    game.step(move.action)


def _result_of(game: Game) -> Outcome | None:
    if not game.over:
        return None
    best = max(game.payoffs)
    winners = (seat for seat, payoff in enumerate(game.payoffs) if payoff == best)
    return Outcome(tuple(winners), tuple(game.scores))
