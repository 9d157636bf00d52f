"""The observation vector: its layout, and the code that fills it."""

from itertools import accumulate

import numpy as np

from red7_env.engine.bits import CARDS, COLOURS, NO_CARD, colour_of, lowest, without_lowest
from red7_env.engine.compiler import jit
from red7_env.engine.state import (
    FINISH,
    HAND_SIZE,
    MAX_PLAYERS,
    Floats,
    State,
    hand_size,
    is_in_round,
    seat_after,
)

OBSERVATION_VERSION = 0


def laid_out(**widths: int) -> dict[str, slice]:
    """The places of parts of these widths, one after another."""
    stops = zip(widths.items(), accumulate(widths.values()), strict=True)
    return {name: slice(stop - width, stop) for (name, width), stop in stops}


SLICES = laid_out(
    hand=CARDS,
    palettes=MAX_PLAYERS * CARDS,
    known_hands=MAX_PLAYERS * CARDS,
    known_deck=CARDS,
    canvas=CARDS,
    scored=CARDS,
    seated=MAX_PLAYERS,
    in_round=MAX_PLAYERS,
    to_move=MAX_PLAYERS,
    hand_sizes=MAX_PLAYERS,
    scores=MAX_PLAYERS,
    rule=COLOURS,
    phase=FINISH + 1,
    seven=COLOURS,
    deck_size=1,
    switches=3,
    target=1,
)
OBSERVATION_SIZE = SLICES["target"].stop
# The global state is seat 0's observation, then a plane for each hand and one for the deck.
STATE_SLICES = laid_out(observation=OBSERVATION_SIZE, hands=MAX_PLAYERS * CARDS, deck=CARDS)
GLOBAL_STATE_SIZE = STATE_SLICES["deck"].stop

# Compiled code can read integer constants, but not a dictionary.
_HAND = SLICES["hand"].start
_PALETTES = SLICES["palettes"].start
_KNOWN_HANDS = SLICES["known_hands"].start
_KNOWN_DECK = SLICES["known_deck"].start
_CANVAS = SLICES["canvas"].start
_SCORED = SLICES["scored"].start
_SEATED = SLICES["seated"].start
_IN_ROUND = SLICES["in_round"].start
_TO_MOVE = SLICES["to_move"].start
_HAND_SIZES = SLICES["hand_sizes"].start
_SCORES = SLICES["scores"].start
_RULE = SLICES["rule"].start
_PHASE = SLICES["phase"].start
_SEVEN = SLICES["seven"].start
_DECK_SIZE = SLICES["deck_size"].start
_SWITCHES = SLICES["switches"].start
_TARGET = SLICES["target"].start

# The whole deck is worth 196 points, so all higher targets play alike.
_TARGET_SCALE = 200
_MARKS_AT_ONCE = 4


@jit
def mark_cards(out: Floats, start: int, cards: int) -> None:
    # Marking the last card again is quicker than a branch for each that no processor can predict.
    while cards:
        rest = cards
        for _ in range(_MARKS_AT_ONCE):
            out[np.uint64(start + lowest(cards))] = 1
            rest = without_lowest(cards)
            cards = rest if rest else cards
        cards = rest


@jit
def observe(state: State, seat: int, out: Floats) -> None:
    """Write what `seat` knows, with the seats in turn order from itself."""
    for index in range(OBSERVATION_SIZE):
        out[index] = 0
    mark_cards(out, _HAND, state.hands[seat])
    mark_cards(out, _CANVAS, state.canvas)
    mark_cards(out, _SCORED, state.scored)
    for place in range(state.players):
        other = seat_after(state, seat, place)
        mark_cards(out, _PALETTES + CARDS * place, state.palettes[other])
        mark_cards(out, _KNOWN_HANDS + CARDS * place, state.hands[other] & state.known)
        out[_SEATED + place] = 1
        out[_IN_ROUND + place] = is_in_round(state, other)
        out[_TO_MOVE + place] = other == state.to_move and state.phase <= FINISH
        out[_HAND_SIZES + place] = hand_size(state, other) / HAND_SIZE
        out[_SCORES + place] = min(state.scores[other] / state.target, 1)
    for depth in range(state.deck_size):
        card = state.deck[state.deck_size - 1 - depth]
        if not state.known >> card & 1:
            break
        out[_KNOWN_DECK + card] = 1 / (1 + depth)
    out[_RULE + state.rule] = 1
    if state.phase <= FINISH:
        out[_PHASE + state.phase] = 1
    if state.seven != NO_CARD:
        out[_SEVEN + colour_of(state.seven)] = 1
    out[_DECK_SIZE] = state.deck_size / CARDS
    out[_SWITCHES] = state.draw
    out[_SWITCHES + 1] = state.scoring
    out[_SWITCHES + 2] = state.actions
    out[_TARGET] = min(state.target / _TARGET_SCALE, 1)


@jit
def observe_everything(state: State, out: Floats) -> None:
    observe(state, 0, out)
    for index in range(OBSERVATION_SIZE, GLOBAL_STATE_SIZE):
        out[index] = 0
    for seat in range(state.players):
        mark_cards(out, OBSERVATION_SIZE + CARDS * seat, state.hands[seat])
    for depth in range(state.deck_size):
        out[GLOBAL_STATE_SIZE - CARDS + state.deck[state.deck_size - 1 - depth]] = 1 / (1 + depth)
