"""What `Batch` offers to critics, history-reading models and search."""

import copy
import json
import random
from collections import Counter

import numpy as np
import pytest

from red7_env import STATE_SLICES, Batch, Game, Record, Red7Error, Rules, text_to_action
from tests.games import (
    crowded_position,
    every_setting,
    main_settings,
    moments,
    odd_action,
    position,
)
from tests.reference import FOLD, rank

FULL = Rules.from_variant("full", 3)


def advance(batch, steps, seed=0):
    rng = random.Random(seed)
    for _ in range(steps):
        legal = (row[row >= 0].tolist() or [FOLD] for row in batch.legal)
        batch.step([odd_action(actions, rng) for actions in legal])
    return batch


@main_settings
def test_rows_give_what_their_games_do(rules):
    batch = Batch(rules, 3, seed=0, autoreset=False)
    batch.restart(None, [5, 6, 7])
    games, rng = [Game(rules, seed) for seed in (5, 6, 7)], random.Random(0)
    while not all(game.over for game in games):
        actions = [FOLD if game.over else odd_action(game.legal_actions(), rng) for game in games]
        batch.step(actions)
        for row, game in enumerate(games):
            if not game.over:
                game.step(actions[row])
            view = game.view(game.to_move)
            assert batch.view(row) == view
            assert batch.view(row).history == view.history
            assert np.array_equal(batch.information_states()[row], view.information_state())
            assert np.array_equal(batch.states()[row], game.state())
            assert np.flatnonzero(batch.action_masks()[row]).tolist() == game.legal_actions()
            seen = batch.observe([row], [0]), batch.information_states([row], [0])
            assert np.array_equal(seen[0][0], game.view(0).observation())
            assert np.array_equal(seen[1][0], game.view(0).information_state())
    for row, game in enumerate(games):
        assert Record.from_game(batch.game(row)) == Record.from_game(game)
        assert batch.final_scores[row].tolist() == game.scores


def test_final_scores_outlast_the_next_deal():
    batch, rng = Batch(Rules(scoring=True, target=15), 1, seed=0), random.Random(0)
    game = batch.game(0)
    while not game.over:
        game.step(action := odd_action(game.legal_actions(), rng))
        batch.step([action])
    assert batch.final_scores.tolist() == [game.scores] != [[0, 0]]
    assert (batch.game(0).scores, batch.view(0).history) == ([0, 0], ())


def test_only_the_chosen_rows_step_and_restart():
    batch = Batch(FULL, 4, seed=0)
    observations, before = batch.observations, batch.logs()
    payoffs, ended = batch.step([FOLD], rows=[2])
    assert (payoffs.shape, ended.shape) == ((1, 3), (1,))
    table = position("R1 G1 | B3 | V2", "V6 | R7 | I4")
    batch.restart(np.array([True, False, False, True]), [9, table])
    starts = [9, before[1]["start"], before[2]["start"], Game.from_position(FULL, table).position()]
    assert [log["start"] for log in batch.logs()] == starts
    assert [log["moves"] for log in batch.logs()] == [[], [], [FOLD], []]
    assert np.array_equal(observations, batch.observe())


@pytest.mark.parametrize("clone", [Batch.copy, copy.copy, lambda b: b.restored(b.logs())])
def test_a_copy_has_the_same_past_and_future_and_its_own_games(clone):
    batch = advance(Batch(FULL, 5, seed=0), 40)
    twin, before = clone(batch), batch.logs()
    assert np.array_equal(twin.information_states(), batch.information_states())
    advance(twin, 200)
    assert batch.logs() == before == json.loads(json.dumps(before))
    assert advance(batch, 200).logs() == twin.logs()


def test_batches_of_different_rules_join():
    parts = [advance(Batch(Rules(), 2, seed=0), 3), advance(Batch(FULL, 1, seed=0), 50)]
    joined = Batch.concatenate(parts)
    assert joined.settings == (Rules(), FULL)
    assert [joined.view(row) for row in range(3)] == [*map(parts[0].view, (0, 1)), parts[1].view(0)]
    assert joined.step([FOLD] * 2, rows=[0, 1])[0][:, 2].tolist() == [0, 0]
    with pytest.raises(Red7Error, match="mixes settings"):
        _ = joined.rules


@every_setting
def test_a_redeal_keeps_all_that_the_mover_saw_and_uses_nothing_else(rules):
    batch = Batch(rules, 12, seed=0)
    batch.restart(range(6), [crowded_position(rules, random.Random(n)) for n in range(6)])
    for seed in range(12):
        advance(batch, 2, seed)
        redealt = batch.copy().conceal().resample(seed)
        assert (redealt.states() != batch.states()).any()
        # The same resample from other hidden cards: it cannot have used the true ones.
        assert batch.copy().resample(99).resample(seed).logs() == redealt.logs()
        for row in range(batch.size):
            game = redealt.game(row)  # this checks each move of the new history
            assert game.view(game.to_move) == batch.view(row)
            assert np.array_equal(game.state(), redealt.states([row])[0])
            Game.from_position(rules, game.opening())


