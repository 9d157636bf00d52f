"""Other people's policies as agents."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from red7_agents.agent import Agent
from red7_agents.features.information_states import InformationStates
from red7_agents.imports import described, imported
from red7_agents.players.base import BatchedAgent
from red7_env import IllegalActionError, Red7Error
from red7_env.adapters.split_move import Mask, SplitMove
from red7_env.engine import ACTIONS, Floats, Ints
from red7_env.errors import quote

Policy = Callable[[Floats, Mask], Any]


class PolicyAgent(BatchedAgent):
    """An agent from `policy(observation, mask) -> action`, where the mask is boolean.

    With `batched`, the policy takes a row for each game and returns an action for each. The other
    keywords give it what it was trained on: the `CardByCard` or `MoveFeatures` wrapper's inputs
    and actions, or information states.
    """

    reads_seat = False

    def __init__(
        self,
        policy: Policy,
        *,
        batched: bool = False,
        card_by_card: bool = False,
        move_features: bool = False,
        information_state: bool = False,
    ) -> None:
        if not callable(policy):
            raise Red7Error(f"a policy is a function of observation and mask, not {quote(policy)}")
        if move_features and (card_by_card or information_state):
            raise Red7Error("move_features replaces both the observation and the actions")
        super().__init__()
        self._policy = policy
        self._batched = batched
        self._card_by_card = card_by_card
        self._move_features = move_features
        self._information_state = information_state
        if information_state:
            self.reads_seat = True

    def _choose(self, info_states: InformationStates) -> Ints:
        every = np.arange(len(info_states))
        if self._move_features:
            matrices, legal = info_states.feature_matrices()
            return legal[every, self._ask(matrices, legal >= 0)]
        observe = info_states.tensors if self._information_state else info_states.observations
        masks = np.zeros((len(info_states), ACTIONS), np.bool_)
        _, batch_index, actions = info_states.moves(every_legal=True)
        masks[batch_index, actions] = True
        return (self._ask_card_by_card if self._card_by_card else self._ask)(observe(every), masks)

    def _ask_card_by_card(self, observations: Floats, masks: Mask) -> Ints:
        actions = np.empty(len(masks), np.int64)
        unfinished = dict(enumerate(map(SplitMove, observations, masks)))
        while unfinished:
            moves = list(unfinished.items())
            choices = self._ask(
                np.stack([move.observation for _, move in moves]),
                np.stack([move.mask for _, move in moves]),
            )
            for (row, move), choice in zip(moves, choices.tolist(), strict=True):
                if (action := move.choose(choice)) is not None:
                    actions[row] = action
                    del unfinished[row]
        return actions

    def _ask(self, observations: Floats, masks: Mask) -> Ints:
        # The policy gets a copy of the masks, as they judge its answer.
        if self._batched and len(masks):
            actions = _integers(self._policy(observations, masks.copy()), len(masks))
        else:
            answers = map(self._policy, observations, masks.copy())
            actions = [_integers(answer, 1)[0] for answer in answers]
        for action, mask in zip(actions, masks, strict=True):
            if not (0 <= action < len(mask) and mask[action]):
                raise IllegalActionError(
                    f"the policy chose {action}, "
                    f"but its mask allows only {np.flatnonzero(mask).tolist()}"
                )
        return np.array(actions, np.int64)


def _integers(answer: Any, count: int) -> list[int]:
    try:
        # `tolist` fetches a tensor from any device.
        values = np.asarray(answer.tolist() if hasattr(answer, "tolist") else answer)
    except (ValueError, TypeError, RuntimeError):
        values = np.empty(0)
    if values.size != count or values.dtype.kind not in "iu":
        wanted = "an integer action" if count == 1 else f"{count} integer actions"
        raise Red7Error(f"the policy must return {wanted}, not {quote(answer)}")
    return list(values.ravel().tolist())


def import_agent(name: str, seed: int | None = None) -> Agent:
    """The agent that `package.module:name` stands for. Importing the module runs it.

    The name may be an `Agent`, a function of observation and mask, or a class or function that
    makes one of those from no arguments. A maker with a `seed` parameter is given the seed.
    """
    found = imported(name)
    if not isinstance(found, Agent) and not _is_policy(found) and callable(found):
        arguments = {"seed": seed} if _accepts(found, seed=seed) else {}
        if _accepts(found, **arguments):
            try:
                found = found(**arguments)
            except Exception as error:
                raise Red7Error(f"cannot make agent {name!r}: {described(error)}") from error
    if isinstance(found, Agent):
        return found
    if _is_policy(found):
        return PolicyAgent(found)
    raise Red7Error(
        f"{name!r} gives {quote(found)}, but must be an Agent, a function of observation and "
        "mask, or a class or function that makes one from no arguments: wrap another library's "
        "model in red7_agents.PolicyAgent"
    )


def _is_policy(candidate: Any) -> bool:
    if inspect.isclass(candidate) or _accepts(candidate, seed=0) or _accepts(candidate):
        return False
    return _accepts(candidate, "observation", "mask")


def _accepts(function: Any, *arguments: object, **keywords: object) -> bool:
    # A torch module's own signature takes anything.
    function = function if inspect.isclass(function) else getattr(function, "forward", function)
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except (TypeError, ValueError):
        return False
    return True
