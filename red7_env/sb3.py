"""The native vector environment for Stable-Baselines3, which this public module needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.wrappers.vector import DictInfoToList
from stable_baselines3.common.vec_env import VecEnv

from red7_env.errors import Red7Error, quote

__all__ = ["SB3VecEnv"]

_ANSWERED_BY_GAME = ("action_masks", "render")


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """Wraps `gymnasium.make_vec("red7/Red7-v0", n, autoreset_mode="SameStep")`.

    The games share one environment, so a change to only some of them is refused.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        is_vector = isinstance(envs, VectorEnv)
        if not is_vector or envs.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise Red7Error(
                f"SB3VecEnv needs make_vec(..., autoreset_mode='SameStep'), not {quote(envs)}"
            )
        self.envs = envs
        self._listing: Any = DictInfoToList(envs)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def set_options(self, options: Any = None) -> None:
        each = options if isinstance(options, list) else [options]
        if any(it != each[0] for it in each) or any("position" in (it or ()) for it in each):
            raise _needs_separate_envs("start from a position, or give each game its own options")
        super().set_options(options)

    def reset(self) -> Any:
        seed, options = self._seeds[0], self._options[0]
        observations, self.reset_infos = self._listing.reset(seed=seed, options=options or None)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, ...]:
        observations, rewards, terminated, truncated, infos = self._listing.step(self._actions)
        ended = terminated | truncated
        for row in np.flatnonzero(ended).tolist():
            self.reset_infos[row] = new = infos[row]
            infos[row] = new.pop("final_info") | {"terminal_observation": new.pop("final_obs")}
        for info, cut_short in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = cut_short
        return observations, rewards.astype(np.float32), ended, infos

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> list[Any]:
        if method_name in ("reset", "step"):
            raise _needs_separate_envs(f"call {method_name} through env_method")
        by_game = method_name in _ANSWERED_BY_GAME
        rows = self._rows(indices) if by_game else self._every_row(indices, f"call {method_name}")
        answer = getattr(self._owner(method_name), method_name)(*method_args, **method_kwargs)
        return [answer[row] if by_game and answer is not None else answer for row in rows]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        return [getattr(self._owner(attr_name), attr_name)] * len(self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._every_row(indices, f"set {attr_name}")
        owner = self.envs.unwrapped if hasattr(self.envs.unwrapped, attr_name) else None
        setattr(owner or self._owner(attr_name), attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        wrapped = any(isinstance(layer, wrapper_class) for layer in self._layers())
        return [wrapped] * len(self._rows(indices))

    def get_images(self) -> list[Any]:
        if self.render_mode != "rgb_array":
            raise Red7Error("for images, pass render_mode='rgb_array' to make_vec")
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()

    def _layers(self) -> Iterator[Any]:
        """Vector wrappers, unlike the others, do not look for an attribute in what they wrap."""
        layer: Any = self.envs
        while layer is not None:
            yield layer
            layer = getattr(layer, "env", None)

    def _owner(self, name: str) -> Any:
        return next((layer for layer in self._layers() if hasattr(layer, name)), self.envs)

    def _rows(self, indices: Any) -> list[int]:
        return [range(self.num_envs)[index] for index in self._get_indices(indices)]

    def _every_row(self, indices: Any, change: str) -> list[int]:
        if len(set(rows := self._rows(indices))) < self.num_envs:
            raise _needs_separate_envs(f"{change} for only some games")
        return rows


def _needs_separate_envs(wish: str) -> Red7Error:
    return Red7Error(
        f"the games of SB3VecEnv share one environment: to {wish}, use Stable-Baselines3's "
        "make_vec_env('red7/Red7-v0', n)"
    )
