"""The card game Red7 as a reinforcement-learning environment.

The names in `__all__` are the public interface. Submodules are internal unless the docs name them.
"""

from types import MappingProxyType

import gymnasium
import pettingzoo

from red7_env import engine
from red7_env.adapters.aec import env, raw_env
from red7_env.adapters.text_env import text_env
from red7_env.batch import Batch
from red7_env.engine import INFORMATION_STATE_SIZE, MOVE_FIELDS, OBSERVATION_SIZE
from red7_env.errors import ForfeitError, IllegalActionError, Red7Error
from red7_env.game import Game
from red7_env.notation.actions import action_to_text, text_to_action
from red7_env.notation.cards import leader, matching
from red7_env.record import Record
from red7_env.rules import Rules
from red7_env.text.prompts import PROMPT_VERSION, prompt
from red7_env.text.replies import read_reply
from red7_env.view import View

OBSERVATION_SLICES = MappingProxyType(engine.SLICES)
INFORMATION_STATE_SLICES = MappingProxyType(engine.INFORMATION_STATE_SLICES)
STATE_SLICES = MappingProxyType(engine.STATE_SLICES)

gymnasium.register(
    "red7/Red7-v0",
    entry_point="red7_env.adapters.single_seat:SingleSeatEnv",
    vector_entry_point="red7_env.adapters.vector:SingleSeatVectorEnv",
)
if hasattr(pettingzoo, "register"):  # AgileRL pins a release without a registry
    pettingzoo.register("aec", "red7/red7-v0", entry_point="red7_env:env")

__all__ = [
    "INFORMATION_STATE_SIZE",
    "INFORMATION_STATE_SLICES",
    "MOVE_FIELDS",
    "OBSERVATION_SIZE",
    "OBSERVATION_SLICES",
    "PROMPT_VERSION",
    "STATE_SLICES",
    "Batch",
    "ForfeitError",
    "Game",
    "IllegalActionError",
    "Record",
    "Red7Error",
    "Rules",
    "View",
    "action_to_text",
    "env",
    "leader",
    "matching",
    "prompt",
    "raw_env",
    "read_reply",
    "text_env",
    "text_to_action",
]
