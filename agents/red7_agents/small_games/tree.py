"""An opening's whole game, in sequence form (von Stengel, 1996) along its public tree.

A *node* is a list of public moves. It has an information *set* for each hand that its mover may
still hold. A *sequence* is a move in one set, or being dealt one hand. Folds are left implicit:
whatever chance a policy does not give to a set's moves is that of folding. Player 0 moves first.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from red7_agents import interrupts
from red7_agents.compiled import jit
from red7_agents.small_games.openings import Opening
from red7_env import Rules
from red7_env.engine import (
    ACTION_STRIDE,
    ACTIONS,
    ALL_CARDS,
    MAX_LEGAL,
    STATE,
    Ints,
    States,
    legal_actions,
    play,
)

Paths = NDArray[np.int16]

PADDING = -1


class Tree(NamedTuple):
    """Everything is numbered level by level. In a `starts`, item i has `starts[i]:starts[i+1]`."""

    deals: int
    dealt_starts: Ints  # by player: the sequences of being dealt a hand
    node_starts: Ints  # by depth
    paths: Paths  # by node, padded
    set_starts: Ints  # by node
    hands: Ints  # by set
    previous: Ints  # by set: its player's last sequence
    move_starts: Ints  # by set: sequences
    actions: Ints  # by sequence
    waiting_starts: Ints  # by node: places in the next two
    waiting: Ints  # the last sequences with which the other player gets there
    waiting_hands: Ints  # and the hands that those leave


class _Holdings(NamedTuple):
    """For each node of a level, one player's last sequences and the hands that they leave."""

    starts: Ints
    sequences: Ints
    hands: Ints


class _Level(NamedTuple):
    """The part of a `Tree` at one depth, with counts in place of starts."""

    paths: Paths
    set_counts: Ints
    hands: Ints
    previous: Ints
    move_counts: Ints
    actions: Ints
    waiting_counts: Ints
    waiting: Ints
    waiting_hands: Ints


def build_tree(opening: Opening) -> Tree:
    dealt = opening.hands(0), opening.hands(1)
    dealt_starts = _starts(np.array([*map(len, dealt)]))
    levels = list(_levels(opening, dealt))
    whole = _Level(*map(np.concatenate, zip(*levels, strict=True)))
    return Tree(
        deals=opening.deals,
        dealt_starts=dealt_starts,
        node_starts=_starts(np.array([len(level.paths) for level in levels])),
        paths=whole.paths,
        set_starts=_starts(whole.set_counts),
        hands=whole.hands,
        previous=whole.previous,
        move_starts=dealt_starts[-1] + _starts(whole.move_counts),
        actions=np.append(np.full(dealt_starts[-1], PADDING), whole.actions),
        waiting_starts=_starts(whole.waiting_counts),
        waiting=whole.waiting,
        waiting_hands=whole.waiting_hands,
    )


def _levels(opening: Opening, dealt: tuple[Ints, Ints]) -> Iterator[_Level]:
    root, sequences = opening.view(Rules(), 0), len(dealt[0]) + len(dealt[1])
    earlier, waiting = (
        _Holdings(np.array([0, len(hands)]), first + np.arange(len(hands)), hands)
        for first, hands in zip((0, len(dealt[0])), dealt, strict=True)
    )
    paths = np.full((1, sum(opening.hand_sizes)), PADDING, np.int16)
    parents = shown = np.zeros(1, np.int64)
    for depth in itertools.count():
        interrupts.check()
        # The mover holds what it might have before, unless the other has just shown such a card.
        nodes, places = spread(earlier.starts, parents)
        possible = earlier.hands[places] & shown[nodes] == 0
        nodes, places = nodes[possible], places[possible]
        hands, set_counts = earlier.hands[places], np.bincount(nodes, minlength=len(paths))
        move_counts, actions = _moves(root, paths, _starts(set_counts), hands)
        yield _Level(
            *(paths, set_counts, hands, earlier.sequences[places], move_counts, actions),
            *(np.diff(waiting.starts), waiting.sequences, waiting.hands),
        )
        if not len(actions):
            return

        # The sequences of one node that play the same cards lead to one child.
        children = nodes.repeat(move_counts) * ACTIONS + actions
        order = np.argsort(children, kind="stable")
        children, counts = np.unique(children, return_counts=True)
        left = hands.repeat(move_counts) & ~cards_played(actions)
        earlier, waiting = waiting, _Holdings(_starts(counts), sequences + order, left[order])
        sequences += len(actions)
        parents, steps = np.divmod(children, ACTIONS)
        paths, shown = paths[parents], cards_played(steps)
        paths[:, depth] = steps


def spread(starts: Ints, items: Ints) -> tuple[Ints, Ints]:
    """All that these items have: for each, its item's place in `items`, and its own number."""
    counts = starts[items + 1] - starts[items]
    owners = np.arange(len(items)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts[items] - _starts(counts)[:-1])[owners]


def nodes_of(tree: Tree, sets: Ints) -> Ints:
    return tree.set_starts.searchsorted(sets, side="right") - 1


def cards_played(actions: Ints) -> Ints:
    """The set of cards that each of these plays takes from the hand."""
    to_palette, to_canvas = np.divmod(actions, ACTION_STRIDE)
    return np.asarray((1 << to_palette | 1 << to_canvas) & ALL_CARDS)


def _starts(counts: Ints) -> Ints:
    return np.append(0, counts.cumsum())


def _moves(root: States, paths: Paths, set_starts: Ints, hands: Ints) -> tuple[Ints, Ints]:
    held = np.bitwise_count(hands).astype(np.int64)
    counts, actions = np.empty_like(hands), np.empty(held @ (held + 1) + MAX_LEGAL, np.int64)
    total = _list_moves(root, paths, set_starts, hands, np.empty(1, STATE), counts, actions)
    return counts, actions[:total].copy()


@jit
def _list_moves(
    root: States,
    paths: Paths,
    set_starts: Ints,
    hands: Ints,
    scratch: States,
    counts: Ints,
    actions: Ints,
) -> int:
    total = 0
    for node in range(len(paths)):
        scratch[0] = root[0]
        state = scratch[0]
        for action in paths[node]:
            if action != PADDING:
                play(state, np.int64(action))  # type: ignore[arg-type]  # or it compiles anew
        for index in range(set_starts[node], set_starts[node + 1]):
            state.hands[state.to_move] = hands[index]
            # The fold comes last, and the next set writes over it.
            counts[index] = legal_actions(state, actions[total:]) - 1 if hands[index] else 0
            total += counts[index]
    return total
