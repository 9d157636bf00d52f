"""Dealing a round, hiding cards from a seat, and dealing the hidden ones afresh."""

import numpy as np

from red7_env.engine.bits import CARDS, NO_CARD, RED, absent_cards, count, lowest, without_lowest
from red7_env.engine.chance import below, derive
from red7_env.engine.compiler import jit
from red7_env.engine.state import (
    TURN,
    State,
    seat_after,
    unseen_cards,
)


@jit
def start_game(state: State, seed: int) -> None:
    state.seed = seed
    state.round = 0
    state.scored = absent_cards(state.colours, state.numbers)
    state.scores[:] = 0
    deal_round(state)


@jit
def deal_round(state: State) -> None:
    """Deal from (seed, round) alone, so that the order does not depend on the play."""
    deck = state.deck
    stream = derive(state.seed, state.round)
    # An inside-out shuffle. Its random places come first, in a loop that can be vectorised.
    for card in range(CARDS):
        stream, deck[card] = below(stream, card + 1)
    for card in range(CARDS):
        chosen = np.uint8(deck[card])  # unsigned, so Numba does not test it for negatives
        deck[card] = deck[chosen]
        deck[chosen] = card
    size = CARDS
    if state.scored:
        size = 0
        for place in range(CARDS):
            deck[size] = deck[place]
            size += 1 - (state.scored >> deck[place] & 1)

    for seat in range(state.players):
        hand = 0
        for _ in range(state.hand_size):
            size -= 1
            hand |= 1 << deck[size]
        size -= 1
        state.hands[seat] = hand
        state.palettes[seat] = 1 << deck[size]
    state.deck_size = size
    state.canvas = state.known = 0
    state.in_round = (1 << state.players) - 1
    state.rule = RED
    state.phase = TURN
    state.seven = NO_CARD
    state.to_move = first_mover(state)


@jit
def first_mover(state: State) -> int:
    """The seat after the one whose dealt palette card is the highest."""
    leader = 0
    for seat in range(1, state.players):
        if state.palettes[seat] > state.palettes[leader]:
            leader = seat
    return seat_after(state, leader, 1)


@jit
def conceal(state: State, seat: int) -> None:
    """Turn a state into this seat's view, by wiping out all that it has not seen."""
    state.seed = 0
    for other in range(state.players):
        if other != seat:
            state.hidden[other] += count(state.hands[other] & ~state.known)
            state.hands[other] &= state.known
    for place in range(CARDS):
        if place >= state.deck_size or not state.known >> state.deck[place] & 1:
            state.deck[place] = NO_CARD


@jit
def resample(view: State, seed: int) -> None:
    """Turn a view into a whole state, by dealing its unseen cards uniformly at random."""
    unseen = unseen_cards(view)
    view.seed = derive(seed, 0)
    stream = derive(seed, 1)

    # Cards that a 1 put on the deck lie above all unseen ones. They step aside while the
    # deck's array serves to shuffle.
    deck = view.deck
    unseen_count = count(unseen)
    unseen_in_deck = unseen_count
    for seat in range(view.players):
        unseen_in_deck -= view.hidden[seat]
    known_in_deck = view.deck_size - unseen_in_deck
    for offset in range(known_in_deck - 1, -1, -1):
        deck[unseen_count + offset] = deck[unseen_in_deck + offset]

    for size in range(unseen_count):
        stream, place = below(stream, size + 1)
        deck[size] = deck[place]
        deck[place] = lowest(unseen)
        unseen = without_lowest(unseen)
    place = unseen_in_deck
    for seat in range(view.players):
        for _ in range(view.hidden[seat]):
            view.hands[seat] |= 1 << deck[place]
            place += 1
        view.hidden[seat] = 0

    for offset in range(known_in_deck):
        deck[unseen_in_deck + offset] = deck[unseen_count + offset]
