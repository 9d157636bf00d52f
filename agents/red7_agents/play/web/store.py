"""The page's games on disk, a JSON file for each, so that they outlast the server.

The two models below are the formats. A game against agents shows every card, and the agents' own
random numbers start afresh when it is read back.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from red7_agents.play.followed import FollowedGame
from red7_agents.play.table import Table
from red7_env import Red7Error, Rules
from red7_env.engine import SEED_MASK
from red7_env.errors import within
from red7_env.files import read_at_most, trying_to, write_atomically
from red7_env.notation.json_text import read_json
from red7_env.notation.record_format import MAX_BYTES
from red7_env.record import Record

_FILE_NAME = re.compile(r"[0-9a-f]{32}\.json")


class _Document(BaseModel):
    format: Literal["red7-table"] = "red7-table"
    version: Literal[1]
    agents: list[str | None]  # by label, or None for the person
    files: list[str | None] = []  # for an agent that was given by a path, since labels repeat
    seed: int = Field(ge=0, le=SEED_MASK)  # of the deals to come
    resting: bool  # on a finished round
    origin: str = ""  # what it was played on from
    record: dict[str, Any]


class _FollowedDocument(BaseModel):
    """A game at a real table. `FollowedGame` says what its parts are."""

    format: Literal["red7-followed"] = "red7-followed"
    version: Literal[1]
    variant: str
    players: int
    seen: dict[str, Any]
    entries: list[str]
    step: int = Field(ge=0, lt=2**30)


class StoredGame(NamedTuple):
    record: Record
    agents: list[str | None]
    files: list[str | None]
    seed: int
    resting: bool
    origin: str


def default_folder() -> Path:
    try:
        return platformdirs.user_data_path("red7").expanduser() / "games"
    except RuntimeError:
        raise Red7Error("there is no home folder to keep games in: name one with --games") from None


class Store:
    """It never deletes a file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __contains__(self, game_id: str) -> bool:
        with suppress(OSError):
            return bool(_FILE_NAME.fullmatch(f"{game_id}.json")) and self._path(game_id).exists()
        return False

    def times(self) -> dict[str, float]:
        """When each game last changed, by its id."""
        times = {}
        for path in self._folder.glob("*.json"):
            with suppress(OSError):
                if _FILE_NAME.fullmatch(path.name):
                    times[path.stem] = path.stat().st_mtime
        return times

    def save(self, game_id: str, table: Table, files: list[str | None]) -> None:
        document = _Document(
            version=1,
            agents=table.labels,
            files=files,
            seed=table.seed,
            resting=table.status == "round over",
            origin=table.origin,
            record=json.loads(table.record().to_json()),
        )
        self._write(game_id, document)

    def save_followed(self, game_id: str, game: FollowedGame) -> None:
        document = _FollowedDocument(
            version=1,
            variant=game.rules.variant,
            players=game.rules.players,
            seen=dict(game.seen),
            entries=game.entries,
            step=game.step,
        )
        self._write(game_id, document)

    def load(self, game_id: str) -> StoredGame | FollowedGame:
        path = self._path(game_id)
        text = read_at_most(path, MAX_BYTES + 1)
        with within(str(path)):
            try:
                return _game_in(read_json(text, "kept game", MAX_BYTES))
            except ValidationError as error:
                first = error.errors()[0]
                raise Red7Error(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None

    def _write(self, game_id: str, document: BaseModel) -> None:
        with trying_to("make", self._folder):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(self._path(game_id), json.dumps(document.model_dump()).encode())

    def _path(self, game_id: str) -> Path:
        return self._folder / f"{game_id}.json"


def _game_in(fields: Any) -> StoredGame | FollowedGame:
    if isinstance(fields, dict) and fields.get("format") == "red7-followed":
        real = _FollowedDocument.model_validate(fields)
        rules = Rules.from_variant(real.variant, real.players)
        return FollowedGame(rules, real.seen, real.entries, real.step)
    kept = _Document.model_validate(fields)
    record = Record.from_json(json.dumps(kept.record))
    return StoredGame(record, kept.agents, kept.files, kept.seed, kept.resting, kept.origin)
