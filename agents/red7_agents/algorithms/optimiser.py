"""The optimiser and the weight averaging that both built-in algorithms use.

No schedule here depends on the run's length, so a longer run continues a shorter one.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from red7_agents.algorithms.base import bounded
from red7_agents.models.network import OUTPUTS, quickest_dtype
from red7_env.engine import ACTIONS

# The rate for a fresh network would shake trained weights loose, and even 0.0003 costs a point.
FINE_TUNING_RATE = 0.0001
# Trained weights are an average already, which a few noisy updates must not replace.
_FINE_TUNING_START_WEIGHT = 1000

_ADAM_RATE_RATIO = 0.2
_WEIGHT_DECAY = 0.01
_MAX_GRADIENT_NORM = 0.25
_WARMUP_UPDATES = 5
_DECAY_UPDATES = 30
# Update t weighs t ** 8 in the average, so the average mostly spans the last fifth of the run.
_AVERAGE_POWER = 8
# The published odd polynomial, which drives every singular value close to 1 in five rounds.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315
_ROUNDS = 5


@dataclass
class OptimiserConfig:
    """The settings that our algorithms share."""

    learning_rate: float = bounded(0.01, 1e-30, with_init=FINE_TUNING_RATE)
    """Muon's rate for the hidden layers at the start. It falls as one over the root of time.
    With --init, the default is 0.0001."""
    weight_decay: float = bounded(_WEIGHT_DECAY, 0, 10)
    """Each step shrinks the hidden layers by this share of the rate."""
    average: bool = True
    """The agent is a running average of the weights. With --no-average it is the last ones."""
    start_weight: int = bounded(0, 0, 10**6, with_init=_FINE_TUNING_START_WEIGHT)
    """As how many updates the first weights count in the running average; 1000 with --init."""

    def averaged_after(self, updates: int) -> int:
        """As how many updates the running average counts."""
        return updates + self.start_weight if self.average else 0


class Muon(torch.optim.Optimizer):
    """Momentum, with each step made orthogonal (Jordan and others, 2024).

    `torch.optim.Muon` always computes in bfloat16. On a CPU without instructions for that, it would
    take most of a run's time.
    """

    def __init__(self, matrices: Iterable[Tensor], momentum: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            state, gradient = self.state[matrix], matrix.grad
            trend = state.setdefault("momentum_buffer", torch.zeros_like(matrix))
            trend.lerp_(gradient, 1 - group["momentum"])
            direction = _orthogonalised(gradient.lerp(trend, group["momentum"]))
            rows, columns = matrix.shape
            matrix *= 1 - group["lr"] * group["weight_decay"]
            matrix.sub_(direction, alpha=group["lr"] * math.sqrt(max(1, rows / columns)))


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(quickest_dtype(matrix.device))
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        higher_terms = square.addmm(square, square, beta=_CUBIC, alpha=_QUINTIC)
        matrix = matrix.addmm(higher_terms, matrix, beta=_LINEAR)
    return matrix


class MuonWithAdam:
    """Muon for the hidden linear layers, and Adam for every other parameter."""

    def __init__(
        self, model: nn.Module, learning_rate: float, weight_decay: float = _WEIGHT_DECAY
    ) -> None:
        self._learning_rate = learning_rate
        self._parameters = [weights for weights in model.parameters() if weights.requires_grad]
        hidden = set(map(id, _hidden_matrices(model)))
        self._optimisers: dict[str, torch.optim.Optimizer] = {}
        if matrices := [weights for weights in self._parameters if id(weights) in hidden]:
            self._optimisers["muon"] = Muon(matrices, momentum=0.9, weight_decay=weight_decay)
        if others := [weights for weights in self._parameters if id(weights) not in hidden]:
            self._optimisers["adam"] = torch.optim.Adam(others, betas=(0.9, 0.99))

    def rate_at(self, update: int) -> float:
        warmup = min((update + 1) / _WARMUP_UPDATES, 1)
        return float(self._learning_rate * warmup * (1 + update / _DECAY_UPDATES) ** -0.5)

    def step(self, update: int) -> None:
        nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM)
        for name, optimiser in self._optimisers.items():
            ratio = _ADAM_RATE_RATIO if name == "adam" else 1
            optimiser.param_groups[0]["lr"] = self.rate_at(update) * ratio
            optimiser.step()

    def state_dict(self) -> dict[str, Any]:
        return {name: each.state_dict()["state"] for name, each in self._optimisers.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, optimiser in self._optimisers.items():
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state[name]})
            for weights, moments in optimiser.state.items():
                if any(kind != "step" and m.shape != weights.shape for kind, m in moments.items()):
                    raise ValueError(f"{name}'s moments do not fit the weights")


@torch.no_grad()
def update_average(average: nn.Module, latest: nn.Module, update: int) -> None:
    """Polynomial-decay averaging, which does the job of annealing the rate to zero.

    At `update` 0 the latest weights replace the average.
    """
    weight = (_AVERAGE_POWER + 1) / (_AVERAGE_POWER + 1 + update)
    get_ema_multi_avg_fn(1 - weight)([*average.parameters()], [*latest.parameters()], None)
    averaged = dict(latest.named_parameters(remove_duplicate=False))
    if others := {name: it for name, it in latest.state_dict().items() if name not in averaged}:
        average.load_state_dict(others, strict=False)


def _hidden_matrices(model: Any) -> list[Tensor]:
    if hasattr(model, "hidden_matrices"):
        return list(model.hidden_matrices())
    layers = (layer for layer in model.modules() if isinstance(layer, nn.Linear))
    return [layer.weight for layer in layers if OUTPUTS < layer.out_features != ACTIONS]
