import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import red7_env
from red7_agents import PolicyAgent, move_features
from red7_agents.wrappers import AECMoveFeatures, MoveFeatures, VectorMoveFeatures
from red7_env import Game, IllegalActionError, Red7Error
from red7_env.wrappers import CardByCard

FULL = {"players": 3, "variant": "full", "target": 12}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_describes(table, mask, view):
    features = move_features(view)
    assert mask.tolist() == [1] * len(features) + [0] * (57 - len(features))
    assert np.array_equal(table[: len(features)], features)
    assert table.any(1).tolist() == mask.astype(bool).tolist()


def test_the_checkers_pass():
    check_env(MoveFeatures(gymnasium.make("red7/Red7-v0")), skip_render_check=True)
    api_test(AECMoveFeatures(red7_env.env(**FULL)), num_cycles=30)


def test_a_row_is_the_move_that_it_describes():
    env, rng = AECMoveFeatures(red7_env.env(**FULL)), np.random.default_rng(0)
    env.reset(seed=1)
    twin = Game(env.unwrapped.rules, seed=1)
    while not twin.over:
        for seat, agent in enumerate(env.agents):
            assert_describes(*env.observe(agent).values(), twin.view(seat))
        env.step(row := rng.integers(max(len(twin.legal_actions()) - 1, 1)))
        twin.step(twin.legal_actions()[row])
    assert list(env.rewards.values()) == twin.payoffs


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_wrapper_is_the_single_one_many_times(mode):
    native = VectorMoveFeatures(gymnasium.make_vec("red7/Red7-v0", 3, autoreset_mode=mode, **FULL))
    usual = gymnasium.make_vec(
        "red7/Red7-v0", 3, "sync", {"autoreset_mode": mode}, [MoveFeatures], **FULL
    )
    ours, theirs = (envs.reset(seed=[4, 5, 6]) for envs in (native, usual))
    assert_describes(ours[0][1], ours[1]["action_mask"][1], native.unwrapped.batch.view(1))
    rng, endings = np.random.default_rng(0), 0
    for _ in range(60):
        np.testing.assert_equal(ours, theirs)
        assert np.array_equal(native.action_masks(), ours[-1]["action_mask"])
        rows = rng.integers(ours[-1]["action_mask"].sum(1) + (rng.random(3) < 0.05))
        ours, theirs = native.step(rows), usual.step(rows)
        endings += ours[2].sum()
        for info in (ours[-1], theirs[-1]):
            info["final_obs"] = list(info.get("final_obs", []))
    assert endings > 3


def test_an_empty_row_is_illegal():
    env = MoveFeatures(gymnasium.make("red7/Red7-v0", illegal="raise"))
    env.reset(seed=1)
    with pytest.raises(IllegalActionError, match=r"56 is not legal: the mask allows only \[0"):
        env.step(56)


def test_a_policy_trained_on_rows_is_an_agent():
    def second_row(table, mask):
        assert_describes(table, mask.astype(np.int8), view)
        return 1

    view = Game(seed=1).view(Game(seed=1).to_move)
    assert PolicyAgent(second_row, move_features=True).act(view) == view.legal_actions()[1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda _: MoveFeatures(red7_env.env()), "needs AECMoveFeatures"),
        (lambda _: MoveFeatures(gymnasium.make_vec("red7/Red7-v0")), "needs VectorMoveFeatures"),
        (lambda env: MoveFeatures(CardByCard(env)), "own 2550 actions"),
        (lambda env: CardByCard(gymnasium.wrappers.FrameStackObservation(env, 2)), "come before"),
        (lambda _: VectorMoveFeatures(gymnasium.make_vec("red7/Red7-v0", 1, "sync")), "native"),
    ],
)
def test_a_wrapper_in_the_wrong_place_says_so(make, message):
    with pytest.raises(Red7Error, match=message):
        make(gymnasium.make("red7/Red7-v0"))
