"""*Belief features*: how the rivals' replies to a move look once their past moves are taken in.

Each is a figure under the belief, less the same figure if all unseen cards were alike. So all are
zero before a rival has moved.
"""

from typing import NamedTuple

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.belief_inference import CLUES, TOTAL, weight_of
from red7_agents.features.move_features import same_palettes, try_move
from red7_agents.features.names import IN_FORCE, RIVALS, RULES_AND_PRESENT, each, put
from red7_agents.features.overtaking import one_better, overtaking_cards
from red7_env.engine import (
    COLOURS,
    COLUMN,
    NO_STANDINGS,
    NUMBERS,
    ROW,
    ByRule,
    Floats,
    Ints,
    State,
    States,
    cards_of_colours,
    count,
    hand_size,
    laid_out,
    next_seat,
    rival_standings,
    rules_ahead,
    standings,
    unseen_cards,
)


class UnderRule(NamedTuple):
    """For the next player: how many such cards it holds, and its chance of a two-card reply."""

    cards_of_colour: float
    replies: float
    lasting_replies: float  # those that would still lead after the best palette gains a card
    pair_reply: float


class Outlook(NamedTuple):
    no_reply: float
    no_one_card_reply: float
    no_palette_reply: float
    no_canvas_reply: float


class LaterRival(NamedTuple):
    no_reply: float
    no_one_card_reply: float


_BLOCKS = {
    "rules": each(RULES_AND_PRESENT, UnderRule._fields),
    "outlook": each(["outlook"], Outlook._fields),
    "numbers": each(["rival1_hand_numbers"], range(1, NUMBERS + 1)),
    "later_rivals": each([f"{rival}_outlook" for rival in RIVALS[1:]], LaterRival._fields),
    "clues": ["rival1.clues"],
}
BELIEF_FEATURES = tuple(name for names in _BLOCKS.values() for name in names)
BELIEF_FEATURE_COUNT = len(BELIEF_FEATURES)
_PLACES = laid_out(**{block: len(names) for block, names in _BLOCKS.items()})
_RULES_AT, _OUTLOOK_AT, _NUMBERS_AT, _LATER_AT, _CLUES_AT = (at.start for at in _PLACES.values())

# These make them about as large as the move features.
_PER_CARD, _PER_CHANCE = 1.5, 4.0


class _Replies(NamedTuple):
    """The cards with which a rival would lead: for each rule in its palette, or on the canvas."""

    palette: ByRule
    lasting: ByRule
    canvas: int


class _Hand(NamedTuple):
    """A rival's hand: some known cards, and hidden ones drawn from the unseen by their weights."""

    known: int
    hidden: int
    unseen: int
    per_card: float
    per_weight: float


@jit
def describe_beliefs(
    views: States, beliefs: Ints, batch_index: Ints, actions: Ints, scratch: States, out: Floats
) -> None:
    """Row i of `out` is for `actions[i]` played in `views[batch_index[i]]`."""
    replies = _Replies(NO_STANDINGS, NO_STANDINGS, 0)
    for index in range(len(actions)):
        view, about, row = views[batch_index[index]], beliefs[batch_index[index]], out[index]
        for feature in range(BELIEF_FEATURE_COUNT):
            row[feature] = 0
        scratch[0] = view
        after, rival = scratch[0], next_seat(view, view.to_move)
        try_move(after, actions[index])
        if about[rival, CLUES]:
            if not same_palettes(view, batch_index, actions, index):
                replies = _replies_of(after, rival)
            _read_next_player(after, rival, about[rival], replies, row)
        for place in range(count(view.in_round) - 2):
            rival = next_seat(view, rival)
            if about[rival, CLUES]:
                put(row, _LATER_AT, place, _read_later_rival(after, rival, about[rival]))


@jit
def _replies_of(state: State, seat: int) -> _Replies:
    palette = state.palettes[seat]
    theirs, bar = standings(palette), rival_standings(state, seat, 0)
    return _Replies(
        overtaking_cards(palette, theirs, bar),
        overtaking_cards(palette, theirs, one_better(bar)),
        cards_of_colours(rules_ahead(theirs, bar)),
    )


