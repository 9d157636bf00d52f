"""What a model is given. Besides the move features, it gets whatever its `forward` names."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.models.decisions import Decisions
from red7_agents.models.network import POLICY_LOGIT, VALUE_LOGIT
from red7_env.engine import Ints

PER_MOVE = ("readings", "actions", "owners")
_INDICES = ("actions", "owners")
PER_POSITION = ("observations", "information_states")

_NEVER = -1e4  # a logit with no chance; minus infinity would make an entropy NaN


@cache
def _asked_for(forward: Callable[..., Any]) -> frozenset[str]:
    after_the_features = list(inspect.signature(forward).parameters)[2:]
    return frozenset(after_the_features) & {*PER_MOVE, *PER_POSITION}


def inputs_asked_for(model: nn.Module) -> frozenset[str]:
    return _asked_for(type(model).forward)


def model_inputs(
    model: nn.Module, decisions: Decisions, owners: Ints, actions: Ints
) -> dict[str, Tensor]:
    """The features, and what else the model asks for, on its device and in its precision.

    There, `owners` counts only the decisions that own one of these moves.
    """
    wanted, weights = inputs_asked_for(model), next(model.parameters())
    arrays: dict[str, np.ndarray] = {"features": decisions.features(owners, actions)}
    if "readings" in wanted:
        arrays["readings"] = decisions.readings(owners, actions)
    if wanted - {"readings"}:
        positions, arrays["owners"] = np.unique(owners, return_inverse=True)
        arrays["actions"] = actions
        arrays |= {name: getattr(decisions, name)(positions) for name in wanted & {*PER_POSITION}}
    return {
        name: torch.from_numpy(array).to(weights.device if name in _INDICES else weights)
        for name, array in arrays.items()
    }


def run_model(model: nn.Module, inputs: dict[str, Tensor]) -> Tensor:
    """Shape (moves, 2), in float32."""
    outputs: Tensor = model(inputs["features"], **{n: inputs[n] for n in inputs_asked_for(model)})
    return outputs.float()


@dataclass(frozen=True)
class MoveTable:
    """Model inputs, kept for learning: a row for each position, and a column for each move."""

    moves: Tensor
    """Each cell's row in the per-move inputs, or -1 where a position has fewer moves."""
    inputs: dict[str, Tensor]

    @property
    def valid(self) -> Tensor:
        return self.moves >= 0

    def __len__(self) -> int:
        return len(self.moves)

    def __getitem__(self, rows: Tensor) -> Self:
        return replace(self, moves=self.moves[rows])

    @classmethod
    def concatenate(cls, tables: Sequence["MoveTable"]) -> Self:
        width = max(table.moves.shape[1] for table in tables)
        parts, moves, first_move, first_position = [], [], 0, 0
        for table in tables:
            shifted = torch.where(table.valid, table.moves + first_move, -1)
            moves.append(nn.functional.pad(shifted, (0, width - shifted.shape[1]), value=-1))
            parts.append(dict(table.inputs))
            if "owners" in table.inputs:
                parts[-1]["owners"] = table.inputs["owners"] + first_position
                first_position += len(table.inputs["owners"].unique())
            first_move += len(table.inputs["features"])
        return cls(torch.cat(moves), {n: torch.cat([part[n] for part in parts]) for n in parts[0]})

    def scored_by(self, model: nn.Module) -> tuple[Tensor, Tensor]:
        """Policy logits and value logits, shaped like `valid`. A softmax skips the empty cells."""
        valid = self.valid
        moves = self.moves[valid]
        per_move = (name for name in self.inputs if name not in PER_POSITION)
        inputs = {name: self.inputs[name].index_select(0, moves) for name in per_move}
        if "owners" in inputs:
            positions, inputs["owners"] = inputs["owners"].unique(return_inverse=True)
            inputs |= {n: self.inputs[n][positions] for n in PER_POSITION if n in self.inputs}
        with torch.autocast("cpu", torch.bfloat16, inputs["features"].dtype == torch.bfloat16):
            outputs = run_model(model, inputs)
        cells = outputs.new_full(valid.shape, _NEVER)
        return (
            cells.masked_scatter(valid, outputs[:, POLICY_LOGIT]),
            cells.masked_scatter(valid, outputs[:, VALUE_LOGIT]),
        )
