import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from red7_agents.players.policy import PolicyAgent
from red7_env import OBSERVATION_SLICES, IllegalActionError, Red7Error
from red7_env.adapters.vector import SingleSeatVectorEnv
from tests.games import main_settings
from tests.libraries.players import FOLD, Stubborn, Watcher, any_legal, first_legal, quitter


def make(num_envs=8, **arguments):
    return gymnasium.make_vec("red7/Red7-v0", num_envs, **arguments)


def run(envs, steps, seed=0):
    """Yield the result of each step of legal random play."""
    rng = np.random.default_rng(0)
    _, info = envs.reset(seed=seed)
    for _ in range(steps):
        result = envs.step(any_legal(info["action_mask"], rng))
        yield result
        _, _, terminated, truncated, info = result
        ended = terminated | truncated
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            _, fresh = envs.reset(options={"reset_mask": ended})  # it may tell only of those
            info = {
                "action_mask": np.where(ended[:, None], fresh["action_mask"], info["action_mask"])
            }


def layout(value):
    if isinstance(value, dict):
        return {key: layout(item) for key, item in value.items()}
    return [*map(layout, value)] if isinstance(value, tuple) else (value.shape, value.dtype)


@main_settings
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_one_native_env_plays_exactly_like_gymnasiums_own(rules, mode):
    settings = {"players": rules.players, "variant": rules.variant}
    settings["opponents"] = ["greedy", "random", Watcher()]
    native = make(1, autoreset_mode=mode, **settings)
    usual = make(1, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings)
    assert type(native) is SingleSeatVectorEnv
    assert native.metadata["autoreset_mode"] == mode
    episodes = 0
    for ours, theirs in zip(run(native, 200), run(usual, 200), strict=True):
        assert layout(ours) == layout(theirs)
        for info in (ours[-1], theirs[-1]):
            info["final_obs"] = list(info.get("final_obs", []))
        np.testing.assert_equal(ours, theirs)
        episodes += ours[2].sum()
    assert episodes >= 3


@main_settings
def test_every_row_shows_its_own_game(rules):
    envs = make(players=rules.players, variant=rules.variant, render_mode="ansi")
    for observations, rewards, ended, _, info in run(envs, 60):
        assert np.array_equal(envs.action_masks(), info["action_mask"])
        for row, seat in enumerate(info["seat"]):
            game = envs.batch.game(row)
            assert np.array_equal(observations[row], game.view(seat).observation())
            assert (rewards[row], ended[row]) == (game.payoffs[seat], game.over)
            legal = game.view(seat).legal_actions() or [FOLD]
            assert np.flatnonzero(info["action_mask"][row]).tolist() == legal
    assert len(set(envs.render())) == 8


def test_the_fast_path_for_opponents_changes_no_game():
    watcher = Watcher()
    slow, fast = (
        make(players=3, variant="full", opponents=opponent, autoreset_mode="SameStep")
        for opponent in (watcher, PolicyAgent(first_legal, batched=True))
    )
    for one, other in zip(run(slow, 60), run(fast, 60), strict=True):
        np.testing.assert_equal(one[:4], other[:4])
    assert max(len(view.history) for view in watcher.views) > 10


def test_same_step_returns_the_last_observation_beside_the_new_game():
    envs = make(16, autoreset_mode=AutoresetMode.SAME_STEP)
    to_move = OBSERVATION_SLICES["to_move"].start
    for observations, rewards, ended, _, info in run(envs, 20):
        assert observations[:, to_move].all()
        assert np.array_equal(rewards != 0, ended)
        for row in np.flatnonzero(ended):
            assert info["final_obs"][row][OBSERVATION_SLICES["in_round"]][0] == (rewards[row] > 0)


def test_a_seed_repeats_and_results_are_not_overwritten():
    envs = make(opponents=["random", "greedy"])
    first, second, other = (list(run(envs, 15, seed)) for seed in (1, 1, 2))
    np.testing.assert_equal(first, second)
    assert not np.array_equal(first[0][0], first[1][0])
    assert not np.array_equal(first[0][0], other[0][0])


def test_a_new_pool_takes_over_at_each_games_next_episode():
    old, new = Watcher(), Watcher()
    envs = make(variant="advanced")
    rng = np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    envs.set_opponents(old)
    envs.step(any_legal(info["action_mask"], rng))
    assert not old.views
    for opponent in (old, new, "greedy"):
        envs.set_opponents(opponent)
        for _ in range(60):
            envs.step(any_legal(envs.action_masks(), rng))
    assert old.views and new.views


def test_redeals_are_counted():
    _, info = make(600, opponents=quitter()).reset(seed=0)
    assert info["redeals"].mean() == pytest.approx(1, abs=0.2)
    assert set(info["seat"]) == {0, 1}


