"""The game as a PettingZoo environment, in which the players take turns."""

import functools
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from red7_env.adapters.forfeit import forfeit_payoffs, warn_of_forfeit
from red7_env.adapters.shortcuts import ActionSpace, QuickOrderEnforcingWrapper
from red7_env.engine import (
    ACTIONS,
    GLOBAL_STATE_SIZE,
    INFORMATION_STATE_SIZE,
    NEXT_GAME_STREAM,
    OBSERVATION_SIZE,
    Floats,
    derive,
)
from red7_env.errors import IllegalActionError, Red7Error, checked_seed, quote, true_or_false
from red7_env.game import Game
from red7_env.rules import Rules


def checked_options(options: object) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise Red7Error(f"options must be a dictionary, not {quote(options)}")
    return options or {}


class Red7Env(AECEnv):  # type: ignore[misc]
    """An episode is a round, or a match under `scoring`. Everyone terminates on its last step.

    An illegal action forfeits the episode, or raises if `illegal` is "raise".
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "red7_v0",
        "render_modes": ["human", "ansi", "rgb_array"],
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        players: int = 2,
        variant: str = "basic",
        render_mode: str | None = None,
        illegal: str = "forfeit",
        target: int | None = None,
        information_state: bool = False,
        *,
        colours: int | None = None,
        numbers: int | None = None,
        hand_size: int | None = None,
    ) -> None:
        super().__init__()
        self.rules = Rules.from_variant(
            variant, players, target, colours=colours, numbers=numbers, hand_size=hand_size
        )
        if render_mode not in (None, *self.metadata["render_modes"]):
            modes = ", ".join(map(repr, self.metadata["render_modes"]))
            raise Red7Error(f"render_mode must be {modes} or None, not {quote(render_mode)}")
        if illegal not in ("forfeit", "raise"):
            raise Red7Error(f"illegal must be 'forfeit' or 'raise', not {quote(illegal)}")
        self.render_mode = render_mode
        self.information_state = true_or_false(information_state, "information_state")
        size = INFORMATION_STATE_SIZE if information_state else OBSERVATION_SIZE
        self.illegal = illegal
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        # A space holds a random generator, so each agent has its own.
        self.action_spaces = {agent: ActionSpace() for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = spaces.Box(0, 1, (GLOBAL_STATE_SIZE,), np.float32)
        # Copying a dictionary is several times as quick as building it.
        self._zeros = dict.fromkeys(self._seats, 0.0)
        self._none_done = dict.fromkeys(self._seats, False)
        self._next_seed = checked_seed(None)
        self._game: Game | None = None
        self._ended = False

    @property
    def game(self) -> Game:
        """The episode's game, for its views and positions. Move with the environment's `step`."""
        if self._game is None:
            raise Red7Error("there is no game yet: call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deal `Game(rules, seed)`, or start from `options["position"]`.

        Without a seed, the next game of the last seed's series is dealt.
        """
        seed = self._next_seed if seed is None else checked_seed(seed)
        position = None if options is None else checked_options(options).get("position")
        self._game = Game(self.rules, seed) if position is None else self._game_at(position, seed)
        self._next_seed = derive(seed, NEXT_GAME_STREAM)
        self._ended = False
        agents = self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._zeros.copy(), self._zeros.copy()
        self.terminations, self.truncations = self._none_done.copy(), self._none_done.copy()
        self._inform()
        self.agent_selection = agents[self._game.to_move]
        if self.render_mode == "human":
            self.render()

    def _game_at(self, position: Any, seed: int) -> Game:
        if isinstance(position, Mapping) and position.get("seed") is None:
            position = {**position, "seed": seed}  # it deals the later rounds
        game = Game.from_position(self.rules, position)
        if game.over:
            raise Red7Error("position: the game is over, so no episode can start there")
        return game

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        game, seat = self._game or self.game, self._seats.get(agent)
        if seat is None:
            raise Red7Error(f"{quote(agent)} is not one of {', '.join(self.possible_agents)}")
        observation, mask = game.observe(seat)
        if self._ended and not game.over:
            mask[:] = 0
        if self.information_state:
            observation = game.view(seat).information_state()
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Floats:
        """The whole table, hidden cards included: for a central critic, never for a policy."""
        return self.game.state()

    def step(self, action: int | None) -> None:
        game = self._game or self.game
        agent = self.agent_selection
        if self._ended or self.truncations[agent] or self.terminations[agent]:  # as a wrapper may
            self._retire_agent(action)
            return
        try:
            game.step(action)  # type: ignore[arg-type]  # it refuses None
        except IllegalActionError as error:
            if self.illegal == "raise":
                raise
            self._forfeit(error)
        else:
            self.agent_selection = self.possible_agents[game.to_move]
            if self.rules.scoring and (game.over or game.rounds != self._informed_rounds):
                self._inform()
            if game.over:
                self._end(game.payoffs)
        if self.render_mode == "human":
            self.render()

    def _retire_agent(self, action: int | None) -> None:
        if action is not None or not self.agents:
            raise Red7Error("the episode is over: step(None) once for each agent, or reset()")
        # As `_was_dead_step`, but quicker. Once one agent has gone, the game cannot go on.
        if not self._ended:
            self._ended = True
            self.truncations = {agent: not done for agent, done in self.terminations.items()}
        agent = self.agent_selection
        self.agents.remove(agent)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self._cumulative_rewards[agent]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if self.agents:
            self.agent_selection = self.agents[0]

    def _forfeit(self, error: IllegalActionError) -> None:
        warn_of_forfeit(self, self.agent_selection, error)
        self.forfeit()

    def forfeit(self) -> None:
        """End the episode as the mover's loss."""
        offender = self.agent_selection
        self._inform(offender)
        self._end(forfeit_payoffs(self.game.view(self._seats[offender])))

    def _inform(self, offender: str | None = None) -> None:
        game, self._informed_rounds = self.game, self.game.rounds
        scores = (*game.scores,) if self.rules.scoring else (0,) * self.rules.players
        self.infos = {
            agent: {"illegal_action": int(agent == offender), "scores": scores[n:] + scores[:n]}
            for agent, n in self._seats.items()
        }

    def _end(self, payoffs: list[float]) -> None:
        self._ended = True
        self.rewards = dict(zip(self.agents, payoffs, strict=True))
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, True)

    def render(self) -> str | NDArray[np.uint8] | None:
        """The table as a spectator sees it, with every hand face up."""
        if self.render_mode is None:
            warnings.warn("render() does nothing without a render_mode", stacklevel=2)
            return None
        from red7_env.render import table_image, table_text  # Pillow loads only when needed

        if self.render_mode == "rgb_array":
            return np.array(table_image(self.game))
        if self.render_mode == "ansi":
            return table_text(self.game)
        print(table_text(self.game), end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""


raw_env = Red7Env


@functools.wraps(Red7Env, assigned=(), updated=())  # for its signature
def env(*arguments: Any, **options: Any) -> AECEnv:
    """`raw_env`, with PettingZoo's check that `reset` comes first."""
    return QuickOrderEnforcingWrapper(Red7Env(*arguments, **options))
