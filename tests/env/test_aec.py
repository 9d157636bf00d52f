"""The PettingZoo environment, and what RL libraries need from it."""

import copy
import json
import pickle
import random
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

import red7_env
from red7_env import OBSERVATION_SIZE, Game, IllegalActionError, Red7Error, Rules
from tests.games import every_setting, main_settings, odd_action, position
from tests.reference import END_TURN, FOLD, rank

# PettingZoo advises against any dictionary observation from outside its own list.
pytestmark = pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each)")


def started(rules, seed=0, **options):
    env = red7_env.env(rules.players, rules.variant, **options)
    env.reset(seed=seed)
    return env


def steps(env, seed=0):
    """Yield the agent and `last()` before each step of one episode."""
    rng = random.Random(seed)
    for agent in env.agent_iter():
        observation, _, terminated, _, _ = last = env.last()
        yield agent, last
        legal = np.flatnonzero(observation["action_mask"]).tolist()
        env.step(None if terminated else odd_action(legal, rng))


def transcript(env):
    return [
        (agent, seen["observation"].tobytes(), seen["action_mask"].tobytes(), *rest)
        for agent, (seen, *rest) in steps(env)
    ]


def all_that_is_shown(env, agent):
    seen = env.observe(agent)
    return seen["observation"].tolist(), seen["action_mask"].tobytes(), copy.deepcopy(env.infos)


@every_setting
def test_api(rules):
    api_test(red7_env.env(rules.players, rules.variant), num_cycles=30)


@main_settings
def test_seeding(rules):
    seed_test(partial(red7_env.env, rules.players, rules.variant), num_cycles=30)


def test_rendering():
    render_test(partial(red7_env.env, players=3, variant="full"))


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_registry():
    env = pettingzoo.make("aec", "red7/red7-v0", players=3, variant="advanced")
    assert env.unwrapped.rules == Rules(3, draw=True, scoring=True)


def test_the_only_wrapper_enforces_order():
    env = red7_env.env()
    assert isinstance(env, OrderEnforcingWrapper)
    assert type(env.env) is red7_env.raw_env
    assert str(env) == "red7_v0"
    with pytest.raises(AssertionError, match="reset"):
        env.step(FOLD)
    with pytest.raises(AttributeError, match="before reset"):
        env.last()
    with pytest.raises(Red7Error, match="reset"):
        red7_env.raw_env().step(FOLD)
    with pytest.raises(AssertionError, match="reset"):
        env.agent_iter()
    env.reset()
    with pytest.raises(AssertionError, match="need to call step"):
        list(env.agent_iter())


def test_the_wrapper_behaves_as_the_stock_one():
    ours, stock = red7_env.env(3, "full"), OrderEnforcingWrapper(red7_env.raw_env(3, "full"))
    seen = []
    for env in (ours, stock):
        env.reset(seed=1)
        first_turns = [env.step(FOLD) for _ in env.agent_iter(2)]
        seen.append((len(first_turns), transcript(env), env.step(None), env.rewards))
    assert seen[0] == seen[1]


@main_settings
def test_an_episode_follows_the_game_of_the_same_seed(rules):
    env, game, rng = started(rules, seed=5), Game(rules, 5), random.Random(0)
    while not game.over:
        assert env.agents == env.possible_agents
        assert env.agent_selection == f"player_{game.to_move}"
        assert not any([*env.terminations.values(), *env.rewards.values()])
        for seat, agent in enumerate(env.agents):
            seen, view = env.observe(agent), game.view(seat)
            assert env.observation_space(agent).contains(seen)
            assert np.array_equal(seen["observation"], view.observation())
            assert np.flatnonzero(seen["action_mask"]).tolist() == view.legal_actions()
        action = odd_action(game.legal_actions(), rng)
        game.step(action)
        env.step(action)
    assert all(env.terminations.values())
    assert not any(env.truncations.values())
    assert list(env.rewards.values()) == game.payoffs
    paid = {agent: reward for agent, (_, reward, *_) in steps(env)}
    assert paid == dict(zip(env.possible_agents, game.payoffs, strict=True))
    assert env.agents == []


def test_a_player_who_never_moved_is_paid():
    env = started(Rules())
    folder = env.agent_selection
    env.step(FOLD)
    paid = {agent: reward for agent, (_, reward, *_) in steps(env)}
    assert paid == {agent: -1 if agent == folder else 1 for agent in env.possible_agents}


