"""A kept game as the content of a JSON file. The two models below are the formats.

A game against agents shows every card, and the agents' own random numbers start afresh when it is
read back.
"""

import json
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from red7_agents.play.followed import FollowedGame
from red7_agents.play.table import VIEWER, Table, winners_of
from red7_env import Red7Error, Rules
from red7_env.engine import SEED_MASK
from red7_env.notation.json_text import read_json
from red7_env.notation.record_format import MAX_BYTES
from red7_env.record import Record


class Summary(BaseModel):
    """What the list of games shows. It is stored, because replaying many games is slow."""

    names: list[str]
    variant: str
    scores: list[int]  # empty without `scoring`
    winners: list[int]  # empty while the game goes on
    first_hand: list[str]  # the person's, by which they may know the game


class KeptTable(BaseModel):
    format: Literal["red7-table"] = "red7-table"
    version: Literal[1]
    agents: list[str | None]  # by label, or None for the person
    files: list[str | None] = []  # for an agent that was given by a path, since labels repeat
    seed: int = Field(ge=0, le=SEED_MASK)  # of the deals to come
    resting: bool  # on a finished round
    origin: str = ""  # what it was played on from
    source: dict[str, Any] = {}  # of a replay
    record: dict[str, Any]
    summary: Summary | None = None

    def game(self) -> Record:
        return Record.from_json(json.dumps(self.record))


class KeptFollowed(BaseModel):
    """A game at a real table. `FollowedGame` says what its parts are."""

    format: Literal["red7-followed"] = "red7-followed"
    version: Literal[1]
    variant: str
    players: int
    seen: dict[str, Any]
    entries: list[str]
    undone: list[str] = []
    step: int = Field(ge=0, lt=2**30)
    summary: Summary | None = None

    def game(self) -> FollowedGame:
        rules = Rules.from_variant(self.variant, self.players)
        game = FollowedGame(rules, self.seen, self.entries, self.step)
        game.undone = self.undone
        return game


def table_content(table: Table, files: list[str | None]) -> bytes:
    record = table.record()
    kept = KeptTable(
        version=1,
        agents=table.labels,
        files=files,
        seed=table.seed,
        resting=table.status == "round over",
        origin=table.origin,
        source=table.source,
        record=json.loads(record.to_json()),
        summary=_summary(record),
    )
    return json.dumps(kept.model_dump()).encode()


def followed_content(game: FollowedGame) -> bytes:
    kept = KeptFollowed(
        version=1,
        variant=game.rules.variant,
        players=game.rules.players,
        seen=dict(game.seen),
        entries=game.entries,
        undone=game.undone,
        step=game.step,
        summary=_summary(game),
    )
    return json.dumps(kept.model_dump()).encode()


def kept_in(content: bytes) -> KeptTable | KeptFollowed:
    fields = read_json(content, "kept game", MAX_BYTES)
    followed = isinstance(fields, dict) and fields.get("format") == "red7-followed"
    try:
        return KeptFollowed.model_validate(fields) if followed else KeptTable.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise Red7Error(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


@lru_cache(maxsize=2000)  # for the files that have no summary
def listing_of(content: bytes) -> dict[str, Any]:
    kept = kept_in(content)
    summary = kept.summary or _summary(kept.game())
    origin = kept.origin if isinstance(kept, KeptTable) else ""
    return {**summary.model_dump(), "origin": origin, "followed": isinstance(kept, KeptFollowed)}


def _summary(game: Record | FollowedGame) -> Summary:
    if isinstance(game, FollowedGame):
        names, first, last, winners = game.names, game.views[0], game.view, game.winners
    else:
        played = game.replay()
        names, first, last = game.players, played.view(VIEWER, 0), played.view(VIEWER)
        winners = winners_of(played)
    return Summary(
        names=[*names],
        variant=last.rules.variant,
        scores=last.scores if last.rules.scoring else [],
        winners=winners,
        first_hand=first.rewound(0).hand,
    )
