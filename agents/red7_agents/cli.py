"""The `red7` command."""

import atexit
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from red7_agents import output
from red7_agents.interrupts import interrupting
from red7_env import Red7Error

# Each is a module of `commands`, with `run(options)` and an `Options` dataclass or a `parse` of its
# own. Only the chosen one is imported, so that commands that need no torch start quickly.
COMMANDS = {
    "train": "train an agent, by self-play or against others",
    "eval": "measure one agent against another",
    "tournament": "rate agents in a round robin",
    "exploit": "find a best response to an agent: by training, by search, or exactly",
    "plot": "draw learning curves, with seeds as a mean and a band",
    "play": "play in the browser or the terminal",
    "hint": "rank your moves in a position from a real table",
    "review": "print the coach's review of a saved game",
    "compile": "compile everything now, and not at its first use",
}

_OUTPUT_CLOSED = 1
_BAD_INPUT = 2
_SIGNALLED = 128  # and the signal's number, as shells have it


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    output.make_safe()
    name, *flags = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help"):
        print(_usage())
        return 0
    if name not in COMMANDS:
        output.tell(f"red7: unknown command {name!r}\n\n{_usage()}")
        return _BAD_INPUT
    signals: list[int] = []
    try:
        with interrupting(signals):
            _run(name, flags)
    except KeyboardInterrupt:
        output.tell("")
        return _SIGNALLED + (signals[0] if signals else signal.SIGINT)
    except BrokenPipeError:
        output.discard(sys.stdout)
        return _OUTPUT_CLOSED
    except (Red7Error, OSError) as error:
        output.tell(f"red7 {name}: {error}")
        return _BAD_INPUT
    return 0


def _run(name: str, flags: list[str]) -> None:
    # The networks are too small to gain from torch's threads, which crawl on a busy machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Python's last search for garbage among torch's objects would take most of a second.
    atexit.register(gc.freeze)
    command = importlib.import_module(f"red7_agents.commands.{name}")
    parse = getattr(command, "parse", None)
    command.run(parse(flags) if parse else _parse(command.Options, name, flags))
    sys.stdout.flush()


def _parse(kind: type, name: str, flags: list[str]) -> object:
    import tyro

    style = (tyro.conf.FlagCreatePairsOff,)
    options: Any = tyro.cli(kind, prog=f"red7 {name}", args=flags, config=style)
    if hasattr(options, "given"):
        typed = (flag.partition("=")[0] for flag in flags if flag.startswith("--"))
        options.given = frozenset(flag[2:].replace("-", "_") for flag in typed)
    return options


def _usage() -> str:
    commands = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    return f"usage: red7 COMMAND [--help]\n\n{commands}"
