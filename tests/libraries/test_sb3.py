import importlib

import gymnasium
import numpy as np
import pytest

from red7_agents.wrappers import VectorMoveFeatures
from red7_env import Red7Error
from red7_env.wrappers import CardByCard
from tests.games import main_settings

pytest.importorskip("sb3_contrib", reason="needs sb3-contrib; .ci/libraries runs it")
check_env = importlib.import_module("stable_baselines3.common.env_checker").check_env
make_vec_env = importlib.import_module("stable_baselines3.common.env_util").make_vec_env
SubprocVecEnv = importlib.import_module("stable_baselines3.common.vec_env").SubprocVecEnv
masking = importlib.import_module("sb3_contrib.common.maskable.utils")
get_action_masks, is_masking_supported = masking.get_action_masks, masking.is_masking_supported
SB3VecEnv = importlib.import_module("red7_env.sb3").SB3VecEnv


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


def native(**settings):
    return gymnasium.make_vec("red7/Red7-v0", 16, autoreset_mode="SameStep", **settings)


@pytest.mark.parametrize("wrap", [lambda envs: envs, VectorMoveFeatures])
def test_our_vec_env_plays_the_games_of_the_native_one(wrap):
    ours, theirs = SB3VecEnv(wrap(native(illegal="raise"))), wrap(native())
    ours.seed(3)
    observations, infos = theirs.reset(seed=3)
    assert is_masking_supported(ours) and np.array_equal(ours.reset(), observations)
    endings = 0
    for _ in range(12):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, infos["action_mask"])
        *got, each = ours.step(masks.argmax(1))
        *wanted, _, infos = theirs.step(masks.argmax(1))
        assert all(map(np.array_equal, got, wanted))
        for row in np.flatnonzero(got[2]):
            assert np.array_equal(each[row]["terminal_observation"], infos["final_obs"][row])
            assert not each[row]["TimeLimit.truncated"]
            endings += 1
    assert endings > 16


def test_our_vec_env_takes_new_opponents_and_reports_truncation():
    envs = SB3VecEnv(native(variant="advanced", max_episode_steps=1))
    envs.env_method("set_opponents", {"random": 0, "greedy": 1})
    envs.reset()
    _, _, ended, each = envs.step(get_action_masks(envs).argmax(1))
    assert ended.all() and all(info["TimeLimit.truncated"] for info in each)
    assert {info["opponents"][1 - info["seat"]] for info in each} == {1}


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_our_vec_env_refuses_what_it_would_learn_wrongly_from(make):
    with pytest.raises(Red7Error, match="autoreset_mode='SameStep'"):
        SB3VecEnv(make("red7/Red7-v0"))
