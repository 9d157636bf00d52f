"""What a model is given: the move features, and whatever else it names."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.models.information_states import InformationStates
from red7_env import Red7Error
from red7_env.aliases import KEYWORDS
from red7_env.engine import Ints
from red7_env.errors import quote

PER_POSITION = ("observations", "information_states")
_FEATURE_BLOCKS = ("belief_features", "lookahead_features")
INPUTS = (*_FEATURE_BLOCKS, "actions", "batch_index", *PER_POSITION)

_SPELLINGS = {name: name for name in INPUTS} | {o: n for o, n in KEYWORDS.items() if n in INPUTS}
_INDICES = ("actions", "batch_index")

Inputs = dict[str, Tensor]


@dataclass(frozen=True)
class Signature:
    """How to call a model."""

    parameters: tuple[str, ...]
    """Those after the features, as the model spells them."""
    by_keyword: bool = True

    @classmethod
    def of(cls, model: nn.Module) -> Self:
        """From its `input_names`, its `forward`, or that of the module which it wraps."""
        required, open_ends = _parameters_of(model)
        by_keyword = open_ends != {inspect.Parameter.VAR_POSITIONAL}
        if hasattr(model, "input_names"):
            declared: Any = model.input_names
            required = dict.fromkeys([declared] if isinstance(declared, str) else declared, True)
        elif open_ends and not required and len(children := list(model.children())) == 1:
            inner = cls.of(children[0])
            return cls(inner.parameters, by_keyword and inner.by_keyword)
        for name in required.keys() - _SPELLINGS.keys():
            # An optional parameter may be the model's own business, unless it is nearly ours.
            near = get_close_matches(name, _SPELLINGS, 1, 0.6 if required[name] else 0.85)
            if near or required[name]:
                hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(INPUTS)}"
                raise Red7Error(f"a model has no input {quote(name)}: {hint}")
        return cls(tuple(name for name in required if name in _SPELLINGS), by_keyword)

    @property
    def inputs(self) -> set[str]:
        return {_SPELLINGS[name] for name in self.parameters}

    def tensors(
        self, info_states: InformationStates, batch_index: Ints, actions: Ints, weights: Tensor
    ) -> Inputs:
        """The inputs for these moves, on the device of the weights and in their precision.

        In them, `batch_index` counts only the positions of these moves.
        """
        wanted = self.inputs
        arrays: dict[str, np.ndarray] = {"features": info_states.features(batch_index, actions)}
        for block in filter(wanted.__contains__, _FEATURE_BLOCKS):
            arrays[block] = getattr(info_states, block)(batch_index, actions)
        if wanted.difference(_FEATURE_BLOCKS):
            positions, arrays["batch_index"] = np.unique(batch_index, return_inverse=True)
            arrays["actions"] = actions
        if "observations" in wanted:
            arrays["observations"] = info_states.observations(positions)
        if "information_states" in wanted:
            arrays["information_states"] = info_states.tensors(positions)
        return {
            name: torch.from_numpy(array).to(weights.device if name in _INDICES else weights)
            for name, array in arrays.items()
        }

    def run(self, model: nn.Module, inputs: Inputs) -> Tensor:
        """A row for each move, in float32. Several outputs are joined side by side."""
        features, rest = inputs["features"], {n: inputs[_SPELLINGS[n]] for n in self.parameters}
        outputs = model(features, **rest) if self.by_keyword else model(features, *rest.values())
        if isinstance(outputs, tuple | list):
            outputs = torch.column_stack([part.reshape(len(features), -1) for part in outputs])
        if len(features) == 1:  # a `squeeze` drops the only row
            outputs = outputs.reshape(1, -1)
        result: Tensor = outputs.float()
        return result


def _parameters_of(model: Any) -> tuple[dict[str, bool], set[Any]]:
    """Whether each named one after the features is required, and any `*args` or `**kwargs`."""
    if isinstance(model, torch.jit.ScriptModule):
        forward: Any = model.forward
        arguments = forward.schema.arguments[2:]
        return {each.name: not each.has_default_value() for each in arguments}, set()
    # Of the class: a compiled module leaves that open, and puts a `forward` on the instance.
    return _in_signature(type(model).forward)


@lru_cache(64)
def _in_signature(forward: Callable[..., Any]) -> tuple[dict[str, bool], set[Any]]:
    if forward is nn.Module.forward:
        return {}, {inspect.Parameter.VAR_KEYWORD}
    every = list(inspect.signature(forward).parameters.values())
    open_ends = {p.kind for p in every if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    return {p.name: p.default is p.empty for p in every[2:] if p.kind not in open_ends}, open_ends
