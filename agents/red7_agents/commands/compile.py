"""`red7 compile`."""

from dataclasses import dataclass

from red7_agents import compiled
from red7_agents.output import say
from red7_agents.warm_up import compile_for
from red7_env import Red7Error


@dataclass
class Options:
    """Compile the engine and the agents now, so that nothing has to wait for it later."""


def run(options: Options) -> None:
    if not compile_for("everything", again=True):
        raise Red7Error("there is no cache to write to: set NUMBA_CACHE_DIR to a writable folder")
    say(f"Compiled, and kept under {compiled.jit.cache and compiled.jit.cache.parent}")