def test_a_card_that_a_rival_played_after_a_draw_may_have_been_the_one_drawn():
    batch = Batch(Rules(draw=True), 1, seed=0)
    batch.restart(None, [position("R3 G2 | B7 V1", "R6 | V6", "R7 O1 Y1 I1")])
    for move in ("canvas R3", "palette B7", "palette R7"):
        batch.step([text_to_action(move)])
    guesses = batch.copy([0] * 600).resample(seed=0)
    drawn = Counter(guesses.game(row).opening()["deck"][0] == "R7" for row in range(600))
    assert 250 < drawn[True] < 350  # it held R7 and one more card


def test_a_concealed_batch_shows_no_hidden_card():
    batch = advance(Batch(FULL, 2, seed=0), 9)
    concealed = batch.copy().conceal().copy()
    assert concealed.view(1) == batch.view(1)
    for peek in (
        concealed.states,
        concealed.logs,
        lambda: concealed.game(0),
        lambda: concealed.observe(None, [0, 0]),
        lambda: concealed.step(batch.legal[:, 0]),
        Batch.concatenate([batch, concealed]).states,
    ):
        with pytest.raises(Red7Error, match="concealed"):
            peek()


def test_observations_cost_nothing_until_they_are_used():
    batch = advance(Batch(FULL, 2, seed=0), 3)
    assert not batch._observations.size
    assert batch.observations is advance(batch, 3).observations


OVER = position("R1 | B3 | V2", "V6 | R7 | I4", out=[1, 2], phase="game over")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: b.step([FOLD, FOLD], rows=[1, 1]), "row 1 is given twice"),
        (lambda b: b.step([FOLD], rows=[2]), "rows must be a list of numbers from 0 to 1"),
        (lambda b: b.copy([-1]), "rows must be"),
        (lambda b: b.states([[0]]), "rows must be"),
        (lambda b: b.game(2), "a row must be"),
        (lambda b: b.observe(None, [0, 3]), "seats must"),
        (lambda b: b.restart([0, 1], [1]), "starts must be 2"),
        (lambda b: b.restart([0, 1], [1, {"hands": []}]), "game 1: position"),
        (lambda b: b.restart([0, 1], [1, OVER]), "the game is over"),
        (lambda b: b.restart([0], np.array([-1])), "seed must be"),
        (lambda b: b.restored([{"start": 1, "moves": [0]}] * 2), "not legal"),
        (lambda b: b.restored([{"start": 1}] * 2), "needs a 'start' and 'moves'"),
        (lambda b: Batch.concatenate([]), "a list of batches"),
    ],
)
def test_bad_input_changes_nothing(call, message):
    batch = Batch(FULL, 2, seed=0)
    with pytest.raises(Red7Error, match=message):
        call(batch)
    assert batch.logs() == Batch(FULL, 2, seed=0).logs()
    assert np.array_equal(batch.states(), Batch(FULL, 2, seed=0).states())


@every_setting
def test_a_batch_from_a_view_looks_the_same_at_every_move(rules):
    for game in moments(rules, games=2):
        view = game.view(game.to_move)
        if not game.over and len(view.history) % 3 == 0:
            batch = Batch.from_view(view)
            assert batch.concealed and batch.view(0) == view
            assert batch.resample(seed=1).view(0) == view
            half = len(view.history) // 2
            assert batch.rewound(half).game(0).view(view.seat) == view.rewound(half)


def test_from_view_and_rewound_refuse_what_they_cannot_do():
    game = Game(seed=1)
    with pytest.raises(Red7Error, match="the mover's view"):
        Batch.from_view(game.view(1 - game.to_move))
    with pytest.raises(Red7Error, match="moves must be a whole number from 0 to 0"):
        Batch(Rules(), 2, seed=0).rewound(1)
    with pytest.raises(Red7Error, match="concealed"):
        Batch(Rules(), 2, seed=0).conceal().rewound(0)


def test_a_copy_of_some_rows_has_only_their_settings():
    mixed = Batch.concatenate([Batch(Rules(3, draw=True), 2, seed=0), Batch(Rules(), 3, seed=0)])
    duels = mixed.copy([2, 4])
    assert (duels.rules, duels.settings) == (Rules(), (Rules(),))
    assert Batch.concatenate([duels, mixed]).rules_of(2) == Rules(3, draw=True)


def test_logs_may_come_from_a_generator_or_be_none():
    batch = advance(Batch(Rules(), 3, seed=0), 2)
    assert batch.restored(log for log in batch.logs()).logs() == batch.logs()
    assert batch.copy([]).restored([]).size == 0
    with pytest.raises(Red7Error, match="must be 3 seeds"):
        batch.restored([])


def test_the_parts_of_a_state_have_names():
    batch = Batch(Rules(3), 1, seed=0)
    state, whole = batch.states()[0], batch.game(0).position()
    assert np.array_equal(state[STATE_SLICES["observation"]], batch.observe(seats=[0])[0])
    hands = state[STATE_SLICES["hands"]].reshape(4, 49)
    assert {*hands[2].nonzero()[0]} == {*map(rank, whole["hands"][2])}
    assert state[STATE_SLICES["deck"]].argmax() == rank(whole["deck"][0])
