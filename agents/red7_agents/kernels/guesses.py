"""Guessing the hidden cards, and carrying a guess back to earlier moves of the round."""

from red7_agents.kernels import jit
from red7_env.engine.chance import derive
from red7_env.engine.dealing import conceal, redeal
from red7_env.engine.state import Ints, State, States


@jit
def guess_deals(view: State, seed: int, out: States) -> None:
    for index in range(len(out)):
        out[index] = view
        redeal(out[index], derive(seed, index))


@jit
def views_with_hands(earlier: State, hands: Ints, out: States) -> None:
    """The mover's own view of an earlier position, had it held each of these hands."""
    seat = earlier.to_move
    for index in range(len(out)):
        out[index] = earlier
        view = out[index]
        view.hands[seat] |= hands[index]
        view.hidden[seat] = 0
        conceal(view, seat)
