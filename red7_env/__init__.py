"""The card game Red7 as a reinforcement-learning environment.

The names in `__all__` are the public interface. Submodules are internal.
"""

from types import MappingProxyType

from red7_env.actions import action_to_text, text_to_action
from red7_env.batch import Batch
from red7_env.engine.encoding import OBSERVATION_SIZE
from red7_env.engine.encoding import SLICES as _SLICES
from red7_env.errors import IllegalActionError, Red7Error
from red7_env.game import Game
from red7_env.rules import Rules, leader, matching
from red7_env.view import View

OBSERVATION_SLICES = MappingProxyType(_SLICES)

__all__ = [
    "OBSERVATION_SIZE",
    "OBSERVATION_SLICES",
    "Batch",
    "Game",
    "IllegalActionError",
    "Red7Error",
    "Rules",
    "View",
    "action_to_text",
    "leader",
    "matching",
    "text_to_action",
]
