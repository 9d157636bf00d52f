"""A round robin, and its standings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations

from red7_agents.evaluation.arena import Match
from red7_agents.evaluation.entrants import Entrant
from red7_agents.evaluation.ratings import Pair, Rating, Tally, rate
from red7_agents.evaluation.result import Result
from red7_agents.evaluation.sides import Side
from red7_env import Rules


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
    sides: dict[Entrant, Side],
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