def test_observations_are_fresh_and_work_at_any_time():
    env = started(Rules(3))
    for _ in steps(env):
        for agent in env.possible_agents:
            before = all_that_is_shown(env, agent)
            for array in env.observe(agent).values():
                array[:] = 1
            assert all_that_is_shown(env, agent) == before
    assert not env.observe("player_0")["action_mask"].any()


def test_all_settings_share_their_spaces():
    small, large = red7_env.env(), red7_env.env(4, "full")
    assert small.observation_space("player_0") == large.observation_space("player_3")
    assert small.action_space("player_0") == large.action_space("player_3")
    assert small.state_space == large.state_space


@pytest.mark.parametrize(
    ("rules", "folds", "payoffs"),
    [
        (Rules(2), 0, [-1, 1]),
        (Rules(3), 0, [-1 / 2, 1 / 4, 1 / 4]),
        (Rules(3), 1, [-1 / 2, 1, -1 / 2]),  # whoever is out has already lost
        (Rules(3, scoring=True), 1, [-1 / 2, 1 / 4, 1 / 4]),  # but not the match
    ],
)
def test_an_illegal_action_forfeits(rules, folds, payoffs):
    env = started(rules)
    for _ in range(folds):
        env.step(FOLD)
    offender = env.agents.index(env.agent_selection)
    agents = env.agents[offender:] + env.agents[:offender]
    with pytest.warns(UserWarning, match=f"player_{offender} forfeits.*'end turn' is not legal"):
        env.step(END_TURN)
    assert [env.rewards[agent] for agent in agents] == pytest.approx(payoffs)
    assert [env.infos[agent]["illegal_action"] for agent in agents] == [1, 0, 0][: len(agents)]
    assert all(env.terminations.values())
    assert not any(env.observe(agent)["action_mask"].any() for agent in agents)
    assert len(transcript(env)) == rules.players
    env.reset()
    assert all(info["illegal_action"] == 0 for info in env.infos.values())


def test_an_illegal_action_can_raise_instead():
    env = started(Rules(), illegal="raise")
    with pytest.raises(IllegalActionError, match="not legal"):
        env.step(END_TURN)
    assert transcript(env) == transcript(started(Rules()))


@pytest.mark.parametrize("action", [-1, 2550, None, 2499.0, "fold", True, [FOLD]])
def test_anything_but_an_action_raises(action):
    env = started(Rules())
    with pytest.raises(Red7Error, match="an action must be a whole number from 0 to 2549"):
        env.step(action)
    assert transcript(env) == transcript(started(Rules()))


@pytest.mark.parametrize("kind", [np.int64, np.int16, np.uint32, np.array])
def test_numpy_actions(kind):
    env = started(Rules(), illegal="raise")
    env.step(kind(FOLD))
    assert all(env.terminations.values())


def test_no_move_after_the_end():
    env = started(Rules()).unwrapped
    env.step(FOLD)
    with pytest.raises(Red7Error, match="episode is over"):
        env.step(FOLD)
    assert len(transcript(env)) == 2
    with pytest.raises(Red7Error, match="episode is over"):
        env.step(None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 5}, "players must be a whole number from 2 to 4, not 5"),
        ({"variant": "expert"}, "unknown variant 'expert'"),
        ({"render_mode": "svg"}, "render_mode must be"),
        ({"illegal": "ignore"}, "illegal must be 'forfeit' or 'raise'"),
        ({"target": 0}, "target must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(Red7Error, match=message):
        red7_env.env(**options)


def test_unknown_agent():
    with pytest.raises(Red7Error, match="'player_2' is not one of player_0, player_1"):
        started(Rules()).observe("player_2")


def test_reset_continues_the_series_of_the_last_seed():
    def series(seed):
        env, deals = started(Rules(), seed), []
        for _ in range(4):
            deals.append(json.dumps(env.unwrapped.game.position()["hands"]))
            env.reset(options={"unknown": 1})
        return deals

    assert series(1) == series(np.int64(1))
    assert len({*series(1), *series(2)}) == 8


def test_unseeded_environments_differ():
    assert started(Rules(), None).state().tolist() != started(Rules(), None).state().tolist()


def test_reset_to_a_position():
    env = red7_env.env()
    env.reset(options={"position": position("R1 G1 | B3", "V6 | R7")})
    assert np.flatnonzero(env.last()[0]["action_mask"]).tolist() == env.game.legal_actions()
    assert env.game.position()["hands"] == [["R1", "G1"], ["B3"]]
    env.reset()
    assert env.game.view(0).hand_sizes == [7, 7]


def test_the_seed_deals_the_rounds_after_a_position():
    def second_round(reset_seed, **more):
        env = red7_env.env(variant="scoring")
        env.reset(reset_seed, {"position": position("R1 | B3", "V6 | R7", **more)})
        env.step(FOLD)
        return env.game.position()["hands"]

    assert second_round(1) == second_round(1) != second_round(2)
    assert second_round(2, seed=1) == second_round(1)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (position("R1 | R1", "V6 | R7"), "R1 appears twice"),
        (position("R1 | B1", "V6 | R7", out=[1], phase="game over"), "the game is over"),
        ("R1", "must be a dictionary"),
    ],
)
def test_a_bad_position_changes_nothing(bad, message):
    env, untouched = started(Rules()), started(Rules())
    with pytest.raises(Red7Error, match=message):
        env.reset(seed=9, options={"position": bad})
    for _ in range(2):
        assert transcript(env) == transcript(untouched)
        env.reset()
        untouched.reset()


