"""Whole steps for Python callers, which pay for each call into compiled code."""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.chance import derive
from red7_env.engine.compiler import jit
from red7_env.engine.dealing import start_game
from red7_env.engine.encoding import observe
from red7_env.engine.legal import legal_actions
from red7_env.engine.moves import next_round, payoff, play
from red7_env.engine.state import GAME_OVER, ROUND_OVER, Floats, Ints, State, States

# Rounds use the streams from 0 up.
NEXT_GAME_STREAM = -1


@jit
def survey(state: State, legal: Ints) -> tuple[int, int, int]:
    """Fill `legal`. Returns how many actions it holds, the mover and the phase."""
    return legal_actions(state, legal), state.to_move, state.phase


@jit
def play_and_survey(state: State, action: int, legal: Ints) -> tuple[int, int, int]:
    play(state, action)
    return survey(state, legal)


@jit
def start_games(states: States, seed: int) -> None:
    for index in range(len(states)):
        start_game(states[index], derive(seed, index))


@jit
def start_next_game(state: State) -> None:
    start_game(state, derive(state.seed, NEXT_GAME_STREAM))


@jit
def first_illegal(actions: Ints, legal: Ints) -> int:
    """The index of the first game whose action is not in its row of `legal`, or -1."""
    for index in range(len(actions)):
        action = actions[index]
        found = False
        # With a constant length LLVM unrolls this loop instead of vectorising it.
        for slot in range(legal.shape[1]):
            found |= legal[index, slot] == action
        if action < 0 or not found:
            return index
    return -1


@jit
def step_games(states: States, actions: Ints, payoffs: Floats, ended: NDArray[np.bool_]) -> None:
    for index in range(len(states)):
        state = states[index]
        play(state, actions[index])
        if state.phase == ROUND_OVER:
            next_round(state)
        elif state.phase == GAME_OVER:
            ended[index] = True
            for seat in range(state.players):
                payoffs[index, seat] = payoff(state, seat)
            start_next_game(state)


@jit
def survey_games(
    states: States, observations: Floats, legal: Ints, legal_count: Ints, to_move: Ints
) -> None:
    for index in range(len(states)):
        state = states[index]
        legal_count[index] = size = legal_actions(state, legal[index])
        padding = legal[index, size:]
        for slot in range(len(padding)):
            padding[slot] = -1
        to_move[index] = state.to_move
        observe(state, state.to_move, observations[index])
