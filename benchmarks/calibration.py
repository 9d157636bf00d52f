"""Checks the coach's chances against what happens, and prints Markdown tables.

    python benchmarks/calibration.py

The coach's network plays itself, and positions are drawn from those games, evenly over its chances.
In each, the coach's pick and one other move are played on the true cards, and the network plays
the game out. The later rounds of a match are dealt many times, which takes most of their luck out.

The expected calibration error (ECE) is the mean gap between chance and result over ten equal
bins, weighted by their sizes. Sampling alone makes it positive, so each comes with its noise: the
error that a perfectly calibrated coach would show on as many positions, by a bootstrap.
"""

import numpy as np
import tyro

from red7_agents.commands.common import load_coach
from red7_agents.features.information_states import InformationStates
from red7_agents.play.coach import DEFAULT_COACH, SHRINKAGE, calibrated
from red7_agents.registry import load_network, parse
from red7_env import Batch, Rules
from red7_env.engine import FOLD

BINS = 10
FEWEST_IN_A_BIN = 20
RESAMPLES = 200
LATER_DEALS = 12


def bins_of(chances):
    return np.minimum((chances * BINS).astype(int), BINS - 1)


def positions_of(network, rules, count, random):
    """A batch of games that stand at unforced moves of its self-play."""
    start = Batch(rules, count, int(random.integers(2**31)), autoreset=False)
    games, log, choices = start.copy(), [], []
    while len(rows := np.flatnonzero(games.legal_count)):
        scores = network.evaluator_for(rules)(InformationStates.of_batch(games, rows)).settled()
        best, actions = scores.argmax(), np.full(count, -1)
        seen = rows, np.full(len(rows), len(log)), bins_of(scores.values[best])
        choices.append(np.column_stack(seen)[games.legal_count[rows] > 1])
        actions[rows] = scores.actions[best]
        games.step(actions[rows], rows)
        log.append(actions)

    rows, steps, bins = np.concatenate(choices).T
    odds = 1 / np.bincount(bins)[bins]
    drawn = random.choice(len(rows), count, replace=False, p=odds / odds.sum())
    games = start.copy(rows[drawn])
    for step, actions in enumerate(log[: steps[drawn].max()]):
        earlier = np.flatnonzero(steps[drawn] > step)
        games.step(actions[rows[drawn[earlier]]], earlier)
    return games


def played_out(network, games, actions, random):
    """Each mover's share of the win after its action."""
    games, seats, rounds = games.copy(), games.to_move.copy(), games.engine_views()["round"]
    payoffs = games.step(actions)[0].copy()
    while len(
        rows := np.flatnonzero(games.legal_count * (games.engine_views()["round"] == rounds))
    ):
        payoffs[rows] += games.step(network.act_batch(games.copy(rows)), rows)[0]
    if len(going := np.flatnonzero(games.legal_count).repeat(LATER_DEALS)):
        games = games.copy(going).resample(int(random.integers(2**31)))
        while len(rows := np.flatnonzero(games.legal_count)):
            ended, _ = games.step(network.act_batch(games.copy(rows)), rows)
            np.add.at(payoffs, going[rows], ended / LATER_DEALS)
    players = payoffs.shape[1]
    return (payoffs[np.arange(len(seats)), seats] * (players - 1) + 1) / players


def forecasts(coach, network, rules, count, random):
    """For the picks, and for other moves, rows of a chance and its result."""
    games = positions_of(network, rules, count, random)
    picks, others = {}, {}
    for row in range(count):
        picks[row], *rest = coach.rank(games.view(row))
        # Without scoring a fold's chance is exactly 0, which would flatter the coach.
        if rest := [advice for advice in rest if advice.action != FOLD or rules.scoring]:
            others[row] = rest[random.integers(len(rest))]
    for advice in (picks, others):
        actions, chances = zip(*advice.values(), strict=True)
        results = played_out(network, games.copy([*advice]), np.array(actions), random)
        yield np.column_stack([chances, results])


def gaps(rows):
    """Each bin's signed part of the calibration error."""
    return np.bincount(bins_of(rows[:, 0]), rows[:, 0] - rows[:, 1], BINS) / len(rows)


def error_cells(rows):
    observed, random = gaps(rows), np.random.default_rng(0)
    resampled = (random.choice(rows, len(rows)) for _ in range(RESAMPLES))
    noise = np.mean([np.abs(gaps(again) - observed).sum() for again in resampled])
    return [f"{len(rows):,}", f"{np.abs(observed).sum():.1%}", f"{noise:.1%}"]


def excess(rows, low, high):
    """By how many points these bins' chances exceed their results."""
    chances, results = 100 * rows[np.isin(bins_of(rows[:, 0]), range(low, high))].T
    if len(chances) < FEWEST_IN_A_BIN:
        return "-"
    margin = 1.96 * np.std(chances - results) / len(chances) ** 0.5
    return f"{np.mean(chances - results):+.1f}±{margin:.1f} ({len(chances):,})"


def fitted_shrinkage(picks):
    """By least squares, from each setting's picks."""
    slopes = np.concatenate([r[:, 0] - calibrated(r[:, 0], rules, 1) for rules, r in picks.items()])
    errors = np.concatenate([rows[:, 0] - rows[:, 1] for rows in picks.values()])
    if not (spread := slopes @ slopes):
        return "any"
    margin = 1.96 * np.linalg.norm(slopes * errors) / spread
    return f"{SHRINKAGE + slopes @ errors / spread:.2f}±{margin:.2f}"


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")


def main(
    agent: str = DEFAULT_COACH,
    variants: tuple[str, ...] = ("basic", "advanced", "full"),
    players: tuple[int, ...] = (2, 3, 4),
    positions: int = 350,
    seed: int = 7_000_000,
) -> None:
    """Rate that many positions in each setting, or three times as many where one round decides."""
    network, random = load_network(parse(agent), ()).quickened(), np.random.default_rng(seed)
    picks, sets = {}, {}
    for rules in (Rules.from_variant(variant, count) for variant in variants for count in players):
        count = positions if rules.scoring else 3 * positions
        both = [*forecasts(load_coach(agent, (), rules), network, rules, count, random)]
        picks[rules], sets[f"{rules.variant}, {rules.players}"] = both[0], both
    if crowds := [both for name, both in sets.items() if not name.endswith("2")]:
        sets["all, 3 or 4"] = [*map(np.concatenate, zip(*crowds, strict=True))]

    print_table(
        "Expected calibration error, and the excess of the picks' chances from 60% to 90%",
        ["Setting", "Picks", "ECE", "Noise", "Excess, 60-90%", "Other moves", "ECE", "Noise"],
        [
            [name, *error_cells(own), excess(own, 6, 9), *error_cells(others)]
            for name, (own, others) in sets.items()
        ],
    )
    print_table(
        "The excess of the picks' chances in points, by bin, with its 95% interval and count",
        ["Setting", *(f"{10 * low}-{10 * low + 10}" for low in range(BINS))],
        [[name, *(excess(own, n, n + 1) for n in range(BINS))] for name, (own, _) in sets.items()],
    )
    print(f"\nSHRINKAGE in play/coach.py is {SHRINKAGE}; these fit {fitted_shrinkage(picks)}.")


if __name__ == "__main__":
    tyro.cli(main)
