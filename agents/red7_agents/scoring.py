"""Runs a network over the moves of many games."""

from typing import NamedTuple

import numpy as np
import torch

from red7_agents.kernels.choices import list_choices, top_choices
from red7_agents.kernels.features import FEATURES, describe_moves
from red7_agents.network import PREFERENCE, WIN_ODDS, MoveNetwork
from red7_env.engine.state import MAX_LEGAL, STATE, Floats, Ints, States

# On a CPU the features of this many moves stay in the cache. A GPU prefers few, large calls.
_CPU_CHUNK = 1024
_GPU_CHUNK = 65536


class Choices(NamedTuple):
    """The scored moves of many games. Game i's are `starts[i]:starts[i + 1]` in the others."""

    starts: Ints
    owners: Ints
    actions: Ints
    preferences: Floats
    win_odds: Floats

    def top(self, count: int, scores: Floats | None = None) -> Ints:
        """Shape (games, count): each game's most preferred moves as indices, padded with -1."""
        top = np.empty((len(self.starts) - 1, count), np.int64)
        top_choices(self.starts, self.preferences if scores is None else scores, top)
        return top

    def win_chances(self, moves: Ints) -> Floats:
        return torch.from_numpy(self.win_odds[moves]).sigmoid().numpy()


def move_features(views: States, owners: Ints, actions: Ints) -> Floats:
    features = np.empty((len(actions), FEATURES), np.float32)
    describe_moves(views, owners, actions, np.empty(1, STATE), features)
    return features


@torch.inference_mode()
def score_moves(network: MoveNetwork, views: States, owners: Ints, actions: Ints) -> Floats:
    """The network's two outputs for each of `actions`, played in the view of its owner."""
    weights = network.head.weight
    chunk = _CPU_CHUNK if weights.is_cpu else _GPU_CHUNK
    outputs = np.empty((len(actions), 2), np.float32)
    for start in range(0, len(actions), chunk):
        rows = slice(start, start + chunk)
        features = torch.from_numpy(move_features(views, owners[rows], actions[rows]))
        outputs[rows] = network(features.to(weights)).cpu().numpy()
    return outputs


def score_choices(network: MoveNetwork, views: States) -> Choices:
    """Score every sensible move in each of these concealed states."""
    starts = np.empty(len(views) + 1, np.int64)
    owners, actions = np.empty((2, len(views) * MAX_LEGAL), np.int64)
    moves = list_choices(views, starts, owners, actions)
    owners, actions = owners[:moves], actions[:moves]
    outputs = score_moves(network, views, owners, actions)
    return Choices(starts, owners, actions, outputs[:, PREFERENCE].copy(), outputs[:, WIN_ODDS])


def favourites(network: MoveNetwork, views: States) -> tuple[Ints, Floats]:
    """Each mover's most preferred action, and its estimated share of the win after it."""
    choices = score_choices(network, views)
    best = choices.top(1)[:, 0]
    return choices.actions[best], choices.win_chances(best)