@jit
def _hand_of(state: State, seat: int, belief: Ints) -> _Hand:
    unseen = unseen_cards(state)
    per_card, per_weight = 1 / max(count(unseen), 1), 1 / max(belief[TOTAL], 1)
    return _Hand(state.hands[seat], np.int64(state.hidden[seat]), unseen, per_card, per_weight)  # type: ignore[arg-type]


@jit
def _more_held(hand: _Hand, belief: Ints, cards: int) -> float:
    share = weight_of(belief, cards) * hand.per_weight - count(hand.unseen & cards) * hand.per_card
    return share * hand.hidden * _PER_CARD


@jit
def _none_held(hand: _Hand, belief: Ints, cards: int) -> tuple[float, float]:
    """The chance of none of these cards, as if drawn with replacement: believed, and uniform."""
    if hand.known & cards:
        return 0.0, 0.0
    believed = weight_of(belief, ~cards) * hand.per_weight
    uniform = count(hand.unseen & ~cards) * hand.per_card
    return _power(believed, hand.hidden), _power(uniform, hand.hidden)


@jit
def _power(base: float, exponent: int) -> float:
    """For exponents below 8, without a loop whose length the processor would have to guess."""
    square = base * base
    odd, middle = base if exponent & 1 else 1.0, square if exponent & 2 else 1.0
    return odd * middle * (square * square if exponent & 4 else 1.0)


@jit
def _pair_chances(
    hand: _Hand, belief: Ints, singles: int, none: tuple[float, float], overtakers: int, rule: int
) -> tuple[float, float]:
    """Given none of the one-card replies: one of `overtakers` and one of this colour."""
    no_lift = _none_held(hand, belief, singles | overtakers)
    no_colour = _none_held(hand, belief, singles | COLUMN << rule)
    neither = _none_held(hand, belief, singles | overtakers | COLUMN << rule)
    return (
        1 - (no_lift[0] + no_colour[0] - neither[0]) / none[0],
        1 - (no_lift[1] + no_colour[1] - neither[1]) / none[1],
    )


@jit
def _shift(chances: tuple[float, float]) -> float:
    return (chances[0] - chances[1]) * _PER_CHANCE


@jit
def _read_next_player(
    state: State, seat: int, belief: Ints, replies: _Replies, out: Floats
) -> None:
    hand, singles = _hand_of(state, seat, belief), replies.palette[state.rule] | replies.canvas
    no_reply = no_single = _none_held(hand, belief, singles)
    for rule in range(COLOURS):
        pair = 0.0, 0.0
        if no_single[0] > 0 and hand_size(state, seat) > 1:
            pair = _pair_chances(hand, belief, singles, no_single, replies.palette[rule], rule)
        no_reply = no_reply[0] * (1 - pair[0]), no_reply[1] * (1 - pair[1])
        values = UnderRule(
            cards_of_colour=_more_held(hand, belief, COLUMN << rule),
            replies=_more_held(hand, belief, replies.palette[rule]),
            lasting_replies=_more_held(hand, belief, replies.lasting[rule]),
            pair_reply=_shift(pair),
        )
        put(out, _RULES_AT, rule, values)
        if rule == state.rule:
            put(out, _RULES_AT, IN_FORCE, values)
    outlook = Outlook(
        no_reply=_shift(no_reply),
        no_one_card_reply=_shift(no_single),
        no_palette_reply=_shift(_none_held(hand, belief, replies.palette[state.rule])),
        no_canvas_reply=_shift(_none_held(hand, belief, replies.canvas)),
    )
    put(out, _OUTLOOK_AT, 0, outlook)
    for row in range(NUMBERS):
        out[_NUMBERS_AT + row] = _more_held(hand, belief, ROW << COLOURS * row)
    out[_CLUES_AT] = min(belief[CLUES], 8) * 0.25


@jit
def _read_later_rival(state: State, seat: int, belief: Ints) -> LaterRival:
    hand, replies = _hand_of(state, seat, belief), _replies_of(state, seat)
    singles = replies.palette[state.rule] | replies.canvas
    no_reply = no_single = _none_held(hand, belief, singles)
    if no_single[0] > 0 and hand_size(state, seat) > 1:
        for rule in range(COLOURS):
            pair = _pair_chances(hand, belief, singles, no_single, replies.palette[rule], rule)
            no_reply = no_reply[0] * (1 - pair[0]), no_reply[1] * (1 - pair[1])
    return LaterRival(_shift(no_reply), _shift(no_single))
