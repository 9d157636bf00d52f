"""`nash`."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from red7_agents.models.decisions import Decisions
from red7_agents.players.base import ExplicitAgent, MoveChances
from red7_agents.solving.cfr import solve
from red7_agents.solving.openings import Opening, about, check_solvable, opening_size, openings_in
from red7_agents.solving.tree import Paths, build_tree, nodes_of, spread
from red7_env import Red7Error, Rules
from red7_env.engine import HAND_SIZE, Ints, derived_seeds

# A little under 0.01 points, which leaves room for storing the chances in float32.
TOLERANCE = 0.9e-4
MAX_OPENING_SIZE = 2_000_000

_KEPT_OPENINGS = 1500  # more than any deck has
_MOST_MOVES = 2 * HAND_SIZE


class NashAgent(ExplicitAgent):
    """Plays an equilibrium. Each opening is solved when it first comes up, once in a process."""

    def check_rules(self, rules: Rules) -> None:
        check_solvable(rules, "nash")
        if (size := opening_size(rules)) > MAX_OPENING_SIZE:
            raise Red7Error(
                f"nash plays small decks, such as tiny and mini: an opening of {rules.variant} has "
                f"{about(size)} information sets, and it solves up to {MAX_OPENING_SIZE:,}"
            )

    def choose(self, decisions: Decisions) -> Ints:
        owners, actions, chances = self.policy(decisions)
        # The first of these exponential clocks to ring is a draw from the chances.
        with np.errstate(divide="ignore"):
            rings = self._random.exponential(size=len(actions)) / chances
        return actions[np.lexsort((rings, owners))[owners.searchsorted(np.arange(len(decisions)))]]

    def policy(self, decisions: Decisions) -> MoveChances:
        starts, owners, actions = decisions.moves()
        chances, views = np.ones(len(actions)), decisions.views
        unforced = np.flatnonzero(np.diff(starts) > 1)
        trails = decisions.trails(unforced)
        paths, (openings, places) = trails.paths(), openings_in(trails.openings())
        hands = views["hands"][unforced, views["to_move"][unforced]]
        for place, opening in enumerate(openings):
            keys, solved = _solution(opening)
            own = np.flatnonzero(places == place)
            which, moves = spread(starts, unforced[own])
            wanted = _keys(paths[own[which]], hands[own[which]], actions[moves])
            chances[moves] = solved[keys.searchsorted(wanted)]
        return MoveChances(owners, actions, chances / np.bincount(owners, chances)[owners])


@lru_cache(_KEPT_OPENINGS)
def _solution(opening: Opening) -> tuple[Ints, NDArray[np.float32]]:
    """The chance of each unforced move, by its key. That is a tenth of the tree's memory."""
    tree = build_tree(opening)
    unforced = np.flatnonzero(np.diff(tree.move_starts) > 1)
    owners, moves = spread(tree.move_starts, unforced)
    sets = unforced[owners]
    keys = _keys(tree.paths[nodes_of(tree, sets)], tree.hands[sets], tree.actions[moves])
    order = keys.argsort()
    return keys[order], solve(tree, TOLERANCE)[moves[order]].astype(np.float32)


def _keys(paths: Paths, hands: Ints, actions: Ints) -> Ints:
    """A 64-bit hash of each move with its set. The padding of paths does not count."""
    parts = np.column_stack([hands, actions, paths[:, :_MOST_MOVES] + 1])
    return np.asarray(parts @ (derived_seeds(0, parts.shape[1]) | 1))
