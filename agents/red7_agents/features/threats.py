"""The next player's replies, sorted by what the mover's cheapest answer to them would cost.

A move *costs* the cards that it takes from the hand, less one that it draws. A set of *additions*
has the cards that the next player might add to its palette, and one more bit for adding none.
"""

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.layout import BY_RULE, Row, keep
from red7_agents.features.overtaking import overtaking_cards
from red7_agents.features.replies import Hand, chance_of_none, hand_of, hands_without
from red7_env.engine import (
    ALL_CARDS,
    CARDS,
    COLOURS,
    COLUMN,
    NO_CARD,
    NUMBERS,
    Ints,
    State,
    best_of,
    colours_in,
    count,
    lowest,
    next_seat,
    without_lowest,
)

# A *costly* reply has no free answer, a *dear* one none under two cards, and a *deadly* one none.
THREATS = ("reply", "costly_reply", "dear_reply", "deadly_reply")
REPLY, COSTLY, DEAR, DEADLY = range(len(THREATS))
# Each is twice the chance that the next player holds such a reply.
THREAT = ("for_nothing", "with_one_card", "for_one_card", "at_all")

_NOTHING = 1 << NO_CARD
_ANY = ALL_CARDS | _NOTHING


# Each has a value for each rule.
THREAT_SCRATCH = dict.fromkeys(
    (
        "own",  # the standings of the mover,
        "theirs",  # of the next player,
        "later",  # the best of the later ones,
        "rivals",  # and the best of all rivals
        "replies",  # the additions with which the next player leads
        "stops",  # those after which the mover does not
        "alone",  # the most that the mover reaches with one palette card,
        "paired",  # with one that leaves a discard of this colour,
        "cheaply",  # and with one that leaves such a discard that draws
        "spare",
    ),
    BY_RULE,
) | {"grown": np.dtype((np.int64, (CARDS, COLOURS)))}  # the standings with each card in hand


@jit
def drawing_cards(state: State, seat: int, added: int) -> int:
    """Those whose discard would draw, once the seat has added that many to its palette."""
    size = min(count(state.palettes[seat]) + added, NUMBERS)
    return ALL_CARDS & -1 << COLOURS * size if state.draw and state.deck_size > 0 else 0


@jit
def compare_with_follower(palette: int, scratch: Row) -> None:
    """Find `replies` and `stops`, which no discard changes. `palette` is the next player's."""
    bar = scratch.spare
    keep(best_of(scratch.own, scratch.later), bar)
    cards = overtaking_cards(palette, scratch.theirs, bar)
    for rule in range(COLOURS):
        scratch.replies[rule] = _ANY if scratch.theirs[rule] > bar[rule] else cards[rule]
    _find_stops(palette, scratch.own, scratch, scratch.stops)


@jit
def _find_stops(palette: int, target: Row, scratch: Row, out: Ints) -> None:
    """For each rule, the additions after which these standings are behind some rival's."""
    cards = overtaking_cards(palette, scratch.theirs, target)
    for rule in range(COLOURS):
        out[rule] = cards[rule] if target[rule] > scratch.rivals[rule] else _ANY


@jit
def describe_threats(state: State, seat: int, scratch: Row, out: Row) -> None:
    hand, drawing = state.hands[seat], drawing_cards(state, seat, 1)
    follower = next_seat(state, seat)
    palette, stops = state.palettes[follower], scratch.spare

    # The additions that leave no discard that costs nothing, one card at most, or anything.
    costly = _under_all(scratch.stops, hand & drawing_cards(state, seat, 0))
    dear = deadly = _under_all(scratch.stops, hand)
    # What stops the best answer under a rule stops every other too.
    _find_best_answers(hand, drawing, scratch)
    if deadly and count(hand) > 1:
        _find_stops(palette, scratch.paired, scratch, stops)
        deadly &= _under_all(stops, hand)
        if hand & drawing:
            _find_stops(palette, scratch.cheaply, scratch, stops)
            dear &= _under_all(stops, hand & drawing)
    _find_stops(palette, scratch.alone, scratch, stops)
    for rule in range(COLOURS):  # a dear or deadly reply is also past any single palette card
        stops[rule] &= scratch.replies[rule]

    held = hand_of(state, follower)
    draws = drawing_cards(state, follower, 0), drawing_cards(state, follower, 1)
    _describe(held, draws, state.rule, scratch.replies, _ANY, out[REPLY])
    _describe(held, draws, state.rule, scratch.replies, costly, out[COSTLY])
    _describe(held, draws, state.rule, stops, dear, out[DEAR])
    _describe(held, draws, state.rule, stops, deadly, out[DEADLY])


@jit
def _find_best_answers(hand: int, drawing: int, scratch: Row) -> None:
    for rule in range(COLOURS):
        alone = paired = cheaply = 0
        discards, untried = hand & COLUMN << rule, hand
        while untried:
            card, untried = lowest(untried), without_lowest(untried)
            grown, rest = scratch.grown[card, rule], discards & ~(1 << card)
            alone, paired = max(alone, grown), max(paired, grown if rest else 0)
            cheaply = max(cheaply, grown if rest & drawing else 0)
        scratch.alone[rule], scratch.paired[rule], scratch.cheaply[rule] = alone, paired, cheaply


@jit
def _under_all(additions: Ints, discards: int) -> int:
    """Those that do under the rule of each of these discards."""
    common = _ANY
    for rule in range(COLOURS):
        common &= additions[rule] if discards & COLUMN << rule else _ANY
    return common


@jit
def _describe(
    hand: Hand, draws: tuple[int, int], in_force: int, replies: Ints, among: int, threat: Row
) -> None:
    """Of the replies whose addition is `among` these. `draws` are before and after adding one."""
    discards = 0
    for rule in range(COLOURS):
        discards |= COLUMN << rule if replies[rule] & among & _NOTHING else 0
    singles = discards | replies[in_force] & among & ALL_CARDS
    others, rules = among & ALL_CARDS & ~singles, 0
    for rule in range(COLOURS):
        rules |= (replies[rule] & others != 0) << rule
    no_single = no_cheap = no_reply = chance_of_none(hand, singles)
    rules = rules & colours_in(ALL_CARDS & ~singles) if no_single else 0
    per_hand = 1 / hands_without(hand, singles)
    while rules:
        rule, rules = lowest(rules), without_lowest(rules)
        overtakers, colour = replies[rule] & others, COLUMN << rule & ~singles
        no_cheap *= 1 - _pairs(hand, singles, overtakers, colour & draws[1]) * per_hand
        no_reply *= 1 - _pairs(hand, singles, overtakers, colour) * per_hand
    threat.for_nothing = 2 - 2 * chance_of_none(hand, discards & draws[0])
    threat.with_one_card, threat.for_one_card = 2 - 2 * no_single, 2 - 2 * no_cheap
    threat.at_all = 2 - 2 * no_reply


@jit
def _pairs(hand: Hand, singles: int, overtakers: int, discards: int) -> float:
    """The hands with none of `singles`, one of `overtakers`, and another one of `discards`."""
    every, both = singles | overtakers | discards, overtakers & discards
    nothing = hands_without(hand, every)
    hands = nothing + hands_without(hand, singles)
    hands -= hands_without(hand, singles | overtakers) + hands_without(hand, singles | discards)
    # One card cannot be both.
    lone = both & hand.known or both & hand.unseen
    return hands - count(lone) * (hands_without(hand, every & ~(lone & -lone)) - nothing)
