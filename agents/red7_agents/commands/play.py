"""`red7 play`."""

from dataclasses import dataclass
from importlib.util import find_spec
from itertools import cycle, islice
from typing import Annotated

from tyro.conf import arg

from red7_agents.commands.common import Models, load_coach
from red7_agents.play.coach import DEFAULT_COACH
from red7_agents.play.host import Host
from red7_env import Red7Error, Rules
from red7_env.errors import whole_number
from red7_env.files import user_path


@dataclass(frozen=True)
class Options:
    """Play Red7 against agents, with a coach."""

    opponent: tuple[str, ...] = ("pretrained",)
    """Agent names, checkpoints or run folders. They fill the other seats in turn."""
    coach: str = DEFAULT_COACH
    """The agent that gives hints and reviews, such as expert:4000 or runs/mine+search."""
    model: Models = ()
    """The class of a checkpoint's model, if that is your own. Repeat it for several."""
    players: int = 2
    """From 2 to 4, you included."""
    variant: str = "basic"
    """basic, advanced, full, tiny or mini; or sizes and switches joined like 5x4x3+draw."""
    target: int | None = None
    """The points that win a match, if not the usual ones."""
    seed: int | None = None
    """Repeat the same deals. Each further game adds 1."""
    watch: bool = False
    """Give your seat to an agent too."""
    terminal: bool = False
    """Play here instead of in the browser."""
    host: Annotated[str | None, arg(metavar="ADDRESS")] = None
    """This computer's address on your network, for a phone. It prints a private link."""
    port: int = 7707
    """The page's port on this computer; 0 takes any free one."""
    no_browser: bool = False
    """Print the page's address without opening it."""
    games: str | None = None
    """The folder that keeps the page's games. The default is in your data folder."""


def run(options: Options) -> None:
    rules = Rules.from_variant(options.variant, options.players, options.target)
    port = whole_number(options.port, "--port", 0, 65535)
    if not options.opponent:
        raise Red7Error("--opponent needs an agent's name, a checkpoint or a run folder")
    if options.terminal and options.host is not None:
        raise Red7Error("--host is for the page, so it cannot go with --terminal")
    if not options.terminal and not all(map(find_spec, ("fastapi", "segno", "uvicorn"))):
        raise Red7Error(
            "the browser game needs the web extra: run pip install '.[web]' in the project's "
            "folder, or play here with --terminal"
        )

    host = Host(options.opponent, options.seed, options.model)
    seats: list[str | None] = [] if options.watch else [None]
    free_seats = rules.players - len(seats)
    if options.terminal and len(host.invited) > free_seats:
        raise Red7Error(
            f"--players {rules.players} has room for {free_seats} of these "
            f"{len(host.invited)} opponents"
        )
    seats += islice(cycle(host.invited), free_seats)

    coach = load_coach(options.coach, options.model, rules)
    if options.terminal:
        from red7_agents.play.terminal.session import play_in_terminal

        play_in_terminal(host, coach, rules, seats)
    else:
        from red7_agents.play.web.serving import serve
        from red7_agents.play.web.store import default_folder

        folder = default_folder() if options.games is None else user_path(options.games)
        serve(host, coach, rules, seats, folder, options.host, port, not options.no_browser)
