"""Agents that play a model's move, without search."""

from collections.abc import Sequence

import numpy as np
from torch import nn

from red7_agents.models import pretrained
from red7_agents.models.decisions import Decisions
from red7_agents.models.inference import Choices, score_choices
from red7_agents.players.base import ArrayAgent
from red7_env import Rules, View
from red7_env.engine import Ints


class NetworkAgent(ArrayAgent):
    """Plays the model's favourite, or above a `temperature` of 0 samples from its policy."""

    def __init__(self, model: nn.Module, temperature: float = 0.0, seed: int | None = None) -> None:
        super().__init__(seed)
        self._model = model
        self._temperature = temperature

    def model_for(self, rules: Rules) -> nn.Module:
        """The torch module that plays this setting."""
        return self._model

    def choose(self, decisions: Decisions) -> Ints:
        return self._choose_with(self._model, decisions)

    def probabilities(self, view: View) -> dict[int, float]:
        choices = self._scored(view)
        if self._temperature:
            odds = np.exp((choices.logits - choices.logits.max()).astype(float) / self._temperature)
        else:
            odds = np.eye(len(choices.actions))[choices.logits.argmax()]
        chances = zip(choices.actions.tolist(), (odds / odds.sum()).tolist(), strict=True)
        return dict.fromkeys(view.legal_actions(), 0.0) | dict(chances)

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, favourite first."""
        choices = self._scored(view, every_legal=True)
        order = np.argsort(-choices.logits, kind="stable")
        return dict(
            zip(choices.actions[order].tolist(), choices.values[order].tolist(), strict=True)
        )

    def _scored(self, view: View, every_legal: bool = False) -> Choices:
        self._check_view(view)
        model = self.model_for(view.rules)
        return score_choices(model, Decisions.of_views([view]), every_legal).settled()

    def _choose_with(self, model: nn.Module, decisions: Decisions) -> Ints:
        choices, temperature = score_choices(model, decisions).settled(), self._temperature
        table = choices.sample(self._random, 1, temperature) if temperature else choices.top(1)
        return choices.actions[table[:, 0]]


class PretrainedAgent(NetworkAgent):
    """Gives each game to its own one of the networks in `pretrained.FILES`."""

    def __init__(
        self, models: Sequence[nn.Module], temperature: float = 0.0, seed: int | None = None
    ) -> None:
        super().__init__(models[0], temperature, seed)
        self._models = models

    def model_for(self, rules: Rules) -> nn.Module:
        return self._models[pretrained.file_number(rules)]

    def choose(self, decisions: Decisions) -> Ints:
        numbers = pretrained.file_numbers(decisions.views)
        actions = np.empty(len(decisions), np.int64)
        for number in sorted(set(numbers.tolist())):
            own = np.flatnonzero(numbers == number)
            actions[own] = self._choose_with(self._models[number], decisions.take(own))
        return actions
