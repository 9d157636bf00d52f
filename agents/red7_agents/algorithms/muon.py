"""The Muon optimiser (Jordan and others, 2024): momentum, with each step made orthogonal.

`torch.optim.Muon` always computes in bfloat16. On a CPU without instructions for that, it would
take most of a run's time.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from red7_agents.models.network import quickest_dtype

# The published odd polynomial, which drives every singular value close to 1 in five rounds.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315
_ROUNDS = 5


class Muon(torch.optim.Optimizer):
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
