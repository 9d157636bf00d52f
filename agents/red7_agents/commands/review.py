"""`red7 review`."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from red7_agents.commands.common import Models, load_coach
from red7_agents.play.coach import DEFAULT_COACH
from red7_agents.play.saved import record_in
from red7_agents.play.terminal.drawing import new_console
from red7_agents.play.terminal.report import print_review
from red7_env.errors import within
from red7_env.files import read_at_most, user_path
from red7_env.notation.record_format import MAX_BYTES


@dataclass(frozen=True)
class Options:
    """Print the coach's review of a saved game."""

    file: tyro.conf.Positional[Path]
    """A record from `red7 play` or `red7 eval`, or a game that the page has kept."""
    coach: str = DEFAULT_COACH
    """The agent that rates the moves, such as expert:4000 or runs/mine+search."""
    model: Models = ()
    """The class of a checkpoint's model, if that is your own."""


def run(options: Options) -> None:
    content = read_at_most(user_path(options.file), MAX_BYTES + 1)
    with within(str(options.file)):
        record = record_in(content)
    coach = load_coach(options.coach, options.model, record.rules)
    print_review(new_console(), record, coach)
