import copy
import pickle
import subprocess
import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from red7_env import OBSERVATION_SLICES, Game, IllegalActionError, Red7Error, Rules, text_to_action
from tests.games import main_settings, position
from tests.libraries.players import FOLD, Stubborn, Watcher, any_legal, first_legal, quitter

ignore_forfeits = pytest.mark.filterwarnings("ignore:.*forfeits")


def make(rules=None, **arguments):
    settings = {"players": rules.players, "variant": rules.variant} if rules else {}
    return gymnasium.make("red7/Red7-v0", **settings, **arguments).unwrapped


def episode(env, seed=None):
    """Each step's observation and reward, under a fixed policy."""
    observation, info = env.reset(seed=seed)
    steps, ended = [], False
    while not ended:
        observation, reward, ended, _, info = env.step(info["action_mask"].argmax())
        steps.append((observation.tobytes(), reward))
    return steps


@ignore_forfeits
@pytest.mark.filterwarnings("error:.*WARN")
@main_settings
def test_gymnasiums_checker_passes(rules):
    check_env(make(rules))


@main_settings
def test_the_learner_gets_its_own_view_and_its_payoff(rules):
    env, rng = make(rules), np.random.default_rng(0)
    rewards = set()
    for seed in range(20):
        observation, info = env.reset(seed=seed)
        keys, seat, ended = info.keys(), info["seat"], False
        while not ended:
            assert env.game.to_move == seat
            assert np.flatnonzero(info["action_mask"]).tolist() == env.game.legal_actions()
            assert np.array_equal(env.action_masks(), info["action_mask"])
            observation, reward, ended, truncated, info = env.step(
                any_legal(env.action_masks(), rng)
            )
            assert np.array_equal(observation, env.game.view(seat).observation())
            assert (reward, ended, truncated) == (env.game.payoffs[seat], env.game.over, False)
            assert info.keys() == keys
        assert np.flatnonzero(info["action_mask"]).tolist() == [FOLD]
        rewards.add(reward)
    assert min(rewards) < 0 < max(rewards)


def test_a_seed_fixes_the_deals_and_the_named_opponents():
    first, second = (make(players=3, opponents=["random", "greedy"]) for _ in range(2))
    episode(second, seed=9)
    played = [episode(first, seed=1), episode(first)]
    assert played == [episode(second, seed=np.int64(1)), episode(second)]
    assert played[0] != played[1]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_has_the_same_future(duplicate):
    env = make(variant="full")
    env.reset(seed=2)
    twin = duplicate(env)
    assert twin.game.position() == env.game.position()
    assert episode(twin) == episode(env)


def test_the_learner_takes_every_seat():
    env = make(players=4)
    env.reset(seed=0)
    seats = Counter(env.reset()[1]["seat"] for _ in range(400))
    assert sorted(seats) == [0, 1, 2, 3] and min(seats.values()) > 70


def test_a_deal_that_ends_before_the_learner_moves_is_dealt_again_and_counted():
    env = make(opponents=quitter())
    env.reset(seed=0)
    redeals = [env.reset()[1]["redeals"] for _ in range(300)]
    assert not env.game.over
    assert min(redeals) == 0 and np.mean(redeals) == pytest.approx(1, abs=0.25)


def test_a_pool_is_drawn_from_and_replaced_between_episodes():
    old, other, new = Watcher(), Watcher(), Watcher()
    env = make(variant="advanced", opponents=[old, other])
    for seed in range(6):
        episode(env, seed)
    assert old.views and other.views
    _, info = env.reset()
    env.set_opponents(new)
    ended = False
    while not ended:
        *_, ended, _, info = env.step(info["action_mask"].argmax())
    assert not new.views
    seen = len(old.views) + len(other.views)
    episode(env)
    assert new.views and len(old.views) + len(other.views) == seen


@pytest.mark.parametrize("players", [2, 4])
def test_an_illegal_action_forfeits(players):
    env = make(players=players)
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="forfeits"):
        _, reward, ended, _, info = env.step(0)
    assert (reward, ended, info["illegal_action"]) == (-1 / (players - 1), True, 1)
    with pytest.raises(Red7Error, match="call reset"):
        env.step(FOLD)


def test_a_refused_action_changes_nothing():
    env = make(illegal="raise")
    env.reset(seed=0)
    with pytest.raises(IllegalActionError):
        env.step(0)
    with pytest.raises(Red7Error, match="from 0 to 2549"):
        env.step(2550)
    assert env.step(np.array(FOLD))[1:3] == (-1, True)


@pytest.mark.parametrize("answer", [0, None])
def test_an_opponents_bad_action_is_its_own_error(answer):
    env = make(opponents=Stubborn(answer))
    with pytest.raises(Red7Error, match="opponent Stubborn"):
        for seed in range(9):
            episode(env, seed)
    with pytest.raises(Red7Error, match="call reset"):
        env.step(FOLD)


def test_a_position_seats_the_learner_as_its_mover():
    env = make()
    table = position("B4 | R1 G1", "R7 | V6", to_move=1)
    for seed in range(4):
        _, info = env.reset(seed=seed, options={"position": table})
        legal = Game.from_position(Rules(), table).legal_actions()
        assert info["seat"] == 1 and np.flatnonzero(info["action_mask"]).tolist() == legal


@pytest.mark.parametrize(
    ("opponents", "message"),
    [([], "at least one"), ("nobody", "nobody"), (first_legal, "PolicyAgent"), (3, "not 3")],
)
def test_bad_opponents_are_refused(opponents, message):
    with pytest.raises(Red7Error, match=message):
        make(opponents=opponents)


def test_an_opponent_is_asked_whether_it_can_play_the_setting():
    class Picky(Watcher):
        def check_rules(self, rules):
            raise Red7Error(f"not for {rules.players}")

    with pytest.raises(Red7Error, match="not for 3"):
        make(players=3, opponents=["random", Picky()])


def test_the_environments_need_neither_torch_nor_an_import_of_the_agents():
    program = """
import sys, gymnasium, red7_env.adapters.vector, red7_env.wrappers
assert "red7_agents" not in sys.modules
gymnasium.make("red7/Red7-v0").reset()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_observed_scores_stop_at_the_target():
    env = gymnasium.make("red7/Red7-v0", variant="advanced")
    start = position("R7 | V1", "V6 | Y7", scores=[34, 25])
    env.reset(seed=1, options={"position": start})
    observation, _, terminated, _, _ = env.step(text_to_action("palette R7"))
    assert terminated and list(env.unwrapped.game.scores) == [41, 25]
    assert observation[OBSERVATION_SLICES["scores"]].tolist() == [1, 25 / 40, 0, 0]
