"""Red7's agents as OpenSpiel's players."""

from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from red7_env.adapters.gymnasium.opponents import move_of, opponent_from
from red7_env.adapters.openspiel.game import Red7Game, Red7State


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """An agent, or a name for `red7_agents.load`, as a bot."""

    def __init__(self, agent: object, seed: int | None = None) -> None:
        super().__init__()
        self._agent = opponent_from(agent, seed)

    def step(self, state: Red7State) -> int:
        return move_of(self._agent, state.view(state.current_player()))

    def restart_at(self, state: Red7State) -> None:
        """An agent needs nothing but its view."""


class AgentPolicy(Policy):  # type: ignore[misc]
    """The same, as a policy for every seat."""

    def __init__(self, game: Red7Game, agent: object, seed: int | None = None) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent: Any = opponent_from(agent, seed)

    def action_probabilities(self, state: Red7State, player_id: int | None = None) -> Any:
        return self._agent.probabilities(state.view(state.current_player()))
