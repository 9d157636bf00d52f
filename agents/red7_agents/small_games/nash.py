"""`nash`."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from red7_agents.features.information_states import InformationStates
from red7_agents.players.base import MoveChances, PolicyStatingAgent
from red7_agents.small_games.cfr import solve
from red7_agents.small_games.openings import Opening, check_solvable, opening_size, openings_in
from red7_agents.small_games.tree import Paths, build_tree, nodes_of, spread
from red7_env import Red7Error, Rules
from red7_env.engine import HAND_SIZE, Ints, derived_seeds
from red7_env.errors import about

# A little under 0.01 points, which leaves room for storing the chances in float32.
TOLERANCE = 0.9e-4
MAX_OPENING_SIZE = 2_000_000

_KEPT_OPENINGS = 1500  # more than any deck has
_MOST_MOVES = 2 * HAND_SIZE


class NashAgent(PolicyStatingAgent):
    """Plays an equilibrium. Each opening is solved when it first comes up, once in a process."""

    def check_rules(self, rules: Rules) -> None:
        check_solvable(rules, "nash")
        if (size := opening_size(rules)) > MAX_OPENING_SIZE:
            raise Red7Error(
                f"nash plays small decks, such as tiny and mini: an opening of {rules.variant} has "
                f"{about(size)} information sets, and it solves up to {MAX_OPENING_SIZE:,}"
            )

    def _choose(self, info_states: InformationStates) -> Ints:
        batch_index, actions, chances = self._chances(info_states)
        # The first of these exponential clocks to ring is a draw from the chances.
        with np.errstate(divide="ignore"):
            rings = self._random.exponential(size=len(actions)) / chances
        return actions[
            np.lexsort((rings, batch_index))[batch_index.searchsorted(np.arange(len(info_states)))]
        ]

    def _chances(self, info_states: InformationStates) -> MoveChances:
        starts, batch_index, actions = info_states.moves()
        chances, views = np.ones(len(actions)), info_states.views
        unforced = np.flatnonzero(np.diff(starts) > 1)
        histories = info_states.histories(unforced)
        paths, (openings, places) = histories.paths(), openings_in(histories.openings())
        hands = views["hands"][unforced, views["to_move"][unforced]]
        for place, opening in enumerate(openings):
            keys, solved = _solution(opening)
            own = np.flatnonzero(places == place)
            which, moves = spread(starts, unforced[own])
            wanted = _keys(paths[own[which]], hands[own[which]], actions[moves])
            chances[moves] = solved[keys.searchsorted(wanted)]
        return MoveChances(
            batch_index, actions, chances / np.bincount(batch_index, chances)[batch_index]
        )


@lru_cache(_KEPT_OPENINGS)
def _solution(opening: Opening) -> tuple[Ints, NDArray[np.float32]]:
    """The chance of each unforced move, by its key. That is a tenth of the tree's memory."""
    tree = build_tree(opening)
    unforced = np.flatnonzero(np.diff(tree.move_starts) > 1)
    batch_index, moves = spread(tree.move_starts, unforced)
    sets = unforced[batch_index]
    keys = _keys(tree.paths[nodes_of(tree, sets)], tree.hands[sets], tree.actions[moves])
    order = keys.argsort()
    return keys[order], solve(tree, TOLERANCE)[moves[order]].astype(np.float32)


def _keys(paths: Paths, hands: Ints, actions: Ints) -> Ints:
    """A 64-bit hash of each move with its set. The padding of paths does not count."""
    parts = np.column_stack([hands, actions, paths[:, :_MOST_MOVES] + 1])
    return np.asarray(parts @ (derived_seeds(0, parts.shape[1]) | 1))
