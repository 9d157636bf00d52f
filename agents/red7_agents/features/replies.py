"""The chance that a rival holds a reply, if its hidden cards are any of the unseen ones."""

import math

import numpy as np

from red7_agents.compiled import jit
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
    hand_size,
    rules_ahead,
)

_HANDS = np.array(
    [[math.comb(cards, size) for cards in range(CARDS + 1)] for size in range(HAND_SIZE + 1)],
    np.float64,
)
_PER_HAND = 1 / np.maximum(_HANDS, 1)


@jit
def chance_of_none(state: State, seat: int, unseen: int, cards: int) -> float:
    """The chance that this seat holds none of `cards`."""
    size = state.hidden[seat]
    chance: float = _HANDS[size, count(unseen & ~cards)] * _PER_HAND[size, count(unseen)]
    return 0.0 if state.hands[seat] & cards else chance


@jit
def chance_of_pair(
    state: State, seat: int, unseen: int, one_card_replies: int, overtakers: int, rule: int
) -> float:
    """Given no one-card reply: an overtaker and a card of this rule, by inclusion-exclusion."""
    given = chance_of_none(state, seat, unseen, one_card_replies)
    if given <= 0 or hand_size(state, seat) < 2:
        return 0.0
    colour, lifting = COLUMN << rule, one_card_replies | overtakers
    missing = (
        chance_of_none(state, seat, unseen, lifting)
        + chance_of_none(state, seat, unseen, one_card_replies | colour)
        - chance_of_none(state, seat, unseen, lifting | colour)
    )
    return 1 - missing / given


@jit
def chances_of_no_reply(
    state: State, seat: int, unseen: int, theirs: ByRule, bar: ByRule
) -> tuple[float, float]:
    """That this seat cannot get past `bar` at all, and that it cannot with one card."""
    overtakers = overtaking_cards(state.palettes[seat], theirs, bar)
    one_card_replies = overtakers[state.rule] | cards_of_colours(rules_ahead(theirs, bar))
    no_reply = no_one_card_reply = chance_of_none(state, seat, unseen, one_card_replies)
    for rule in range(COLOURS):
        no_reply *= 1 - chance_of_pair(
            state, seat, unseen, one_card_replies, overtakers[rule], rule
        )
    return no_reply, no_one_card_reply
