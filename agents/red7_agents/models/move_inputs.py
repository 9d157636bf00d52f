"""Model inputs that are kept for learning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from red7_agents.models.inputs import PER_POSITION, Inputs, Signature, move_count
from red7_agents.models.network import OUTPUTS, POLICY_LOGIT, VALUE_LOGIT

_NEVER = -1e4  # a logit with no chance; minus infinity would make an entropy NaN


@dataclass(frozen=True)
class MoveInputs:
    """A row for each position, and a column for each of its moves."""

    moves: Tensor
    """Each cell's row in the per-move inputs, or -1 where a position has fewer moves."""
    inputs: Inputs

    @property
    def valid(self) -> Tensor:
        return self.moves >= 0

    def __len__(self) -> int:
        return len(self.moves)

    def __getitem__(self, rows: Tensor) -> Self:
        return replace(self, moves=self.moves[rows])

    def to(self, device: torch.device) -> Self:
        return type(self)(self.moves.to(device), {n: t.to(device) for n, t in self.inputs.items()})

    @classmethod
    def concatenate(cls, parts: Sequence["MoveInputs"]) -> Self:
        width = max(part.moves.shape[1] for part in parts)
        inputs, moves, first_move, first_position = [], [], 0, 0
        for part in parts:
            shifted = torch.where(part.valid, part.moves + first_move, -1)
            moves.append(nn.functional.pad(shifted, (0, width - shifted.shape[1]), value=-1))
            inputs.append(dict(part.inputs))
            if "batch_index" in part.inputs:
                inputs[-1]["batch_index"] = part.inputs["batch_index"] + first_position
                first_position += len(part.inputs["batch_index"].unique())
            first_move += move_count(part.inputs)
        return cls(torch.cat(moves), {n: torch.cat([i[n] for i in inputs]) for n in inputs[0]})

    def scored_by(self, model: nn.Module) -> tuple[Tensor, ...]:
        """Policy logits and value logits, shaped like `valid`. A softmax skips the empty cells.

        If the model has more outputs, a third tensor holds them along one more axis.
        """
        valid = self.valid
        moves = self.moves[valid]
        per_move = (name for name in self.inputs if name not in PER_POSITION)
        inputs = {name: self.inputs[name].index_select(0, moves) for name in per_move}
        if "batch_index" in inputs:
            positions, inputs["batch_index"] = inputs["batch_index"].unique(return_inverse=True)
            inputs |= {n: self.inputs[n][positions] for n in PER_POSITION if n in self.inputs}
        is_rounded = any(tensor.dtype == torch.bfloat16 for tensor in inputs.values())
        with torch.autocast("cpu", torch.bfloat16, is_rounded):
            outputs = Signature.of(model).run(model, inputs)
        cells = outputs.new_full(valid.shape, _NEVER)
        logits = [cells.masked_scatter(valid, outputs[:, n]) for n in (POLICY_LOGIT, VALUE_LOGIT)]
        if not (further := outputs.shape[1] - OUTPUTS):
            return tuple(logits)
        rest = outputs.new_zeros((*valid.shape, further))
        return *logits, rest.masked_scatter(valid[..., None], outputs[:, OUTPUTS:])
