"""What `red7 eval` and `red7 tournament` share: flags, loading, output folders and progress."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

from red7_agents.evaluation.tables import Side
from red7_agents.loading import load
from red7_env import Game, Red7Error, Rules
from red7_env.engine.chance import derive
from red7_env.errors import checked_seed

JSON_VERSION = 1


@dataclass(kw_only=True)
class MatchOptions:
    players: int = 2
    """2, 3 or 4."""
    variant: str = "basic"
    """basic, advanced or full, or any of draw, scoring and actions joined with +."""
    seed: int = 0
    """Fixes the deals and the agents' own random choices."""
    json: bool = False
    """Print JSON in place of the report."""

    def rules(self) -> Rules:
        return Rules.from_variant(self.variant, self.players)

    def describe(self, deals: int) -> str:
        return (
            f"{deals * self.players:,} games of {self.players}-player {self.rules().variant} "
            f"({deals:,} {'deal' if deals == 1 else 'deals'} from every seat, seed {self.seed})"
        )

    def json_header(self) -> dict[str, Any]:
        return {
            "version": JSON_VERSION,
            "players": self.players,
            "variant": self.rules().variant,
            "seed": self.seed,
        }


def load_side(source: str, name: str, rules: Rules, seed: int, index: int) -> Side:
    """The index-th agent of a match or tournament, with a random stream of its own."""
    agent = load(source, seed=derive(checked_seed(seed), index))
    agent.check_rules(rules)
    # A first move may compile or load code, which must not count as thinking time.
    game = Game(rules, seed=0)
    agent.act(game.view(game.to_move))
    return Side(agent, name)


def user_path(path: str | Path) -> Path:
    """The path with `~` expanded. `Path.expanduser` would raise for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def prepare_folder(folder: Path, files: Iterable[str], flag: str) -> None:
    """Make a folder for these files, or refuse now, so that no games are played in vain."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = {path.name.lower() for path in folder.iterdir()}
    except (FileExistsError, NotADirectoryError):
        raise Red7Error(f"{flag} needs a folder, but a file is in the way of {folder}") from None
    except OSError as error:
        raise Red7Error(f"cannot use {folder} for {flag}: {error.strerror}") from None
    if not os.access(folder, os.W_OK):
        raise Red7Error(f"cannot write to {folder}: choose another folder for {flag}")
    if taken := next((name for name in files if name in present), None):
        raise Red7Error(f"{folder / taken} already exists: choose another folder for {flag}")


@contextmanager
def progress_bar(games: int) -> Iterator[Callable[[int], None]]:
    """A function that counts finished games, on a bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    columns = SpinnerColumn(), *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("games", total=games)
        yield lambda ended: progress.advance(task, ended)


def duration(seconds: float | None) -> str:
    """The time for a move, in a unit that suits it."""
    if seconds is None:
        return "-"
    for unit, size in (("us", 1e-6), ("ms", 1e-3)):
        if seconds < 1000 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.1f} s"
