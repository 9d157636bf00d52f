"""The folder of kept games, a file for each. Several servers may share it."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from red7_agents.play.table import OutOfTurnError
from red7_env import Red7Error
from red7_env.files import read_at_most, remove_partial_files, trying_to, write_atomically
from red7_env.notation.record_format import MAX_BYTES

_ID = re.compile(r"[0-9a-f]{32}")
_LOCK_SECONDS = 10  # a server that is suspended may hold the lock for good


def default_folder() -> Path:
    try:
        return platformdirs.user_data_path("red7").expanduser() / "games"
    except RuntimeError:
        raise Red7Error("there is no home folder to keep games in: name one with --games") from None


class Store:
    """It never deletes a game."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writing = FileLock(folder / ".lock", _LOCK_SECONDS)
        with suppress(OSError):
            if folder.exists():
                with self._writing:
                    remove_partial_files(folder)

    def path(self, game_id: str) -> Path:
        return self._folder / f"{game_id}.json"

    def times(self) -> dict[str, float]:
        """When each game last changed, by its id."""
        times = {}
        for path in self._folder.glob("*.json"):
            with suppress(OSError):
                if _ID.fullmatch(path.stem):
                    times[path.stem] = path.stat().st_mtime
        return times

    def read(self, game_id: str) -> bytes | None:
        if _ID.fullmatch(game_id) and os.path.lexists(path := self.path(game_id)):
            return read_at_most(path, MAX_BYTES + 1)
        return None

    def write(self, game_id: str, content: bytes, over: bytes | None) -> None:
        """`over` is what the writer last saw in the file."""
        with trying_to("write in", self._folder):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with self._writing:
                if self.read(game_id) not in (None, over):
                    raise OutOfTurnError("the game has moved on in another red7 play")
                write_atomically(self.path(game_id), content)
