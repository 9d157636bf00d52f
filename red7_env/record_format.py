"""A record's JSON text, written and read. Whether its moves are legal is not checked here."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from red7_env.actions import action_to_text, text_to_action
from red7_env.cards import CARD_NAMES, CARD_PATTERN, card_id
from red7_env.engine.bits import CARDS
from red7_env.errors import Red7Error, quote, whole_number
from red7_env.position import Position
from red7_env.rules import MAX_TARGET, Rules
from red7_env.view import Move

FORMAT = "red7-record"
VERSION = 1
# The longest matches take about 20 kB.
MAX_BYTES = 1_000_000
MAX_NAME_LENGTH = 1000

_MOVE = re.compile(r"\s*([0-9])\s*:(.*)", re.DOTALL)
_CARD_OR_WORD = re.compile(rf"{CARD_PATTERN}(?![^\s,])|[^\s,]+", re.IGNORECASE)
# Control codes would steer a terminal, and lone surrogates cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

Value = TypeVar("Value")


class Round(NamedTuple):
    """`start` is a deal or, for a game that began from a position, that position."""

    start: Position
    moves: tuple[Move, ...]
    dealt: bool = True


class Result(NamedTuple):
    winners: tuple[int, ...]
    scores: tuple[int, ...]

    def __str__(self) -> str:
        return f"winners {list(self.winners)} with scores {list(self.scores)}"


def serialise(
    rules: Rules, players: Sequence[str], rounds: Sequence[Round], result: Result | None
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


def parse(text: str | bytes) -> tuple[Rules, tuple[str, ...], tuple[Round, ...], Result | None]:
    document = _decoded(text)
    if not isinstance(document, dict) or str(document.get("format")).strip().lower() != FORMAT:
        raise Red7Error(f'this is not a Red7 record: it lacks "format": "{FORMAT}"')
    version = _field(document, "version", lambda n: whole_number(n, "it", 1, 1000))
    if version > VERSION:
        raise Red7Error(f"version: {version} is newer than this release reads, which is {VERSION}")

    names = _field(document, "players", _listed)
    with _within("players"):
        count = Rules(len(names)).players
    target = document.get("target")
    target = None if target is None else whole_number(target, "target", 1, MAX_TARGET)
    rules = _field(document, "variant", lambda name: Rules.from_variant(name, count, target))

    rounds = []
    for number, entry in enumerate(_field(document, "rounds", _listed), 1):
        rounds.append(_read_round(entry, number, count))
    if not rounds:
        raise Red7Error("rounds: the list is empty")
    result = _field(document, "result", _read_result)
    return rules, checked_names(names, rules), tuple(rounds), result


def checked_names(names: object, rules: Rules) -> tuple[str, ...]:
    if names is None:
        return tuple(f"seat {seat}" for seat in range(rules.players))
    with _within("players"):
        names = _listed(names)
        if len(names) != rules.players:
            raise Red7Error(f"{len(names)} names for {rules.players} players")
        for name in names:
            if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
                raise Red7Error(f"a name has 1 to {MAX_NAME_LENGTH} characters, not {quote(name)}")
    return tuple(_UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", name.strip()) for name in names)


def _decoded(text: str | bytes) -> Any:
    if not isinstance(text, str | bytes):
        raise Red7Error(f"expected JSON text, not {quote(text)}")
    if len(text) > MAX_BYTES:
        raise Red7Error(f"a record is at most {MAX_BYTES:,} bytes long")
    if isinstance(text, bytes):
        raw = text
        try:
            text = raw.decode(json.detect_encoding(raw))
        except UnicodeDecodeError:
            # Only names reach beyond ASCII, so a wrong guess cannot change the game.
            text = raw.decode("cp1252", errors="replace")
    text = text.lstrip("\ufeff")
    if not text.strip():
        raise Red7Error("this is not a Red7 record: it is empty")
    try:
        return json.loads(text, object_pairs_hook=_with_plain_keys, parse_float=_number)
    except Red7Error:
        raise
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise Red7Error(f"this is not valid JSON at {where}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Red7Error("this is not a Red7 record: a value is too deep or too long") from None


def _number(text: str) -> int | float:
    """Some programs write 1 as 1.0."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _with_plain_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        key = key.strip().lower()
        if key in fields:
            raise Red7Error(f"the field {quote(key)} appears twice")
        fields[key] = value
    return fields


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except Red7Error as error:
        raise Red7Error(f"{place}: {error}") from None


def _field(fields: object, key: str, read: Callable[[Any], Value]) -> Value:
    if not isinstance(fields, dict):
        raise Red7Error(f"expected an object with {key!r}, not {quote(fields)}")
    if key not in fields:
        raise Red7Error(f"{key!r} is missing")
    with _within(key):
        return read(fields[key])


def _listed(value: object) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise Red7Error(f"expected a list, not {quote(value)}")
    return value


def _read_round(entry: Any, number: int, players: int) -> Round:
    def per_seat(value: object) -> list[list[str]]:
        if len(entries := _listed(value)) != players:
            raise Red7Error(f"{len(entries)} entries for {players} players")
        return [sorted(_read_cards(cards), key=card_id, reverse=True) for cards in entries]

    with _within(f"round {number}"):
        texts = _field(entry, "moves", _listed)
        dealt = number > 1 or "position" not in entry
        if dealt:
            start: Position = {key: _field(entry, key, per_seat) for key in ("hands", "palettes")}
            start["deck"] = _field(entry, "deck", _read_cards)
        else:
            start = entry["position"]
    moves = []
    for count, text in enumerate(texts, 1):
        with _within(f"round {number}, move {count}"):
            moves.append(_read_move(text))
    return Round(start, tuple(moves), dealt)


def _read_cards(value: object) -> list[str]:
    names = _CARD_OR_WORD.findall(value) if isinstance(value, str) else _listed(value)
    if len(names) > CARDS:
        raise Red7Error(f"{len(names)} cards are more than the game has")
    return [CARD_NAMES[card_id(name)] for name in names]


def _read_move(text: object) -> Move:
    match = _MOVE.fullmatch(text) if isinstance(text, str) else None
    if match is None:
        raise Red7Error(f"{quote(text)} is not a seat and a move, like '0: palette R7'")
    return Move(int(match[1]), text_to_action(match[2].strip()))


def _read_result(value: object) -> Result | None:
    def numbers(items: object) -> tuple[int, ...]:
        return tuple(whole_number(item, "each", 0, 2 * MAX_TARGET) for item in _listed(items))

    if value is None:
        return None
    return Result(_field(value, "winners", numbers), _field(value, "scores", numbers))
