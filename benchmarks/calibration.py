"""Checks the coach's chances against what happens, and prints Markdown tables.

    .venv/bin/python benchmarks/calibration.py

Every seat plays the coach's pick, and the chance given for each unforced move is compared with
the mover's share of the win. In a second set of games, one random move is swapped for another
legal one, which tests the chances that hints and reviews give for the moves not picked.

The expected calibration error (ECE) is the mean gap between chance and result over ten equal
bins, weighted by their sizes. Sampling alone makes it positive, so each comes with its noise: the
error that a perfectly calibrated coach would show on as many games, by a bootstrap over games.
"""

import argparse
import itertools
import random

import numpy as np

import red7_agents
from red7_agents.play.coach import Coach
from red7_env import Game, Red7Error, Rules, text_to_action

SETTINGS = [
    Rules.from_variant(variant, players)
    for variant in ("basic", "advanced", "full")
    for players in (2, 3, 4)
]
BINS = 10
FEWEST_GAMES_IN_A_BIN = 30
RESAMPLES = 200
FOLD = text_to_action("fold")
COUNT, CHANCE, RESULT = range(3)


def play(coach, game, chance, swap_rate):
    """One game's tally by bin, its steps, and its unforced moves.

    With a `swap_rate`, only the swapped move is tallied: the others did not foresee the swap.
    """
    forecasts, steps, unforced = [], 0, 0
    while not game.over:
        advice, *others = coach.rank(game.view(game.to_move))
        unforced += bool(others)
        # Without scoring a fold's chance is exactly 0, which would flatter the coach.
        swaps = [other for other in others if other.action != FOLD or game.rules.scoring]
        if swaps and not forecasts and chance.random() < swap_rate:
            advice = chance.choice(swaps)
            forecasts.append((game.to_move, advice.chance))
        elif others and not swap_rate:
            forecasts.append((game.to_move, advice.chance))
        game.step(advice.action)
        steps += 1

    tally = np.zeros((BINS, 3))
    players, payoffs = game.rules.players, game.payoffs
    for seat, forecast in forecasts:
        share = (payoffs[seat] * (players - 1) + 1) / players
        tally[min(int(forecast * BINS), BINS - 1)] += (1, forecast, share)
    return tally, steps, unforced


def sample(coach, rules, seeds, steps, games=1, swap_rate=0.0):
    """The tallies of at least these steps and whole games, and the unforced moves in a game."""
    tallies, unforced = [], 0
    while steps > 0 or len(tallies) < games:
        seed = next(seeds)
        tally, taken, choices = play(coach, Game(rules, seed), random.Random(seed), swap_rate)
        tallies.append(tally)
        steps -= taken
        unforced += choices
    return np.array(tallies), unforced / len(tallies)


def gaps(tallies):
    """Each bin's signed part of the calibration error."""
    total = tallies.sum(axis=0)
    return (total[:, CHANCE] - total[:, RESULT]) / max(total[:, COUNT].sum(), 1)


def error_cells(tallies):
    observed, generator = gaps(tallies), np.random.default_rng(0)
    resampled = (generator.choice(tallies, len(tallies)) for _ in range(RESAMPLES))
    noise = np.mean([np.abs(gaps(games) - observed).sum() for games in resampled])
    moves = int(tallies[:, :, COUNT].sum())
    return [f"{moves:,}", f"{np.abs(observed).sum():.1%}", f"{noise:.1%}"]


def reliability_cells(tallies):
    games = (tallies[:, :, COUNT] > 0).sum(axis=0)
    return [
        f"{100 * chance / count:.0f} / {100 * result / count:.0f}"
        if reached >= FEWEST_GAMES_IN_A_BIN
        else "-"
        for (count, chance, result), reached in zip(tallies.sum(axis=0), games, strict=True)
    ]


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agent", default="pretrained", help="a checkpoint or a run folder")
    parser.add_argument("--steps", type=int, default=20_000, help="for each setting and set")
    # The moves of one match share its result, so a hundred long matches say little.
    parser.add_argument("--games", type=int, default=400, help="the fewest, for a setting's picks")
    parser.add_argument("--seed", type=int, default=7_000_000, help="the first game's")
    options = parser.parse_args()
    try:
        agent = red7_agents.load(options.agent)
    except Red7Error as error:
        parser.error(str(error))
    if options.steps < 1 or options.seed < 0 or not hasattr(agent, "win_chances"):
        parser.error("this needs a network agent, positive --steps and a --seed of 0 or more")

    coach, seeds = Coach(agent.win_chances), itertools.count(options.seed)
    errors, reliability = [], []
    for rules in SETTINGS:
        setting = f"{rules.variant}, {rules.players}"
        picks, unforced = sample(coach, rules, seeds, options.steps, options.games)
        swaps, _ = sample(coach, rules, seeds, options.steps, swap_rate=2 / max(unforced, 2))
        errors.append([setting, f"{len(picks):,}", *error_cells(picks), *error_cells(swaps)])
        reliability.append([setting, *reliability_cells(picks)])

    header = ["Setting", "Games", "Picks", "ECE", "Noise", "Other moves", "ECE", "Noise"]
    print_table("Expected calibration error", header, errors)
    bins = [f"{100 * low // BINS}-{100 * (low + 1) // BINS}" for low in range(BINS)]
    print_table("Mean chance / games won, in %, by bin of picks", ["Setting", *bins], reliability)


if __name__ == "__main__":
    main()
