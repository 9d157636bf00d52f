"""`info["scores"]` has the true points, the learner's first, in every environment."""

import gymnasium
import numpy as np
import pytest

import red7_env
from red7_agents.wrappers import MoveFeatures
from red7_env.wrappers import CardByCard

MATCH = {"players": 3, "variant": "advanced", "target": 5}


def from_seat(scores, seat):
    return scores[seat:] + scores[:seat]


def test_each_pettingzoo_agent_has_them_beyond_the_target_too():
    env = red7_env.env(**MATCH)
    env.reset(seed=1)
    for agent in env.agent_iter():
        seen, _, ended, _, info = env.last()
        assert [*info["scores"]] == from_seat(env.unwrapped.game.scores, int(agent[-1]))
        env.step(None if ended else seen["action_mask"].argmax())
    assert max(info["scores"]) > 5


@pytest.mark.parametrize("wrapper", [lambda env: env, CardByCard, MoveFeatures])
def test_a_single_seat_has_them(wrapper):
    env = wrapper(gymnasium.make("red7/Red7-v0", **MATCH))
    for seed in range(3):
        (_, info), ended = env.reset(seed=seed), False
        while not ended:
            *_, ended, _, info = env.step(info["action_mask"].argmax())
            assert info["scores"].tolist() == from_seat(env.unwrapped.game.scores, info["seat"])
        assert info["scores"].any()


def test_a_language_models_environment_has_them():
    env = red7_env.text_env(**MATCH)
    (_, info), ended = env.reset(seed=1), False
    while not ended:
        *_, ended, _, info = env.step(red7_env.action_to_text(env.view.legal_actions()[0]))
    assert any(info["scores"]) and [*info["scores"]] == from_seat(env.view.scores, info["seat"])


def test_the_vector_environment_has_them_for_running_and_finished_games():
    envs = gymnasium.make_vec("red7/Red7-v0", 16, autoreset_mode="SameStep", **MATCH)
    (_, infos), finished = envs.reset(seed=1), 0
    for _ in range(30):
        _, rewards, ended, _, infos = envs.step(infos["action_mask"].argmax(1))
        games = map(envs.unwrapped.batch.game, range(16))
        expected = [from_seat(g.scores, seat) for g, seat in zip(games, infos["seat"], strict=True)]
        assert infos["scores"].tolist() == expected
        for row in np.flatnonzero(ended):
            final, finished = infos["final_info"]["scores"][row], finished + 1
            assert (final[0] == final.max() >= 5) == (rewards[row] > 0)
    assert finished > 16
