"""The next player's replies, sorted by what the mover's cheapest answer to them would cost.

A move *costs* the cards that it takes from the hand, less one that it draws. A set of *additions*
has the cards that the next player might add to its palette, and one more bit for adding none.
"""

from typing import NamedTuple

from red7_agents.compiled import jit
from red7_agents.features.overtaking import overtaking_cards
from red7_agents.features.replies import chance_of_none
from red7_env.engine import (
    ALL_CARDS,
    COLOURS,
    COLUMN,
    NO_CARD,
    NO_STANDINGS,
    NUMBERS,
    ByRule,
    State,
    best_of,
    count,
    lowest,
    next_seat,
    rival_standings,
    rules_ahead,
    standings,
    standings_with,
    unseen_cards,
    without_lowest,
)

_NOTHING = 1 << NO_CARD
_ANY = ALL_CARDS | _NOTHING


class Threat(NamedTuple):
    """Twice the chance that the next player holds such a reply."""

    for_nothing: float
    with_one_card: float
    for_one_card: float
    at_all: float


class Threats(NamedTuple):
    reply: Threat
    costly_reply: Threat  # no answer to it is free
    dear_reply: Threat  # none costs less than two cards
    deadly_reply: Threat  # there is none


class _Overtaking(NamedTuple):
    """The additions after which some standings are behind, under each rule."""

    cards: ByRule
    rules_lost_already: int


@jit
def drawing_cards(state: State, seat: int, added: int) -> int:
    """Those whose discard would draw, once the seat has added that many to its palette."""
    size = min(count(state.palettes[seat]) + added, NUMBERS)
    return ALL_CARDS & -1 << COLOURS * size if state.draw and state.deck_size > 0 else 0


@jit
def threats_to(state: State, seat: int) -> Threats:
    follower, palette, hand = next_seat(state, seat), state.palettes[seat], state.hands[seat]
    rival = state.palettes[follower]
    own, theirs, others = standings(palette), standings(rival), rival_standings(state, seat, rival)

    # The additions that leave no discard that costs nothing, one card at most, or anything.
    stops = _overtaking(rival, theirs, own, others)
    costly = _stopping_all(stops, hand & drawing_cards(state, seat, 0))
    dear = deadly = _stopping_all(stops, hand)
    best, untried = NO_STANDINGS, hand
    while untried:
        card, untried = lowest(untried), without_lowest(untried)
        grown, rest = standings_with(palette, own, card), hand & ~(1 << card)
        stops, best = _overtaking(rival, theirs, grown, others), best_of(best, grown)
        dear &= _stopping_all(stops, rest & drawing_cards(state, seat, 1))
        deadly &= _stopping_all(stops, rest)

    bar = best_of(own, others)
    replies = _Overtaking(overtaking_cards(rival, theirs, bar), rules_ahead(theirs, bar))
    past_a_card = _overtaking(rival, theirs, best, others)
    return Threats(
        _threat(state, follower, replies, replies, _ANY),
        _threat(state, follower, replies, replies, costly),
        _threat(state, follower, replies, past_a_card, dear),
        _threat(state, follower, replies, past_a_card, deadly),
    )


@jit
def _overtaking(palette: int, theirs: ByRule, target: ByRule, others: ByRule) -> _Overtaking:
    lost_already = ~rules_ahead(target, best_of(theirs, others))
    return _Overtaking(overtaking_cards(palette, theirs, target), lost_already)


@jit
def _under(overtaking: _Overtaking, rule: int) -> int:
    return _ANY if overtaking.rules_lost_already >> rule & 1 else overtaking.cards[rule]


@jit
def _stopping_all(overtaking: _Overtaking, discards: int) -> int:
    additions = _ANY
    for rule in range(COLOURS):
        additions &= _under(overtaking, rule) if discards & COLUMN << rule else _ANY
    return additions


@jit
def _threat(state: State, seat: int, replies: _Overtaking, also: _Overtaking, among: int) -> Threat:
    """Of the replies whose addition is in all three."""
    unseen, discards = unseen_cards(state), 0
    for rule in range(COLOURS):
        if _under(replies, rule) & _under(also, rule) & among & _NOTHING:
            discards |= COLUMN << rule
    singles = discards | _under(replies, state.rule) & _under(also, state.rule) & among & ALL_CARDS
    no_free = chance_of_none(state, seat, unseen, discards & drawing_cards(state, seat, 0))
    no_single = no_cheap = no_reply = chance_of_none(state, seat, unseen, singles)
    for rule in range(COLOURS):
        overtakers = _under(replies, rule) & _under(also, rule) & among & ALL_CARDS & ~singles
        colour = COLUMN << rule & ~singles
        if overtakers and colour and no_single:
            drawing = colour & drawing_cards(state, seat, 1)
            no_cheap *= (
                1 - _chance_of_pair(state, seat, unseen, singles, overtakers, drawing) / no_single
            )
            no_reply *= (
                1 - _chance_of_pair(state, seat, unseen, singles, overtakers, colour) / no_single
            )
    return Threat(2 - 2 * no_free, 2 - 2 * no_single, 2 - 2 * no_cheap, 2 - 2 * no_reply)


@jit
def _chance_of_pair(
    state: State, seat: int, unseen: int, singles: int, overtakers: int, discards: int
) -> float:
    """Of none of `singles`, one of `overtakers`, and another card that is one of `discards`."""
    every, both = singles | overtakers | discards, overtakers & discards
    nothing = chance_of_none(state, seat, unseen, every)
    chance = nothing + chance_of_none(state, seat, unseen, singles)
    chance -= chance_of_none(state, seat, unseen, singles | overtakers)
    chance -= chance_of_none(state, seat, unseen, singles | discards)
    # One card cannot be both.
    lone = both & state.hands[seat] or both & unseen
    if lone:
        but_one = chance_of_none(state, seat, unseen, every & ~(1 << lowest(lone)))
        chance -= count(lone) * (but_one - nothing)
    return chance
