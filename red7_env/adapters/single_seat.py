"""One seat of the game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from red7_env.adapters.aec import Red7Env
from red7_env.adapters.opponents import (
    LEARNER,
    Opponent,
    Opponents,
    Pool,
    move_of,
    name_of,
)
from red7_env.adapters.split_move import Mask
from red7_env.engine import ACTIONS, FOLD, SEED_MASK, Floats
from red7_env.errors import ForfeitError, Red7Error, checked_seed, within
from red7_env.game import Game

Info = dict[str, Any]


class SingleSeatEnv(gymnasium.Env[Floats, Any]):
    """A learner in a random seat. The opponents move within `reset` and `step`.

    `opponents` is an agent, a name for `red7_agents.load`, a list of them to draw from, or a
    dictionary of them with weights. The other `options` are those of `red7_env.env`.
    """

    metadata = {"render_modes": ["human", "ansi", "rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        players: int = 2,
        variant: str = "basic",
        opponents: Opponents = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._aec = Red7Env(players, variant, render_mode, **options)
        self.rules = self._aec.rules
        self.render_mode = render_mode
        self.observation_space = self._aec.observation_space("player_0")["observation"]
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.set_opponents(opponents)
        self._seated: list[Opponent] = []
        self._drawn = np.zeros(self.rules.players, np.int64)
        self._seat = self._redeals = 0
        self._learner = self._aec.possible_agents[self._seat]
        self._awaits_learner = False

    @property
    def game(self) -> Game:
        """The episode's game, for its views and positions. Move with the environment's `step`."""
        return self._aec.game

    def set_opponents(self, opponents: Opponents) -> None:
        """Replace the pool, from the next episode on."""
        self._pool = Pool(opponents, self.rules, self.np_random)

    def action_masks(self) -> Mask:
        """`info["action_mask"]` as booleans, under the name that sb3-contrib calls."""
        mask: Mask = self._observe()[1]["action_mask"].astype(np.bool_)
        return mask

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Deal until the learner gets a move, or seat it as the mover of `options["position"]`."""
        if seed is not None:
            super().reset(seed=checked_seed(seed))
        self._pool = self._pool.following(self.np_random)
        self._awaits_learner = False
        self._redeals = -1
        while not self._awaits_learner:
            self._redeals += 1
            self._deal(options)
            self._play_opponents()
        return self._observe()

    def step(self, action: int) -> tuple[Floats, float, bool, bool, Info]:
        if not self._awaits_learner:
            raise Red7Error("no episode is in progress: call reset()")
        self._aec.step(action)
        self._play_opponents()
        observation, info = self._observe()
        reward, ended = self._aec.rewards[self._learner], not self._awaits_learner
        return observation, reward, ended, False, info

    def render(self) -> Any:
        """The table as a spectator sees it, with every hand face up."""
        return self._aec.render()

    def _deal(self, options: Info | None) -> None:
        players, agents, random = self.rules.players, self._pool.agents, self.np_random
        self._drawn = self._pool.draw(players)
        self._seated = [agents[place] for place in self._drawn.tolist()]
        self._seat = int(random.integers(players))
        self._aec.reset(int(random.integers(SEED_MASK)), options)
        if options and options.get("position") is not None:
            self._seat = self.game.to_move
        self._drawn[self._seat], self._learner = LEARNER, self._aec.possible_agents[self._seat]

    def _play_opponents(self) -> None:
        self._awaits_learner = False  # and it stays so if an opponent raises
        aec, game, learner = self._aec, self.game, self._learner
        while not aec.terminations[learner] and (seat := game.to_move) != self._seat:
            agent = self._seated[seat]
            try:
                action = move_of(agent, game.view(seat))
                if action not in game.legal_actions():
                    game.step(action)  # this raises with the reason, where `aec` might forfeit
            except ForfeitError:
                aec.forfeit()
            except Red7Error:
                with within(name_of(agent)):  # around each move, it would slow the step
                    raise
            else:
                aec.step(action)
        self._awaits_learner = not aec.terminations[learner]

    def _observe(self) -> tuple[Floats, Info]:
        seen, info = self._aec.observe(self._learner), self._aec.infos[self._learner]
        if self._aec.terminations[self._learner]:
            # Libraries take a softmax or a maximum over the last mask too, so it is not empty.
            seen["action_mask"][FOLD] = 1
        return seen["observation"], {
            "action_mask": seen["action_mask"],
            "seat": self._seat,
            "opponents": self._drawn.copy(),
            "redeals": self._redeals,
            "illegal_action": info["illegal_action"],
            "scores": np.array(info["scores"]),
        }
