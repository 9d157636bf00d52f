"""*Belief features*: how the rivals' replies to a move look once their past moves are taken in.

Each is a figure under the belief, less the same figure if all unseen cards were alike. So all are
zero before a rival has moved.
"""

from typing import NamedTuple

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.afterstates import same_palettes, same_rivals, scratch_for, try_move
from red7_agents.features.belief_inference import CLUES, TOTAL, weight_of
from red7_agents.features.layout import (
    BY_RULE,
    IN_FORCE,
    RIVALS,
    RULES_AND_PRESENT,
    Row,
    indexed,
    joined,
    keep,
    named,
    repeated,
)
from red7_agents.features.overtaking import one_better, overtaking_cards
from red7_agents.features.replies import (
    REPLIES,
    Hand,
    find_replies,
    hand_of,
    holds_two,
    single_cards,
)
from red7_env.engine import (
    COLOURS,
    COLUMN,
    NUMBERS,
    ROW,
    Ints,
    State,
    States,
    count,
    next_seat,
    rival_standings,
    standings,
)

# For the next player: how many such cards it holds, and its chance of a two-card reply.
_UNDER_RULE = (
    "cards_of_colour",
    "replies",
    "lasting_replies",  # those that would still lead after the best palette gains a card
    "pair_reply",
)
_OUTLOOK = ("no_reply", "no_one_card_reply", "no_palette_reply", "no_canvas_reply")
BELIEF_FEATURES, BELIEF_ROW = joined(
    rules=repeated(RULES_AND_PRESENT, _UNDER_RULE),
    outlook=named("outlook", _OUTLOOK),
    numbers=indexed("rival1_hand_numbers", range(1, NUMBERS + 1)),
    later_rivals=repeated([f"{rival}_outlook" for rival in RIVALS[1:]], _OUTLOOK[:2]),
    next_player=named("rival1", ["clues"]),
)
BELIEF_FEATURE_COUNT = len(BELIEF_FEATURES)
BELIEF_SCRATCH = scratch_for(BELIEF_ROW, replies=REPLIES, later_replies=REPLIES, lasting=BY_RULE)
_BLANK = np.zeros(1, BELIEF_ROW)

# These make them about as large as the move features.
_PER_CARD, _PER_CHANCE = 1.5, 4.0


class _Reading(NamedTuple):
    """A rival's hand, whose hidden cards are drawn from the unseen by the belief's weights."""

    hand: Hand
    belief: Ints
    per_card: float
    per_weight: float


@jit
def describe_beliefs(
    views: States,
    batch_index: Ints,
    actions: Ints,
    room: Row,
    out: Row,
    beliefs: Ints,
) -> None:
    """Row i of `out` is for `actions[i]` played in `views[batch_index[i]]`."""
    scratch = room[0]
    for index in range(len(actions)):
        view, about = views[batch_index[index]], beliefs[batch_index[index]]
        seat, after = try_move(view, actions[index], scratch), scratch.after
        rival = next_seat(view, seat)
        reading, has_moved = _reading(after, rival, about[rival]), about[rival, CLUES] > 0
        if not same_rivals(view, batch_index, index):
            scratch.shared = _BLANK[0]
            if has_moved:
                _describe_hand(reading, scratch.shared)
        if has_moved and not same_palettes(view, batch_index, actions, index):
            _describe_overtakers(after, rival, reading, scratch)
        out[index] = scratch.shared
        row = out[index]
        if has_moved:
            _describe_replies(reading, scratch.replies, after.rule, row)
        for place in range(count(view.in_round) - 2):
            rival = next_seat(view, rival)
            if about[rival, CLUES]:
                _describe_later_rival(
                    after, rival, about[rival], scratch.later_replies, row.later_rivals[place]
                )


@jit
def _reading(state: State, seat: int, belief: Ints) -> _Reading:
    hand = hand_of(state, seat)
    return _Reading(hand, belief, 1 / max(count(hand.unseen), 1), 1 / max(belief[TOTAL], 1))


@jit
def _more_held(reading: _Reading, cards: int) -> float:
    hand, belief, per_card, per_weight = reading
    share = weight_of(belief, cards) * per_weight - count(hand.unseen & cards) * per_card
    return share * hand.hidden * _PER_CARD


