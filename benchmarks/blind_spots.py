"""Finds a network's costliest decisions by search, and values them again on fresh hands.

python benchmarks/blind_spots.py pretrained --variant advanced --decisions 3000 --show 50

The network plays itself. Wherever a search prefers another move, both moves are rolled out on new,
uniform deals of the hidden cards, since the search's own estimate of its gain is too high.
"""

from typing import NamedTuple

import numpy as np
import tyro

import red7_agents
from red7_agents.players.determinize import uniform
from red7_env import Batch, Rules, View, action_to_text
from red7_env.render import table_text

GAMES = 200
FRESH_HANDS = 200
HORIZON = 3


class Doubt(NamedTuple):
    view: View
    played: int
    preferred: int
    cost: float
    """By one half of the fresh hands, which picks the costliest."""
    cost_again: float
    """By the other half, which that choice cannot flatter."""


def decisions_of(network, rules, count, random):
    """A sample of the views in which it has a choice, and how many a player has in a game."""
    games, views = Batch(rules, GAMES, int(random.integers(2**31)), autoreset=False), []
    while games.legal_count.any():
        views += map(games.view, np.flatnonzero(games.legal_count > 1).tolist())
        games.step(network.act_batch(games))
    sample = [views[index] for index in random.permutation(len(views))[:count]]
    return sample, len(views) / GAMES / rules.players


def doubts_about(network, search, views, random):
    for view, played in zip(views, network.act_many(views), strict=True):
        if (preferred := search.act(view)) != played:
            games, _ = uniform(view, FRESH_HANDS, random)
            model = network.quickened().model_for(view.rules)
            better, worse = (
                red7_agents.rollout(model, games, np.full(FRESH_HANDS, action), HORIZON)
                for action in (preferred, played)
            )
            yield Doubt(view, played, preferred, *(better - worse).reshape(2, -1).mean(1))


def main(
    agent: tyro.conf.Positional[str] = "pretrained",
    variant: str = "advanced",
    players: int = 2,
    decisions: int = 3000,
    rollouts: int = 400,
    show: int = 10,
    seed: int = 0,
) -> None:
    """Print the `show` costliest of that many decisions, and what all of them cost in a game."""
    rules, random = Rules.from_variant(variant, players), np.random.default_rng(seed)
    network, search = red7_agents.load(agent), red7_agents.SearchAgent(agent, rollouts, seed)
    views, in_a_game = decisions_of(network, rules, decisions, random)
    doubts = sorted(doubts_about(network, search, views, random), key=lambda doubt: -doubt.cost)
    for view, played, preferred, _, cost in doubts[:show]:
        chances = network.win_chances(view)
        moves = (f"{action_to_text(a)} (it says {chances[a]:.0%})" for a in (played, preferred))
        print(
            f"{table_text(view)}\nIt plays {', and not '.join(moves)}: {-100 * cost:+.0f} points\n"
        )

    costs = np.zeros(len(views))
    costs[: len(doubts)] = [50 * in_a_game * (doubt.cost + doubt.cost_again) for doubt in doubts]
    margin = 1.96 * costs.std() / len(views) ** 0.5
    print(f"The search prefers another move in {len(doubts):,} of {len(views):,} decisions.")
    print(f"That costs {agent} {costs.mean():.1f} ± {margin:.1f} points a game.")


if __name__ == "__main__":
    tyro.cli(main)
