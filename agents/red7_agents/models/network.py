"""The built-in model. It judges a move by the position that it leaves, in any seat and setting."""

import copy
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import torch
from torch import Tensor, nn

from red7_agents.models.beliefs.readings import READINGS
from red7_agents.models.threads import single_threaded

# Every model's two outputs for a move: the policy's logit, and the log-odds of winning after it.
POLICY_LOGIT, VALUE_LOGIT = range(2)
OUTPUTS = 2

# A difference of 1 in the policy's logit stands for this share of what the round puts at stake.
# It is the entropy bonus that `pretrained` was trained with.
LOGIT_SCALE = 0.025
DEFAULT_WIDTHS = (128, 64)

_ROW_MULTIPLE = 64


class MoveNetwork(nn.Module):
    """A multilayer perceptron on the move features."""

    def __init__(self, features: int, widths: Sequence[int] = DEFAULT_WIDTHS) -> None:
        super().__init__()
        self.widths = tuple(widths)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((features, *widths)))
        self.head = nn.Linear(widths[-1], OUTPUTS)
        self.head.weight.data *= 0.1  # an almost uniform first policy

    def forward(self, features: Tensor) -> Tensor:
        moves = len(features)
        if features.dtype == torch.bfloat16 and moves % _ROW_MULTIPLE:
            # oneDNN builds and keeps a routine for each shape, so show it only a few.
            features = nn.functional.pad(features, (0, 0, 0, -moves % _ROW_MULTIPLE))
        for layer in self.hidden:
            features = layer(features).relu_()
        outputs: Tensor = self.head(features)
        return outputs[:moves]

    def hidden_matrices(self) -> list[Tensor]:
        """The weights that Muon trains."""
        return [layer.get_parameter("weight") for layer in self.hidden]


class ReadingNetwork(MoveNetwork):
    """The same, on the features and the readings. It is the default."""

    def __init__(self, features: int, widths: Sequence[int] = DEFAULT_WIDTHS) -> None:
        super().__init__(features + READINGS, widths)

    def forward(self, features: Tensor, readings: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(torch.cat([features, readings], 1))


def quickest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU with instructions for it, where it is over twice as fast; else float32."""
    return torch.bfloat16 if device.type == "cpu" and _cpu_has_bfloat16() else torch.float32


@cache
def _cpu_has_bfloat16() -> bool:
    if hasattr(torch.cpu, "get_capabilities"):
        capabilities = torch.cpu.get_capabilities()
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    # Older releases of torch can tell only through this, and the oldest not at all.
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)())


@single_threaded()
def quick_copy(model: nn.Module) -> nn.Module:
    """A frozen copy for play. Only our own network is known to bear fewer digits."""
    twin = copy.deepcopy(model).eval().requires_grad_(False)
    if type(twin) is MoveNetwork or type(twin) is ReadingNetwork:
        twin.to(quickest_dtype(twin.head.weight.device))
    return twin


def is_finite(model: nn.Module) -> bool:
    return all(weights.isfinite().all() for weights in model.parameters())
