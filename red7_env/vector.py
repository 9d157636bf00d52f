"""Many single-seat games as one Gymnasium vector environment, stepped in compiled code."""

import warnings
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from red7_env.aec import Red7Env
from red7_env.engine.state import ACTIONS, Floats, Ints
from red7_env.errors import IllegalActionError, Red7Error, checked_seed, quote, whole_number
from red7_env.masks import Mask
from red7_env.opponents import Opponents, Pool
from red7_env.single import Info
from red7_env.tables import Tables
from red7_env.tables.kernels import Flags

# A step returns 5 kB for each environment.
MAX_ENVS = 200_000


class SingleSeatVectorEnv(VectorEnv[Floats, Any, Any]):
    """`num_envs` of `SingleSeatEnv`, with the same arguments, observations and infos."""

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 1,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        players: int = 2,
        variant: str = "basic",
        opponents: Opponents = None,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        target: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise Red7Error(
                f"render_mode must be None, 'ansi' or 'rgb_array', not {quote(render_mode)}"
            )
        model = Red7Env(players, variant, render_mode, illegal, target)
        self.rules = model.rules
        self.num_envs = whole_number(num_envs, "num_envs", 1, MAX_ENVS)
        self.render_mode = render_mode
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = model.observation_space("player_0")["observation"]
        self.single_action_space = model.action_space("player_0")
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._illegal = illegal
        self.set_opponents(opponents)
        self._tables = Tables(self.rules, self.num_envs, keep_games=render_mode is not None)
        self._all_rows = np.arange(self.num_envs)
        self._awaits_learner = False

    def set_opponents(self, opponents: Opponents) -> None:
        """Replace the pool, from each game's next episode on."""
        self._pool = Pool(opponents, self.rules, self.np_random)

    def action_masks(self) -> Mask:
        """`info["action_mask"]` as booleans."""
        self._check_started()
        return self._tables.observe(self._all_rows)[1].view(np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """Deal every game, or those of `options["reset_mask"]`."""
        rows = self._rows_to_reset(options or {})
        if seed is not None:
            super().reset(seed=checked_seed(seed))
            self._pool.seed(self.np_random)
        self._awaits_learner = False  # and it stays so if an opponent raises
        self._tables.deal(rows, self._pool, self.np_random)
        self._awaits_learner = True
        return self._observe()

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        self._check_started()
        tables = self._tables
        stale = tables.ended
        if self.autoreset_mode == AutoresetMode.DISABLED and stale.any():
            raise Red7Error(
                f"game {stale.argmax()} is over: call reset(options={{'reset_mask': terminated}})"
            )
        rows = np.flatnonzero(~stale)
        chosen = self._checked(actions, rows)
        legal = tables.is_legal(rows, chosen)
        if not legal.all():
            self._forfeit(rows[~legal], chosen[~legal])

        self._awaits_learner = False
        tables.play(rows[legal], chosen[legal])
        tables.deal(np.flatnonzero(stale), self._pool, self.np_random)
        rewards, terminated = tables.payoffs.copy(), tables.ended
        finals: Info = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and terminated.any():
            finals = self._finals(terminated)
            tables.deal(np.flatnonzero(terminated), self._pool, self.np_random)
        self._awaits_learner = True
        observations, infos = self._observe()
        return observations, rewards, terminated, np.zeros_like(terminated), infos | finals

    def render(self) -> tuple[Any, ...] | None:
        """Each table as a spectator sees it."""
        if self.render_mode is None:
            warnings.warn("render() does nothing without a render_mode", stacklevel=2)
            return None
        self._check_started()
        from red7_env.render import table_image, table_text  # Pillow loads only when needed

        games = [self._tables.games[row] for row in range(self.num_envs)]
        if self.render_mode == "ansi":
            return tuple(map(table_text, games))
        return tuple(np.array(table_image(game)) for game in games)

    def _check_started(self) -> None:
        if not self._awaits_learner:
            raise Red7Error("no episode is in progress: call reset()")

    def _rows_to_reset(self, options: Info) -> Ints:
        if options.get("position") is not None:
            raise Red7Error("to start from a position, use vectorization_mode='sync'")
        if options.get("reset_mask") is None:
            return self._all_rows
        mask = np.asarray(options["reset_mask"])
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise Red7Error(f"reset_mask must be {self.num_envs} booleans, not {quote(mask)}")
        if not mask.all():
            self._check_started()
        return np.flatnonzero(mask)

    def _checked(self, actions: ArrayLike, rows: Ints) -> Ints:
        """The actions of the games in progress. The others are ignored."""
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise Red7Error(
                f"actions must be {self.num_envs} integers, "
                f"not {given.dtype} of shape {given.shape}"
            )
        chosen = given[rows].astype(np.int64)
        for row in rows[(chosen < 0) | (chosen >= ACTIONS)]:
            raise Red7Error(f"game {row}: an action is from 0 to {ACTIONS - 1}, not {given[row]}")
        return chosen

    def _forfeit(self, rows: Ints, actions: Ints) -> None:
        try:
            self._tables.copy_of_game(rows[0]).step(actions[0])
        except IllegalActionError as error:
            if self._illegal == "raise":
                raise IllegalActionError(f"game {rows[0]}: {error}") from None
            # The text is constant, so that Python shows it once.
            warnings.warn(
                "a learner forfeits with an illegal action: apply info['action_mask'], "
                "or pass illegal='raise' to see the reason",
                stacklevel=3,
            )
        self._tables.forfeited[rows] = True
        self._tables.payoffs[rows] = -1 / (self.rules.players - 1)

    def _observe(self) -> tuple[Floats, Info]:
        observations, masks = self._tables.observe(self._all_rows)
        return observations, self._infos(masks, np.ones(self.num_envs, np.bool_))

    def _finals(self, ended: Flags) -> Info:
        """The last observations and infos, laid out as Gymnasium's own vector envs do."""
        rows = np.flatnonzero(ended)
        observations, last_masks = self._tables.observe(rows)
        final_observations = np.full(self.num_envs, None, object)
        final_observations[rows] = np.fromiter(observations, object, len(rows))
        masks = np.zeros((self.num_envs, ACTIONS), np.int8)
        masks[rows] = last_masks
        return {
            "final_obs": final_observations,
            "_final_obs": ended.copy(),
            "final_info": self._infos(masks, ended),
            "_final_info": ended.copy(),
        }

    def _infos(self, masks: NDArray[np.int8], present: Flags) -> Info:
        tables = self._tables
        infos = {
            "action_mask": masks,
            "seat": tables.seats * present,
            "redeals": tables.redeals * present,
            "illegal_action": tables.forfeited.astype(np.int64),
        }
        return infos | {f"_{key}": present.copy() for key in infos}


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(repr(known.value) for known in AutoresetMode)
        raise Red7Error(f"autoreset_mode must be one of {names}, not {quote(mode)}") from None
