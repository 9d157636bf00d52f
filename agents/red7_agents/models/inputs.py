"""What a model is given: exactly the inputs that it names."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.features.information_states import InformationStates
from red7_env import Red7Error
from red7_env.engine import ACTIONS, Ints
from red7_env.errors import quote

PER_POSITION = ("observations", "information_states")
_FEATURE_BLOCKS = ("features", "belief_features", "lookahead_features")
_INDICES = ("actions", "batch_index")
INPUTS = (*_FEATURE_BLOCKS, *_INDICES, *PER_POSITION)
_ALL = ", ".join(INPUTS)

Inputs = dict[str, Tensor]


@dataclass(frozen=True)
class Signature:
    """How to call a model: with these inputs, of which the first few go by position."""

    names: tuple[str, ...]
    positional: int = 0

    @staticmethod
    def of(model: Any) -> "Signature":
        declared = getattr(model, "input_names", ())
        declared = (declared,) if isinstance(declared, str) else tuple(declared)
        is_scripted = isinstance(model, torch.jit.ScriptModule)
        return _signature(nn.Module.forward if is_scripted else type(model).forward, declared)

    @property
    def takes_features(self) -> bool:
        return any(name in _FEATURE_BLOCKS for name in self.names)

    @property
    def answers_for_positions(self) -> bool:
        """With a logit for each action number and one value, as it is told of no move."""
        return all(name in PER_POSITION for name in self.names)

    def tensors(
        self, info_states: InformationStates, batch_index: Ints, actions: Ints, weights: Tensor
    ) -> Inputs:
        """The inputs for these moves, on the device of the weights and in their precision.

        In them, `batch_index` counts only the positions of these moves.
        """
        blocks = (name for name in self.names if name in _FEATURE_BLOCKS)
        arrays = {name: getattr(info_states, name)(batch_index, actions) for name in blocks}
        if len(arrays) < len(self.names):
            positions, arrays["batch_index"] = np.unique(batch_index, return_inverse=True)
            arrays["actions"] = actions
        if "observations" in self.names:
            arrays["observations"] = info_states.observations(positions)
        if "information_states" in self.names:
            arrays["information_states"] = info_states.tensors(positions)
        return {
            name: torch.from_numpy(array).to(weights.device if name in _INDICES else weights)
            for name, array in arrays.items()
        }

    def run(self, model: nn.Module, inputs: Inputs) -> Tensor:
        """A row for each move, in float32. Several outputs are joined side by side."""
        first, rest = self.names[: self.positional], self.names[self.positional :]
        outputs = model(*map(inputs.get, first), **{name: inputs[name] for name in rest})
        moves = move_count(inputs)
        if self.answers_for_positions:
            outputs = _by_move(outputs, inputs, len(inputs[self.names[0]]))
        if isinstance(outputs, tuple | list):
            outputs = torch.column_stack([part.reshape(moves, -1) for part in outputs])
        if moves == 1:  # a `squeeze` drops the only row
            outputs = outputs.reshape(1, -1)
        result: Tensor = outputs.float()
        return result


def _by_move(outputs: Any, inputs: Inputs, positions: int) -> list[Tensor]:
    """Each move gets its action's logit, and its position's value and further outputs."""
    logits, *others = outputs if isinstance(outputs, tuple | list) else [outputs]
    if not others or logits.shape != (positions, ACTIONS) or others[0].numel() != positions:
        raise Red7Error(
            f"told of no move, it must return logits of shape (positions, {ACTIONS}), and then the "
            f"logit of winning, not {[tuple(part.shape) for part in (logits, *others)]}"
        )
    rows = inputs["batch_index"]
    chosen = logits.flatten().index_select(0, rows * ACTIONS + inputs["actions"])
    return [chosen, *(part.reshape(positions, -1).index_select(0, rows) for part in others)]


def move_count(inputs: Inputs) -> int:
    return next(len(tensor) for name, tensor in inputs.items() if name not in PER_POSITION)


@lru_cache(64)
def _signature(forward: Callable[..., Any], declared: tuple[str, ...]) -> Signature:
    _, *every = inspect.signature(forward).parameters.values()
    named = [it for it in every if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    for name in declared:
        _check_name(name, required=True)
    if not named:
        if not declared:
            raise Red7Error(f"its forward names no input: list them in input_names, from {_ALL}")
        takes_positions = any(it.kind == it.VAR_POSITIONAL for it in every)
        return Signature(declared, len(declared) if takes_positions else 0)
    if len(declared) == len(every) == len(named) and not {*declared} & {it.name for it in named}:
        return Signature(declared, len(declared))
    # Torch's own layers call their first parameter `input`, and people call it `x`.
    first = named[0].name
    is_anonymous = first not in INPUTS and not _resembled(first, 0.85) and first[:3] != "obs"
    for parameter in named[is_anonymous:]:
        _check_name(parameter.name, required=parameter.default is parameter.empty)
    names = ["features"] * is_anonymous + [it.name for it in named if it.name in INPUTS]
    return Signature(tuple(dict.fromkeys([*names, *declared])), int(is_anonymous))


def _check_name(name: str, required: bool) -> None:
    """An optional parameter may be the model's own business, unless it is nearly one of ours."""
    near = _resembled(name, 0.6 if required else 0.85)
    if name not in INPUTS and (near or required):
        hint = f"did you mean {near[0]}?" if near else f"choose from {_ALL}"
        raise Red7Error(f"a model has no input {quote(name)}: {hint}")


def _resembled(name: str, closeness: float) -> list[str]:
    return get_close_matches(name, INPUTS, 1, closeness)
