"""From positions to action logits and values, for any model. All that uses a model uses this."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from red7_agents import interrupts
from red7_agents.features.information_states import InformationStates
from red7_agents.features.legal_moves import settle_folds, top_moves
from red7_agents.models.inputs import Inputs, Signature
from red7_agents.models.move_inputs import MoveInputs
from red7_agents.models.network import OUTPUTS, POLICY_LOGIT, VALUE_LOGIT
from red7_agents.models.threads import single_threaded
from red7_env import Batch, Red7Error
from red7_env.engine import MAX_LEGAL, Floats, Ints
from red7_env.errors import quote, whole_number

# On a CPU the features of this many moves stay in the cache. Else few, large calls are best.
_SMALL_CHUNK, _LARGE_CHUNK = 1024, 65536


class Evaluator:
    """Runs a model on the moves of many games."""

    def __init__(self, model: nn.Module) -> None:
        if not isinstance(model, nn.Module) or next(model.parameters(), None) is None:
            raise Red7Error(f"a model is a torch.nn.Module with parameters, not {quote(model)}")
        self.model = model
        self.signature = Signature.of(model)

    def __call__(
        self, games: Batch | InformationStates, every_legal: bool = False
    ) -> "ActionScores":
        """Score each mover's sensible moves: all but a fold that loses the game at once."""
        if isinstance(games, Batch):
            games = InformationStates.of_batch(games, np.arange(games.size))
        elif not isinstance(games, InformationStates):
            raise Red7Error(f"a model scores the moves of a red7_env.Batch, not {quote(games)}")
        return self.scores_of(games, *games.moves(every_legal))

    def scores_of(
        self, games: InformationStates, starts: Ints, batch_index: Ints, actions: Ints
    ) -> "ActionScores":
        """Of only these legal moves, laid out as in `ActionScores`."""
        is_small = self.signature.takes_features and next(self.model.parameters()).is_cpu
        chunk = _SMALL_CHUNK if is_small else _LARGE_CHUNK
        outputs = np.empty((OUTPUTS, len(actions)), np.float32)
        with single_threaded(), torch.inference_mode():
            for start in range(0, len(actions), chunk):
                interrupts.check()
                rows = slice(start, start + chunk)
                inputs = self.inputs(games, batch_index[rows], actions[rows])
                outputs[:, rows] = self.signature.run(self.model, inputs).cpu().numpy().T[:OUTPUTS]
        if not np.isfinite(outputs).all():
            raise Red7Error("the model's output is not finite")
        logits, value_logits = outputs[POLICY_LOGIT], outputs[VALUE_LOGIT]
        return ActionScores(self, games, starts, batch_index, actions, logits, value_logits)

    def inputs(self, info_states: InformationStates, batch_index: Ints, actions: Ints) -> Inputs:
        weights = next(self.model.parameters())
        return self.signature.tensors(info_states, batch_index, actions, weights)


@dataclass(frozen=True)
class ActionScores:
    """The scored moves of many games, in flat arrays. Game i's are `starts[i]:starts[i + 1]`.

    A *selection* has a row for each game, of indices into those arrays, padded with -1.
    """

    evaluator: Evaluator
    info_states: InformationStates
    starts: Ints
    batch_index: Ints
    actions: Ints
    logits: Floats
    value_logits: Floats

    @property
    def values(self) -> Floats:
        """The mover's estimated share of the win after each move."""
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * self.value_logits))  # the sigmoid

    def argmax(self) -> Ints:
        """The index of each game's likeliest move."""
        return self.top(1)[:, 0]

    def choice(self, temperature: float, random: np.random.Generator | None) -> Ints:
        """The index of a sampled move in each game, or at a temperature of 0 of the likeliest."""
        if not temperature:
            return self.argmax()
        if random is None:
            raise Red7Error("a temperature needs random=, a NumPy generator such as worker.random")
        return self.sample(random, 1, temperature)[:, 0]

    def softmax(self, temperature: float = 1.0) -> NDArray[np.float64]:
        """Each move's chance."""
        logits, index = self.logits.astype(float), self.batch_index
        odds = np.exp((logits - logits[self.argmax()[index]]) / temperature)
        return np.asarray(odds / np.bincount(index, odds)[index])

    def top(self, count: int, scores: Floats | None = None) -> Ints:
        """A selection of each game's `count` likeliest moves, or those with the best `scores`."""
        scores = self.logits if scores is None else np.array(scores, np.float32)
        if scores.shape != self.logits.shape:
            raise Red7Error(f"scores need shape {self.logits.shape}, not {scores.shape}")
        count = whole_number(count, "count", 1, MAX_LEGAL)
        top_moves(self.starts, scores, top := np.empty((len(self.info_states), count), np.int64))
        return top

    def sample(
        self, random: np.random.Generator, count: int | None = None, temperature: float = 1.0
    ) -> Ints:
        """A selection of `count` draws without replacement, by default of all moves.

        These are the top ones after adding Gumbel noise (Kool, van Hoof and Welling, 2019).
        """
        noise = random.gumbel(size=len(self.actions)) * temperature
        count = count or int(np.diff(self.starts).max(initial=1))
        return self.top(count, self.logits + noise.astype(np.float32))

    def inputs(self, selection: Ints) -> MoveInputs:
        """What the model needs to score these moves again. Call it before the games move on."""
        valid = selection >= 0
        moves = selection[valid]
        inputs = self.evaluator.inputs(
            self.info_states, self.batch_index[moves], self.actions[moves]
        )
        places = np.where(valid, valid.cumsum().reshape(valid.shape) - 1, -1)
        return MoveInputs(torch.from_numpy(places).to(next(iter(inputs.values())).device), inputs)

    def settled(self) -> Self:
        """With a fold that ends the game valued by its result, and not by the model."""
        logits, value_logits = self.logits.copy(), self.value_logits.copy()
        settle_folds(self.info_states.views, self.starts, self.actions, logits, value_logits)
        return replace(self, logits=logits, value_logits=value_logits)


def score_actions(
    model: nn.Module, games: Batch | InformationStates, every_legal: bool = False
) -> ActionScores:
    return Evaluator(model)(games, every_legal)
