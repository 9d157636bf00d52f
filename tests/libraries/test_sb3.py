import importlib
import inspect

import gymnasium
import numpy as np
import pytest

import red7_agents
from red7_agents.wrappers import VectorMoveFeatures
from red7_env import Red7Error
from red7_env.wrappers import CardByCard
from tests.games import main_settings, position

pytest.importorskip("sb3_contrib", reason="needs sb3-contrib; .ci/libraries runs it")
check_env = importlib.import_module("stable_baselines3.common.env_checker").check_env
make_vec_env = importlib.import_module("stable_baselines3.common.env_util").make_vec_env
vec_env = importlib.import_module("stable_baselines3.common.vec_env")
DummyVecEnv, SubprocVecEnv, VecEnv = vec_env.DummyVecEnv, vec_env.SubprocVecEnv, vec_env.VecEnv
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


def test_our_vec_env_gives_the_infos_that_sb3s_own_does():
    def keys(envs):
        envs.seed(1)
        envs.reset()
        seen = {("reset", *sorted(info)) for info in envs.reset_infos}
        for _ in range(8):
            _, _, ended, each = envs.step(get_action_masks(envs).argmax(1))
            seen |= {(done, *sorted(info)) for done, info in zip(ended, each, strict=True)}
            for row in np.flatnonzero(ended):
                mask = envs.reset_infos[row]["action_mask"]
                assert np.array_equal(mask, envs.env_method("action_masks", indices=[row])[0])
        return seen

    theirs = DummyVecEnv([lambda: gymnasium.make("red7/Red7-v0")] * 4)
    assert keys(SB3VecEnv(native())) == keys(theirs)


def test_our_vec_env_has_the_keywords_and_attributes_of_sb3s_own():
    envs = SB3VecEnv(gymnasium.vector.VectorWrapper(VectorMoveFeatures(native())))
    for name in VecEnv.__abstractmethods__:
        ours, theirs = (inspect.signature(getattr(kind, name)) for kind in (SB3VecEnv, VecEnv))
        assert list(ours.parameters) == list(theirs.parameters)
    envs.reset()
    assert envs.get_attr(attr_name="action_space", indices=[0, -1]) == [envs.action_space] * 2
    assert get_action_masks(envs).shape == (16, 57) and not envs.has_attr("level")
    assert envs.env_is_wrapped(VectorMoveFeatures, 3) == [True]
    assert envs.env_is_wrapped(CardByCard, 3) == [False]
    envs.set_attr(attr_name="level", value=2)
    envs.set_attr("max_episode_steps", 5)
    assert envs.get_attr("level") == [2] * 16 and envs.envs.unwrapped.max_episode_steps == 5
    with pytest.raises(IndexError):
        envs.get_attr("level", 16)


def test_our_vec_env_refuses_to_change_only_some_games():
    envs = SB3VecEnv(native())
    for change in (
        lambda: envs.env_method("set_opponents", ["random", "greedy"], indices=[0]),
        lambda: envs.set_attr("max_episode_steps", 1, indices=0),
        lambda: envs.env_method("reset", indices=0),
        lambda: envs.set_options({"position": position("R7 | B4", "V6 | Y7")}),
        lambda: envs.set_options([{"level": row} for row in range(16)]),
    ):
        with pytest.raises(Red7Error, match="make_vec_env"):
            change()
    envs.reset()
    assert envs.get_attr("max_episode_steps", 0) == [None]
    assert {info["opponents"][1 - info["seat"]] for info in envs.reset_infos} == {0}


def test_our_vec_env_passes_options_to_the_next_reset_alone():
    class Listener(gymnasium.vector.VectorWrapper):
        def reset(self, *, seed=None, options=None):
            heard.append(options)
            return super().reset(seed=seed, options=options)

    envs, heard = SB3VecEnv(Listener(native())), []
    envs.set_options({"level": 2})
    envs.reset()
    envs.reset()
    assert heard == [{"level": 2}, None]


def test_our_vec_env_renders_each_game():
    pictures, texts = (SB3VecEnv(native(render_mode=mode)) for mode in ("rgb_array", "ansi"))
    pictures.reset()
    texts.reset()
    height, width, _ = pictures.get_images()[0].shape
    assert pictures.render().shape == (4 * height, 4 * width, 3)
    assert texts.env_method("render", indices=5) == [texts.envs.render()[5]]
    with pytest.raises(Red7Error, match="render_mode='rgb_array'"):
        texts.get_images()


def test_an_sb3_model_as_an_opponent_is_pointed_to_policy_agent():
    model = importlib.import_module("sb3_contrib").MaskablePPO("MlpPolicy", SB3VecEnv(native()))
    with pytest.raises(Red7Error, match="PolicyAgent"):
        native(opponents=model)


def test_what_five_lines_train_is_one_of_our_checkpoints(tmp_path):
    from sb3_contrib import MaskablePPO

    from red7_agents.sb3 import MovePolicy, make_env

    envs = make_env(2, players=3, variant="full", opponents="greedy")
    model = MaskablePPO(MovePolicy, envs, n_steps=32, seed=0, policy_kwargs={"net_arch": [8]})
    before = [weights.clone() for weights in model.policy.network.parameters()]
    model.learn(64).save(tmp_path / "model.zip")
    network = MaskablePPO.load(tmp_path / "model.zip").policy.network
    assert not any(a.equal(b) for a, b in zip(before, network.parameters(), strict=True))

    red7_agents.save(network, tmp_path / "mine.safetensors")
    agent, games = red7_agents.load(tmp_path / "mine.safetensors"), envs.venv.envs.unwrapped.batch
    rows, _ = model.predict(
        envs.reset(), action_masks=envs.env_method("action_masks"), deterministic=True
    )
    assert agent.act_batch(games).tolist() == games.legal[[0, 1], rows].tolist()
    with pytest.raises(Red7Error, match="needs the move features"):
        MaskablePPO(MovePolicy, gymnasium.make("red7/Red7-v0"))
