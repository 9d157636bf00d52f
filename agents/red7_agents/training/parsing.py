"""From what people type, as flags, keywords or TOML, to the values of a dataclass's fields."""

import dataclasses
import enum
import re
import tomllib
import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from red7_env import Red7Error
from red7_env.errors import quote, within
from red7_env.files import read_at_most, user_path
from red7_env.notation.cards import plain
from red7_env.notation.json_text import decoded

# A TOML parser's work grows as the square of a line's length.
_MAX_FILE_BYTES, _MAX_LINE = 100_000, 2000
_LARGEST = 1e30  # this keeps a number finite in float32


class Repeated(list[Any]):
    """The values of a flag that came several times. They add up where a list is wanted."""


def last(value: Any) -> Any:
    return value[-1] if isinstance(value, Repeated) else value


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def read_flags(words: Sequence[str]) -> dict[str, Any]:
    """Each flag with its text, or a list of several. Alone, `--x` is True and `--no-x` False."""
    groups: list[list[str]] = []
    for word in words:
        if word.startswith("--"):
            groups.append(word[2:].split("=", 1))
        elif groups:
            groups[-1].append(word)
        else:
            raise Red7Error(f"expected a flag such as --minutes, not {quote(word)}")
    found: dict[str, Repeated] = {}
    for spelled, *texts in groups:
        name = spelled.lower().replace("-", "_")
        several = [text.removesuffix(",") for text in texts]
        value = texts[0] if len(texts) == 1 else several or not name.startswith("no_")
        found.setdefault(name if texts else name.removeprefix("no_"), Repeated()).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def read_toml(file: object, tables: Sequence[str]) -> dict[str, Any]:
    """Only the settings in `tables` may be tables. Any other header just groups settings."""
    content = read_at_most(path := user_path(last(file)), _MAX_FILE_BYTES + 1)
    with within(f"cannot use {path}"):
        if len(content) > _MAX_FILE_BYTES or max(map(len, content.split(b"\n"))) > _MAX_LINE:
            raise Red7Error(
                f"a config file has at most {_MAX_FILE_BYTES:,} bytes, and a line {_MAX_LINE:,}"
            )
        try:
            pairs = list(_settings_in(tomllib.loads(decoded(content)), tables))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise Red7Error(f"it is not TOML: {error}") from None
        for name, value in pairs:
            if [other for other, _ in pairs].count(name) > 1:
                raise Red7Error(f"it sets {quote(name)} twice")
            if any(isinstance(it, str) and re.search("[\b-\r]", it) for it in _flat(value)):
                raise Red7Error(f"in {quote(value)} a backslash is a code: use 'single quotes'")
    return dict(pairs)


def _settings_in(table: dict[str, Any], tables: Sequence[str]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        name = plain(key).replace("-", "_")
        is_header = isinstance(value, dict) and name not in tables
        yield from _settings_in(value, tables) if is_header else [(name, value)]


def default_of(field: dataclasses.Field[Any], fine_tunes: bool) -> Any:
    if fine_tunes and field.metadata.get("with_init") is not None:
        return field.metadata["with_init"]
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    if field.default is dataclasses.MISSING:
        raise Red7Error(f"the setting {field.name} needs a default")
    return field.default


def typed_values(kind: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that are fields of this dataclass, each with its field's type."""
    hints = typing.get_type_hints(kind)
    return {
        field.name: _typed(values[field.name], hints[field.name], field)
        for field in dataclasses.fields(kind)
        if field.init and field.name in values
    }


def as_json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(as_json, value)]
    if isinstance(value, enum.Enum):
        return value.name
    return str(value) if isinstance(value, Path) else value


def items_in(value: Any) -> list[Any]:
    """A lone value is a list of one, and `2,3` or `self=3 past` a list of two."""
    if isinstance(value, Repeated):
        return [item for part in value for item in items_in(part)]
    if isinstance(value, str) and not re.search(r"[/\\]|llm *:", value, re.IGNORECASE):
        split = re.split(r"(?<![+:=\s])[\s,]+(?![+:=\s])", value.strip(" ,"))
        return [value] if len(value) < 255 and Path(value).exists() else split
    is_several = isinstance(value, list | tuple | range) or getattr(value, "ndim", False)
    return list(value) if is_several else [value]


def _typed(value: Any, hint: Any, field: dataclasses.Field[Any]) -> Any:
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    kinds = [typing.get_origin(it) or it for it in (typing.get_args(hint) if is_union else [hint])]
    is_optional = type(None) in kinds or field.default is None
    if is_optional and isinstance(last(value), str | None) and last(value) in (None, "None"):
        return None
    if {list, tuple} & {*kinds}:
        plain_value = items_in(value)
        meant: Any = [_meaning(item, kinds) for item in plain_value]
    else:
        plain_value, meant = last(value), _meaning(last(value), kinds)
    with within(flag(field.name)):
        if _holds_numbers(hint) and any(isinstance(it, bool) for it in _flat(plain_value)):
            raise Red7Error("it needs a number")
        try:
            adapter = TypeAdapter(hint)
            with suppress(ValidationError):
                return _within_bounds(adapter.validate_python(meant), field)
            return _within_bounds(adapter.validate_python(plain_value), field)
        except ValidationError as error:
            raise Red7Error(f"{error.errors()[0]['msg']}, not {quote(plain_value)}") from None
        except PydanticUserError:
            raise Red7Error("a setting is a number, text or a tuple of those") from None


def _holds_numbers(hint: Any) -> bool:
    return hint in (int, float) or any(map(_holds_numbers, typing.get_args(hint)))


def _meaning(value: Any, kinds: list[Any]) -> Any:
    """The number or the member of an enum that some text may stand for."""
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    members: Any = (
        kind.__members__.__getitem__ for kind in kinds if isinstance(kind, enum.EnumType)
    )
    for convert in (*members, int, float) if isinstance(value, str) else ():
        with suppress(KeyError, ValueError):
            return convert(value)
    return value


def _within_bounds(value: Any, field: dataclasses.Field[Any]) -> Any:
    low, high = field.metadata.get("low"), field.metadata.get("high")
    low, high = -_LARGEST if low is None else low, _LARGEST if high is None else high
    for item in _flat(value):
        if not isinstance(item, str | int | float | Path | enum.Enum | None):
            raise Red7Error(f"a setting is a number, text or a tuple of those, not {quote(item)}")
        if isinstance(item, int | float) and not (low <= item <= high or item == field.default):
            raise Red7Error(f"it must be from {low:g} to {high:g}, not {quote(item)}")
    return user_path(value) if isinstance(value, Path) else value


def _flat(value: Any) -> list[Any]:
    several = isinstance(value, list | tuple)
    return [item for part in value for item in _flat(part)] if several else [value]
