"""Many single-seat games as one Gymnasium vector environment, stepped in compiled code."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from red7_env.adapters.aec import Red7Env, checked_options
from red7_env.adapters.opponents import Opponents, Pool
from red7_env.adapters.seating import Seating
from red7_env.adapters.single_seat import Info
from red7_env.adapters.split_move import Mask
from red7_env.batch import Batch
from red7_env.engine import ACTIONS, FOLD, Flags, Floats, Ints
from red7_env.errors import IllegalActionError, Red7Error, checked_seed, quote, whole_number
from red7_env.indices import integers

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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise Red7Error(
                f"render_mode must be None, 'ansi' or 'rgb_array', not {quote(render_mode)}"
            )
        model = Red7Env(players, variant, render_mode, **options)
        self.rules = model.rules
        self.num_envs = whole_number(num_envs, "num_envs", 1, MAX_ENVS)
        self.render_mode = render_mode
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = model.observation_space("player_0")["observation"]
        self.single_action_space = Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._illegal = model.illegal
        self._observe_seats = Batch.information_states if model.information_state else Batch.observe
        self.max_episode_steps = None
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to set no limit
            self.max_episode_steps = whole_number(max_episode_steps, "max_episode_steps", 1, 2**62)
        self._steps = np.zeros(self.num_envs, np.int64)
        # Games that were seeded one by one have their own chance, and their own opponents.
        self._own_pools: dict[int, Pool] = {}
        self.set_opponents(opponents)
        self._seating = Seating(self.rules, self.num_envs)
        self._all_rows = np.arange(self.num_envs)
        self._awaits_learner = False

    @property
    def batch(self) -> Batch:
        """The games, for their views and states. Move with the environment's `step`."""
        return self._seating.batch

    def set_opponents(self, opponents: Opponents) -> None:
        """Replace the pool, from each game's next episode on."""
        self._pool = Pool(opponents, self.rules, self.np_random)
        self._own_pools = {
            row: self._pool.following(own.random) for row, own in self._own_pools.items()
        }

    def action_masks(self) -> Mask:
        """`info["action_mask"]` as booleans."""
        self._check_started()
        return self._masks(self._all_rows).view(np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """Deal every game, or those of `options["reset_mask"]`."""
        rows = self._rows_to_reset(checked_options(options))
        if isinstance(seed, Sequence) or getattr(seed, "ndim", False):
            self._seed_each(rows, seed)
        elif seed is not None:
            super().reset(seed=checked_seed(seed))
            self._own_pools.clear()
        self._awaits_learner = False  # and it stays so if an opponent raises
        self._deal(rows)
        self._awaits_learner = True
        return self._observe()

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        self._check_started()
        seating = self._seating
        stale = seating.ended | self._truncated()
        if self.autoreset_mode == AutoresetMode.DISABLED and stale.any():
            raise Red7Error(
                f"game {stale.argmax()} is over: call reset(options={{'reset_mask': terminated}})"
            )
        rows = np.flatnonzero(~stale)
        chosen = self._checked(actions, rows)
        try:
            seating.play(rows, chosen)
        except IllegalActionError:
            if self._illegal == "raise":
                raise
            rows = self._forfeit(rows, chosen)

        self._awaits_learner = False
        self._steps += 1
        seating.play_opponents(rows)
        self._deal(np.flatnonzero(stale))
        rewards, terminated = seating.payoffs, seating.ended
        truncated = self._truncated()
        finals: Info = {}
        if (
            self.autoreset_mode == AutoresetMode.SAME_STEP
            and (done := terminated | truncated).any()
        ):
            finals = self._finals(done)
            self._deal(np.flatnonzero(done))
        self._awaits_learner = True
        observations, infos = self._observe()
        return observations, rewards, terminated, truncated, infos | finals

    def render(self) -> tuple[Any, ...] | None:
        """Each table as a spectator sees it."""
        if self.render_mode is None:
            warnings.warn("render() does nothing without a render_mode", stacklevel=2)
            return None
        self._check_started()
        from red7_env.render import table_image, table_text  # Pillow loads only when needed

        games = map(self.batch.game, range(self.num_envs))
        if self.render_mode == "ansi":
            return tuple(map(table_text, games))
        return tuple(np.array(table_image(game)) for game in games)

    def _check_started(self) -> None:
        if not self._awaits_learner:
            raise Red7Error("no episode is in progress: call reset()")

    def _truncated(self) -> Flags:
        return self._steps >= (self.max_episode_steps or np.inf)

    def _seed_each(self, rows: Ints, seeds: Any) -> None:
        if len(seeds) != self.num_envs:
            raise Red7Error(f"a list of seeds needs {self.num_envs} entries, not {len(seeds)}")
        given = {row: checked_seed(seeds[row]) for row in rows.tolist() if seeds[row] is not None}
        for row, seed in given.items():
            self._own_pools[row] = self._pool.following(np.random.default_rng(seed))

    def _deal(self, rows: Ints) -> None:
        self._steps[rows] = 0
        if self._own_pools:
            own = np.isin(rows, list(self._own_pools))
            for row in rows[own].tolist():
                self._seating.deal(np.array([row]), self._own_pools[row])
            rows = rows[~own]
        self._pool = self._pool.following(self.np_random)
        self._seating.deal(rows, self._pool)

    def _rows_to_reset(self, options: Mapping[str, Any]) -> Ints:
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
        given = integers(actions, self.num_envs, "actions")
        chosen = given[rows].astype(np.int64)
        for row in rows[(chosen < 0) | (chosen >= ACTIONS)]:
            raise Red7Error(f"game {row}: an action is from 0 to {ACTIONS - 1}, not {given[row]}")
        return chosen

    def _forfeit(self, rows: Ints, actions: Ints) -> Ints:
        """End the games whose actions are illegal, and play the others. Returns their rows."""
        # The text is constant, so that Python shows it once.
        warnings.warn(
            "a learner forfeits with an illegal action: apply info['action_mask'], "
            "or pass illegal='raise' to see the reason",
            stacklevel=3,
        )
        legal: Flags = (self.batch.legal[rows] == actions[:, None]).any(1)
        self._seating.forfeit(rows[~legal])
        self._seating.play(rows[legal], actions[legal])
        return rows[legal]

    def _observe(self) -> tuple[Floats, Info]:
        observations, masks = self._observations(self._all_rows), self._masks(self._all_rows)
        return observations, self._infos(masks, np.ones(self.num_envs, np.bool_))

    def _observations(self, rows: Ints) -> Floats:
        return self._observe_seats(self.batch, rows, self._seating.seats[rows])

    def _masks(self, rows: Ints) -> NDArray[np.int8]:
        masks, ended = self.batch.action_masks(rows), self._seating.ended[rows]
        masks[self._seating.forfeited[rows]] = 0
        masks[ended, FOLD] = 1
        return masks

    def _finals(self, ended: Flags) -> Info:
        """The last observations and infos, laid out as Gymnasium's own vector envs do."""
        rows = np.flatnonzero(ended)
        final_observations = np.full(self.num_envs, None, object)
        final_observations[rows] = np.fromiter(self._observations(rows), object, len(rows))
        masks = np.zeros((self.num_envs, ACTIONS), np.int8)
        masks[rows] = self._masks(rows)
        return {
            "final_obs": final_observations,
            "_final_obs": ended.copy(),
            "final_info": self._infos(masks, ended),
            "_final_info": ended.copy(),
        }

    def _infos(self, masks: NDArray[np.int8], present: Flags) -> Info:
        seating = self._seating
        infos = {
            "action_mask": masks,
            "seat": seating.seats * present,
            "opponents": seating.drawn * present[:, None],
            "redeals": seating.redeals * present,
            "illegal_action": seating.forfeited.astype(np.int64),
            "scores": seating.scores * present[:, None],
        }
        return infos | {f"_{key}": present.copy() for key in infos}


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(repr(known.value) for known in AutoresetMode)
        raise Red7Error(f"autoreset_mode must be one of {names}, not {quote(mode)}") from None
