"""A *belief* about a rival: for each unseen card, a weight that goes with its chance to hold it.

The weights are whole numbers, stored as one set of cards for each of their bits, so that the
weight of any set of cards takes a few bit counts. Its last two entries are the weight of all
unseen cards, and the number of clues behind it.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from red7_agents.compiled import jit
from red7_agents.features.belief_clues import Clue, clue_of, is_clue, kept_share, weights_of
from red7_env.engine import (
    CARDS,
    MAX_PLAYERS,
    Floats,
    Ints,
    States,
    count,
    is_in_round,
    unseen_cards,
)

# A change to the weights, the clues or the belief features needs a new version beside this one.
BELIEF_VERSION = 1
WEIGHTS_FILE = Path(__file__).with_name("belief_weights.npy")

BITS = 6
TOTAL, CLUES = BITS, BITS + 1
_HEAVIEST = (1 << BITS) - 1


def infer_beliefs(views: States, actions: NDArray[np.int16], ends: Ints) -> Ints:
    """For each history, a belief about each seat. Those of the viewer and of folded seats are 0."""
    beliefs = np.zeros((len(ends), MAX_PLAYERS, CLUES + 1), np.int64)
    _infer(views, actions, ends, _weights(), np.empty(CARDS, np.float32), beliefs)
    return beliefs


@cache
def _weights() -> Floats:
    return np.asarray(np.load(WEIGHTS_FILE, allow_pickle=False), np.float32)


@jit
def _infer(
    views: States, actions: NDArray[np.int16], ends: Ints, weights: Floats, odds: Floats, out: Ints
) -> None:
    for index, end in enumerate(ends):
        start, present = ends[index - 1] if index else 0, views[end - 1]
        for seat in range(present.players):
            if seat != present.to_move and is_in_round(present, seat):
                belief = out[index, seat]
                belief[CLUES] = add_clues(views[start:end], actions[start:end], seat, weights, odds)
                _pack(odds, unseen_cards(present), belief)


@jit
def add_clues(
    views: States, actions: NDArray[np.int16], seat: int, weights: Floats, log_odds: Floats
) -> int:
    """Write each card's log-odds of being in this seat's hand. Returns the number of clues."""
    clues = 0
    for card in range(CARDS):
        log_odds[card] = 0
    for move in range(len(views) - 1):
        before, action = views[move], np.int64(actions[move])
        if before.to_move != seat:
            continue
        if is_clue(before, action):  # type: ignore[arg-type]
            _add_clue(clue_of(before, action), weights, log_odds)  # type: ignore[arg-type]
            clues += 1
        kept = np.float32(kept_share(before, views[move + 1]))
        for card in range(CARDS):
            log_odds[card] *= kept
    return clues


@jit
def _add_clue(clue: Clue, weights: Floats, log_odds: Floats) -> None:
    for card in range(CARDS):
        for place in weights_of(clue, card):
            log_odds[card] += weights[place]


@jit
def _pack(log_odds: Floats, unseen: int, belief: Ints) -> None:
    most = np.float32(-np.inf)
    for card in range(CARDS):
        most = max(most, log_odds[card]) if unseen >> card & 1 else most
    for card in range(CARDS):
        if unseen >> card & 1:
            weight = max(int(_HEAVIEST * math.exp(log_odds[card] - most) + 0.5), 1)
            for bit in range(BITS):
                belief[bit] |= (weight >> bit & 1) << card
    belief[TOTAL] = weight_of(belief, unseen)


@jit
def weight_of(belief: Ints, cards: int) -> int:
    weight = 0
    for bit in range(BITS):
        weight += count(belief[bit] & cards) << bit
    return weight