@jit
def _none_held(reading: _Reading, cards: int) -> tuple[float, float]:
    """The chance of none of these cards, as if drawn with replacement: believed, and uniform."""
    hand, belief, per_card, per_weight = reading
    if hand.known & cards:
        return 0.0, 0.0
    believed = weight_of(belief, ~cards) * per_weight
    uniform = count(hand.unseen & ~cards) * per_card
    return _power(believed, hand.hidden), _power(uniform, hand.hidden)


@jit
def _power(base: float, exponent: int) -> float:
    """For exponents below 8, without a loop whose length the processor would have to guess."""
    square = base * base
    odd, middle = base if exponent & 1 else 1.0, square if exponent & 2 else 1.0
    return odd * middle * (square * square if exponent & 4 else 1.0)


@jit
def _pair_chances(
    reading: _Reading, singles: int, none: tuple[float, float], overtakers: int, rule: int
) -> tuple[float, float]:
    """Given none of the one-card replies: one of `overtakers` and one of this colour."""
    if not none[0] or not holds_two(reading.hand):
        return 0.0, 0.0
    no_lift = _none_held(reading, singles | overtakers)
    no_colour = _none_held(reading, singles | COLUMN << rule)
    neither = _none_held(reading, singles | overtakers | COLUMN << rule)
    return (
        1 - (no_lift[0] + no_colour[0] - neither[0]) / none[0],
        1 - (no_lift[1] + no_colour[1] - neither[1]) / none[1],
    )


@jit
def _shift(chances: tuple[float, float]) -> float:
    return (chances[0] - chances[1]) * _PER_CHANCE


@jit
def _describe_hand(reading: _Reading, row: Row) -> None:
    for line in range(COLOURS):
        row.rules[line].cards_of_colour = _more_held(reading, COLUMN << line)
        row.numbers[line] = _more_held(reading, ROW << COLOURS * line)
    row.next_player.clues = min(reading.belief[CLUES], 8) * 0.25


@jit
def _describe_overtakers(state: State, seat: int, reading: _Reading, scratch: Row) -> None:
    palette, replies, row = state.palettes[seat], scratch.replies, scratch.shared
    theirs, bar = standings(palette), rival_standings(state, seat, 0)
    find_replies(palette, theirs, bar, replies)
    keep(overtaking_cards(palette, theirs, one_better(bar)), scratch.lasting)
    for rule in range(COLOURS):
        row.rules[rule].replies = _more_held(reading, replies.palette[rule])
        row.rules[rule].lasting_replies = _more_held(reading, scratch.lasting[rule])
    row.outlook.no_canvas_reply = _shift(_none_held(reading, replies.canvas))


@jit
def _describe_replies(reading: _Reading, replies: Row, in_force: int, row: Row) -> None:
    singles = single_cards(replies, in_force)
    no_reply = no_single = _none_held(reading, singles)
    for rule in range(COLOURS):
        pair = _pair_chances(reading, singles, no_single, replies.palette[rule], rule)
        no_reply = no_reply[0] * (1 - pair[0]), no_reply[1] * (1 - pair[1])
        row.rules[rule].pair_reply = _shift(pair)
    row.rules[IN_FORCE] = row.rules[in_force]
    row.outlook.no_reply, row.outlook.no_one_card_reply = _shift(no_reply), _shift(no_single)
    row.outlook.no_palette_reply = _shift(_none_held(reading, replies.palette[in_force]))


@jit
def _describe_later_rival(
    state: State, seat: int, belief: Ints, replies: Row, outlook: Row
) -> None:
    reading, palette = _reading(state, seat, belief), state.palettes[seat]
    find_replies(palette, standings(palette), rival_standings(state, seat, 0), replies)
    singles = single_cards(replies, state.rule)
    no_reply = no_single = _none_held(reading, singles)
    for rule in range(COLOURS):
        pair = _pair_chances(reading, singles, no_single, replies.palette[rule], rule)
        no_reply = no_reply[0] * (1 - pair[0]), no_reply[1] * (1 - pair[1])
    outlook.no_reply, outlook.no_one_card_reply = _shift(no_reply), _shift(no_single)
