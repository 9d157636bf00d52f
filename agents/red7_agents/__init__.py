"""Red7 players, and the trainer that makes them.

The names in `__all__` are the public interface. Submodules are internal unless the docs name them.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from red7_agents.agent import Agent
from red7_agents.evaluation.arena import evaluate
from red7_agents.features.belief_features import BELIEF_FEATURES
from red7_agents.features.lookahead_features import LOOKAHEAD_FEATURES
from red7_agents.features.names import MOVE_FEATURES
from red7_agents.players.endpoint import EndpointError
from red7_agents.players.mixture import Mixture
from red7_agents.players.policy import PolicyAgent
from red7_agents.players.text import TextAgent
from red7_agents.registry import load
from red7_agents.result import Result
from red7_agents.small_games.action_values import action_values
from red7_agents.small_games.exact import Exploitability, exploitability
from red7_agents.wrappers import move_features

if TYPE_CHECKING:
    from red7_agents.algorithms.base import Algorithm, bounded
    from red7_agents.algorithms.ppo import PPO
    from red7_agents.algorithms.vine_ppo import VinePPO
    from red7_agents.evaluation.curves import plot_runs
    from red7_agents.models.evaluator import Evaluator, score_actions
    from red7_agents.models.network import BeliefNetwork, LookaheadNetwork, MoveNetwork
    from red7_agents.players.network import NetworkAgent, save
    from red7_agents.players.rollout import rollout
    from red7_agents.players.search import SearchAgent
    from red7_agents.training.best_response import best_response
    from red7_agents.training.train import train

# These need torch or matplotlib, which take seconds to import, so each loads at its first use.
_LATER = {
    "Algorithm": "algorithms.base",
    "BeliefNetwork": "models.network",
    "LookaheadNetwork": "models.network",
    "Evaluator": "models.evaluator",
    "MoveNetwork": "models.network",
    "NetworkAgent": "players.network",
    "PPO": "algorithms.ppo",
    "SearchAgent": "players.search",
    "VinePPO": "algorithms.vine_ppo",
    "best_response": "training.best_response",
    "bounded": "algorithms.base",
    "plot_runs": "evaluation.curves",
    "rollout": "players.rollout",
    "save": "players.network",
    "score_actions": "models.evaluator",
    "train": "training.train",
}

__all__ = [
    "BELIEF_FEATURES",
    "LOOKAHEAD_FEATURES",
    "MOVE_FEATURES",
    "PPO",
    "Agent",
    "Algorithm",
    "BeliefNetwork",
    "EndpointError",
    "Evaluator",
    "Exploitability",
    "LookaheadNetwork",
    "Mixture",
    "MoveNetwork",
    "NetworkAgent",
    "PolicyAgent",
    "Result",
    "SearchAgent",
    "TextAgent",
    "VinePPO",
    "action_values",
    "best_response",
    "bounded",
    "evaluate",
    "exploitability",
    "load",
    "move_features",
    "plot_runs",
    "rollout",
    "save",
    "score_actions",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_LATER[name]}:{name}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
