"""One network for all seats and settings. It judges a move by the position that it leaves."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from red7_agents.kernels.features import FEATURES

# Stands for the features and the shape of the layers together.
NETWORK_VERSION = 1

# The two outputs: the policy's logit for the move, and the log-odds of winning after it.
PREFERENCE, WIN_ODDS = range(2)


class MoveNetwork(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths = tuple(widths)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((FEATURES, *widths)))
        self.head = nn.Linear(widths[-1], 2)

    def forward(self, features: Tensor) -> Tensor:
        """From (moves, FEATURES) to (moves, 2)."""
        for layer in self.hidden:
            features = layer(features).relu_()
        outputs: Tensor = self.head(features)
        return outputs
