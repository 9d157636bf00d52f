"""The `red7` command."""

import importlib
import os
import sys
from collections.abc import Sequence

# Each module has an `Options` dataclass and `run(options)`. Only the chosen one is imported, so
# that commands that need no torch start quickly.
COMMANDS = {
    "train": ("training.command", "train an agent by self-play"),
    "eval": ("evaluation.eval_command", "measure one agent against another"),
    "tournament": ("evaluation.tournament_command", "rate agents in a round robin"),
    "exploit": ("evaluation.exploit_command", "train a best response to an agent"),
    "play": ("play.command", "play in the browser or the terminal"),
    "review": ("play.review_command", "print the coach's review of a saved game"),
}

_BAD_INPUT = 2
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    name, *flags = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help"):
        print(_usage())
        return 0
    if name not in COMMANDS:
        print(f"red7: unknown command {name!r}\n\n{_usage()}", file=sys.stderr)
        return _BAD_INPUT
    try:
        return _run(name, flags)
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return _INTERRUPTED


def _run(name: str, flags: list[str]) -> int:
    # The networks are too small to gain from torch's threads, which crawl on a busy machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    import tyro

    from red7_env import Red7Error

    command = importlib.import_module(f"red7_agents.{COMMANDS[name][0]}")
    try:
        style = (tyro.conf.FlagCreatePairsOff,)
        options = tyro.cli(command.Options, prog=f"red7 {name}", args=flags, config=style)
        if hasattr(options, "given"):
            typed = (flag.partition("=")[0] for flag in flags if flag.startswith("--"))
            options.given = frozenset(flag[2:].replace("-", "_") for flag in typed)
        command.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again while it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Red7Error, OSError) as error:
        print(f"red7 {name}: {error}", file=sys.stderr)
        return _BAD_INPUT
    return 0


def _usage() -> str:
    commands = "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in COMMANDS.items())
    return f"usage: red7 COMMAND [--help]\n\n{commands}"
