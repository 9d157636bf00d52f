"""Red7 players: baselines, search and trained networks.

The names in `__all__` are the public interface. Submodules are internal.
"""

from red7_agents.agent import Agent
from red7_agents.evaluation.arena import evaluate
from red7_agents.evaluation.result import Result
from red7_agents.loading import load
from red7_agents.policy import PolicyAgent

__all__ = ["Agent", "PolicyAgent", "Result", "evaluate", "load"]
