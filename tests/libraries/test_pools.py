"""The Gymnasium environments' opponents: their weights, and their random numbers."""

import warnings

import gymnasium
import numpy as np
import pytest

import red7_agents
from red7_env import Red7Error
from red7_env.wrappers import CardByCard
from tests.libraries.players import Watcher


def episodes(env, count=20):
    for _ in range(count):
        (observation, info), ended = env.reset(), False
        while not ended:
            yield observation.tobytes()
            observation, _, ended, _, info = env.step(info["action_mask"].argmax())


def test_setting_the_generator_makes_episodes_repeat():
    env, runs = gymnasium.make("red7/Red7-v0").unwrapped, []
    for _ in range(2):
        env.np_random = np.random.default_rng(3)
        runs.append([*episodes(env)])
    assert runs[0] == runs[1]


def test_a_seed_does_not_load_the_opponent_again(monkeypatch):
    env = gymnasium.make("red7/Red7-v0", opponents="pretrained")
    envs = gymnasium.make_vec("red7/Red7-v0", 2, opponents="pretrained")
    monkeypatch.setattr(red7_agents, "load", None)
    assert np.array_equal(env.reset(seed=1)[0], envs.reset(seed=[1, 2])[0][0])


def test_a_pool_takes_weights_and_the_info_says_who_was_drawn():
    pool = {Watcher(): 1, "greedy": 3, "random": 0}
    env, drawn = gymnasium.make("red7/Red7-v0", opponents=pool), []
    watcher = next(iter(pool))
    env.reset(seed=0)
    for _ in range(300):
        _, info = env.reset()
        watcher.views.clear()
        env.step(info["action_mask"].argmax())
        assert info["opponents"][info["seat"]] == -1
        drawn.append(info["opponents"][1 - info["seat"]])
        assert not watcher.views or drawn[-1] == 0
    assert np.bincount(drawn) / 300 == pytest.approx([0.25, 0.75], abs=0.07)

    _, infos = gymnasium.make_vec("red7/Red7-v0", 2000, players=3, opponents=pool).reset(seed=0)
    assert (infos["opponents"].argmin(1) == infos["seat"]).all()
    shares = np.bincount(infos["opponents"].ravel() + 1)[1:] / 4000
    assert shares == pytest.approx([0.25, 0.75], abs=0.03)


@pytest.mark.parametrize(
    ("pool", "message"), [({"greedy": 0}, "all zero"), ({"greedy": -1}, "a weight of")]
)
def test_bad_weights_are_refused(pool, message):
    with pytest.raises(Red7Error, match=message):
        gymnasium.make("red7/Red7-v0", opponents=pool)


@pytest.mark.parametrize("wrap", [lambda env: env, CardByCard])
def test_ignoring_the_mask_gets_one_warning_that_names_it(wrap):
    env = wrap(gymnasium.make("red7/Red7-v0").unwrapped)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for action in range(40):
            env.reset(seed=action)
            env.step(action)
    assert ["action_mask" in str(warning.message) for warning in caught] == [True]
