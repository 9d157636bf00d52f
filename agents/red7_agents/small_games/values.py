"""What a policy is worth on a tree, and the best response to it.

A *policy* has a chance for each sequence, so it covers both players.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from red7_agents.compiled import jit
from red7_agents.small_games.tree import Tree

Doubles = NDArray[np.float64]


class Sweep(NamedTuple):
    """What one pass down a tree and back works out."""

    reach: Doubles  # by sequence: the chance that its player's own choices lead there
    folds: Doubles  # by set: that they lead there, and then to a fold
    wins: Doubles  # by sequence: the deals won after it, weighted by the other player's reach

    @classmethod
    def of(cls, tree: Tree) -> Self:
        return cls(
            np.ones(len(tree.actions)), np.zeros(len(tree.hands)), np.zeros(len(tree.actions))
        )


def best_response(tree: Tree, player: int, policy: Doubles) -> tuple[float, Doubles]:
    """The most that this player can win against the policy, and a policy that does so."""
    response = np.zeros_like(policy)
    return _share(tree, player, response, policy, improve=True), response


def share_of(tree: Tree, player: int, own: Doubles, others: Doubles) -> float:
    """The share that this player wins with one policy, against the other."""
    return _share(tree, player, own, others, improve=False)


def exploitability_of(tree: Tree, policy: Doubles) -> float:
    """The best response's share, as the mean over the two players, less a half."""
    return sum(best_response(tree, player, policy)[0] - 0.5 for player in range(2)) / 2


def mixed(tree: Tree, policies: Sequence[Doubles], weights: Sequence[float]) -> Doubles:
    """The policy that plays like one of these, drawn once for the whole game (Kuhn, 1953)."""
    reach = np.zeros(len(tree.actions))
    for policy, weight in zip(policies, weights, strict=True):
        sweep = Sweep.of(tree)
        for player in range(2):
            follow(tree, player, policy, sweep)
        reach += weight * sweep.reach
    before = reach.copy()
    before[tree.move_starts[0] :] = reach[tree.previous].repeat(np.diff(tree.move_starts))
    return np.asarray(np.divide(reach, before, np.zeros_like(reach), where=before > 0))


def _share(tree: Tree, player: int, own: Doubles, others: Doubles, improve: bool) -> float:
    sweep = Sweep.of(tree)
    follow(tree, 1 - player, others, sweep)
    count_wins(tree, player, own, improve, sweep)
    dealt = slice(*tree.dealt_starts[player : player + 2])
    return float(sweep.wins[dealt].sum() / tree.deals)


@jit
def sets_at(tree: Tree, depth: int) -> tuple[int, int]:
    return tree.set_starts[tree.node_starts[depth]], tree.set_starts[tree.node_starts[depth + 1]]


@jit
def follow(tree: Tree, player: int, policy: Doubles, sweep: Sweep) -> None:
    """Fill the player's part of `reach` and `folds`."""
    for depth in range(player, len(tree.node_starts) - 1, 2):
        first, last = sets_at(tree, depth)
        for index in range(first, last):
            arriving = left = sweep.reach[tree.previous[index]]
            for move in range(tree.move_starts[index], tree.move_starts[index + 1]):
                sweep.reach[move] = arriving * policy[move]
                left -= sweep.reach[move]
            sweep.folds[index] = left


@jit
def count_wins(tree: Tree, player: int, policy: Doubles, improve: bool, sweep: Sweep) -> None:
    """Fill the player's part of `wins`, after `follow` for the other.

    With `improve`, its part of `policy` comes in as zeros and gets the best move of each set.
    """
    for sequence in range(tree.dealt_starts[player], tree.dealt_starts[player + 1]):
        sweep.wins[sequence] = 0
    for depth in range(1 - player, len(tree.node_starts) - 1, 2):
        for node in range(tree.node_starts[depth], tree.node_starts[depth + 1]):
            _count_folds(tree, node, sweep)
    for depth in range(len(tree.node_starts) - 2, -1, -1):
        first, last = sets_at(tree, depth)
        for index in range(first, last if depth % 2 == player else first):
            start, stop = tree.move_starts[index], tree.move_starts[index + 1]
            if improve and start < stop:
                best = start
                for move in range(start, stop):
                    best = move if sweep.wins[move] > sweep.wins[best] else best
                policy[best] = 1
            for move in range(start, stop):
                sweep.wins[tree.previous[index]] += policy[move] * sweep.wins[move]


@jit
def _count_folds(tree: Tree, node: int, sweep: Sweep) -> None:
    """The waiting player wins where the mover folds, with any hand that shares no card with its."""
    for place in range(tree.waiting_starts[node], tree.waiting_starts[node + 1]):
        own, folds = tree.waiting_hands[place], 0.0
        for index in range(tree.set_starts[node], tree.set_starts[node + 1]):
            folds += sweep.folds[index] * (tree.hands[index] & own == 0)
        sweep.wins[tree.waiting[place]] = folds
