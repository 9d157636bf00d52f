"""A round's past, and the information state that holds it.

A *history* is the state before each move of a round, and then the present one.
"""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.bits import CARDS, NO_CARD, count, lowest, without_lowest
from red7_env.engine.chance import below, derive
from red7_env.engine.compiler import jit
from red7_env.engine.dealing import conceal, resample
from red7_env.engine.encoding import OBSERVATION_SIZE, laid_out, observe
from red7_env.engine.moves import next_round, play
from red7_env.engine.state import (
    ACTION_STRIDE,
    FOLD,
    MAX_PLAYERS,
    MAX_ROUND_MOVES,
    ROUND_OVER,
    TAKE,
    Floats,
    State,
    States,
)

INFORMATION_STATE_VERSION = 0

MOVE_FIELDS = ("seat", "palette", "canvas", "take", "draw", "fold")
INFORMATION_STATE_SLICES = laid_out(
    observation=OBSERVATION_SIZE,
    seat=MAX_PLAYERS,
    round=1,
    played=MAX_PLAYERS * CARDS,
    moves=MAX_ROUND_MOVES * len(MOVE_FIELDS),
)
INFORMATION_STATE_SIZE = INFORMATION_STATE_SLICES["moves"].stop

_SEAT, _ROUND, _PLAYED, _MOVES = (
    INFORMATION_STATE_SLICES[name].start for name in ("seat", "round", "played", "moves")
)
_PER_MOVE = len(MOVE_FIELDS)
# `resample` uses the streams below this one.
_DRAW_STREAM = 2


@jit
def trace(start: State, actions: NDArray[np.int16], history: States) -> int:
    """Play a game again, to get the history of its last round. Returns that round's move count."""
    history[0] = start
    moves = 0
    for action in actions:
        history[moves + 1] = history[moves]
        moves += 1
        play(history[moves], np.int64(action))  # type: ignore[arg-type]  # or it compiles anew
        if history[moves].phase == ROUND_OVER:
            next_round(history[moves])
            history[0] = history[moves]
            moves = 0
    return moves


@jit
def _code(card: int) -> float:
    return 0.0 if card >= NO_CARD else (card + 1) / CARDS


@jit
def recall(history: States, actions: NDArray[np.int16], seat: int, out: Floats) -> None:
    """Write the seat's information state after these moves. The history may be concealed or not."""
    present = history[len(actions)]
    observe(present, seat, out)
    for index in range(OBSERVATION_SIZE, INFORMATION_STATE_SIZE):
        out[index] = 0
    out[_SEAT + seat] = 1
    out[_ROUND] = min(present.round / CARDS, 1)
    for move, action in enumerate(actions):
        before, mover = history[move], history[move].to_move
        place = (mover - seat + present.players) % present.players
        drawn = history[move + 1].hands[mover] & ~before.hands[mover]
        to_palette, to_canvas = divmod(min(action, FOLD), ACTION_STRIDE)
        fields = (
            (place + 1) / MAX_PLAYERS,
            _code(to_palette),
            _code(to_canvas),
            _code(action - TAKE if action >= TAKE else NO_CARD),
            _code(lowest(drawn if mover == seat else drawn & before.known)),
            1.0 * (action == FOLD),
        )
        for field in range(_PER_MOVE):
            out[_MOVES + _PER_MOVE * move + field] = fields[field]
        for card in (to_palette, to_canvas):
            if card != NO_CARD:
                out[_PLAYED + CARDS * place + card] = 1 / (len(actions) - move)


@jit
def resample_round(history: States, moves: int, seed: int, opening: State, present: State) -> None:
    """Deal what the mover has not seen afresh, and find an opening from which the same moves
    lead there. `opening` and `present` come in as the history's two ends."""
    seat = present.to_move
    conceal(present, seat)
    resample(present, seed)
    conceal(opening, seat)
    opening.seed = present.seed
    height = 0
    while height < present.deck_size and not present.known >> present.deck[height] & 1:
        opening.deck[height] = present.deck[height]
        height += 1
    for other in range(present.players):
        opening.hidden[other] = 0
        if other != seat:
            opening.hands[other] |= present.hands[other] & ~present.known

    # Going backwards, a secret card that was played returns to its hand, and a secret draw
    # returns to the deck. A rival's draw may have been any secret card that it then held.
    stream = derive(seed, _DRAW_STREAM)
    for move in range(moves - 1, -1, -1):
        before, mover = history[move], history[move].to_move
        held_before, held_after = before.hands[mover], history[move + 1].hands[mover]
        drawn = held_after & ~held_before & ~before.known
        if drawn:
            card = lowest(drawn)
            if mover != seat:
                stream, card = _any_of(opening.hands[mover] & ~opening.known, stream)
                opening.hands[mover] &= ~(1 << card)
            opening.deck[height] = card
            height += 1
        if mover != seat:
            opening.hands[mover] |= held_before & ~held_after & ~before.known


@jit
def _any_of(cards: int, stream: int) -> tuple[int, int]:
    stream, skipped = below(stream, count(cards))
    for _ in range(skipped):
        cards = without_lowest(cards)
    return stream, lowest(cards)
