"""Agents that play a model's move, without search."""

from collections.abc import Iterator, Sequence

import numpy as np
from torch import nn

from red7_agents.models import pretrained
from red7_agents.models.decisions import Decisions
from red7_agents.models.inference import Choices, score_choices
from red7_agents.models.inputs import inputs_asked_for
from red7_agents.models.network import quick_copy
from red7_agents.players.base import ExplicitAgent, MoveChances
from red7_env import Rules, View
from red7_env.engine import Ints


class NetworkAgent(ExplicitAgent):
    """Plays the model's favourite, or above a `temperature` of 0 samples from its policy."""

    def __init__(self, model: nn.Module, temperature: float = 0.0, seed: int | None = None) -> None:
        super().__init__(seed)
        self._model = model
        self._temperature = temperature
        self.reads_seat = "information_states" in inputs_asked_for(model)

    def model_for(self, rules: Rules) -> nn.Module:
        """The torch module that plays this setting."""
        return self._model

    def quickened(self) -> "NetworkAgent":
        """A copy for playouts, which may round its numbers more."""
        return NetworkAgent(quick_copy(self._model), self._temperature, self._next_seed())

    def choose(self, decisions: Decisions) -> Ints:
        actions, temperature = np.empty(len(decisions), np.int64), self._temperature
        for own, choices in self._scored_in_groups(decisions):
            table = choices.sample(self._random, 1, temperature) if temperature else choices.top(1)
            actions[own] = choices.actions[table[:, 0]]
        return actions

    def policy(self, decisions: Decisions) -> MoveChances:
        if not self._temperature:
            count = len(decisions)
            return MoveChances(np.arange(count), self.choose(decisions), np.ones(count))
        parts = []
        for own, choices in self._scored_in_groups(decisions):
            owners, logits = choices.owners, choices.logits.astype(float)
            odds = np.exp((logits - logits[choices.top(1)[owners, 0]]) / self._temperature)
            parts.append((own[owners], choices.actions, odds / np.bincount(owners, odds)[owners]))
        return MoveChances(*map(np.concatenate, zip(*parts, strict=True)))

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, favourite first."""
        self._check_view(view)
        model = self.model_for(view.rules)
        choices = score_choices(model, Decisions.of_views([view]), every_legal=True).settled()
        order = np.argsort(-choices.logits, kind="stable")
        return dict(
            zip(choices.actions[order].tolist(), choices.values[order].tolist(), strict=True)
        )

    def _scored_in_groups(self, decisions: Decisions) -> Iterator[tuple[Ints, Choices]]:
        """For each model, the decisions that it makes, and their moves."""
        yield np.arange(len(decisions)), score_choices(self._model, decisions).settled()


class PretrainedAgent(NetworkAgent):
    """Gives each game to its own one of the networks in `pretrained.NETWORKS`."""

    def __init__(
        self, models: Sequence[nn.Module], temperature: float = 0.0, seed: int | None = None
    ) -> None:
        super().__init__(models[0], temperature, seed)
        self._models = models

    def model_for(self, rules: Rules) -> nn.Module:
        return self._models[pretrained.file_number(rules)]

    def quickened(self) -> NetworkAgent:
        models = [*map(quick_copy, self._models)]
        return PretrainedAgent(models, self._temperature, self._next_seed())

    def _scored_in_groups(self, decisions: Decisions) -> Iterator[tuple[Ints, Choices]]:
        numbers = pretrained.file_numbers(decisions.views)
        for number in sorted(set(numbers.tolist())):
            own = np.flatnonzero(numbers == number)
            yield own, score_choices(self._models[number], decisions.take(own)).settled()
