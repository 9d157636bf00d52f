"""From the agents named on the command line to the entrants of a tournament."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from red7_agents.registry import BUILT_IN
from red7_agents.runs import is_run, numbered_checkpoints
from red7_env import Red7Error
from red7_env.errors import whole_number
from red7_env.files import user_path

MAX_ENTRANTS = 64


@dataclass(frozen=True)
class Entrant:
    """`source` is what `load` takes. A checkpoint entered by its run has `run` and `steps`."""

    name: str
    source: str
    run: str | None = None
    steps: int | None = None


def entrants_from(sources: Sequence[str], checkpoints: int) -> list[Entrant]:
    """One entrant for each source, but up to `checkpoints` for a run folder. Names are unique."""
    checkpoints = whole_number(checkpoints, "checkpoints", 1, MAX_ENTRANTS)
    entrants: list[Entrant] = []
    for source in sources:
        entrants += _entrants_of(source, checkpoints, entrants)
        if len(entrants) > MAX_ENTRANTS:
            raise Red7Error(f"a tournament takes at most {MAX_ENTRANTS} agents and checkpoints")
    if len(entrants) < 2:
        raise Red7Error(
            f"a tournament needs two agents or checkpoints, but has {len(entrants)}: "
            "add one, such as greedy"
        )
    return entrants


def _entrants_of(source: str, checkpoints: int, earlier: list[Entrant]) -> list[Entrant]:
    name = source.strip()
    folder = user_path(name)
    if not name or name.lower() in BUILT_IN or not is_run(folder):
        return [Entrant(_unused(name, earlier), source)]
    saved = numbered_checkpoints(folder)
    if not saved:
        raise Red7Error(f"the run {name} has no numbered checkpoints yet")
    run = _unused(str(Path(name)), earlier)
    # Counting back from the end keeps the last checkpoint, even when only one is wanted.
    places = np.linspace(len(saved) - 1, 0, min(checkpoints, len(saved)))[::-1]
    chosen = (saved[round(place)] for place in places)
    return [Entrant(f"{run}@{steps}", str(path), run, steps) for steps, path in chosen]


def _unused(name: str, earlier: list[Entrant]) -> str:
    taken = {entrant.name for entrant in earlier} | {entrant.run for entrant in earlier}
    unused, copy = name, 1
    while unused in taken:
        copy += 1
        unused = f"{name}#{copy}"
    return unused
