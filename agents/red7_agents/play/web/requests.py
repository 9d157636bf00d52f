"""What the page may ask for."""

import re
from functools import partial
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from red7_agents.play.followed import FollowedGame
from red7_agents.play.host import Host
from red7_agents.play.narration import told_apart
from red7_agents.play.positions import check_whole, taken_over, view_at_table
from red7_agents.play.table import Table
from red7_env import Red7Error, Rules, View
from red7_env.engine import MAX_PLAYERS
from red7_env.record import Record

# The page has its own words for a position's fields.
_FIELD_NAMED = re.compile(r"^position(, \w+)?: ")


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class AtStep(_Strict):
    """The step that the page was showing, so that a stale or doubled request changes nothing."""

    step: int = Field(ge=0, lt=2**31)


class MoveAtStep(AtStep):
    move: str = Field(max_length=100)


class EntryAtStep(AtStep):
    entry: str = Field(max_length=100)
    number: int | None = None  # of the entry that this corrects


class StandIn(_Strict):
    agent: str = Field(min_length=1)


class Position(_Strict):
    """`seen` is as `View.from_position` takes it, with the person to move in seat 0."""

    variant: str
    players: int
    seen: dict[str, Any]

    def view(self) -> View:
        try:
            return view_at_table(Rules.from_variant(self.variant, self.players), self.seen)
        except Red7Error as error:
            raise Red7Error(_FIELD_NAMED.sub("", str(error))) from None

    def followed(self) -> FollowedGame:
        check_whole(view := self.view())
        return FollowedGame(view.rules, self.seen)

    def to_advise_on(self) -> View:
        game = FollowedGame(self.view().rules, self.seen)
        if game.status != "your move":
            raise Red7Error(f"{game.names[game.view.to_move]} starts this deal, so press Follow")
        return game.view


class StartAtStep(AtStep):
    position: Position


class Moment(_Strict):
    """A recorded game after that many moves, and the seat to take in it."""

    record: str
    moves: int
    seat: int


class NewGame(_Strict):
    variant: str
    target: int | None = None
    watch: str | None = None  # the agent that takes the person's seat
    opponents: list[str] = Field(min_length=1, max_length=MAX_PLAYERS - 1)
    start: Position | Moment | None = None  # it brings its own rules

    @property
    def seats(self) -> list[str | None]:
        return [self.watch, *self.opponents]

    def rules(self) -> Rules:
        return Rules.from_variant(self.variant, len(self.seats), self.target)

    def table(self, host: Host) -> Table:
        match self.start:
            case Position() as position:
                table = host.open_table_at(position.view().resample, self.seats)
                table.origin = "a position"
            case Moment(record=text, moves=moves, seat=seat):
                record = Record.from_json(text)
                table = host.open_table_at(partial(taken_over, record, moves, seat), self.seats)
                table.source = {"record": record.to_json(), "moves": moves, "seat": seat}
                names, hand = told_apart(record.players), record.replay(0).view(0).hand
                table.origin = f"move {moves + 1} of {' v '.join(names)}, dealt {' '.join(hand)}"
                table.origin += f", as {names[seat]}" if seat else ""
            case _:
                table = host.open_table(self.rules(), self.seats)
        return table
