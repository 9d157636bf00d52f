"""The opponents that a newcomer chooses from. `benchmarks/rungs.py` measures them."""

from red7_agents.agent import Agent
from red7_agents.registry import load
from red7_env import Rules

MEDIUM = "casual"
RUNGS = {
    "random": "Very easy",
    "greedy": "Easy",
    MEDIUM: "Medium",
    "pretrained": "Hard",
    "expert": "Hardest",
}


def medium_agent(rules: Rules, seed: int) -> Agent:
    """About halfway between its neighbours. In a match, `greedy` is much further behind."""
    return load("pretrained", seed, temperature=2.5 if rules.scoring else 1.1)
