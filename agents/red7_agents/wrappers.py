"""The move features for any RL library. This module is public, and needs no torch.

Under these wrappers an observation is a matrix of shape (57, 240), with a row for each legal move
in rising order and then rows of zeros. An action is the number of a row.
"""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import BaseWrapper

from red7_agents.agent import check_movers_view
from red7_agents.features.information_states import InformationStates
from red7_agents.features.names import FEATURE_BOUND, FEATURES
from red7_env import Red7Error, View
from red7_env.adapters.forfeit import NEVER_LEGAL, step_illegally
from red7_env.adapters.vector import SingleSeatVectorEnv
from red7_env.engine import ACTIONS, MAX_LEGAL, Flags, Floats, Ints
from red7_env.errors import whole_number
from red7_env.indices import integers

__all__ = ["AECMoveFeatures", "MoveFeatures", "VectorMoveFeatures"]

Info = dict[str, Any]


def move_features(view: View) -> Floats:
    """Shape (legal actions, 240), in the order of `view.legal_actions()`."""
    if isinstance(view, View) and not view.legal_actions():
        return np.empty((0, FEATURES), np.float32)
    check_movers_view(view)
    info_state = InformationStates.of_views([view])
    return info_state.features(*info_state.moves(every_legal=True)[1:])


class MoveFeatures(
    gymnasium.Wrapper[Floats, Any, Floats, int], gymnasium.utils.RecordConstructorArgs
):
    """For `gymnasium.make("red7/Red7-v0")`."""

    def __init__(self, env: gymnasium.Env[Floats, int]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        _check_env(env, type(self))
        super().__init__(env)
        self.observation_space, self.action_space = _matrix_space(), spaces.Discrete(MAX_LEGAL)
        self._legal = np.empty(0, np.int64)

    def action_masks(self) -> Flags:
        return _mask(len(self._legal)).view(np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        return self._observe(self.env.reset(seed=seed, options=options)[1], False)

    def step(self, action: int) -> tuple[Floats, SupportsFloat, bool, bool, Info]:
        _, reward, terminated, truncated, info = _step_row(self, action, self._legal)
        matrix, info = self._observe(info, terminated)
        return matrix, reward, terminated, truncated, info

    def _observe(self, info: Info, ended: bool) -> tuple[Floats, Info]:
        self._legal = np.flatnonzero(info["action_mask"])
        view = None if ended else self.get_wrapper_attr("game").view(info["seat"])
        return _matrix(view), {**info, "action_mask": _mask(len(self._legal))}


class AECMoveFeatures(BaseWrapper):  # type: ignore[misc]
    """For `red7_env.env()`. The matrix and its mask are `observation` and `action_mask`."""

    def __init__(self, env: AECEnv) -> None:
        _check_env(env, type(self))
        super().__init__(env)
        self.action_spaces = {agent: spaces.Discrete(MAX_LEGAL) for agent in env.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=_matrix_space(), action_mask=spaces.Box(0, 1, (MAX_LEGAL,), np.int8)
            )
            for agent in env.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        count = len(self._legal(agent))
        view = self.unwrapped.game.view(self.possible_agents.index(agent)) if count else None
        return {"observation": _matrix(view), "action_mask": _mask(count)}

    def step(self, action: int | None) -> None:
        if action is None:
            self.env.step(None)
        else:
            _step_row(self, action, self._legal(self.agent_selection))

    def _legal(self, agent: str) -> Ints:
        return np.flatnonzero(self.env.observe(agent)["action_mask"])


class VectorMoveFeatures(VectorWrapper):
    """For `gymnasium.make_vec("red7/Red7-v0")`. For sync and async ones, wrap each env instead."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        _check_env(env, type(self))
        super().__init__(env)
        if not isinstance(env.unwrapped, SingleSeatVectorEnv):
            raise Red7Error(
                "VectorMoveFeatures needs the native vector environment: "
                "for sync or async, pass wrappers=[MoveFeatures] to make_vec"
            )
        self._native = env.unwrapped
        self.autoreset_mode = self._native.autoreset_mode  # TorchRL looks here
        if self._native.max_episode_steps and self.autoreset_mode is AutoresetMode.SAME_STEP:
            raise Red7Error(
                "a game that is cut short and dealt again in one step leaves no moves to "
                "describe: use another autoreset_mode, or no max_episode_steps"
            )
        self.single_observation_space = _matrix_space()
        self.single_action_space = spaces.Discrete(MAX_LEGAL)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> Flags:
        return _mask(self._native.action_masks().sum(1)).view(np.bool_)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Floats, Info]:
        return self._observe(self.env.reset(seed=seed, options=options)[1])

    def step(self, actions: ArrayLike) -> tuple[Floats, Any, Flags, Flags, Info]:
        rows = integers(actions, self.num_envs, "actions")
        if rows.min() < 0 or rows.max() >= MAX_LEGAL:
            raise Red7Error(f"an action is a row from 0 to {MAX_LEGAL - 1}")
        chosen = self._native.batch.legal[np.arange(self.num_envs), rows]
        _, rewards, terminated, truncated, infos = self.env.step(chosen.clip(min=NEVER_LEGAL))
        matrices, infos = self._observe(infos)
        if "final_obs" in infos:
            for row in np.flatnonzero(terminated):
                infos["final_obs"][row] = _matrix(None)
            infos["final_info"]["action_mask"] = _mask(terminated.astype(np.int64))
        return matrices, rewards, terminated, truncated, infos

    def _observe(self, infos: Info) -> tuple[Floats, Info]:
        batch, forfeited = self._native.batch, infos["illegal_action"] > 0
        matrices, _ = InformationStates.of_batch(batch, np.arange(batch.size)).feature_matrices()
        matrices[forfeited] = 0
        counts = np.where(forfeited, 1, batch.legal_count.clip(min=1))
        return matrices, {**infos, "action_mask": _mask(counts)}


def _check_env(env: Any, wrapper: type) -> None:
    kinds = {AECEnv: AECMoveFeatures, VectorEnv: VectorMoveFeatures, object: MoveFeatures}
    fitting = next(kinds[kind] for kind in kinds if isinstance(env, kind))
    if not issubclass(wrapper, fitting):
        raise Red7Error(f"this environment needs {fitting.__name__}, not {wrapper.__name__}")
    space = getattr(env, "single_action_space", env.action_space)
    space = space(env.possible_agents[0]) if isinstance(env, AECEnv) else space
    if getattr(space, "n", None) != ACTIONS:
        raise Red7Error(f"{wrapper.__name__} needs Red7's own {ACTIONS} actions, not {space}")


def _matrix_space() -> spaces.Space[Any]:
    return spaces.Box(-FEATURE_BOUND, FEATURE_BOUND, (MAX_LEGAL, FEATURES), np.float32)


def _matrix(view: View | None) -> Floats:
    if view is None:
        return np.zeros((MAX_LEGAL, FEATURES), np.float32)
    matrix: Floats = InformationStates.of_views([view]).feature_matrices()[0][0]
    return matrix


def _mask(counts: int | Ints) -> NDArray[np.int8]:
    return (np.arange(MAX_LEGAL) < np.asarray(counts)[..., None]).astype(np.int8)


def _step_row(wrapper: Any, action: int, legal: Ints) -> Any:
    row = whole_number(action, "an action", 0, MAX_LEGAL - 1)
    if row < len(legal):
        return wrapper.env.step(int(legal[row]))
    return step_illegally(wrapper, row, _mask(len(legal)))
