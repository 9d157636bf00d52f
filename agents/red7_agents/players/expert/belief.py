"""What the other players' moves say about their hands."""

import numpy as np
from numpy.typing import NDArray
from torch import nn

from red7_agents.models.decisions import Decisions
from red7_agents.models.inference import score_choices
from red7_agents.players.expert.kernel import list_unseen, views_with_hands
from red7_env import View
from red7_env.engine import STATE, Ints, State, States

# The model of an opponent: the network's policy, with some moves made at random, which keeps
# the evidence modest against a player who thinks differently.
_TEMPERATURE = 0.7
_ODD_MOVE_CHANCE = 0.05


def log_likelihoods(
    network: nn.Module, view: View, deals: States, most_moves: int
) -> NDArray[np.float64]:
    """For each guessed deal, the log chance that the others would have made their latest moves.

    A seat's moves count back to its last unseen draw, before which its hand is another guess.
    """
    total, trail = np.zeros(len(deals)), view.engine_views()
    unseen = np.empty(len(trail), np.int64)
    list_unseen(trail, unseen)
    # For each seat still traced: the cards hidden now, and the hidden ones played since.
    hidden = {
        seat: deals["hands"][:, seat] & unseen[-1]
        for seat in range(view.rules.players)
        if seat != view.seat
    }
    for index, (seat, action) in reversed(list(enumerate(view.history))):
        if seat not in hidden:
            continue
        before, after = trail[index], trail[index + 1]
        revealed = int(unseen[index] & ~unseen[index + 1])
        if before["hidden"][seat] != after["hidden"][seat] + revealed.bit_count():
            del hidden[seat]
            continue
        hidden[seat] = hidden[seat] | revealed
        total += np.log(_move_chances(network, before, hidden[seat], action))
        most_moves -= 1
        if not most_moves:
            break
    return total


def _move_chances(
    network: nn.Module, before: State, hands: Ints, action: int
) -> NDArray[np.float64]:
    views = np.empty(len(hands), STATE)
    views_with_hands(before, hands, views)
    choices = score_choices(network, Decisions(views))
    # In the middle of a turn, it may be that none of these hands has a move.
    odds = np.exp((choices.logits - choices.logits.max(initial=0)) / _TEMPERATURE, dtype=float)

    def per_hand(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(choices.owners, values, len(hands)).astype(float)

    chosen = per_hand(odds * (choices.actions == action)) / np.maximum(per_hand(odds), 1e-300)
    at_random = 1 / np.maximum(np.diff(choices.starts), 1)
    return (1 - _ODD_MOVE_CHANCE) * chosen + _ODD_MOVE_CHANCE * at_random
