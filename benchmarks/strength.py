"""The measurements of strength that `results.py` takes. Each returns plain data."""

import itertools
import json
import subprocess
import sys
import tempfile
import time

import numpy as np

import red7_agents
from red7_agents.commands.common import MatchOptions
from red7_env import Game, Rules

SEED = 2026
SEARCH = "+search"


def match(agent, opponent, variant, players, games):
    """As `red7 eval AGENT OPPONENT --variant V --players P --games N --seed 2026`."""
    options = MatchOptions(players=players, variant=variant, seed=SEED)
    sides = (options.contestant(name, name, index) for index, name in enumerate((agent, opponent)))
    return red7_agents.evaluate(
        *(side.agent for side in sides), options.rules(), games, SEED
    ).figures()


def five_minutes(games, variant, players):
    """A default run, and its matches: `games` maps each opponent to their number.

    Against `SEARCH` the figures are those of the search, with the run's network as its opponent.
    """
    with tempfile.TemporaryDirectory() as out:
        points = []
        red7_agents.train(out=out, variant=variant, players=players, callback=points.append)
        sides = {name: (out + name, out) if name == SEARCH else (out, name) for name in games}
        matches = {name: match(*sides[name], variant, players, n) for name, n in games.items()}
    last = points[-1]
    return {
        "steps": last["steps"],
        "curve": last["seconds_evaluation"] / last["seconds"],
        **matches,
    }


def two_minutes_on_mini():
    """As `python train.py --variant mini --minutes 2`, whose last point is exact."""
    with tempfile.TemporaryDirectory() as out:
        points = []
        red7_agents.train(out=out, variant="mini", minutes=2, callback=points.append)
    return {"steps": points[-1]["steps"], "gain": points[-1]["exploitability"]}


def response_on_tiny(name, steps):
    """The exact shares of a trained response to this agent, and of the best one."""
    rules = Rules.from_variant("tiny")
    response = red7_agents.best_response(name, rules, steps=steps, threads=1, seed=SEED)
    trained = red7_agents.evaluate(response, name, rules, exact=True).share
    return {"trained": trained, "best": 0.5 + red7_agents.exploitability(name, rules).gain}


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
