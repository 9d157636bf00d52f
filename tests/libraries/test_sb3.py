import importlib

import gymnasium
import numpy as np
import pytest

from red7_env.wrappers import CardByCard
from tests.games import main_settings

pytest.importorskip("sb3_contrib", reason="needs sb3-contrib; .ci/libraries runs it")
check_env = importlib.import_module("stable_baselines3.common.env_checker").check_env
make_vec_env = importlib.import_module("stable_baselines3.common.env_util").make_vec_env
SubprocVecEnv = importlib.import_module("stable_baselines3.common.vec_env").SubprocVecEnv
get_action_masks = importlib.import_module("sb3_contrib.common.maskable.utils").get_action_masks


@pytest.mark.filterwarnings("error", "ignore:.*forfeits")
@main_settings
def test_sb3s_checker_passes(rules):
    env = gymnasium.make("red7/Red7-v0", players=rules.players, variant=rules.variant)
    check_env(env)
    check_env(CardByCard(env))


def test_subprocesses_give_masks_and_take_new_opponents():
    # The module before the colon registers the environment in each subprocess.
    envs = make_vec_env(
        "red7_env:red7/Red7-v0", 2, 0, env_kwargs={"illegal": "raise"}, vec_env_cls=SubprocVecEnv
    )
    try:
        envs.env_method("set_opponents", ["greedy", "random"])
        envs.reset()
        rewards = [envs.step(get_action_masks(envs).argmax(1))[1] for _ in range(40)]
    finally:
        envs.close()
    assert set(np.ravel(rewards)) == {-1, 0, 1}
