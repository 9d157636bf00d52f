"""The weights, their optimisers and their running average."""

import copy

import torch
from torch import Tensor

from red7_agents.checkpoint import Tensors, prefixed, unprefixed
from red7_agents.network import MoveNetwork
from red7_agents.training.muon import Muon

_ADAM_RATE_RATIO = 0.2
_WEIGHT_DECAY = 0.01
_MAX_GRADIENT_NORM = 0.25
_WARMUP_UPDATES = 5
_DECAY_UPDATES = 30
# Update t weighs t ** 8 in the average, so the average mostly spans the last fifth of the run.
_AVERAGE_POWER = 8


class Learner:
    """No schedule here depends on the run's length, so a longer run continues a shorter one.

    The average does the job of annealing the rate to zero. It is the agent that gets saved.
    """

    def __init__(self, network: MoveNetwork, learning_rate: float) -> None:
        self.network = network
        self.average = copy.deepcopy(network).requires_grad_(False)
        self.parameters = list(network.parameters())
        self._learning_rate = learning_rate
        matrices = [layer.get_parameter("weight") for layer in network.hidden]
        others = [
            *(layer.get_parameter("bias") for layer in network.hidden),
            *network.head.parameters(),
        ]
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "muon": Muon(matrices, momentum=0.9, weight_decay=_WEIGHT_DECAY),
            "adam": torch.optim.Adam(others, betas=(0.9, 0.99)),
        }

    def rate_at(self, update: int) -> float:
        warmup = min((update + 1) / _WARMUP_UPDATES, 1)
        return float(self._learning_rate * warmup * (1 + update / _DECAY_UPDATES) ** -0.5)

    def step(self, gradient: Tensor, update: int) -> None:
        """Descend along one flat gradient for all of `parameters`."""
        gradient = gradient * (_MAX_GRADIENT_NORM / gradient.norm()).clamp(max=1)
        pieces = gradient.split([parameter.numel() for parameter in self.parameters])
        for parameter, piece in zip(self.parameters, pieces, strict=True):
            parameter.grad = piece.view_as(parameter)
        for name, optimiser in self._optimisers.items():
            ratio = _ADAM_RATE_RATIO if name == "adam" else 1
            optimiser.param_groups[0]["lr"] = self.rate_at(update) * ratio
            optimiser.step()

    def update_average(self, update: int) -> None:
        weight = (_AVERAGE_POWER + 1) / (_AVERAGE_POWER + 1 + update)
        for mean, latest in zip(self.average.parameters(), self.parameters, strict=True):
            mean.lerp_(latest.detach(), weight)

    def state(self) -> Tensors:
        """All but the average."""
        tensors = prefixed("weights", self.network.state_dict())
        for name, optimiser in self._optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= prefixed(f"{name}.{index}", moments)
        return tensors

    def restore(self, tensors: Tensors) -> None:
        self.network.load_state_dict(unprefixed("weights", tensors))
        for name, optimiser in self._optimisers.items():
            groups = optimiser.state_dict()["param_groups"]
            moments = {
                index: unprefixed(f"{name}.{index}", tensors) for index in groups[0]["params"]
            }
            optimiser.load_state_dict({"state": moments, "param_groups": groups})
