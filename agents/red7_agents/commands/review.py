"""`red7 review`."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from red7_agents.play.coach import Coach
from red7_agents.play.review import review_of
from red7_agents.play.terminal.drawing import new_console
from red7_agents.play.terminal.report import review_report
from red7_agents.warm_up import compile_everything
from red7_env.record import Record


@dataclass(frozen=True)
class Options:
    """Print the coach's review of a saved game."""

    file: tyro.conf.Positional[Path]
    """A record from `red7 play` or `red7 eval`."""


def run(options: Options) -> None:
    compile_everything()
    new_console().print(review_report(review_of(Record.load(options.file), Coach())))
