"""Whole steps of one game, for Python callers.

The game comes as an array of one, because Numba takes ten times as long to recognise a lone
record, and that would be most of a step's cost.
"""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.compiler import jit
from red7_env.engine.dealing import conceal, first_mover, resample, start_game
from red7_env.engine.encoding import observe, observe_everything
from red7_env.engine.legal import can_act, legal_actions, takeable_cards
from red7_env.engine.moves import next_round, payoff, play
from red7_env.engine.state import Floats, Ints, States, rival_standings

REFUSED = -1
_BLOCK = 64


@jit.brief
def start_one(game: States, seed: int, legal: Ints) -> tuple[int, int, int]:
    start_game(game[0], seed)
    return refresh_one(game, legal)


@jit.brief
def next_round_one(game: States) -> None:
    next_round(game[0])


@jit.brief
def refresh_one(game: States, legal: Ints) -> tuple[int, int, int]:
    """Fill `legal`. Returns how many actions it holds, the mover and the phase."""
    return legal_actions(game[0], legal), game[0].to_move, game[0].phase


@jit.brief
def play_one(game: States, action: int, legal: Ints, legal_count: int) -> tuple[int, int, int]:
    """Play an action that is in `legal`, and refresh. For any other, the count is REFUSED."""
    for slot in range(legal_count):
        if legal[slot] == action:
            play(game[0], action)
            return refresh_one(game, legal)
    return REFUSED, game[0].to_move, game[0].phase


@jit.brief
def payoffs_one(game: States) -> tuple[float, float, float, float]:
    """Those past the last seat mean nothing."""
    return payoff(game[0], 0), payoff(game[0], 1), payoff(game[0], 2), payoff(game[0], 3)


@jit.brief
def observe_one(game: States, seat: int, out: Floats) -> None:
    observe(game[0], seat, out)


@jit.brief
def observe_with_mask(
    game: States, seat: int, out: Floats, mask: NDArray[np.int8], legal: Ints, legal_count: int
) -> None:
    """Write the seat's observation, and a mask of the first `legal_count` actions."""
    observe(game[0], seat, out)
    for action in range(len(mask)):
        mask[action] = 0
    for slot in range(legal_count):
        mask[legal[slot]] = 1


@jit.brief
def global_state_one(game: States, out: Floats) -> None:
    observe_everything(game[0], out)


@jit.brief
def replay_view(views: States, actions: NDArray[np.int16], seat: int) -> None:
    """From a round's opening in `views[0]`, make the seat's view before each move and after all."""
    for move, action in enumerate(actions):
        views[move + 1] = views[move]
        play(views[move + 1], np.int64(action))  # type: ignore[arg-type]  # or it compiles anew
    conceal_all(views, seat)


@jit.brief
def conceal_all(states: States, seat: int) -> None:
    for index in range(len(states)):
        conceal(states[index], seat)


@jit.brief
def resample_one(view: States, seed: int) -> None:
    resample(view[0], seed)


@jit.brief
def first_mover_one(game: States) -> int:
    return first_mover(game[0])


@jit.brief
def takeable_one(game: States) -> int:
    return takeable_cards(game[0])


@jit.brief
def would_act_one(game: States, card: int) -> bool:
    """Whether this hand card would have an action, if the mover played it to the palette."""
    state, seat = game[0], game[0].to_move
    palette, hand = state.palettes[seat] | 1 << card, state.hands[seat] & ~(1 << card)
    rivals = rival_standings(state, seat, 0)
    return bool(state.actions and can_act(state, palette, hand, card, rivals))


@jit.brief
def list_ones(mask: NDArray[np.int8], out: Ints) -> int:
    """Write the places of a mask's ones, and return their count; -1 if it has another value."""
    size = 0
    for start in range(0, len(mask), _BLOCK):
        block = mask[start : start + _BLOCK]
        # Most blocks are empty, which vector instructions find at once.
        occupied = np.int8(0)
        for offset in range(len(block)):
            occupied = np.int8(occupied | block[offset])
        if occupied & ~1:
            return -1
        for offset in range(len(block) if occupied else 0):
            out[size] = start + offset
            size += block[offset]
    return size
