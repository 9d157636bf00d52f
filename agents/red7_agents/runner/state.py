"""An algorithm's attributes: finding what learns among them, and saving them all."""

import dataclasses
import logging
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from red7_agents.algorithms.base import Algorithm, Settings
from red7_agents.models.building import load_weights_into
from red7_agents.models.checkpoint import Checkpoint, Tensors, prefixed, unprefixed
from red7_agents.models.move_inputs import MoveInputs
from red7_agents.models.packing import (
    Packer,
    UnpackableError,
    Unpacker,
    has_state,
    is_learned,
    load_into,
)
from red7_agents.runner.migrations import old_state
from red7_agents.runner.options import config_class
from red7_env import Red7Error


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
        self._unsaved: set[str] = set()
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
            if has_state(value) and not has_state(self._at_first.get(name)):
                raise Red7Error(f"make the algorithm's {name} in __init__, or it cannot be resumed")
        values = {id(v): v for v in [*vars(self._algorithm).values(), *self._nested]}
        modules = nn.ModuleList(value for value in values.values() if isinstance(value, nn.Module))
        inside = set(map(id, modules.parameters()))
        return modules, [v for key, v in values.items() if is_learned(v) and key not in inside]

    def capture(self) -> Tensors:
        packer, tree = Packer(self._records()), {}
        for name, value in vars(self._algorithm).items():
            if name not in self._unsaved and self._is_state(name, value):
                try:
                    tree[name] = packer.pack(value, self._at_first.get(name))
                except (UnpackableError, RecursionError) as error:
                    self._unsaved.add(name)
                    message = "the algorithm's %s is not saved (%s): a resumed run makes it anew"
                    logging.getLogger("red7").warning(f"warning: {message}", name, error)
                    return self.capture()
        return prefixed("state", packer.finish(tree))

    def restore(self, checkpoint: Checkpoint, device: torch.device) -> None:
        attributes = vars(self._algorithm)
        load_weights_into(self._algorithm.policy, checkpoint.weights)
        if checkpoint.format > 2:
            unpacker = Unpacker(unprefixed("state", checkpoint.extras), self._records(), device)
            for name, tree in unpacker.tree.items():
                attributes[name] = unpacker.unpack(tree, attributes.get(name))
            return
        for name, value in old_state(checkpoint).items():
            if has_state(present := attributes.get(name)) or is_learned(present):
                load_into(present, value)
            elif isinstance(present, dict):  # it may be a Counter or a defaultdict
                present.clear()
                present.update(value)
            else:
                attributes[name] = value.to(present.device) if torch.is_tensor(present) else value

    def _is_state(self, name: str, value: object) -> bool:
        """The checkpoint holds the policy and the settings already."""
        is_code = callable(value) and not has_state(value)
        is_settings = isinstance(value, Settings | config_class(type(self._algorithm)))
        return name != "policy" and not is_code and not is_settings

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
