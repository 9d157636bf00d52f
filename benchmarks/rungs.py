"""Measures each rung of the page's ladder against the one below, and prints a Markdown table.

python benchmarks/rungs.py
"""

from itertools import pairwise

import red7_agents
from red7_agents.play.ladder import MEDIUM, RUNGS, medium_agent
from red7_env import Rules

SEED = 2026
# The games of each setting, and those of the search, which is far slower.
GAMES = {
    ("basic", 2): (6000, 600),
    ("basic", 4): (6000, 0),
    ("advanced", 2): (600, 80),
    ("advanced", 4): (600, 0),
    ("full", 2): (400, 0),
}


def agent(name, rules, seed):
    return medium_agent(rules, seed) if name == MEDIUM else red7_agents.load(name, seed)


def main():
    print("| Rung | Against | Setting | Win share | Games |\n| --- | --- | --- | --- | --- |")
    for lower, upper in pairwise(RUNGS):
        for (variant, players), counts in GAMES.items():
            if games := counts[upper == "expert"]:
                rules = Rules.from_variant(variant, players)
                sides = agent(upper, rules, SEED), agent(lower, rules, SEED + 1)
                result = red7_agents.evaluate(*sides, rules, games, SEED)
                names = f"{RUNGS[upper]}, `{upper}` | {RUNGS[lower]}"
                print(f"| {names} | `{variant}`, {players} | {result} | {result.games:,} |")


if __name__ == "__main__":
    main()
