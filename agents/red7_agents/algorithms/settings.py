"""Settings as fields of a dataclass: their bounds, and checking a value against its field."""

import dataclasses
import enum
import numbers
import types
import typing
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from red7_env import Red7Error
from red7_env.errors import quote, true_or_false, whole_number
from red7_env.files import user_path

# This keeps a number finite in float32.
_LARGEST = 1e30


def bounded(
    default: Any, low: float | None = None, high: float | None = None, *, with_init: Any = None
) -> Any:
    """A field whose value must be from `low` to `high`. `with_init` is its default under --init."""
    limits = {"low": low, "high": high, "with_init": with_init}
    return dataclasses.field(default=default, metadata=limits)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def defaults_of(kind: type) -> dict[str, Any]:
    values = {}
    for field in filter(lambda field: field.init, dataclasses.fields(kind)):
        make: Any = field.default_factory
        values[field.name] = field.default if make is dataclasses.MISSING else make()
        if values[field.name] is dataclasses.MISSING:
            raise Red7Error(f"the setting {field.name} of {kind.__qualname__} needs a default")
    return values


def checked_values(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    """Those of the values that are fields of this dataclass, each with its field's type."""
    hints = typing.get_type_hints(kind)
    return {
        field.name: _checked(values[field.name], hints[field.name], field)
        for field in dataclasses.fields(kind)
        if field.init and field.name in values
    }


def as_json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(as_json, value)]
    if isinstance(value, enum.Enum):
        return value.name
    return str(value) if isinstance(value, Path) else value


def _checked(value: Any, hint: Any, field: dataclasses.Field[Any]) -> Any:
    name, origin, parts = flag(field.name), typing.get_origin(hint) or hint, typing.get_args(hint)
    low, high = (field.metadata.get(side) for side in ("low", "high"))
    if value is None and (type(None) in parts or field.default is None):
        return None
    if origin in (typing.Union, types.UnionType):
        first, *others = (part for part in parts if part is not type(None))
        for part in others:
            with suppress(Red7Error):
                return _checked(value, part, field)
        return _checked(value, first, field)
    if origin in (tuple, list):
        several = isinstance(value, list | tuple | range) or getattr(value, "ndim", False)
        items = list(value) if several else [value]
        fixed = origin is tuple and parts and ... not in parts
        if fixed and len(items) != len(parts):
            raise Red7Error(f"{name} needs {len(parts)} values, not {quote(value)}")
        hints = parts if fixed else (parts or [Any])[:1] * len(items)
        return origin(_checked(item, each, field) for item, each in zip(items, hints, strict=True))
    if origin is Literal or isinstance(hint, enum.EnumType):
        for option in parts or hint:
            if value is option or as_json(value) == as_json(option):
                return option
        options = ", ".join(str(as_json(option)) for option in parts or hint)
        raise Red7Error(f"{name} is one of {options}, not {quote(value)}")
    if hint is int:
        return whole_number(value, name, *_bounds(low, high, 2**64 - 1))
    if hint is float:
        low, high = _bounds(low, high, _LARGEST)
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (is_number and (low <= value <= high or value == field.default)):
            raise Red7Error(f"{name} must be a number from {low:g} to {high:g}, not {quote(value)}")
        return float(value)
    if hint in (bool, Path):
        return true_or_false(value, name) if hint is bool else user_path(value)
    if not isinstance(value, str if hint is str else str | int | float):
        wanted = "a name" if hint is str else "a number, text or a tuple of those"
        raise Red7Error(f"{name} must be {wanted}, not {quote(value)}")
    return value


def _bounds(low: Any, high: Any, largest: Any) -> tuple[Any, Any]:
    return -largest if low is None else low, largest if high is None else high
