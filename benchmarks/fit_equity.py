"""Fit the four weights of `red7_agents.features.equity` to an agent's self-play matches.

Usage: python benchmarks/fit_equity.py [AGENT]
"""

import sys

import numpy as np
import torch

import red7_agents
from red7_env import Game, Rules

MATCHES = 2000
ABSENT = -1e9


def round_starts(agent: red7_agents.Agent, rules: Rules) -> list[list[float]]:
    """For each later round: target, spare cards, four scores and the four final win shares."""
    games = [Game(rules, seed) for seed in range(MATCHES)]
    starts: dict[tuple[Game, int], list[float]] = {}
    padding = [0] * (4 - rules.players)
    while live := [game for game in games if not game.over]:
        views = [game.view(game.to_move) for game in live]
        for game, view, action in zip(live, views, agent.act_many(views), strict=True):
            if view.round and not view.history:
                spare = 49 - len(view.scored) - rules.cards_dealt
                scores = view.scores + [np.nan] * len(padding)
                starts[game, view.round] = [rules.points_to_win, spare, *scores]
            game.step(action)
    seats = rules.players
    return [
        row + [(payoff * (seats - 1) + 1) / seats for payoff in game.payoffs] + padding
        for (game, _), row in starts.items()
    ]


def main() -> None:
    agent = red7_agents.load(sys.argv[1] if len(sys.argv) > 1 else "greedy", seed=0)
    settings = [Rules.from_variant(v, p) for v in ("advanced", "full") for p in (2, 3, 4)]
    rows = torch.tensor([row for rules in settings for row in round_starts(agent, rules)])
    target, spare, scores, shares = rows.split([1, 1, 4, 4], dim=1)
    absent, scores = scores.isnan(), scores.nan_to_num()
    log_weights = torch.zeros(4, requires_grad=True)
    optimiser = torch.optim.LBFGS([log_weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        race, race_offset, lead, lead_offset = log_weights.exp()
        strength = lead * scores / (spare + lead_offset)
        strength = strength - race * (target - scores + race_offset).sqrt()
        value = torch.nn.functional.cross_entropy(strength.masked_fill(absent, ABSENT), shares)
        value.backward()
        return value

    optimiser.step(loss)
    print(f"{len(rows)} rounds, log loss {loss().item():.4f}")
    names = ("RACE_WEIGHT", "RACE_OFFSET", "LEAD_WEIGHT", "LEAD_OFFSET")
    for name, weight in zip(names, log_weights.exp().tolist(), strict=True):
        print(f"{name} = {weight:.2f}")


if __name__ == "__main__":
    main()
