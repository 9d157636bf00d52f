"""Judges moves by playing on from them."""

import numpy as np

from red7_agents.agent import BatchAgent
from red7_agents.kernels.playouts import play_to_next_choice
from red7_agents.network import MoveNetwork
from red7_agents.scoring import favourites
from red7_env.engine.state import MAX_LEGAL, STATE, TURN, Floats, Ints, States


def play_out(
    network: MoveNetwork,
    states: States,
    actions: Ints,
    horizon: int | None = None,
    opponent: BatchAgent | None = None,
) -> Floats:
    """The share of the win that each mover gets by playing its action. This changes `states`.

    Every seat then plays the network's favourite from its own view, unless `opponent` holds the
    others. Without a `horizon` the result is that of the round's end. With one, it is the mean
    over the mover's next that many turns of the network's estimate, or of the result once that
    is known: a little biased, but far less noisy, and quicker.
    """
    seats = states["to_move"].astype(np.int64)
    results, estimates = np.zeros((2, len(states)), np.float32)
    turns = np.zeros(len(states), np.int64)
    running = np.arange(len(states))
    buffer, scratch = np.empty(len(states), STATE), np.empty(MAX_LEGAL, np.int64)
    while left := play_to_next_choice(states, seats, running, actions, scratch, results, buffer):
        running, views = running[:left], buffer[:left]
        own = views["to_move"] == seats[running]
        if opponent:
            actions, chances = np.empty(left, np.int64), np.empty(left, np.float32)
            actions[own], chances[own] = favourites(network, views[own])
            actions[~own] = opponent._choose(views[~own])
        else:
            actions, chances = favourites(network, views)
        if horizon:
            new_turn = own & (views["phase"] == TURN)
            estimates[running[new_turn]] += chances[new_turn]
            turns[running[new_turn]] += 1
            goes_on = turns[running] < horizon
            running, actions = running[goes_on], actions[goes_on]
    if not horizon:
        return results
    return (estimates + results * (horizon - turns).astype(np.float32)) / horizon
