"""Stand-ins that keep these tests quick, and independent of the trained weights."""

from red7_agents import Agent
from red7_agents.play.coach import Coach
from red7_agents.play.table import Player, Table
from red7_env import action_to_text
from tests.reference import FOLD


def thrifty_chances(view):
    """Likes a palette card best, then a discard, then both."""

    def chance(action):
        text = action_to_text(action)
        kind = 0.0 if action == FOLD else 0.3 if "," in text else 0.5 if "canvas" in text else 0.6
        return kind + action % 11 / 100

    ranked = sorted(view.legal_actions(), key=chance, reverse=True)
    return {action: chance(action) for action in ranked}


COACH = Coach(thrifty_chances)


class ScaledChances:
    scale = 1

    def __call__(self, view):
        return {action: chance * self.scale for action, chance in thrifty_chances(view).items()}


class Scripted(Agent):
    """An agent that makes the given moves."""

    def __init__(self, *actions):
        self._actions = iter(actions)

    def act(self, view):
        return next(self._actions)


def table_at(game, *agents):
    """A table whose game stands at a chosen position."""
    return Table(game, [Player("You", None), *(Player("rival", agent) for agent in agents)])
