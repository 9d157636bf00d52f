"""How well whole guessed hands explain the other players' moves."""

import numpy as np
from numpy.typing import NDArray
from torch import nn

from red7_agents.models.inference import score_choices
from red7_agents.models.network import LOGIT_SCALE
from red7_env import Batch, View

# The model of an opponent: the network's policy, but careless of this share of the stake, and with
# some moves made at random. That keeps the evidence modest against one who thinks differently.
_CARELESSNESS = 0.035
_ODD_MOVE_CHANCE = 0.05


def log_likelihoods(
    network: nn.Module, view: View, guesses: Batch, most_moves: int
) -> NDArray[np.float64]:
    """For each guess, the log chance that the others would have made their latest moves.

    The guesses are games that begin with the view's round, and have its moves.
    """
    theirs = [(index, move) for index, move in enumerate(view.history) if move.seat != view.seat]
    total = np.zeros(guesses.size)
    for index, move in theirs[-most_moves:]:
        total += np.log(_move_chances(network, guesses.rewound(index), move.action))
    return total


def _move_chances(network: nn.Module, games: Batch, action: int) -> NDArray[np.float64]:
    choices = score_choices(network, games)
    owners, logits = choices.owners, choices.logits.astype(float)
    odds = np.exp((logits - logits[choices.top(1)[owners, 0]]) * (LOGIT_SCALE / _CARELESSNESS))
    chosen = np.bincount(owners, odds * (choices.actions == action)) / np.bincount(owners, odds)
    return np.asarray((1 - _ODD_MOVE_CHANCE) * chosen + _ODD_MOVE_CHANCE / np.diff(choices.starts))
