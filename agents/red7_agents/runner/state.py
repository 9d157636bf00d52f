"""An algorithm's state as JSON and tensors, without knowing what is in it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.models.checkpoint import Checkpoint, Tensors, unprefixed
from red7_env import Red7Error

_PLAIN = (bool, int, float, str, type(None))


def modules_of(algorithm: Algorithm) -> nn.ModuleList:
    found = (value for value in vars(algorithm).values() if isinstance(value, nn.Module))
    return nn.ModuleList(dict.fromkeys(found))


def capture(algorithm: Algorithm) -> tuple[Any, Tensors]:
    """A copy of all but `policy`: a JSON-able tree, and the tensors that it refers to by name."""
    state = {
        name: value.state_dict() if hasattr(value, "state_dict") else value
        for name, value in vars(algorithm).items()
        if name != "policy"
        and (
            hasattr(value, "state_dict")
            or isinstance(value, (Tensor, np.ndarray, np.generic, *_PLAIN))
        )
    }
    tensors: Tensors = {}
    return _packed(state, "state", tensors), tensors


def restore(algorithm: Algorithm, checkpoint: Checkpoint) -> None:
    if checkpoint.format == 1:
        state = _state_of_format_1(checkpoint.extras)
    else:
        state = _unpacked(checkpoint.about["state"], checkpoint.extras)
    algorithm.policy.load_state_dict(checkpoint.weights)
    for name, value in state.items():
        present = vars(algorithm).get(name)
        if hasattr(present, "load_state_dict"):
            present.load_state_dict(value)  # type: ignore[union-attr]
        elif isinstance(present, Tensor) and present.requires_grad:
            present.data.copy_(value)  # an optimiser holds this very tensor
        else:
            vars(algorithm)[name] = value.to(present.device) if torch.is_tensor(present) else value


def _packed(value: Any, path: str, tensors: Tensors) -> Any:
    if isinstance(value, Tensor | np.ndarray):
        tensors[path] = torch.as_tensor(value).detach().clone()
        return {"tensor" if isinstance(value, Tensor) else "array": path}
    if isinstance(value, dict):  # as pairs, since JSON would turn its numbers into text
        return {"dict": [[k, _packed(v, f"{path}.{k}", tensors)] for k, v in value.items()]}
    if isinstance(value, list | tuple):
        items = [_packed(item, f"{path}.{index}", tensors) for index, item in enumerate(value)]
        return {"tuple" if isinstance(value, tuple) else "list": items}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, _PLAIN):
        return value
    raise Red7Error(f"cannot save {path}: a checkpoint holds no {type(value).__name__}")


def _unpacked(tree: Any, tensors: Tensors) -> Any:
    match tree:
        case {"tensor": path}:
            return tensors[path].clone()
        case {"array": path}:
            return tensors[path].numpy().copy()
        case {"dict": pairs}:
            return {key: _unpacked(value, tensors) for key, value in pairs}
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
