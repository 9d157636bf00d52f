"""Runs a model over the moves of many games."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import nn

from red7_agents import interrupts
from red7_agents.models.choices import settle_folds, top_choices
from red7_agents.models.decisions import Decisions
from red7_agents.models.inputs import MoveTable, model_inputs, run_model
from red7_agents.models.network import OUTPUTS, POLICY_LOGIT, VALUE_LOGIT
from red7_agents.models.threads import single_threaded
from red7_env import Batch, Red7Error
from red7_env.engine import MAX_LEGAL, Floats, Ints
from red7_env.errors import quote, whole_number

# On a CPU the features of this many moves stay in the cache. A GPU prefers few, large calls.
_CPU_CHUNK = 1024
_GPU_CHUNK = 65536


@dataclass(frozen=True)
class Choices:
    """The scored moves of many games. Game i's are `starts[i]:starts[i + 1]` in the arrays.

    A *table* of moves has a row for each game, of indices into those arrays, padded with -1.
    """

    model: nn.Module
    decisions: Decisions
    starts: Ints
    owners: Ints
    actions: Ints
    logits: Floats
    value_logits: Floats

    @property
    def values(self) -> Floats:
        """The mover's estimated share of the win after each move."""
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * self.value_logits))  # the sigmoid

    def top(self, count: int, scores: Floats | None = None) -> Ints:
        """The table of each game's `count` likeliest moves, or those with the best `scores`."""
        scores = self.logits if scores is None else np.array(scores, np.float32)
        if scores.shape != self.logits.shape:
            raise Red7Error(f"scores need shape {self.logits.shape}, not {scores.shape}")
        top = np.empty((len(self.decisions), whole_number(count, "count", 1, MAX_LEGAL)), np.int64)
        top_choices(self.starts, scores, top)
        return top

    def sample(
        self, random: np.random.Generator, count: int | None = None, temperature: float = 1.0
    ) -> Ints:
        """The table of `count` draws from the policy without replacement, by default of all moves.

        These are the top ones after adding Gumbel noise (Kool, van Hoof and Welling, 2019).
        """
        noise = random.gumbel(size=len(self.actions)) * temperature
        count = count or int(np.diff(self.starts).max(initial=1))
        return self.top(count, self.logits + noise.astype(np.float32))

    def inputs(self, table: Ints) -> MoveTable:
        """What the model needs to score these moves again. Call it before the games move on."""
        valid = table >= 0
        moves = table[valid]
        inputs = model_inputs(self.model, self.decisions, self.owners[moves], self.actions[moves])
        places = np.where(valid, valid.cumsum().reshape(table.shape) - 1, -1)
        return MoveTable(torch.from_numpy(places).to(inputs["features"].device), inputs)

    def settled(self) -> Self:
        """With a fold that ends the game valued by its result, and not by the model."""
        logits, value_logits = self.logits.copy(), self.value_logits.copy()
        settle_folds(self.decisions.views, self.starts, self.actions, logits, value_logits)
        return replace(self, logits=logits, value_logits=value_logits)


def score_choices(model: nn.Module, games: Batch | Decisions, every_legal: bool = False) -> Choices:
    """Score each mover's sensible moves: all but a fold that loses the game at once."""
    if isinstance(games, Batch):
        games = Decisions.of_batch(games, np.arange(games.size))
    elif not isinstance(games, Decisions):
        raise Red7Error(f"score_choices takes a red7_env.Batch, not {quote(games)}")
    starts, owners, actions = games.moves(every_legal)
    chunk = _CPU_CHUNK if next(model.parameters()).is_cpu else _GPU_CHUNK
    outputs = np.empty((OUTPUTS, len(actions)), np.float32)
    with single_threaded(), torch.inference_mode():
        for start in range(0, len(actions), chunk):
            interrupts.check()
            rows = slice(start, start + chunk)
            inputs = model_inputs(model, games, owners[rows], actions[rows])
            outputs[:, rows] = run_model(model, inputs).cpu().numpy().T
    if not np.isfinite(outputs).all():
        raise Red7Error("the model's output is not finite")
    logits, value_logits = outputs[POLICY_LOGIT], outputs[VALUE_LOGIT]
    return Choices(model, games, starts, owners, actions, logits, value_logits)


def favourites(model: nn.Module, decisions: Decisions) -> tuple[Ints, Floats]:
    """Each mover's likeliest action, and its estimated share of the win after it."""
    choices = score_choices(model, decisions).settled()
    best = choices.top(1)[:, 0]
    return choices.actions[best], choices.values[best]
