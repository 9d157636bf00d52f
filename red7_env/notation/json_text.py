"""JSON as people really save it: in any usual encoding, letter case and spacing."""

import json
import math
from collections.abc import Sequence
from typing import Any

import charset_normalizer

from red7_env.errors import Red7Error, quote

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_ENCODINGS = [*_UNICODE, "cp1252", "latin_1"]


def read_json(text: str | bytes, kind: str, max_bytes: int) -> Any:
    """The document, with its keys in lower case. `kind` says what it should be, for errors."""
    if not isinstance(text, str | bytes):
        raise Red7Error(f"expected JSON text, not {quote(text)}")
    if len(text) > max_bytes:
        raise Red7Error(f"a {kind} is at most {max_bytes:,} bytes long")
    text = (decoded(text) if isinstance(text, bytes) else text).lstrip("\ufeff")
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


def decoded(content: bytes) -> str:
    """Only names reach beyond ASCII, so a wrong guess cannot change a game or a run."""
    guesses = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    return str(guesses.best())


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
