"""JSON as people really save it: in any usual encoding, letter case and spacing."""

import json
from collections.abc import Sequence
from typing import Any

from red7_env.errors import Red7Error, quote


def read_json(text: str | bytes, kind: str, max_bytes: int) -> Any:
    """The document, with its keys in lower case. `kind` says what it should be, for errors."""
    if not isinstance(text, str | bytes):
        raise Red7Error(f"expected JSON text, not {quote(text)}")
    if len(text) > max_bytes:
        raise Red7Error(f"a {kind} is at most {max_bytes:,} bytes long")
    if isinstance(text, bytes):
        raw = text
        try:
            text = raw.decode(json.detect_encoding(raw))
        except UnicodeDecodeError:
            # Only names reach beyond ASCII, so a wrong guess cannot change a game or a run.
            text = raw.decode("cp1252", errors="replace")
    text = text.lstrip("\ufeff")
    if not text.strip():
        raise Red7Error(f"this is not a {kind}: it is empty")
    try:
        return json.loads(text, object_pairs_hook=_with_plain_keys, parse_float=_number)
    except Red7Error:
        raise
    except json.JSONDecodeError as error:
        if not text.lstrip().startswith("{"):
            raise Red7Error(f"this is not a {kind}: it is some other kind of file") from None
        where = f"line {error.lineno}, column {error.colno}"
        raise Red7Error(f"this is not valid JSON at {where}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise Red7Error(f"this is not a {kind}: a value is too deep or too long") from None


def listed(value: object) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise Red7Error(f"expected a list, not {quote(value)}")
    return value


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
