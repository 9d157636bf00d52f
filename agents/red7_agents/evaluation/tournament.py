"""A round robin: its entrants, its matches and its standings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from pathlib import Path

import numpy as np

from red7_agents.evaluation.arena import Match
from red7_agents.evaluation.ratings import Pair, Rating, Tally, rate
from red7_agents.players.contestant import Contestant
from red7_agents.registry import BUILT_IN
from red7_agents.result import Result
from red7_agents.runs import is_run, numbered_checkpoints
from red7_env import Red7Error, Rules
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


@dataclass(frozen=True)
class Standing:
    """One entrant's outcome. `results` holds its share at a table of each other, by name."""

    entrant: Entrant
    rating: Rating
    results: dict[str, Result]
    seconds_per_move: float | None
    reply_shares: dict[str, float] = field(default_factory=dict)


def schedule(entrants: int, players: int) -> list[Pair]:
    """Each `(lone agent, agent in the other seats)`. With two players, one match tells both."""
    pairs = combinations if players == 2 else permutations
    return list(pairs(range(entrants), 2))


def round_robin(
    sides: dict[Entrant, Contestant],
    rules: Rules,
    deals: int,
    seed: int,
    anchor: int | None = None,
    advance: Callable[[int], None] | None = None,
    finished: Callable[[str, str, Result], None] | None = None,
) -> list[Standing]:
    """Play every match on the same deals. `finished` is told of each. The best comes first."""
    entrants = list(sides)
    results: list[dict[str, Result]] = [{} for _ in entrants]
    tallies = {}
    for lone, others in schedule(len(entrants), rules.players):
        side, rival = sides[entrants[lone]], sides[entrants[others]]
        shares = Match(side, rival, rules, deals, seed).play(advance)
        tallies[lone, others] = Tally.from_deals(shares)
        results[lone][entrants[others].name] = Result.from_deals(shares, rules.players)
        if finished:
            finished(side.name, rival.name, results[lone][entrants[others].name])
        if rules.players == 2:
            results[others][entrants[lone].name] = Result.from_deals(1 - shares, rules.players)
    ratings = rate(tallies, rules.players, anchor)
    standings = [
        Standing(entrant, rating, own, side.seconds_per_move, side.reply_shares)
        for (entrant, side), rating, own in zip(sides.items(), ratings, results, strict=True)
    ]
    return sorted(standings, key=lambda standing: -standing.rating.rating)


def shares_title(players: int) -> str:
    rivals = "the column" if players == 2 else f"{players - 1} of the column"
    return f"Win share (%) of the row against {rivals}; {100 / players:.3g} is fair"


def by_run(standings: Sequence[Standing]) -> dict[str, list[Standing]]:
    """Each run's checkpoints, in the order of training."""
    runs: dict[str, list[Standing]] = {}
    for standing in sorted(standings, key=lambda standing: standing.entrant.steps or 0):
        if standing.entrant.run is not None:
            runs.setdefault(standing.entrant.run, []).append(standing)
    return dict(sorted(runs.items()))
