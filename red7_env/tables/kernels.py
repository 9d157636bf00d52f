"""Compiled steps for chosen rows of an array of games."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.compiler import ENGINE_FOLDER, Compiler
from red7_env.engine.dealing import conceal, start_game
from red7_env.engine.encoding import observe
from red7_env.engine.legal import legal_actions
from red7_env.engine.moves import next_round, payoff, play
from red7_env.engine.state import FOLD, GAME_OVER, ROUND_OVER, Floats, Ints, States

jit = Compiler("the vector environment", ENGINE_FOLDER, Path(__file__).parent)

Flags = NDArray[np.bool_]


@jit
def deal_rows(states: States, rows: Ints, seeds: Ints) -> None:
    for index in range(len(rows)):
        start_game(states[rows[index]], seeds[index])


@jit
def view_rows(states: States, rows: Ints, views: States) -> None:
    for index in range(len(rows)):
        views[index] = states[rows[index]]
        conceal(views[index], views[index].to_move)


@jit
def mark_legal(states: States, rows: Ints, actions: Ints, scratch: Ints, legal: Flags) -> None:
    for index in range(len(rows)):
        legal[index] = False
        for slot in range(legal_actions(states[rows[index]], scratch)):
            legal[index] |= scratch[slot] == actions[index]


@jit
def play_rows(
    states: States, rows: Ints, actions: Ints, seats: Ints, payoffs: NDArray[np.float64]
) -> None:
    """Play legal actions, and note the learner's payoff in each game that ends."""
    for index in range(len(rows)):
        row = rows[index]
        state = states[row]
        play(state, actions[index])
        if state.phase == ROUND_OVER:
            next_round(state)
        elif state.phase == GAME_OVER:
            payoffs[row] = payoff(state, seats[row])


@jit
def observe_rows(
    states: States,
    rows: Ints,
    seats: Ints,
    ended: Flags,
    scratch: Ints,
    observations: Floats,
    masks: NDArray[np.int8],
) -> None:
    """The learner's observations, and ones in its zeroed masks."""
    for index in range(len(rows)):
        row = rows[index]
        observe(states[row], seats[row], observations[index])
        if ended[row]:
            masks[index, FOLD] = 1
        else:
            for slot in range(legal_actions(states[row], scratch)):
                masks[index, scratch[slot]] = 1
