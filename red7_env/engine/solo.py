"""Whole steps of one game, for Python callers.

The game comes as an array of one, because Numba takes ten times as long to recognise a lone
record, and that would be most of a step's cost.
"""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.compiler import jit
from red7_env.engine.dealing import start_game
from red7_env.engine.encoding import observe
from red7_env.engine.moves import next_round, payoff
from red7_env.engine.state import Floats, Ints, States
from red7_env.engine.stepping import play_and_survey, survey

REFUSED = -1


@jit
def start_solo(game: States, seed: int) -> None:
    start_game(game[0], seed)


@jit
def next_round_solo(game: States) -> None:
    next_round(game[0])


@jit
def survey_solo(game: States, legal: Ints) -> tuple[int, int, int]:
    return survey(game[0], legal)


@jit
def play_solo(game: States, action: int, legal: Ints, legal_count: int) -> tuple[int, int, int]:
    """Play an action that is in `legal`, and survey. For any other, the count is REFUSED."""
    for slot in range(legal_count):
        if legal[slot] == action:
            return play_and_survey(game[0], action, legal)
    return REFUSED, game[0].to_move, game[0].phase


@jit
def payoffs_solo(game: States) -> tuple[float, float, float, float]:
    """Those past the last seat mean nothing."""
    return payoff(game[0], 0), payoff(game[0], 1), payoff(game[0], 2), payoff(game[0], 3)


@jit
def observe_solo(
    game: States, seat: int, out: Floats, mask: NDArray[np.int8], legal: Ints, legal_count: int
) -> None:
    """Write the seat's observation, and a mask of the first `legal_count` actions."""
    observe(game[0], seat, out)
    for action in range(len(mask)):
        mask[action] = 0
    for slot in range(legal_count):
        mask[legal[slot]] = 1
