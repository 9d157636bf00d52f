"""An algorithm's state as JSON and tensors, without knowing what is in it."""

import logging
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.models.checkpoint import Checkpoint, Tensors, unprefixed
from red7_env import Red7Error

_PLAIN = (bool, int, float, str, type(None))
# The checkpoint holds these two already.
_KEPT_ELSEWHERE = ("policy", "recipe")


class AlgorithmState:
    """Saves and restores the attributes of one algorithm."""

    def __init__(self, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        self._restorable = {name for name, value in vars(algorithm).items() if _has_state(value)}
        self._warned: set[str] = set()
        model, policy = algorithm.model, algorithm.policy
        if (
            type(policy) is not type(model)
            or policy.state_dict().keys() != model.state_dict().keys()
        ):
            raise Red7Error(
                "an algorithm's policy loads as its model, so it must be that or a copy of it, "
                f"not a {type(policy).__name__}"
            )

    def modules(self) -> nn.ModuleList:
        """All that has parameters."""
        values = vars(self._algorithm).values()
        modules = dict.fromkeys(value for value in values if isinstance(value, nn.Module))
        loose = nn.ParameterList(value for value in values if isinstance(value, nn.Parameter))
        return nn.ModuleList([*modules, loose])

    def capture(self) -> tuple[Any, Tensors]:
        """A copy: a JSON-able tree, and the tensors that it refers to by name."""
        pairs, tensors = [], dict[str, Tensor]()
        for name, value in vars(self._algorithm).items():
            if name in _KEPT_ELSEWHERE or (callable(value) and not _has_state(value)):
                continue
            if _has_state(value) and name not in self._restorable:
                raise Red7Error(f"make the algorithm's {name} in __init__, or it cannot be resumed")
            own: Tensors = {}
            try:
                pairs.append([name, _packed(_state_of(value), f"state.{name}", own)])
                tensors |= own
            except TypeError as error:
                self._warn(name, error)
        return {"dict": pairs}, tensors

    def restore(self, checkpoint: Checkpoint) -> None:
        if checkpoint.format == 1:
            state = _state_of_format_1(checkpoint.extras)
        else:
            state = _unpacked(checkpoint.about["state"], checkpoint.extras)
        attributes = vars(self._algorithm)
        self._algorithm.policy.load_state_dict(checkpoint.weights)
        for name, value in state.items():
            present: Any = attributes.get(name)
            if _has_state(present):
                present.load_state_dict(value)
            elif isinstance(present, nn.Parameter):
                present.data.copy_(value)  # an optimiser holds this very tensor
            elif isinstance(present, dict):  # it may be a Counter or a defaultdict
                present.clear()
                present.update(value)
            else:
                attributes[name] = value.to(present.device) if torch.is_tensor(present) else value

    def _warn(self, name: str, reason: Exception) -> None:
        if name not in self._warned:
            self._warned.add(name)
            message = "warning: the algorithm's %s is not saved (%s): a resumed run makes it anew"
            logging.getLogger("red7").warning(message, name, reason)


def _has_state(value: object) -> bool:
    return hasattr(value, "load_state_dict") and not isinstance(value, type)


def _state_of(value: Any) -> Any:
    if isinstance(value, nn.Parameter):
        return value.data
    return value.state_dict() if _has_state(value) else value


def _packed(value: Any, path: str, tensors: Tensors) -> Any:
    if isinstance(value, Tensor) and not isinstance(value, nn.Parameter):
        tensors[path] = value.detach().clone()
        return {"tensor": path}
    if isinstance(value, np.ndarray | np.generic):
        tensors[path] = torch.from_numpy(np.array(value, order="C"))
        return {"array" if isinstance(value, np.ndarray) else "scalar": path}
    if isinstance(value, dict):  # as pairs, since JSON would turn its keys into text
        return {
            "dict": [
                [
                    _packed(key, f"{path}.key.{key}", tensors),
                    _packed(item, f"{path}.{key}", tensors),
                ]
                for key, item in value.items()
            ]
        }
    if type(value) in (list, tuple):
        items = [_packed(item, f"{path}.{index}", tensors) for index, item in enumerate(value)]
        return {type(value).__name__: items}
    if isinstance(value, _PLAIN):
        return value
    raise TypeError(f"a checkpoint holds no {type(value).__name__}")


def _unpacked(tree: Any, tensors: Tensors) -> Any:
    match tree:
        case {"tensor": path}:
            return tensors[path].clone()
        case {"array": path}:
            return tensors[path].numpy().copy()
        case {"scalar": path}:
            return tensors[path].numpy()[()]
        case {"dict": pairs}:
            return {_unpacked(key, tensors): _unpacked(value, tensors) for key, value in pairs}
        case {"list": items}:
            return [_unpacked(item, tensors) for item in items]
        case {"tuple": items}:
            return tuple(_unpacked(item, tensors) for item in items)
    return tree


def _state_of_format_1(extras: Tensors) -> dict[str, Any]:
    """It held the raw weights, and each optimiser's moments as `optimiser.index.moment`."""
    optimisers: dict[str, Any] = {"muon": {}, "adam": {}}
    for name, moments in optimisers.items():
        for key, tensor in unprefixed(name, extras).items():
            index, moment = key.split(".")
            moments.setdefault(int(index), {})[moment] = tensor.clone()
    return {"model": unprefixed("weights", extras), "optimiser": optimisers}
