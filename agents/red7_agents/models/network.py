"""The built-in model. It scores a move by its afterstate, in any seat and setting."""

import copy
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from red7_agents.features.belief_features import BELIEF_FEATURE_COUNT
from red7_agents.features.lookahead_features import LOOKAHEAD_FEATURE_COUNT
from red7_agents.models.threads import single_threaded

# Every model's two outputs for a move: the policy's logit, and the log-odds of winning after it.
POLICY_LOGIT, VALUE_LOGIT = range(2)
OUTPUTS = 2

DEFAULT_WIDTHS = (128, 64)

_ROW_MULTIPLE = 64


class MoveNetwork(nn.Module):
    """A multilayer perceptron on the move features.

    Its weights carry the mark `uses_silu`, also inside another model. Any without it are for ReLU.
    """

    uses_silu: Tensor | None

    def __init__(self, features: int, widths: Sequence[int] = DEFAULT_WIDTHS) -> None:
        super().__init__()
        self.widths = tuple(widths)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((features, *widths)))
        self.head = nn.Linear(widths[-1], OUTPUTS)
        self.head.weight.data *= 0.1  # an almost uniform first policy
        self.register_buffer("uses_silu", torch.empty(0))

    def forward(self, features: Tensor) -> Tensor:
        moves = len(features)
        if features.dtype == torch.bfloat16 and moves % _ROW_MULTIPLE:
            # oneDNN builds and keeps a routine for each shape, so show it only a few.
            features = nn.functional.pad(features, (0, 0, 0, -moves % _ROW_MULTIPLE))
        for layer in self.hidden:
            summed = layer(features)
            features = summed.relu_() if self.uses_silu is None else nn.functional.silu(summed)
        outputs: Tensor = self.head(features)
        return outputs[:moves]

    def hidden_matrices(self) -> list[Tensor]:
        """The weights that Muon trains."""
        return [layer.get_parameter("weight") for layer in self.hidden]

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *rest: Any, **named: Any) -> None:
        if any(name.startswith(f"{prefix}hidden.") for name in state_dict):
            is_marked = f"{prefix}uses_silu" in state_dict
            self.uses_silu = self.head.bias.new_empty(0) if is_marked else None
        super()._load_from_state_dict(state_dict, prefix, *rest, **named)


class BeliefNetwork(MoveNetwork):
    """The same, on the move features and the belief features."""

    def __init__(self, features: int, widths: Sequence[int] = DEFAULT_WIDTHS) -> None:
        super().__init__(features + BELIEF_FEATURE_COUNT, widths)

    def forward(self, features: Tensor, belief_features: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(torch.cat([features, belief_features], 1))


class LookaheadNetwork(MoveNetwork):
    """The same, on the move features, the belief features and the lookahead features."""

    def __init__(self, features: int, widths: Sequence[int] = DEFAULT_WIDTHS) -> None:
        super().__init__(features + BELIEF_FEATURE_COUNT + LOOKAHEAD_FEATURE_COUNT, widths)

    def forward(  # type: ignore[override]
        self, features: Tensor, belief_features: Tensor, lookahead_features: Tensor
    ) -> Tensor:
        return super().forward(torch.cat([features, belief_features, lookahead_features], 1))


BUILT_IN_MODELS = {
    f"red7_agents:{kind.__name__}": kind for kind in (MoveNetwork, BeliefNetwork, LookaheadNetwork)
}


def quickest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU with instructions for it, where it is over twice as fast; else float32."""
    return torch.bfloat16 if device.type == "cpu" and _cpu_has_bfloat16() else torch.float32


@cache
def _cpu_has_bfloat16() -> bool:
    return bool(get_host_cpu_features().get("avx512bf16"))


@torch.no_grad()  # or a scripted module's copy stays tied to the original
def copy_of(model: nn.Module) -> nn.Module:
    # `weight_norm` and its kin keep a computed weight as an attribute, which `deepcopy` refuses.
    computed = {id(tensor): tensor.detach().clone() for tensor in loose_tensors(model)}
    return copy.deepcopy(model, computed)


def loose_tensors(model: nn.Module) -> list[Tensor]:
    """Those that are neither parameters nor buffers."""
    attributes = (value for module in model.modules() for value in vars(module).values())
    return [value for value in attributes if isinstance(value, Tensor)]


def frozen_copy(model: nn.Module) -> nn.Module:
    twin = copy_of(model).eval()
    for weights in twin.parameters():
        weights.requires_grad_(False)
    return twin


@single_threaded()
def quick_copy(model: nn.Module) -> nn.Module:
    """A frozen copy for play. Only our own network is known to bear fewer digits."""
    twin = frozen_copy(model)
    if isinstance(twin, MoveNetwork) and type(twin) in BUILT_IN_MODELS.values():
        twin.to(quickest_dtype(twin.head.weight.device))
    return twin


def is_finite(model: nn.Module) -> bool:
    return all(weights.isfinite().all() for weights in model.parameters())
