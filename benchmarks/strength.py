"""The measurements of strength that `results.py` takes. Each returns plain data."""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict

import numpy as np

import red7_agents
from red7_agents.commands.common import MatchOptions
from red7_env import Game, Rules

SEED = 2026


def match(agent, opponent, variant, players, games):
    """As `red7 eval AGENT OPPONENT --variant V --players P --games N --seed 2026`."""
    options = MatchOptions(players=players, variant=variant, seed=SEED)
    sides = (options.load_side(name, name, index) for index, name in enumerate((agent, opponent)))
    return asdict(
        red7_agents.evaluate(*(side.agent for side in sides), options.rules(), games, SEED)
    )


def five_minutes(games, variant, players, model=None):
    """A default run, and its matches: `games` maps each opponent to their number."""
    with tempfile.TemporaryDirectory() as out:
        points = []
        red7_agents.train(
            out=out, variant=variant, players=players, model=model, callback=points.append
        )
        matches = {name: match(out, name, variant, players, n) for name, n in games.items()}
    return {"steps": points[-1]["steps"], **matches}


def two_minutes_on_mini():
    """As `python train.py --variant mini --minutes 2`, whose last point is exact."""
    with tempfile.TemporaryDirectory() as out:
        points = []
        red7_agents.train(out=out, variant="mini", minutes=2, callback=points.append)
    return {"steps": points[-1]["steps"], "gain": points[-1]["exploitability"]}


def exploit(agent, flags):
    command = [sys.executable, "-m", "red7_agents", "exploit", agent, "--seed", str(SEED), "--json"]
    report = json.loads(subprocess.check_output([*command, *flags.split()]))
    return report["search"] or report["after"]


def latency(name, variant, players, moves):
    """The mean and the longest `act` in self-play, in milliseconds, leaving out forced moves."""
    agent, rules = red7_agents.load(name, seed=0), Rules.from_variant(variant, players)
    times, seeds, game = [], itertools.count(1), Game(rules, seed=0)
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
    return [np.mean(times), max(times)]
