"""Determinizations (guesses at the hidden cards), and carrying one back to earlier moves."""

from red7_agents.compiled import jit
from red7_env.engine import Ints, State, States, conceal, derive, redeal, unseen_cards


@jit
def determinize(view: State, seed: int, out: States) -> None:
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


@jit
def list_unseen(views: States, out: Ints) -> None:
    for index in range(len(views)):
        out[index] = unseen_cards(views[index])
