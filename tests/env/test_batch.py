import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from red7_env import OBSERVATION_SIZE, Batch, Game, IllegalActionError, Red7Error, Rules
from red7_env.engine.legal import legal_actions
from tests.games import every_setting, odd_action, position
from tests.reference import END_TURN, FOLD

FULL = Rules.from_variant("full", 4)


def game_in(batch, index):
    return batch.game(index)


def future(batch, steps=60):
    rng, seen = np.random.default_rng(0), []
    for _ in range(steps):
        actions = batch.legal[np.arange(batch.size), rng.integers(batch.legal_count)]
        seen += [array.tobytes() for array in (*batch.step(actions), batch.observations)]
    return seen


@every_setting
def test_a_batch_plays_as_single_games_do(rules):
    rules = Rules.from_variant(rules.variant, rules.players, target=12)
    batch, rng, finished = Batch(rules, 3, seed=1), random.Random(0), 0
    games = [game_in(batch, index) for index in range(3)]
    while finished < 4:
        for index, game in enumerate(games):
            legal = game.legal_actions()
            assert batch.legal[index].tolist() == legal + [-1] * (57 - len(legal))
            assert (batch.legal_count[index], batch.to_move[index]) == (len(legal), game.to_move)
            assert np.array_equal(batch.observations[index], game.view(game.to_move).observation())
        actions = [odd_action(game.legal_actions(), rng) for game in games]
        payoffs, ended = batch.step(actions)
        for index, game in enumerate(games):
            game.step(actions[index])
            assert ended[index] == game.over
            assert payoffs[index].tolist() == pytest.approx(game.payoffs)
            if game.over:
                finished += 1
                games[index] = game_in(batch, index)
                view = games[index].view(0)
                assert (view.hand_sizes, view.scored) == ([7] * rules.players, [])


def test_the_fullest_list_of_actions_stays_inside_its_row():
    table = position("R1 R2 R3 R4 R5 R6 O7 | V2", "R7 | V1")
    game, memory = Game.from_position(Rules(), table), np.full(70, -7)
    assert legal_actions(game._states[0], memory[:57]) == 57
    assert memory.tolist() == game.legal_actions() + [-7] * 13


def test_shapes():
    batch = Batch(FULL, 5, seed=0)
    assert (batch.observations.shape, batch.observations.dtype) == ((5, OBSERVATION_SIZE), "f4")
    payoffs, ended = batch.step(np.full(5, FOLD, np.int16))
    assert (payoffs.shape, ended.shape, ended.dtype) == ((5, 4), (5,), bool)


def test_every_game_gets_a_deal_of_its_own():
    deals = set()
    for seed in (0, 1):
        batch = Batch(Rules(), 50, seed)
        for _ in range(4):
            deals.update(row.tobytes() for row in batch.observations)
            assert batch.step([FOLD] * 50)[1].all()
    assert len(deals) == 400


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_has_the_same_future(clone):
    batch = Batch(FULL, 8, seed=0)
    future(batch, 5)
    assert future(clone(batch)) == future(batch)


def test_threads_get_the_same_results():
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(future, [Batch(FULL, 64, seed) for seed in (1, 2)]))
    assert together == [future(Batch(FULL, 64, seed)) for seed in (1, 2)]


def test_the_caller_cannot_spoil_the_games():
    batch = Batch(FULL, 4, seed=0)
    batch.observations[:] = 9
    for array in (batch.legal, batch.legal_count, batch.to_move):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert future(batch) == future(Batch(FULL, 4, seed=0))


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([FOLD, END_TURN], IllegalActionError, "game 1: 'end turn' is not legal: a turn starts"),
        ([FOLD, -1], Red7Error, "game 1: an action must be a whole number from 0 to 2549"),
        ([FOLD + 2**16, FOLD], Red7Error, "game 0: an action must be"),
        (np.array([FOLD, 2**64 - 1], np.uint64), Red7Error, "game 1: an action must be"),
        ([FOLD], Red7Error, r"actions must be 2 integers, not int64 of shape \(1,\)"),
        ([FOLD, 2499.0], Red7Error, "actions must be 2 integers, not float64"),
        ([FOLD, [FOLD]], Red7Error, "actions must be 2 integers"),
        (None, Red7Error, "actions must be 2 integers"),
    ],
)
def test_one_bad_action_stops_the_whole_step(actions, error, message):
    batch = Batch(FULL, 2, seed=0)
    with pytest.raises(error, match=message):
        batch.step(actions)
    assert future(batch) == future(Batch(FULL, 2, seed=0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FULL, 0), "size must be a whole number from 1"),
        ((FULL, 10**12), "size must be a whole number from 1"),
        (("full", 4), "rules must be a red7_env.Rules"),
        ((FULL, 4, -1), "seed must be"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(Red7Error, match=message):
        Batch(*arguments)


def test_batches_without_a_seed_deal_other_games():
    assert Batch(Rules(), 8).logs() != Batch(Rules(), 8).logs()
    assert Batch(Rules(), 8, seed=0).logs() == Batch(Rules(), 8, seed=0).logs()
