"""Names that were released and have since been replaced. They all keep working."""

import functools
from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar, cast

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])

# In `red7_agents`. Stored runs name the network too.
EXPORTS = {
    "MOVE_READINGS": "BELIEF_FEATURES",
    "ReadingNetwork": "BeliefNetwork",
    "play_out": "rollout",
    "score_choices": "score_actions",
}
SETTINGS = {"judged_moves": "evaluated_actions"}
# A model's inputs, and other parameters.
KEYWORDS = {
    "choices": "scores",
    "finisher": "rollout_policy",
    "owners": "batch_index",
    "readings": "belief_features",
    "recipe": "settings",
    "table": "selection",
}
_MEMBERS = {
    "ActionScores": {
        "decisions": "info_states",
        "model": "evaluator.model",
        "owners": "batch_index",
    },
    "Batch": {"redeal": "resample"},
    "View": {"redeal": "resample"},
    "VinePPO": {"judge": "evaluate_actions"},
}


def with_old_members(cls: Class) -> Class:
    """Also a subclass that overrides a method under its old name has its effect."""
    names = _MEMBERS[cls.__name__]
    for old, new in names.items():
        setattr(cls, old, vars(cls).get(new) or property(attrgetter(new)))

    def adopt_overrides(subclass: Any, /, **keywords: Any) -> None:
        super(cls, subclass).__init_subclass__(**keywords)  # type: ignore[arg-type]
        for old, new in names.items():
            if getattr(subclass, old) is not getattr(cls, old) and new not in vars(subclass):
                setattr(subclass, new, getattr(subclass, old))

    cls.__init_subclass__ = classmethod(adopt_overrides)  # type: ignore[assignment, method-assign]
    return cls


def with_old_keywords(function: Function) -> Function:
    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **{KEYWORDS.get(k, k): v for k, v in keywords.items()})

    return cast(Function, call)
