"""One network for all seats and settings. It judges a move by the position that it leaves."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor, nn

from red7_agents.kernels.features import FEATURES

# Stands for the features and the shape of the layers together.
NETWORK_VERSION = 1

# The two outputs: the policy's logit for the move, and the log-odds of winning after it.
PREFERENCE, WIN_ODDS = range(2)

# A difference of 1 in preference stands for this share of what the round puts at stake.
PREFERENCE_SCALE = 0.05

_ROW_MULTIPLE = 64


def quickest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU with instructions for it, where it is over twice as fast; else float32."""
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return torch.bfloat16 if device.type == "cpu" and native else torch.float32


class MoveNetwork(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths = tuple(widths)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((FEATURES, *widths)))
        self.head = nn.Linear(widths[-1], 2)

    def forward(self, features: Tensor) -> Tensor:
        """From (moves, FEATURES) to (moves, 2), in float32."""
        moves = len(features)
        if features.dtype == torch.bfloat16 and moves % _ROW_MULTIPLE:
            # oneDNN builds and keeps a routine for each shape, so show it only a few.
            features = nn.functional.pad(features, (0, 0, 0, -moves % _ROW_MULTIPLE))
        for layer in self.hidden:
            features = layer(features).relu_()
        outputs: Tensor = self.head(features)
        return outputs[:moves].float()

    def quick_copy(self) -> Self:
        """A copy for playouts, which need speed more than digits."""
        return copy.deepcopy(self).to(quickest_dtype(self.head.weight.device))

    def is_finite(self) -> bool:
        return all(weights.isfinite().all() for weights in self.parameters())
