"""The games, each under an id that cannot be guessed, and each with a lock of its own."""

import logging
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from red7_agents.play.followed import FollowedGame
from red7_agents.play.host import Host
from red7_agents.play.positions import whole_game
from red7_agents.play.table import VIEWER, OutOfTurnError, Table, winners_of
from red7_agents.play.web.store import Store, StoredGame
from red7_env import Red7Error

MAX_IN_MEMORY = 100

Kind = TypeVar("Kind", Table, FollowedGame)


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
    first_hand: list[str]  # the person's, by which they may know the game
    origin: str  # what it was played on from, if anything
    followed: bool  # at a real table


@dataclass
class _Room:
    game: Table | FollowedGame | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    visitors: int = 0
    unsaved: Listing | None = None  # while the store cannot take the game


class Lobby:
    """Every step goes to the store. Memory holds the latest games, and any that it refused."""

    def __init__(self, host: Host, store: Store) -> None:
        self._host, self._store = host, store
        self._rooms: OrderedDict[str, _Room] = OrderedDict()
        self._lock = threading.Lock()  # for `_rooms` alone, so it is never held for long
        self._warned = False

    def add(self, game: Table | FollowedGame) -> str:
        game_id, room = secrets.token_hex(16), _Room(game)
        self._save(game_id, room, game)
        with self._lock:
            self._rooms[game_id] = room
            self._make_room()
        return game_id

    def visit(self, game_id: str, step: int | None = None) -> AbstractContextManager[Table]:
        """The game, for this thread alone. It must be at `step` if one is given."""
        return self._visit(Table, game_id, step)

    def follow(self, game_id: str, step: int | None = None) -> AbstractContextManager[FollowedGame]:
        """As `visit`, for a game at a real table."""
        return self._visit(FollowedGame, game_id, step)

    def latest(self, count: int) -> list[Listing]:
        """Newest first. A file that cannot be read is left out, with a warning."""
        with self._lock:
            unsaved = {key: room.unsaved for key, room in self._rooms.items() if room.unsaved}
        times = self._store.times() | {key: listing.changed for key, listing in unsaved.items()}
        listings: list[Listing] = []
        for key in sorted(times, key=lambda key: -times[key]):
            if len(listings) == count:
                break
            try:
                listings.append(
                    unsaved.get(key) or _listing(key, times[key], self._store.load(key))
                )
            except Red7Error as error:
                logging.getLogger("red7").warning("warning: %s", error)
        return listings

    @contextmanager
    def _visit(self, kind: type[Kind], game_id: str, step: int | None) -> Iterator[Kind]:
        with self._entered(game_id) as room, room.lock:
            game = room.game = room.game or self._restored(game_id)
            if not isinstance(game, kind):
                raise UnknownGameError("that is another kind of game: open it from Your games")
            if step not in (None, before := game.step):
                raise OutOfTurnError(
                    f"this request is for step {step}, but the game is at {before}"
                )
            yield game
            if game.step != before:
                self._save(game_id, room, game)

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

    def _restored(self, game_id: str) -> Table | FollowedGame:
        if isinstance(stored := self._store.load(game_id), FollowedGame):
            return stored
        record, agents, files, seed, resting, origin = stored
        for label in set(agents) - {None, *self._host.labels}:
            raise Red7Error(f"this game is against {label}: start red7 play with that --opponent")
        for label, file in zip(agents, files, strict=False):
            if file not in (None, present := self._host.file_of(label)):
                if Path(file).exists():
                    raise Red7Error(f"this game is against {file}, not {present}: name that one")
                message = "warning: this game was against %s, which is gone; %s plays on"
                logging.getLogger("red7").warning(message, file, present)
        table = self._host.seat(whole_game(record, seed), agents, resting)
        table.origin = origin
        return table

    def _save(self, game_id: str, room: _Room, game: Table | FollowedGame) -> None:
        try:
            if isinstance(game, Table):
                self._store.save(game_id, game, [*map(self._host.file_of, game.labels)])
            else:
                self._store.save_followed(game_id, game)
            room.unsaved = None
        except Red7Error as error:
            room.unsaved = _listing(game_id, time.time(), game)
            if not self._warned:
                self._warned = True
                message = "warning: %s. Games will end with the server: choose another --games"
                logging.getLogger("red7").warning(message, error)


def _listing(game_id: str, changed: float, game: Table | FollowedGame | StoredGame) -> Listing:
    if isinstance(game, FollowedGame):
        names, first, last, winners = game.names, game.rounds[0], game.view, game.winners
    else:
        record = game.record() if isinstance(game, Table) else game.record
        played = record.replay()
        names, first, last = record.players, played.view(VIEWER, 0), played.view(VIEWER)
        winners = winners_of(played)
    return Listing(
        id=game_id,
        changed=changed,
        names=[*names],
        variant=last.rules.variant,
        scores=last.scores if last.rules.scoring else [],
        winners=winners,
        first_hand=first.rewound(0).hand,
        origin="" if isinstance(game, FollowedGame) else game.origin,
        followed=isinstance(game, FollowedGame),
    )
