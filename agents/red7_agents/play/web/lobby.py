"""The live games, each under an id that cannot be guessed."""

import secrets
from collections import OrderedDict

from red7_agents.play.table import OutOfTurnError, Table
from red7_env import Red7Error

MAX_GAMES = 100


class UnknownGameError(Red7Error):
    pass


class Lobby:
    """When it is full, a new game replaces the one that has been left alone the longest."""

    def __init__(self) -> None:
        self._tables: OrderedDict[str, Table] = OrderedDict()

    def add(self, table: Table) -> str:
        game_id = secrets.token_urlsafe(16)
        self._tables[game_id] = table
        if len(self._tables) > MAX_GAMES:
            self._tables.popitem(last=False)
        return game_id

    def find(self, game_id: str, step: int | None = None) -> Table:
        """The game, which must be at `step` if one is given."""
        if game_id not in self._tables:
            raise UnknownGameError("the server does not have this game; start a new one")
        self._tables.move_to_end(game_id)
        table = self._tables[game_id]
        if step not in (None, table.step):
            raise OutOfTurnError(
                f"this request is for step {step}, but the game is at {table.step}"
            )
        return table
