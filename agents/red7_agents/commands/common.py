"""What the commands share: flags, loading, output folders and progress."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import UseAppendAction, arg

from red7_agents.output import progress_display
from red7_agents.play.coach import Coach
from red7_agents.players.contestant import Contestant, seed_of_contestant
from red7_agents.players.text import TextAgent
from red7_agents.registry import load
from red7_env import Batch, Game, Red7Error, Rules
from red7_env.files import check_new_file, trying_to

JSON_VERSION = 1

Models = Annotated[UseAppendAction[tuple[str, ...]], arg(metavar="MODULE:CLASS")]


@dataclass(kw_only=True)
class MatchOptions:
    players: int = 2
    """2, 3 or 4."""
    variant: str = "basic"
    """basic, advanced, full, tiny or mini; or sizes and switches joined like 5x4x3+draw."""
    target: int | None = None
    """The points that win a match, if not the usual ones."""
    seed: int = 0
    """Fixes the deals and the agents' own random choices."""
    model: Models = ()
    """The class of a checkpoint's model, if that is your own. Repeat it for several."""
    json: bool = False
    """Print JSON in place of the report."""

    def rules(self) -> Rules:
        return Rules.from_variant(self.variant, self.players, self.target)

    def describe(self, deals: int) -> str:
        to = "" if self.target is None else f" to {self.target} points"
        return (
            f"{deals * self.players:,} games of {self.players}-player {self.rules().variant}{to} "
            f"({deals:,} {'deal' if deals == 1 else 'deals'} from every seat, seed {self.seed})"
        )

    def json_header(self) -> dict[str, Any]:
        return {
            "version": JSON_VERSION,
            "players": self.players,
            "variant": self.rules().variant,
            "seed": self.seed,
            **({} if self.target is None else {"target": self.target}),
        }

    def contestant(self, source: str, name: str, index: int) -> Contestant:
        """The index-th agent of a match or tournament, with a random stream of its own."""
        agent = load(source, seed_of_contestant(self.seed, index), model=self.model)
        agent.check_rules(self.rules())
        # A first move may compile code, which must not count as thinking time. A reply costs money.
        if not isinstance(agent, TextAgent):
            game = Game(self.rules(), seed=0)
            agent.act_batch(Batch.from_view(game.view(game.to_move)))
        return Contestant(agent, name)


def load_coach(name: str, models: tuple[str, ...], rules: Rules) -> Coach:
    agent = load(name, seed=0, model=models)
    agent.check_rules(rules)
    coach, game = Coach.of(agent), Game(rules, seed=0)
    Coach().rank(game.view(game.to_move))  # this loads code, so that no hint waits for it
    return coach


def first_unused(pattern: str) -> Path:
    """The first path under runs/ that a number in this pattern leaves free."""
    paths = (Path("runs", pattern.format(number)) for number in count(1))
    return next(path for path in paths if not path.exists())


def prepare_folder(folder: Path, files: Iterable[str], flag: str) -> None:
    """Make a folder for these files, or refuse now, so that no work is done in vain."""
    names = list(files)
    with trying_to(f"use for {flag}", folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Some file systems ignore letter case.
            present = {path.name.lower() for path in folder.iterdir()}
        except (FileExistsError, NotADirectoryError):
            raise Red7Error(
                f"{flag} needs a folder, but a file is in the way of {folder}"
            ) from None
    if taken := next((name for name in names if name.lower() in present), None):
        raise Red7Error(f"{folder / taken} already exists: choose another {flag}")
    check_new_file(folder / names[0])


def prepare_file(file: Path, flag: str) -> None:
    if os.path.isdir(file):  # noqa: PTH112 (unlike Path's method, this survives any name)
        raise Red7Error(f"{flag} needs the name of a new file, but {file} is a folder")
    prepare_folder(file.parent, [file.name], flag)


@contextmanager
def counting(total: int, subject: str = "games") -> Iterator[Callable[[int], None]]:
    """A function that adds to what is finished, and shows that."""
    finished = 0

    def advance(more: int) -> None:
        nonlocal finished
        finished += more
        show(finished, f"{finished:,} of {total:,} {subject}")

    with progress_display(total) as show:
        yield advance


def duration(seconds: float | None) -> str:
    """The time for a move, in a unit that suits it."""
    if seconds is None:
        return "-"
    for unit, size in (("us", 1e-6), ("ms", 1e-3)):
        if seconds < 1000 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.1f} s"
