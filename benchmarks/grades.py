"""How many games it takes to tell two agents apart: by win share, and by loss a move.

python benchmarks/grades.py

Each agent plays `nash` on the same deals. The games are those of one agent, for a difference to
show at the 95% level four times in five. Brackets hold a 95% interval, from resampling the deals.
"""

from itertools import pairwise
from statistics import NormalDist

import numpy as np
import tyro

from red7_agents import evaluate
from red7_agents.evaluation.arena import Match, deals_for
from red7_agents.players.contestant import Contestant
from red7_agents.small_games.losses import Grader
from red7_env import Rules

STANDARD_ERRORS = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)
RESAMPLES = 1000


def measure(agent, rules, deals, seed):
    """Shape (3, deals): the share won, the value lost and the moves."""
    grader, sides = Grader(deals), (Contestant.of(agent, seed, 0), Contestant.of("nash", seed, 1))
    shares = Match(*sides, rules, deals, seed).play(keep=grader.keep)
    return np.array([shares, grader.lost, grader.moves])


def games_needed(first, second, exact_gap):
    """By win share, by loss a move, and their ratio."""
    means = [lost.sum() / moves.sum() for _, lost, moves in (first, second)]
    errors = [
        (lost - mean * moves) / moves.mean()
        for (_, lost, moves), mean in zip((first, second), means, strict=True)
    ]
    by_wins = np.var(first[0] - second[0]) / exact_gap**2
    by_loss = np.var(errors[0] - errors[1]) / (means[0] - means[1]) ** 2
    games = 2 * STANDARD_ERRORS**2  # a deal is played twice
    return games * by_wins, games * by_loss, by_wins / by_loss


def main(
    agents: tuple[str, ...] = ("random", "greedy", "pretrained-v1", "nash"),
    variant: str = "mini",
    games: int = 6000,
    seed: int = 0,
) -> None:
    """Compare each agent with the next."""
    rules, random = Rules.from_variant(variant), np.random.default_rng(seed)
    deals = deals_for(games, rules)
    played = {agent: measure(agent, rules, deals, seed) for agent in agents}
    exact = {agent: evaluate(agent, "nash", rules, exact=True).share for agent in agents}
    loss = {agent: 100 * lost.sum() / moves.sum() for agent, (_, lost, moves) in played.items()}
    print("| Agents | Win shares | Losses a move | Games by wins | By losses | Times fewer |")
    print("|---" * 6 + "|")
    for first, second in pairwise(agents):
        gap = exact[first] - exact[second]
        resampled = [
            games_needed(played[first][:, some], played[second][:, some], gap)
            for some in random.integers(deals, size=(RESAMPLES, deals))
        ]
        figures = games_needed(played[first], played[second], gap)
        lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0)
        cells = (
            f"{figure:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"
            for figure, low, high, digits in zip(figures, lows, highs, (0, 0, 1), strict=True)
        )
        about = f"{exact[first]:.1%}, {exact[second]:.1%} | {loss[first]:.2f}, {loss[second]:.2f}"
        print(f"| `{first}`, `{second}` | {about} | {' | '.join(cells)} |")


if __name__ == "__main__":
    tyro.cli(main)
