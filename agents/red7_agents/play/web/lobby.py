"""The games, each under an id that cannot be guessed, and each with a lock of its own."""

import logging
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from red7_agents.play.host import Host
from red7_agents.play.positions import whole_game
from red7_agents.play.table import OutOfTurnError, Table, winners_of
from red7_agents.play.web.store import Store
from red7_env import Red7Error
from red7_env.record import Record

MAX_IN_MEMORY = 100


class UnknownGameError(Red7Error):
    pass


@dataclass(frozen=True)
class Listing:
    id: str
    changed: float  # seconds since the epoch
    names: list[str]
    variant: str
    scores: list[int]  # empty without `scoring`
    winners: list[int]  # empty while the game goes on


@dataclass
class _Room:
    table: Table | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    visitors: int = 0
    unsaved: tuple[float, Record] | None = None  # what the store could not take, and when


class Lobby:
    """Every step goes to the store. Memory holds the latest games, and any that it refused."""

    def __init__(self, host: Host, store: Store) -> None:
        self._host, self._store = host, store
        self._rooms: OrderedDict[str, _Room] = OrderedDict()
        self._lock = threading.Lock()  # for `_rooms` alone, so it is never held for long
        self._warned = False

    def add(self, table: Table) -> str:
        game_id, room = secrets.token_hex(16), _Room(table)
        self._save(game_id, room, table)
        with self._lock:
            self._rooms[game_id] = room
            self._make_room()
        return game_id

    @contextmanager
    def visit(self, game_id: str, step: int | None = None) -> Iterator[Table]:
        """The game, for this thread alone. It must be at `step` if one is given."""
        with self._entered(game_id) as room, room.lock:
            table = room.table = room.table or self._restored(game_id)
            if step not in (None, before := table.step):
                raise OutOfTurnError(
                    f"this request is for step {step}, but the game is at {before}"
                )
            yield table
            if table.step != before:
                self._save(game_id, room, table)

    def latest(self, count: int) -> list[Listing]:
        """Newest first. A file that cannot be read is left out, with a warning."""
        with self._lock:
            unsaved = {key: room.unsaved for key, room in self._rooms.items() if room.unsaved}
        times = self._store.times() | {key: when for key, (when, _) in unsaved.items()}
        listings: list[Listing] = []
        for key in sorted(times, key=lambda key: -times[key]):
            if len(listings) == count:
                break
            try:
                record = unsaved[key][1] if key in unsaved else self._store.load(key).record
                listings.append(_listing(key, times[key], record))
            except Red7Error as error:
                logging.getLogger("red7").warning("warning: %s", error)
        return listings

    @contextmanager
    def _entered(self, game_id: str) -> Iterator[_Room]:
        with self._lock:
            if game_id not in self._rooms and game_id not in self._store:
                raise UnknownGameError("the server does not have this game; start a new one")
            room = self._rooms.setdefault(game_id, _Room())
            self._rooms.move_to_end(game_id)
            room.visitors += 1
        try:
            yield room
        finally:
            with self._lock:
                room.visitors -= 1
                self._make_room()

    def _make_room(self) -> None:
        idle = [key for key, room in self._rooms.items() if not room.visitors and not room.unsaved]
        for key in idle[:-MAX_IN_MEMORY]:
            del self._rooms[key]

    def _restored(self, game_id: str) -> Table:
        record, agents, files, seed, resting = self._store.load(game_id)
        for label in set(agents) - {None, *self._host.labels}:
            raise Red7Error(f"this game is against {label}: start red7 play with that --opponent")
        for label, file in zip(agents, files, strict=False):
            if file not in (None, present := self._host.file_of(label)):
                if Path(file).exists():
                    raise Red7Error(f"this game is against {file}, not {present}: name that one")
                message = "warning: this game was against %s, which is gone; %s plays on"
                logging.getLogger("red7").warning(message, file, present)
        return self._host.seat(whole_game(record, seed), agents, resting)

    def _save(self, game_id: str, room: _Room, table: Table) -> None:
        try:
            self._store.save(game_id, table, [*map(self._host.file_of, table.labels)])
            room.unsaved = None
        except Red7Error as error:
            room.unsaved = time.time(), table.record()
            if not self._warned:
                self._warned = True
                message = "warning: %s. Games will end with the server: choose another --games"
                logging.getLogger("red7").warning(message, error)


def _listing(game_id: str, changed: float, record: Record) -> Listing:
    game, rules = record.replay(), record.rules
    scores = game.scores if rules.scoring else []
    return Listing(game_id, changed, [*record.players], rules.variant, scores, winners_of(game))
