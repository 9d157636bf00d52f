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
from typing import Any, TypeVar

from red7_agents.play.followed import FollowedGame
from red7_agents.play.host import Host
from red7_agents.play.narration import counted
from red7_agents.play.positions import whole_game
from red7_agents.play.table import OutOfTurnError, Table
from red7_agents.play.web import documents
from red7_agents.play.web.store import Store
from red7_env import Red7Error
from red7_env.errors import within

MAX_IN_MEMORY = 100

Kind = TypeVar("Kind", Table, FollowedGame)


class UnknownGameError(Red7Error):
    pass


class AbsentAgentError(Red7Error):
    """A kept game's opponent is not on offer. Any of the `opponents` could take its place."""

    def __init__(self, message: str, opponents: list[str]) -> None:
        super().__init__(message)
        self.opponents = opponents


@dataclass
class _Room:
    game: Table | FollowedGame | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    visitors: int = 0
    stored: bytes | None = None  # the file, as last seen
    unsaved: bytes | None = None  # what the store refused
    changed: float = 0.0


class Lobby:
    """The store has the truth. Memory holds the latest games, and any that the store refused."""

    def __init__(self, host: Host, store: Store) -> None:
        self._host, self._store = host, store
        self._rooms: OrderedDict[str, _Room] = OrderedDict()
        self._lock = threading.Lock()  # for `_rooms` alone, so it is never held for long
        self._refusal = ""

    @property
    def trouble(self) -> str:
        """Why some game is not saved, if so."""
        return self._refusal if self._unsaved() else ""

    def add(self, game: Table | FollowedGame) -> str:
        with self._entered(game_id := secrets.token_hex(16)) as room:
            self._keep(game_id, room, game)
        return game_id

    def visit(self, game_id: str, step: int | None = None) -> AbstractContextManager[Table]:
        """The game, for this thread alone. It must be at `step` if one is given."""
        return self._visit(Table, game_id, step)

    def follow(self, game_id: str, step: int | None = None) -> AbstractContextManager[FollowedGame]:
        """As `visit`, for a game at a real table."""
        return self._visit(FollowedGame, game_id, step)

    def replace_absent(self, game_id: str, agent: str) -> None:
        """Give this agent the seats whose own are not on offer."""
        with self._entered(game_id) as room:
            self._keep(game_id, room, self._current(game_id, room, agent))

    def latest(self, count: int) -> list[dict[str, Any]]:
        """Newest first. A file that cannot be read is left out, with a warning."""
        rooms = self._unsaved()
        times = self._store.times() | {key: room.changed for key, room in rooms.items()}
        listings: list[dict[str, Any]] = []
        for key in sorted(times, key=lambda key: -times[key]):
            if len(listings) == count:
                break
            try:
                content = rooms.get(key, _Room()).unsaved or self._store.read(key)
                listings.append({"id": key, "changed": times[key], **documents.listing_of(content)})
            except Red7Error as error:
                logging.getLogger("red7").warning("warning: %s: %s", self._store.path(key), error)
        return listings

    def close(self) -> None:
        """A last try to save. It takes no game's lock, since an agent may never give that up."""
        for key, room in self._unsaved().items():
            self._retry(key, room)
        if lost := self._unsaved():
            raise Red7Error(f"{counted(len(lost), 'game')} could not be saved: {self._refusal}")

    @contextmanager
    def _visit(self, kind: type[Kind], game_id: str, step: int | None) -> Iterator[Kind]:
        with self._entered(game_id) as room:
            game = self._current(game_id, room)
            if not isinstance(game, kind):
                raise UnknownGameError("that is another kind of game: open it from Your games")
            if step not in (None, before := game.step):
                raise OutOfTurnError(
                    f"this request is for step {step}, but the game is at {before}"
                )
            yield game
            if game.step != before:
                self._keep(game_id, room, game)

    @contextmanager
    def _entered(self, game_id: str) -> Iterator[_Room]:
        with self._lock:
            room = self._rooms.setdefault(game_id, _Room())
            self._rooms.move_to_end(game_id)
            room.visitors += 1
        try:
            with room.lock:
                yield room
        finally:
            with self._lock:
                room.visitors -= 1
                idle = [key for key, r in self._rooms.items() if not r.visitors and not r.unsaved]
                for key in idle[:-MAX_IN_MEMORY]:
                    del self._rooms[key]

    def _unsaved(self) -> dict[str, _Room]:
        with self._lock:
            return {key: room for key, room in self._rooms.items() if room.unsaved}

    def _current(self, game_id: str, room: _Room, stand_in: str = "") -> Table | FollowedGame:
        self._retry(game_id, room)
        content = self._store.read(game_id)
        if content is not None and content != room.stored:
            room.game = self._restored(game_id, content, stand_in)
            room.stored = content
        if room.game is None:
            raise UnknownGameError("the server does not have this game")
        return room.game

    def _restored(self, game_id: str, content: bytes, stand_in: str) -> Table | FollowedGame:
        with within(str(self._store.path(game_id))):
            if isinstance(kept := documents.kept_in(content), documents.KeptFollowed):
                return kept.game()
            game, agents = whole_game(kept.game(), kept.seed), kept.agents
        files = dict(zip(agents, kept.files, strict=False))
        absent = [a for a in agents if a and not game.over and not self._offers(a, files.get(a))]
        if absent and not stand_in:
            raise AbsentAgentError(
                f"this game is against {files.get(absent[0]) or absent[0]}, which is not on offer: "
                "start red7 play with that --opponent, or choose another to play on",
                self._host.able_to_play(game.rules),
            )
        table = self._host.seat(
            game, [stand_in if a in absent else a for a in agents], kept.resting
        )
        table.origin, table.source = kept.origin, kept.source
        return table

    def _offers(self, label: str, file: str | None) -> bool:
        if file is None:
            return label in self._host.labels
        return file == self._host.files.get(label) and Path(file).exists()

    def _keep(self, game_id: str, room: _Room, game: Table | FollowedGame) -> None:
        if isinstance(game, Table):
            content = documents.table_content(game, [*map(self._host.files.get, game.labels)])
        else:
            content = documents.followed_content(game)
        room.game, room.changed = game, time.time()
        self._write(game_id, room, content)

    def _retry(self, game_id: str, room: _Room) -> None:
        if room.game and room.unsaved:
            try:
                self._write(game_id, room, room.unsaved)
            except OutOfTurnError:  # another server went on meanwhile, so now there are two games
                self.add(room.game)
                room.unsaved = None

    def _write(self, game_id: str, room: _Room, content: bytes) -> None:
        try:
            self._store.write(game_id, content, over=room.stored)
            room.stored, room.unsaved = content, None
        except OutOfTurnError:
            raise
        except Red7Error as error:
            room.unsaved, self._refusal = content, str(error)
