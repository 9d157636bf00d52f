"""A record's JSON text, written and read. Whether its moves are legal is not checked here."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from red7_env.engine import CARDS, MAX_TARGET
from red7_env.errors import Red7Error, quote, whole_number, within
from red7_env.notation.actions import Move, action_to_text, text_to_action
from red7_env.notation.cards import CARD_NAMES, card_id, split_cards
from red7_env.notation.json_text import listed, read_json
from red7_env.notation.position import Position
from red7_env.rules import Rules

FORMAT = "red7-record"
VERSION = 1
# The longest matches take about 20 kB.
MAX_BYTES = 1_000_000
MAX_NAME_LENGTH = 1000

_MOVE = re.compile(r"\s*([0-9])\s*:(.*)", re.DOTALL)
# Control codes would steer a terminal, and lone surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

Value = TypeVar("Value")


class Round(NamedTuple):
    """`start` is a deal or, for a game that began from a position, that position."""

    start: Position
    moves: tuple[Move, ...]
    dealt: bool = True


class Outcome(NamedTuple):
    winners: tuple[int, ...]
    scores: tuple[int, ...]

    def __str__(self) -> str:
        return f"winners {list(self.winners)} with scores {list(self.scores)}"


def serialise(
    rules: Rules, players: Sequence[str], rounds: Sequence[Round], result: Outcome | None
) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "variant": rules.variant,
        "target": rules.target,
        "players": players,
        "result": result and result._asdict(),
        "rounds": [_written_round(played) for played in rounds],
    }
    return json.dumps(document, indent=2) + "\n"


def _written_round(played: Round) -> dict[str, Any]:
    moves = [f"{seat}: {action_to_text(action)}" for seat, action in played.moves]
    if not played.dealt:
        return {"position": played.start, "moves": moves}
    return {
        "hands": [" ".join(hand) for hand in played.start["hands"]],
        "palettes": [" ".join(palette) for palette in played.start["palettes"]],
        "deck": " ".join(played.start["deck"]),
        "moves": moves,
    }


def parse(text: str | bytes) -> tuple[Rules, tuple[str, ...], tuple[Round, ...], Outcome | None]:
    document = read_json(text, "Red7 record", MAX_BYTES)
    if not isinstance(document, dict) or str(document.get("format")).strip().lower() != FORMAT:
        raise Red7Error(f'this is not a Red7 record: it lacks "format": "{FORMAT}"')
    version = _field(document, "version", lambda n: whole_number(n, "it", 1, 1000))
    if version > VERSION:
        raise Red7Error(f"version: {version} is newer than this release reads, which is {VERSION}")

    names = _field(document, "players", listed)
    with within("players"):
        count = Rules(len(names)).players
    target = document.get("target")
    target = None if target is None else whole_number(target, "target", 1, MAX_TARGET)
    rules = _field(document, "variant", lambda name: Rules.from_variant(name, count, target))

    rounds = []
    for number, entry in enumerate(_field(document, "rounds", listed), 1):
        rounds.append(_read_round(entry, number, count))
    if not rounds:
        raise Red7Error("rounds: the list is empty")
    result = _field(document, "result", _read_result)
    return rules, checked_names(names, rules), tuple(rounds), result


def checked_names(names: object, rules: Rules) -> tuple[str, ...]:
    if names is None:
        return tuple(f"seat {seat}" for seat in range(rules.players))
    with within("players"):
        names = listed(names)
        if len(names) != rules.players:
            raise Red7Error(f"{len(names)} names for {rules.players} players")
        for name in names:
            if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
                raise Red7Error(f"a name has 1 to {MAX_NAME_LENGTH} characters, not {quote(name)}")
    return tuple(_UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", name.strip()) for name in names)


def _field(fields: object, key: str, read: Callable[[Any], Value]) -> Value:
    if not isinstance(fields, dict):
        raise Red7Error(f"expected an object with {key!r}, not {quote(fields)}")
    if key not in fields:
        raise Red7Error(f"{key!r} is missing")
    with within(key):
        return read(fields[key])


def _read_round(entry: Any, number: int, players: int) -> Round:
    def per_seat(value: object) -> list[list[str]]:
        if len(entries := listed(value)) != players:
            raise Red7Error(f"{len(entries)} entries for {players} players")
        return [sorted(_read_cards(cards), key=card_id, reverse=True) for cards in entries]

    with within(f"round {number}"):
        texts = _field(entry, "moves", listed)
        dealt = number > 1 or "position" not in entry
        if dealt:
            start: Position = {key: _field(entry, key, per_seat) for key in ("hands", "palettes")}
            start["deck"] = _field(entry, "deck", _read_cards)
        else:
            start = entry["position"]
    moves = []
    for count, text in enumerate(texts, 1):
        with within(f"round {number}, move {count}"):
            moves.append(_read_move(text))
    return Round(start, tuple(moves), dealt)


def _read_cards(value: object) -> list[str]:
    names = split_cards(value) if isinstance(value, str) else listed(value)
    if len(names) > CARDS:
        raise Red7Error(f"{len(names)} cards are more than the game has")
    return [CARD_NAMES[card_id(name)] for name in names]


def _read_move(text: object) -> Move:
    match = _MOVE.fullmatch(text) if isinstance(text, str) else None
    if match is None:
        raise Red7Error(f"{quote(text)} is not a seat and a move, like '0: palette R7'")
    return Move(int(match[1]), text_to_action(match[2].strip()))


def _read_result(value: object) -> Outcome | None:
    def numbers(items: object) -> tuple[int, ...]:
        return tuple(whole_number(item, "each", 0, 2 * MAX_TARGET) for item in listed(items))

    if value is None:
        return None
    return Outcome(_field(value, "winners", numbers), _field(value, "scores", numbers))
