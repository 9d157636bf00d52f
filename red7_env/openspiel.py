"""Importing this module registers the OpenSpiel game `python_red7`. It needs `open_spiel`."""

import pyspiel

from red7_env.adapters.openspiel.game import GAME_TYPE, Red7Game, Red7State
from red7_env.adapters.openspiel.players import AgentBot, AgentPolicy

__all__ = ["AgentBot", "AgentPolicy", "Red7Game", "Red7State"]

pyspiel.register_game(GAME_TYPE, Red7Game)
