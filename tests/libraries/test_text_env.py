import random

import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from red7_agents import TextAgent
from red7_env import Red7Error, action_to_text, prompt, text_env
from tests.games import every_setting, odd_action, position


def reply_in(view, rng):
    return rf"\boxed{{{action_to_text(odd_action(view.legal_actions(), rng))}}}"


def episode(env, seed):
    rng, steps, ended = random.Random(seed), [env.reset(seed=seed)], False
    while not ended:
        assert steps[-1][0] == prompt(env.view) and steps[-1][0] in env.observation_space
        steps.append(env.step(reply_in(env.view, rng)))
        ended = steps[-1][2]
    return steps


@every_setting
def test_an_episode_in_every_setting(rules):
    env = text_env(rules.players, rules.variant, ["greedy", "random"], target=8)
    *_, (text, reward, _, truncated, info) = steps = episode(env, 1)
    assert "the game is over" in text and not truncated and not info["invalid_reply"]
    assert reward and (rules.scoring or (reward == 1) == (env.view.to_move == info["seat"]))
    assert episode(env, 1) == steps
    with pytest.raises(Red7Error, match="call reset"):
        env.step("fold")


def test_gymnasium_accepts_it():
    check_env(text_env(variant="tiny"), skip_render_check=True)


def test_each_move_has_one_more_try_and_then_forfeits_the_whole_match():
    env = text_env(3, "advanced", legal_moves=False)
    start = position("R7 O7 | B4 | B5", "V6 | Y7 | V1")
    first, _ = env.reset(1, {"position": start})
    assert first == prompt(env.view, legal_moves=False)
    text, reward, ended, _, info = env.step("canvas B4")
    assert text.startswith(first) and "B4 is not in your hand" in text
    assert (reward, ended, info["invalid_reply"]) == (0, False, 1)
    assert env.step("palette R7")[4]["invalid_reply"] == 0
    with pytest.raises(Red7Error, match="must be a string"):
        env.step(2499)
    text, _, ended, _, _ = env.step("été")
    assert text in env.observation_space and not ended
    assert env.step("what?")[:3] == ("You forfeit the game: 'what' is not a move.", -0.5, True)
    env.reset()
    assert not env.step("what?")[2]


def test_an_opponent_that_forfeits_loses():
    env = text_env(2, "advanced", TextAgent(lambda _: "what?"))
    assert episode(env, 1)[-1][:3] == ("A rival has forfeited the game.", 1, True)


@pytest.mark.parametrize("copy", [True, False])
def test_subprocesses_give_the_same_prompts(copy):
    ours, expected = AsyncVectorEnv([text_env] * 2, copy=copy), SyncVectorEnv([text_env] * 2)
    try:
        first, _ = ours.reset(seed=1)
        assert tuple(first) == (wanted := expected.reset(seed=1)[0])
        for replies in (["été", "fold"], ["what?", "what?"]):
            assert tuple(ours.step(replies)[0]) == expected.step(replies)[0]
        assert not copy or first == wanted
    finally:
        ours.close()
