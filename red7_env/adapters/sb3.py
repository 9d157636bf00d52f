"""The native vector environment in the form that Stable-Baselines3 takes."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv

from red7_env.errors import Red7Error, quote

_ABOUT_AN_EPISODE = ("seat", "opponents", "redeals", "illegal_action")


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """Wraps `gymnasium.make_vec("red7/Red7-v0", n, autoreset_mode="SameStep")`.

    The games share one environment, so an attribute or a method is that of them all.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        is_vector = isinstance(envs, VectorEnv)
        if not is_vector or envs.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise Red7Error(
                f"SB3VecEnv needs make_vec(..., autoreset_mode='SameStep'), not {quote(envs)}"
            )
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        observations, infos = self.envs.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._masks = infos["action_mask"].view(np.bool_)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, ...]:
        observations, rewards, terminated, truncated, infos = self.envs.step(self._actions)
        self._masks, ended = infos["action_mask"].view(np.bool_), terminated | truncated
        each: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(ended).tolist():
            each[row] = {key: infos["final_info"][key][row] for key in _ABOUT_AN_EPISODE}
            each[row]["terminal_observation"] = infos["final_obs"][row]
            each[row]["TimeLimit.truncated"] = not terminated[row]
        return observations, rewards.astype(np.float32), ended, each

    def env_method(self, name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> Any:
        rows = list(self._get_indices(indices))
        if name == "action_masks":
            return self._masks[rows]
        return [self.get_attr(name, 0)[0](*arguments, **keywords)] * len(rows)

    def get_attr(self, name: str, indices: Any = None) -> list[Any]:
        owner = self.envs if hasattr(self.envs, name) else self.envs.unwrapped
        return [getattr(owner, name) for _ in self._get_indices(indices)]

    def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs.unwrapped, name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.envs.close()
