"""Judges moves by playing on from them to the end of the round."""

from collections.abc import Callable

import numpy as np

from red7_agents.kernels.playouts import play_to_next_choice
from red7_env.engine.state import MAX_LEGAL, STATE, Floats, Ints, States

# Takes the movers' views, and the seat that each playout is judged for. Returns their actions.
Chooser = Callable[[States, Ints], Ints]


def play_out(states: States, actions: Ints, choose: Chooser) -> Floats:
    """The share of the win that each mover gets by playing its action. This changes `states`.

    All seats then play by `choose`, each from its own view.
    """
    seats = states["to_move"].astype(np.int64)
    shares = np.empty(len(states), np.float32)
    running = np.arange(len(states))
    views, scratch = np.empty(len(states), STATE), np.empty(MAX_LEGAL, np.int64)
    while left := play_to_next_choice(states, seats, running, actions, scratch, shares, views):
        running = running[:left]
        actions = choose(views[:left], seats[running])
    return shares
