"""Red7 players, and the trainer that makes them.

The names in `__all__` are the public interface. Submodules are internal unless the docs name them.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from red7_agents.agent import Agent
from red7_agents.evaluation.arena import evaluate
from red7_agents.evaluation.exact import Exploitability, exploitability
from red7_agents.evaluation.result import Result
from red7_agents.models.beliefs.readings import MOVE_READINGS
from red7_agents.models.features.names import MOVE_FEATURES
from red7_agents.players.policy import PolicyAgent
from red7_agents.registry import load
from red7_agents.wrappers import move_features

if TYPE_CHECKING:
    from red7_agents.algorithms.base import Algorithm
    from red7_agents.algorithms.ppo import PPO
    from red7_agents.algorithms.vine_ppo import VinePPO
    from red7_agents.evaluation.curves import plot_runs
    from red7_agents.models.inference import score_choices
    from red7_agents.models.network import MoveNetwork, ReadingNetwork
    from red7_agents.players.playouts import play_out
    from red7_agents.training import train

# These need torch or matplotlib, which take seconds to import, so each loads at its first use.
_LATER = {
    "Algorithm": "algorithms.base",
    "MoveNetwork": "models.network",
    "PPO": "algorithms.ppo",
    "ReadingNetwork": "models.network",
    "VinePPO": "algorithms.vine_ppo",
    "play_out": "players.playouts",
    "plot_runs": "evaluation.curves",
    "score_choices": "models.inference",
    "train": "training",
}

__all__ = [
    "MOVE_FEATURES",
    "MOVE_READINGS",
    "PPO",
    "Agent",
    "Algorithm",
    "Exploitability",
    "MoveNetwork",
    "PolicyAgent",
    "ReadingNetwork",
    "Result",
    "VinePPO",
    "evaluate",
    "exploitability",
    "load",
    "move_features",
    "play_out",
    "plot_runs",
    "score_choices",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_LATER[name]}:{name}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
