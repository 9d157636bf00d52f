"""The chance that a rival holds a reply, if its hidden cards are any of the unseen ones."""

import math
from typing import NamedTuple

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.layout import BY_RULE, Row, keep
from red7_agents.features.overtaking import overtaking_cards
from red7_env.engine import (
    CARDS,
    COLOURS,
    COLUMN,
    HAND_SIZE,
    ByRule,
    State,
    cards_of_colours,
    count,
    rules_ahead,
    unseen_cards,
)

_HANDS = np.array(
    [[math.comb(cards, size) for cards in range(CARDS + 1)] for size in range(HAND_SIZE + 1)],
    np.float64,
)
_PER_HAND = 1 / np.maximum(_HANDS, 1)


class Hand(NamedTuple):
    """A rival's hand: its known cards, and how many more it holds of the unseen ones."""

    known: int
    hidden: int
    unseen: int


# The cards that would put a rival ahead: in its palette under each rule, or on the canvas.
REPLIES = np.dtype([("palette", BY_RULE), ("canvas", np.int64)], align=True)


@jit
def hand_of(state: State, seat: int) -> Hand:
    # HAND_SIZE is all ones. The mask shows the compiler that this is no negative index.
    return Hand(state.hands[seat], state.hidden[seat] & HAND_SIZE, unseen_cards(state))


@jit
def holds_two(hand: Hand) -> bool:
    return count(hand.known) + hand.hidden > 1


@jit
def find_replies(palette: int, theirs: ByRule, bar: ByRule, out: Row) -> None:
    keep(overtaking_cards(palette, theirs, bar), out.palette)
    out.canvas = cards_of_colours(rules_ahead(theirs, bar))


@jit
def single_cards(replies: Row, rule: int) -> int:
    """Those that are enough alone."""
    return int(replies.palette[rule] | replies.canvas)


@jit
def hands_without(hand: Hand, cards: int) -> float:
    """How many of the hands that it may be hold none of `cards`."""
    hands: float = _HANDS[hand.hidden, count(hand.unseen & ~cards)]
    return 0.0 if hand.known & cards else hands


@jit
def chance_of_none(hand: Hand, cards: int) -> float:
    return float(hands_without(hand, cards) * _PER_HAND[hand.hidden, count(hand.unseen)])


@jit
def chance_of_pair(hand: Hand, singles: int, overtakers: int, rule: int) -> float:
    """Given none of `singles`: an overtaker and a card of this rule, by inclusion-exclusion."""
    given, colour = hands_without(hand, singles), COLUMN << rule
    if not given or not holds_two(hand):
        return 0.0
    missing = (
        hands_without(hand, singles | overtakers)
        + hands_without(hand, singles | colour)
        - hands_without(hand, singles | overtakers | colour)
    )
    return (given - missing) * (1 / given)


@jit
def chances_of_no_reply(hand: Hand, replies: Row, in_force: int) -> tuple[float, float]:
    """That it has none at all, and that it has none of one card."""
    singles = single_cards(replies, in_force)
    no_reply = no_single = chance_of_none(hand, singles)
    for rule in range(COLOURS):
        no_reply *= 1 - chance_of_pair(hand, singles, replies.palette[rule], rule)
    return no_reply, no_single
