"""An algorithm's attributes: finding what learns among them, and saving them all."""

import dataclasses
import enum
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType
from typing import Any

import torch
from torch import Tensor, nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.models.building import load_weights_into
from red7_agents.models.checkpoint import Checkpoint, Tensors, prefixed, unprefixed
from red7_agents.models.move_inputs import MoveInputs
from red7_agents.packing import Packer, UnpackableError, Unpacker, has_state, is_learned
from red7_env import Red7Error, Rules

# These cannot change, so one that `__init__` made is the same when it makes it again.
_CONSTANTS = (type, BuiltinFunctionType, torch.device, torch.dtype, PurePath, enum.Enum, Rules)


class AlgorithmState:
    """Modules, optimisers and learned tensors are loaded in place, so `__init__` must make them."""

    def __init__(self, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        self._at_first = _outline(vars(algorithm))
        self._nested = [
            part
            for outline in self._at_first.values()
            for part in _parts(outline)
            if part is not outline and (isinstance(part, nn.Module) or is_learned(part))
        ]
        # The checkpoint holds the policy and the settings already.
        unsaved = [algorithm.unsaved] if isinstance(algorithm.unsaved, str) else algorithm.unsaved
        self._unsaved = {"policy", *unsaved}
        model, policy = algorithm.model, algorithm.policy
        same_kind = type(policy).__name__ == type(model).__name__
        if not same_kind or policy.state_dict().keys() != model.state_dict().keys():
            raise Red7Error(
                "an algorithm's policy loads as its model, so it must be that or a copy of it, "
                f"not a {type(policy).__name__}"
            )

    def learners(self) -> tuple[nn.ModuleList, list[Tensor]]:
        """Its modules, and the learned tensors that are in none of them."""
        for name, value in vars(self._algorithm).items():
            is_new = has_state(value) and not has_state(self._at_first.get(name))
            if is_new and name not in self._unsaved:
                raise Red7Error(f"make the algorithm's {name} in __init__, or it cannot be resumed")
        values = {id(v): v for v in [*vars(self._algorithm).values(), *self._nested]}
        modules = nn.ModuleList(value for value in values.values() if isinstance(value, nn.Module))
        inside = set(map(id, modules.parameters()))
        return modules, [v for key, v in values.items() if is_learned(v) and key not in inside]

    def capture(self) -> Tensors:
        packer, tree, config = Packer(self._records()), {}, self._algorithm.config
        for name, value in vars(self._algorithm).items():
            at_first = self._at_first.get(name)
            if (
                name in self._unsaved
                or value is config
                or (value is at_first and _is_constant(value))
            ):
                continue
            try:
                tree[name] = packer.pack(value, at_first)
            except (UnpackableError, RecursionError) as error:
                raise Red7Error(
                    f"the algorithm's {name} cannot be saved ({error}). Give it state_dict and "
                    f"load_state_dict, or if __init__ may make it anew, set unsaved = ({name!r},)"
                ) from None
        return prefixed("state", packer.finish(tree))

    def restore(self, checkpoint: Checkpoint, device: torch.device) -> None:
        attributes = vars(self._algorithm)
        load_weights_into(self._algorithm.policy, checkpoint.weights)
        unpacker = Unpacker(unprefixed("state", checkpoint.extras), self._records(), device)
        for name, tree in unpacker.tree.items():
            attributes[name] = unpacker.unpack(tree, attributes.get(name))

    def _records(self) -> list[type]:
        """Named tuples, and the dataclasses that the algorithm's own code can name."""
        kinds = type(self._algorithm).__mro__
        spaces = [
            *map(vars, kinds),
            *(getattr(sys.modules.get(k.__module__), "__dict__", {}) for k in kinds),
        ]
        named = [it for space in spaces for it in space.values() if isinstance(it, type)]
        every = [*tuple.__subclasses__(), *named, MoveInputs]
        return [
            kind for kind in every if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
        ]


def _is_constant(value: object) -> bool:
    """A function that closes over variables can keep state in them."""
    is_plain_function = isinstance(value, FunctionType) and not value.__closure__
    return is_plain_function or isinstance(value, _CONSTANTS)


def _outline(value: Any) -> Any:
    """New containers with the same contents, which show later what was there at first."""
    if isinstance(value, dict):
        return {key: _outline(item) for key, item in value.items()}
    return [*map(_outline, value)] if type(value) in (list, tuple, deque) else value


def _parts(outline: Any) -> Iterator[Any]:
    if not isinstance(outline, dict | list):
        yield outline
        return
    for item in outline.values() if isinstance(outline, dict) else outline:
        yield from _parts(item)
