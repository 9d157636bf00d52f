"""Other people's policies as agents."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from red7_agents.agent import Agent, BatchAgent
from red7_env import OBSERVATION_SIZE, IllegalActionError, Red7Error
from red7_env.engine.state import ACTIONS, MAX_LEGAL, Floats, Ints, States
from red7_env.engine.stepping import survey_games
from red7_env.errors import quote
from red7_env.masks import Mask, SplitMove

Policy = Callable[[Floats, Mask], Any]


class PolicyAgent(BatchAgent):
    """An agent from `policy(observation, mask) -> action`, where the mask is boolean.

    With `batched`, the policy takes a row for each game and returns an action for each. With
    `card_by_card`, it chooses as it did under the `CardByCard` wrapper.
    """

    def __init__(
        self, policy: Policy, *, batched: bool = False, card_by_card: bool = False
    ) -> None:
        if not callable(policy):
            raise Red7Error(f"a policy is a function of observation and mask, not {quote(policy)}")
        super().__init__()
        self._policy = policy
        self._batched = batched
        self._card_by_card = card_by_card

    def _choose(self, views: States) -> Ints:
        observations, masks = _inputs(views)
        if not self._card_by_card:
            return self._ask(observations, masks)
        actions = np.empty(len(views), np.int64)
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


def _inputs(views: States) -> tuple[Floats, Mask]:
    size = len(views)
    observations = np.empty((size, OBSERVATION_SIZE), np.float32)
    legal = np.empty((size, MAX_LEGAL), np.int64)
    survey_games(views, observations, legal, np.empty(size, np.int64), np.empty(size, np.int64))
    masks = np.zeros((size, ACTIONS), np.bool_)
    masks[np.nonzero(legal >= 0)[0], legal[legal >= 0]] = True
    return observations, masks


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
    found = _imported(name)
    if not isinstance(found, Agent) and not _is_policy(found) and callable(found):
        arguments = {"seed": seed} if _accepts(found, seed=seed) else {}
        if _accepts(found, **arguments):
            try:
                found = found(**arguments)
            except Exception as error:
                raise Red7Error(f"cannot make agent {name!r}: {_described(error)}") from error
    if isinstance(found, Agent):
        return found
    if _is_policy(found):
        return PolicyAgent(found)
    raise Red7Error(
        f"{name!r} gives {quote(found)}, but must be an Agent, a function of observation and "
        "mask, or a class or function that makes one from no arguments"
    )


def _imported(name: str) -> Any:
    module_name, _, attribute = (part.strip() for part in name.partition(":"))
    words = [*module_name.split("."), *attribute.split(".")]
    if not all(word.isidentifier() for word in words) or module_name.endswith(".py"):
        raise Red7Error(
            f"{quote(name)} is not of the form package.module:name "
            "(for `agent` in bots/mine.py, write bots.mine:agent)"
        )
    # The current directory goes first, as under `python -m`, and afterwards last, where the
    # module's later imports find it and ours cannot be shadowed.
    here = str(Path.cwd())
    sys.path.insert(0, here)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise Red7Error(f"cannot import {module_name!r}: {_described(error)}") from error
    finally:
        sys.path.remove(here)
        if here not in sys.path:
            sys.path.append(here)
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise Red7Error(f"module {module_name!r} has no {attribute!r}") from None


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


def _described(error: BaseException) -> str:
    """The error on one line, with its place in the user's code."""
    machinery = (__file__, importlib.__file__, "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if not frame.filename.startswith(machinery)][-1:]
    place = "".join(f" ({frame.filename}, line {frame.lineno})" for frame in last)
    return f"{type(error).__name__}: {error}{place}"
