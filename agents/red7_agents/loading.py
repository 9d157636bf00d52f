"""From a name or a path to an agent."""

import os
from pathlib import Path

from red7_agents.agent import Agent
from red7_agents.baselines import GreedyAgent, RandomAgent
from red7_env import Red7Error
from red7_env.errors import quote

BUILT_IN = ("random", "greedy", "pimc", "ismcts", "pretrained", "expert")


def load(name: str | os.PathLike[str], seed: int | None = None) -> Agent:
    """The agent with this name, or the one in this checkpoint or run folder."""
    text = str(name).strip().lower()
    if text == "random":
        return RandomAgent(seed)
    if text == "greedy":
        return GreedyAgent(seed)
    raise Red7Error(f"unknown agent {quote(Path(name).name)}: choose from {', '.join(BUILT_IN)}")
