"""CFR+ (Tammelin, 2014, arXiv:1407.5042), with alternating updates and quadratic averaging."""

import itertools

import numpy as np

from red7_agents import interrupts
from red7_agents.compiled import jit
from red7_agents.small_games.tree import Tree
from red7_agents.small_games.values import (
    Doubles,
    Sweep,
    count_wins,
    exploitability_of,
    follow,
    sets_at,
)

_CHECK_EVERY = 10


def solve(tree: Tree, tolerance: float) -> Doubles:
    """A policy whose exploitability is measured to be below `tolerance`. It never resigns."""
    sweep, (regrets, totals, policy, average) = Sweep.of(tree), np.zeros((4, len(tree.actions)))
    _normalise(tree, regrets, policy)
    iterations = itertools.count(1)
    while True:
        for iteration in itertools.islice(iterations, _CHECK_EVERY):
            interrupts.check()
            for player in range(2):
                follow(tree, 1 - player, policy, sweep)
                count_wins(tree, player, policy, False, sweep)
                _match_regrets(tree, player, sweep.wins, regrets, policy)
            totals += iteration**2 * sweep.reach
        _normalise(tree, totals, average)
        if exploitability_of(tree, average) < tolerance:
            return np.array(average)


@jit
def _match_regrets(
    tree: Tree, player: int, wins: Doubles, regrets: Doubles, policy: Doubles
) -> None:
    for depth in range(player, len(tree.node_starts) - 1, 2):
        first, last = sets_at(tree, depth)
        for index in range(first, last):
            start, stop = tree.move_starts[index], tree.move_starts[index + 1]
            if stop - start < 2:
                continue
            expected = 0.0
            for move in range(start, stop):
                expected += policy[move] * wins[move]
            for move in range(start, stop):
                regrets[move] = max(regrets[move] + wins[move] - expected, 0.0)
            _in_proportion(start, stop, regrets, policy)


@jit
def _normalise(tree: Tree, weights: Doubles, policy: Doubles) -> None:
    for index in range(len(tree.hands)):
        _in_proportion(tree.move_starts[index], tree.move_starts[index + 1], weights, policy)


@jit
def _in_proportion(start: int, stop: int, weights: Doubles, policy: Doubles) -> None:
    total = 0.0
    for move in range(start, stop):
        total += weights[move]
    for move in range(start, stop):
        policy[move] = weights[move] / total if total > 0 else 1 / (stop - start)