@main_settings
def test_hidden_cards_change_nothing_that_an_agent_is_shown(rules):
    env, other = started(rules), started(rules)
    states_differ = []
    for index, (_, (_, _, terminated, _, _)) in enumerate(steps(env)):
        if terminated:
            break
        seat = index % rules.players
        other.reset(options={"position": env.game.view(seat).resample(index).position()})
        agent = env.possible_agents[seat]
        assert all_that_is_shown(other, agent) == all_that_is_shown(env, agent)
        states_differ.append(not np.array_equal(env.state(), other.state()))
    assert np.mean(states_differ) > 0.9


def test_state_holds_every_hand_and_the_order_of_the_deck():
    env = red7_env.env()
    env.reset(options={"position": position("R1 G1 | B3", "V6 | R7", deck="O2 Y5", to_move=1)})
    state = env.state()
    assert env.state_space.contains(state)
    assert np.array_equal(state[:OBSERVATION_SIZE], env.observe("player_0")["observation"])
    expected = np.zeros((5, 49))
    expected[0, [rank("R1"), rank("G1")]] = expected[1, rank("B3")] = 1
    expected[4, [rank("O2"), rank("Y5")]] = 1, 1 / 2
    assert np.array_equal(state[OBSERVATION_SIZE:].reshape(5, 49), expected)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_mid_game_copy_has_the_same_future(clone):
    env = started(Rules.from_variant("full", 3))
    for _ in range(9):
        env.step(env.game.legal_actions()[0])
    twin = clone(env)
    for _ in range(2):
        assert transcript(twin) == transcript(env)
        env.reset()
        twin.reset()


def test_human_mode_prints_each_step(capsys):
    env = started(Rules(), render_mode="human")
    env.step(FOLD)
    printed = capsys.readouterr().out
    assert printed.count("Rule: red") == 2
    assert f"{env.agent_selection} wins" in printed


def test_render_without_a_mode_warns():
    with pytest.warns(UserWarning, match="render_mode"):
        assert started(Rules()).render() is None


@pytest.mark.parametrize("flags", ["truncations", "terminations"])
@pytest.mark.parametrize("everyone", [True, False])
def test_an_episode_that_a_wrapper_cuts_short_ends_with_dead_steps(flags, everyone):
    env = started(Rules(3))
    cut = env.agents if everyone else [env.agent_selection]
    getattr(env, flags).update(dict.fromkeys(cut, True))
    with pytest.raises(Red7Error, match="episode is over"):
        env.step(FOLD)
    retired = []
    for agent in env.agent_iter():
        assert any(env.last()[2:4])
        retired.append(agent)
        env.step(None)
    assert sorted(retired) == env.possible_agents


def test_options_must_be_a_dictionary():
    single, vector = gymnasium.make("red7/Red7-v0"), gymnasium.make_vec("red7/Red7-v0")
    for env in (red7_env.env(), single, vector):
        with pytest.raises(Red7Error, match="options must be a dictionary, not 5"):
            env.reset(options=5)