def test_an_illegal_action_forfeits_only_its_own_game():
    envs = make(3, players=3, variant="advanced")
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(1) * [1, 0, 1]
    with pytest.warns(UserWarning, match="forfeits"):
        _, rewards, ended, _, info = envs.step(actions)
    assert rewards.tolist() == [0, -0.5, 0]
    assert ended.tolist() == info["illegal_action"].tolist() == [0, 1, 0]
    # The next step deals that game again, whatever its action is.
    _, rewards, ended, _, info = envs.step(info["action_mask"].argmax(1) * [1, -1, 1])
    assert not (rewards[1] or ended[1] or info["illegal_action"][1])


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([FOLD, 0], IllegalActionError, "game 1: 'palette V1, canvas V1' is not legal"),
        ([FOLD, 2550], Red7Error, "game 1: an action is from 0 to 2549, not 2550"),
        ([-1, FOLD], Red7Error, "game 0: .* not -1"),
        ([FOLD], Red7Error, "must be 2 integers"),
        ([FOLD, [FOLD]], Red7Error, "must be 2 integers"),
        ([2499.0, 2499.0], Red7Error, "must be 2 integers"),
    ],
)
def test_refused_actions_change_nothing(actions, error, message):
    envs = make(2, illegal="raise")
    _, info = envs.reset(seed=0)
    with pytest.raises(error, match=message):
        envs.step(actions)
    assert np.array_equal(envs.action_masks(), info["action_mask"])


def test_steps_out_of_order_are_refused():
    envs = make(2, autoreset_mode="Disabled")
    with pytest.raises(Red7Error, match="call reset"):
        envs.step([FOLD, FOLD])
    with pytest.raises(Red7Error, match="call reset"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset(seed=0)
    envs.step([FOLD, FOLD])
    envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(Red7Error, match="game 1 is over"):
        envs.step([FOLD, FOLD])


@pytest.mark.parametrize("answer", [0, 10**6, None])
def test_an_opponents_bad_action_never_reaches_the_engine(answer):
    envs = make(opponents=Stubborn(answer))
    with pytest.raises(Red7Error, match="opponent Stubborn"):
        envs.reset(seed=0)
    with pytest.raises(Red7Error, match="call reset"):
        envs.step([FOLD] * 8)


@pytest.mark.parametrize(
    "arguments",
    [{"num_envs": 0}, {"num_envs": 10**9}, {"autoreset_mode": "often"}, {"render_mode": "human"}],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(Red7Error, match=next(iter(arguments))):
        make(**arguments)


# Before 1.4 the wrapper miscounts same-step autoreset, in Gymnasium's own environments too.
@pytest.mark.parametrize("mode", ["NextStep", *["SameStep"] * (gymnasium.__version__ >= "1.4")])
def test_gymnasiums_episode_statistics_work(mode):
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(make(autoreset_mode=mode))
    wins = sum((rewards > 0).sum() for _, rewards, *_ in run(envs, 20))
    assert envs.return_queue.count(1) == wins > 0


def test_subprocesses_play_like_one_process():
    apart = make(2, vectorization_mode="async", vector_kwargs={"context": "spawn"})
    together = make(2, vectorization_mode="sync")
    try:
        for envs in (apart, together):
            envs.call("set_opponents", ["greedy"])
        np.testing.assert_equal(list(run(apart, 15)), list(run(together, 15)))
    finally:
        apart.close()


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_list_of_seeds_and_a_step_limit_work_as_in_gymnasiums_own(mode):
    settings = {"variant": "advanced", "target": 9, "opponents": ["greedy", "random"]}
    settings["max_episode_steps"] = 4
    native = make(3, autoreset_mode=mode, **settings)
    usual = make(3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings)
    endings = np.zeros(2)
    for envs in (native, usual):
        envs.reset(seed=[7, 8, 9])
    for ours, theirs in zip(*(run(e, 40, [1, None, 3]) for e in (native, usual)), strict=True):
        for info in (ours[-1], theirs[-1]):
            info["final_obs"] = list(info.get("final_obs", []))
        np.testing.assert_equal(ours, theirs)
        endings += np.sum(ours[2:4], axis=1)
    assert endings.all()
    with pytest.raises(Red7Error, match="needs 3 entries"):
        native.reset(seed=[1, 2])


FORKED = """
import gymnasium, torch, red7_env
torch.set_num_threads(4)
torch.ones(999, 999).exp().sum()
envs = gymnasium.make_vec("red7/Red7-v0", 2, "async", {"context": "fork"}, opponents=%r)
envs.reset_async(seed=1)
_, infos = envs.reset_wait(timeout=60)
for _ in range(3):
    envs.step_async(infos["action_mask"].argmax(1))
    infos = envs.step_wait(timeout=60)[-1]
envs.close()
assert torch.get_num_threads() == 4
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("opponent", ["pretrained", "expert"])
def test_forked_subprocesses_survive_torchs_threads(opponent):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command = ["timeout", "-s", "KILL", "120", sys.executable, "-c", FORKED % opponent]
    subprocess.run(command, env=environment, check=True)
