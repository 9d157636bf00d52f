"""The choices of an action mask, offered one card at a time."""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine import (
    ACTION_STRIDE,
    ACTIONS,
    CARDS,
    END_TURN,
    FINISH,
    FOLD,
    HAND_SIZE,
    NO_CARD,
    SLICES,
    TAKE,
    Floats,
)

Mask = NDArray[np.bool_]

# A choice is `kind + card`, a fold or the end of a turn. SHED sends a card to the canvas or,
# after a 1, to the deck. OPEN plays it to the palette, and a SHED must follow.
PLAY, SHED, OPEN = 0, CARDS, 2 * CARDS
FOLD_CHOICE = 3 * CARDS
END_CHOICE = FOLD_CHOICE + 1
CHOICES = END_CHOICE + 1


def _first_choice(action: int) -> int:
    if action in (FOLD, END_TURN):
        return FOLD_CHOICE if action == FOLD else END_CHOICE
    if action >= TAKE:
        return SHED + action - TAKE
    to_palette, to_canvas = divmod(action, ACTION_STRIDE)
    if to_palette == NO_CARD:
        return SHED + to_canvas
    return (PLAY if to_canvas == NO_CARD else OPEN) + to_palette


_FIRST_CHOICES = np.array([_first_choice(action) for action in range(ACTIONS)])


class SplitMove:
    """One decision as one or two choices. `observation` and `mask` are for the next choice."""

    def __init__(self, observation: Floats, action_mask: Mask) -> None:
        self.observation = observation
        self._actions = np.flatnonzero(action_mask)
        self._offer(_FIRST_CHOICES[self._actions])

    def choose(self, choice: int) -> int | None:
        """The action that this legal choice completes, or None if a discard must follow."""
        actions = self._actions[self._choices == choice]
        if len(actions) == 1:
            return int(actions[0])
        self._actions = actions
        self.observation = _midway(self.observation, choice - OPEN)
        self._offer(SHED + self._actions % ACTION_STRIDE)
        return None

    def _offer(self, choices: NDArray[np.intp]) -> None:
        self._choices = choices
        self.mask = np.zeros(CHOICES, np.bool_)
        self.mask[choices] = True


def _midway(observation: Floats, card: int) -> Floats:
    """The table with the card in the mover's palette, and only the discard left of the turn."""
    after = observation.copy()
    after[SLICES["hand"]][card] = after[SLICES["known_hands"]][card] = 0
    after[SLICES["palettes"]][card] = 1
    after[SLICES["hand_sizes"]][0] = after[SLICES["hand"]].sum() / HAND_SIZE
    after[SLICES["phase"]] = 0
    after[SLICES["phase"]][FINISH] = 1
    return after
