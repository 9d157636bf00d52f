"""Checks that a review marks real mistakes, and times the coach. Prints a Markdown table.

    python benchmarks/coach.py

The coach judges decisions of `ismcts:300` in self-play. A marked move's cost is measured again
beside the coach's pick, on fresh deals that are rolled out to the round's end. To find what the
coach misses, a second search with twice its effort proposes a move too, and a move's true cost is
how far it trails the better of the two on those deals.
"""

import time

import numpy as np
import tyro
from blind_spots import decisions_of
from calibration import print_table

import red7_agents
from red7_agents.commands.common import load_coach
from red7_agents.play.coach import DEFAULT_COACH, calibrated, shortlist
from red7_agents.play.review import explained
from red7_agents.registry import load_network, parse
from red7_env import Rules

FRESH_DEALS = 1000
FIRST_LOOK = 100
HARMLESS, GRAVE = 2, 8  # points


def costs(search, view, actions, deals):
    """How many points the first action trails each of them, and the standard errors."""
    distinct, places = np.unique(actions, return_inverse=True)
    shares, weights = search.roll_out(view, distinct, deals)
    shares, weights = shares[:, places], weights / weights.sum()
    chances, gaps = calibrated(weights @ shares, view.rules), shares - shares[:, :1]
    errors = np.linalg.norm(weights[:, None] * (gaps - weights @ gaps), axis=0)
    return 100 * (chances - chances[0]), 100 * errors


def judged(coach, search, view, played):
    """Its mark, its costs beside the pick and the better move, and the coach's CPU seconds."""
    start = time.process_time()
    explained(view, hint := shortlist(coach.rank(view)))
    hinted = time.process_time()
    _, marked = coach.judge(view, played)
    seconds = hinted - start, time.process_time() - start
    actions, cost = [played, hint[0].action, search.act(view)], np.zeros(3)
    if len(set(actions)) > 1:
        cost, error = costs(search, view, actions, FIRST_LOOK)
        if marked or (cost + 2 * error).max() >= GRAVE:
            cost, _ = costs(search, view, actions, FRESH_DEALS)
    return marked, cost[1], cost.max(), *seconds


def share(flags):
    """With Wilson's 95% interval."""
    if not (count := len(flags)):
        return "-"
    hits, z = int(flags.sum()), 1.96
    margin = z * (hits * (count - hits) / count + z**2 / 4) ** 0.5
    low, high = ((hits + z**2 / 2 + side * margin) / (count + z**2) for side in (-1, 1))
    return f"{hits} of {count}: {hits / count:.0%} ({abs(low):.0%} to {high:.0%})"


def cells(rows):
    marked, cost, true_cost, hint, verdict = np.array(rows).T
    shares = share(cost[marked > 0] < HARMLESS), share(marked[true_cost >= GRAVE])
    times = f"{hint.mean():.2f}, {hint.max():.2f}", f"{verdict.mean():.2f}"
    return [f"{len(rows):,}", *shares, *times]


def main(
    agent: str = DEFAULT_COACH,
    settings: tuple[tuple[str, int, int], ...] = (
        ("advanced", 2, 320),
        ("basic", 2, 120),
        ("basic", 4, 60),
        ("full", 3, 40),
    ),
    seed: int = 8_000_000,
) -> None:
    """Each of the `settings` is a variant, its players and how many decisions to judge."""
    random, player = np.random.default_rng(seed), red7_agents.load("ismcts:300", seed)
    search, results = red7_agents.SearchAgent(load_network(parse(agent), ()), seed=seed), {}
    for variant, players, decisions in settings:
        rules = Rules.from_variant(variant, players)
        coach, (views, _) = (
            load_coach(agent, (), rules),
            decisions_of(player, rules, decisions, random),
        )
        rows = [judged(coach, search, view, player.act(view)) for view in views]
        results[f"{variant}, {players}"] = rows
    results["all"] = [row for rows in results.values() for row in rows]
    marks = [f"Marked, and cost under {HARMLESS}", f"Cost {GRAVE} or more, and marked"]
    print_table(
        "The coach's marks, with 95% intervals, and its CPU seconds",
        ["Setting", "Decisions", *marks, "Hint: mean, longest", "Verdict: mean"],
        [[name, *cells(rows)] for name, rows in results.items()],
    )


if __name__ == "__main__":
    tyro.cli(main)
