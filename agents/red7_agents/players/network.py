"""Agents that play a model's move, without search."""

import copy
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Self

import numpy as np
from torch import nn

from red7_agents.agent import Agent
from red7_agents.features.information_states import InformationStates
from red7_agents.models import pretrained
from red7_agents.models.building import checked_evaluator, checkpoint_of
from red7_agents.models.checkpoint import digest_of, save_checkpoint
from red7_agents.models.evaluator import ActionScores, Evaluator
from red7_agents.models.network import is_finite, quick_copy
from red7_agents.models.threads import evaluating
from red7_agents.players.base import MoveChances, PolicyStatingAgent
from red7_env import Red7Error, Rules, View
from red7_env.engine import Ints
from red7_env.errors import quote
from red7_env.files import PathLike, user_path

MAX_TEMPERATURE = 100


class NetworkAgent(PolicyStatingAgent):
    """Plays any model's argmax, or above a `temperature` of 0 samples from its policy."""

    logit_scale: float | None = None
    """The advantage that a difference of 1 in its logits stands for, if that is known."""

    def __init__(self, model: nn.Module, temperature: float = 0.0, seed: int | None = None) -> None:
        if not isinstance(temperature, Real | float) or not 0 <= temperature <= MAX_TEMPERATURE:
            raise Red7Error(f"temperature must be 0 to {MAX_TEMPERATURE}, not {quote(temperature)}")
        super().__init__(seed)
        self._evaluators = [checked_evaluator(model)]
        self.temperature = temperature
        if "information_states" in self._evaluators[0].signature.names:
            self.reads_seat = True

    def __repr__(self) -> str:
        weights = (checkpoint_of(evaluator.model).weights for evaluator in self._evaluators)
        temperature = f", temperature={self.temperature}" if self.temperature else ""
        return f"{type(self).__name__}({'-'.join(map(digest_of, weights))}{temperature})"

    def evaluator_for(self, rules: Rules) -> Evaluator:
        return self._evaluators[0]

    def model_for(self, rules: Rules) -> nn.Module:
        """The torch module that plays this setting."""
        return self.evaluator_for(rules).model

    def quickened(self) -> Self:
        """A frozen copy for rollouts, which may round its numbers more."""
        twin = copy.copy(self)
        vars(twin).update(_evaluators=[Evaluator(quick_copy(e.model)) for e in self._evaluators])
        return twin

    def _choose(self, info_states: InformationStates) -> Ints:
        actions = np.empty(len(info_states), np.int64)
        for own, scores in self._scored(info_states):
            actions[own] = scores.actions[scores.choice(self.temperature, self._random)]
        return actions

    def _chances(self, info_states: InformationStates) -> MoveChances:
        if not self.temperature:
            count = len(info_states)
            return MoveChances(np.arange(count), self._choose(info_states), np.ones(count))
        parts = [
            (own[scores.batch_index], scores.actions, scores.softmax(self.temperature))
            for own, scores in self._scored(info_states)
        ]
        return MoveChances(*map(np.concatenate, zip(*parts, strict=True)))

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, the argmax first."""
        self._check_view(view)
        ((_, scores),) = self._scored(InformationStates.of_views([view]), every_legal=True)
        order = np.argsort(-scores.logits, kind="stable")
        return dict(zip(scores.actions[order].tolist(), scores.values[order].tolist(), strict=True))

    def _scored(
        self, info_states: InformationStates, every_legal: bool = False
    ) -> Iterator[tuple[Ints, ActionScores]]:
        """For each model, the positions that it plays, and their moves."""
        (evaluator,) = self._evaluators
        with evaluating(evaluator.model):
            scores = evaluator(info_states, every_legal)
        yield np.arange(len(info_states)), scores.settled()


class PretrainedAgent(NetworkAgent):
    """Gives each game to its own one of a generation's networks, in the order of their files."""

    def __init__(
        self, models: Sequence[nn.Module], temperature: float = 0.0, seed: int | None = None
    ) -> None:
        super().__init__(models[0], temperature, seed)
        self._evaluators = [*map(Evaluator, models)]

    def evaluator_for(self, rules: Rules) -> Evaluator:
        return self._evaluators[pretrained.file_number(rules)]

    def _scored(
        self, info_states: InformationStates, every_legal: bool = False
    ) -> Iterator[tuple[Ints, ActionScores]]:
        numbers = pretrained.file_numbers(info_states.views)
        for number in sorted(set(numbers.tolist())):
            own = np.flatnonzero(numbers == number)
            yield own, self._evaluators[number](info_states.take(own), every_legal).settled()


def for_rollouts(agent: Agent) -> Agent:
    return agent.quickened() if isinstance(agent, NetworkAgent) else agent


def save(module: nn.Module | NetworkAgent, path: PathLike) -> None:
    """Write a model, or a network agent's, as a checkpoint. It replaces a file that is there."""
    if isinstance(module, Agent) and type(module) is not NetworkAgent:
        raise Red7Error(
            f"a checkpoint holds one network, and a {type(module).__name__} is more or less than "
            "that: save a module, such as agent.model_for(rules)"
        )
    model = module.model_for(Rules()) if isinstance(module, NetworkAgent) else module
    if not is_finite(checked_evaluator(model).model):
        raise Red7Error("the model's weights are not finite")
    save_checkpoint(user_path(path), checkpoint_of(model))
