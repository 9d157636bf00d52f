"""Plays the matches of the strength table in docs/results.md, and prints its rows.

    python benchmarks/strength.py [greedy] [pimc] [ismcts] [expert] [switches] [latency]

With no argument it runs every group, which takes over an hour on one core. A row is the same as
`red7 eval AGENT OPPONENT --players P --variant V --games N --seed 2026`.
"""

import itertools
import sys
import time

import numpy as np

import red7_agents
from red7_agents.commands.common import MatchOptions
from red7_env import Game, Rules

SEED = 2026
NAMED = ("basic", "advanced", "full")
OTHERS = ("draw", "scoring", "actions", "draw+actions", "scoring+actions")
ISMCTS_GAMES = (3600, 9000, 9000, 1000, 1002, 1000, 1000, 930, 880)


def settings(variants):
    return [Rules.from_variant(variant, players) for variant in variants for players in (2, 3, 4)]


MATCHES = {
    "greedy": [
        ("pretrained", "greedy", rules, 2400 if rules.scoring else 12_000)
        for rules in settings(NAMED)
    ],
    "pimc": [
        ("pretrained", "pimc", Rules(), 6000),
        ("pimc", "greedy", Rules(), 4000),
        ("ismcts", "greedy", Rules(), 4000),
    ],
    "ismcts": [
        ("pretrained", "ismcts", rules, games)
        for rules, games in zip(settings(NAMED), ISMCTS_GAMES, strict=True)
    ],
    "expert": [("expert", "pimc", Rules(), 1200)],
    "switches": [("pretrained", "greedy", rules, 1200) for rules in settings(OTHERS)],
}


def play(agent, opponent, rules, games):
    options = MatchOptions(players=rules.players, variant=rules.variant, seed=SEED)
    sides = (options.load_side(name, name, index) for index, name in enumerate((agent, opponent)))
    result = red7_agents.evaluate(*(side.agent for side in sides), rules, games, SEED)
    print(
        f"| `{agent}` | `{opponent}` | {rules.players} | {rules.variant} | {result.games:,} "
        f"| {result} | {result.share / result.fair_share:.2f} |",
        flush=True,
    )


def latency(name, rules, moves):
    """The time of single `act` calls in self-play, leaving out forced moves."""
    agent, times, game = red7_agents.load(name, seed=0), [], Game(rules, seed=0)
    seeds = itertools.count(1)
    agent.act(game.view(game.to_move))
    while len(times) < moves:
        if game.over:
            game = Game(rules, next(seeds))
        view = game.view(game.to_move)
        start = time.perf_counter()
        action = agent.act(view)
        if len(view.legal_actions()) > 1:
            times.append(1000 * (time.perf_counter() - start))
        game.step(action)
    print(
        f"| `{name}` | {rules.players} | {rules.variant} | {moves:,} "
        f"| {np.mean(times):.2f} ms | {max(times):.2f} ms |",
        flush=True,
    )


def main():
    for group in sys.argv[1:] or [*MATCHES, "latency"]:
        if group != "latency":
            for match in MATCHES[group]:
                play(*match)
            continue
        latency("pimc", Rules(), 200)
        for name, moves in (("pretrained", 2000), ("ismcts", 200), ("expert", 60)):
            for rules in (
                Rules(),
                Rules(4),
                Rules.from_variant("full"),
                Rules.from_variant("full", 4),
            ):
                latency(name, rules, moves)


if __name__ == "__main__":
    main()
