"""Finds the record in a file that a person takes for a saved game."""

import json

from red7_env import Red7Error
from red7_env.notation.json_text import decoded, read_json
from red7_env.notation.record_format import MAX_BYTES
from red7_env.record import Record


def record_in(content: bytes) -> Record:
    """Of a record's own file, or of one in which the page has kept a game."""
    try:
        document = read_json(content, "Red7 record", MAX_BYTES)
    except Red7Error:
        text = decoded(content).lstrip("\ufeff \t\r\n") if len(content) <= MAX_BYTES else ""
        if text.startswith("{") and text.count("{") > text.count("}"):
            raise Red7Error("the file is cut off before its end") from None
        raise
    match document:
        case {"format": "red7-table", "record": record}:
            return Record.from_json(json.dumps(record))
        case {"format": "red7-followed"}:
            raise Red7Error(
                "this game was at a real table, so it has no record: "
                "open it on the page, under Your games"
            )
    return Record.from_json(content)
