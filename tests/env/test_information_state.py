import itertools
import random

import gymnasium
import numpy as np
import pytest

import red7_env
from red7_env import (
    INFORMATION_STATE_SIZE,
    INFORMATION_STATE_SLICES,
    MOVE_FIELDS,
    Game,
    Record,
    Rules,
    action_to_text,
    text_to_action,
)
from red7_env.wrappers import CardByCard
from tests.games import every_setting, main_settings, moments, play_out, position
from tests.reference import ALL_CARDS, FOLD


def played(table, *moves, rules=Rules(draw=True)):  # noqa: B008
    game = Game.from_position(rules, table)
    for move in moves:
        game.step(text_to_action(move))
    return game


def decoded_moves(view):
    """Each move as (seat, text, card drawn), from the documented layout alone."""
    rows = view.information_state()[INFORMATION_STATE_SLICES["moves"]].reshape(-1, len(MOVE_FIELDS))
    for row in rows[rows[:, 0] > 0]:
        fields = dict(zip(MOVE_FIELDS, row, strict=True))
        seat = (round(fields.pop("seat") * 4) - 1 + view.seat) % view.rules.players
        otherwise = "fold" if fields.pop("fold") else "end turn"
        cards = {name: ALL_CARDS[round(code * 49) - 1] for name, code in fields.items() if code}
        drawn = cards.pop("draw", None)
        yield seat, ", ".join(f"{name} {card}" for name, card in cards.items()) or otherwise, drawn


@every_setting
def test_it_holds_the_observation_and_every_move_in_order(rules):
    for game in moments(rules, games=1):
        view = game.view(0)
        state = view.information_state()
        assert (state.shape, state.dtype) == ((INFORMATION_STATE_SIZE,), np.float32)
        assert state.min() >= 0 and state.max() <= 1
        assert np.array_equal(state[INFORMATION_STATE_SLICES["observation"]], view.observation())
        history = [(seat, action_to_text(action)) for seat, action in view.history]
        assert [move[:2] for move in decoded_moves(view)] == history


def test_a_seat_recalls_its_own_draws_and_no_rivals():
    game = played(position("R3 G2 | B7", "R6 | V6", "O1 Y1"), "canvas R3", "palette B7")
    assert [drawn for *_, drawn in decoded_moves(game.view(0))] == ["O1", None]
    assert [drawn for *_, drawn in decoded_moves(game.view(1))] == [None, None]
    planes = game.view(1).information_state()[INFORMATION_STATE_SLICES["played"]].reshape(4, 49)
    marks = {(seat, ALL_CARDS[card]): planes[seat, card] for seat, card in np.argwhere(planes)}
    assert marks == {(0, "B7"): 1, (1, "R3"): 0.5}


def test_the_same_table_by_another_road_is_another_view():
    drew_first = played(position("R3 G2 | B7", "R6 | V6", "O1 Y1"), "canvas R3")
    dealt_first = played(position("R3 O1 | B7", "R6 | V6", "G2 Y1"), "canvas R3")
    one, other = drew_first.view(0), dealt_first.view(0)
    assert np.array_equal(one.observation(), other.observation())
    assert one != other
    assert not np.array_equal(one.information_state(), other.information_state())
    assert len({drew_first.view(1), dealt_first.view(1)}) == 1
    assert one != "a view"


def test_views_and_their_tensors_agree_with_what_a_seat_was_told():
    """Over every deal of a few cards, all three sort the moments into the same classes."""
    classes = set()
    for seed, cards in enumerate(itertools.permutations(["R7", "O6", "B4", "V3", "G2"])):
        table = position(f"{' '.join(cards[:2])} | {' '.join(cards[2:4])}", "I1 | Y1", cards[4])
        told = [(frozenset(hand),) for hand in table["hands"]]
        for game in play_out(played(table), random.Random(seed % 3)):
            for seat in (0, 1):
                view = game.view(seat)
                told[seat] += (view.history[-1:], frozenset(view.hand))
                classes.add(((seat, told[seat]), view, view.information_state().tobytes()))
    assert len(classes) > 200
    assert [len(set(column)) for column in zip(*classes, strict=True)] == [len(classes)] * 3


@main_settings
def test_a_records_steps_are_what_each_mover_saw_and_did(rules):
    views = [game.view(game.to_move) for game in moments(rules, games=1)][:-1]
    *_, game = moments(rules, games=1)
    record = Record.from_json(Record.from_game(game).to_json())
    assert record.steps() == [*zip(views, (action for _, action in record.moves), strict=True)]


def test_the_environments_offer_it():
    aec = red7_env.env(3, "full", information_state=True)
    aec.reset(seed=1)
    aec.step(FOLD)
    seen = aec.observe("player_1")
    assert aec.observation_space("player_1").contains(seen)
    assert np.array_equal(seen["observation"], aec.unwrapped.game.view(1).information_state())

    single = CardByCard(gymnasium.make("red7/Red7-v0", information_state=True))
    observation, info = single.reset(seed=1)
    assert np.array_equal(observation, single.unwrapped.game.view(info["seat"]).information_state())

    vector = gymnasium.make_vec("red7/Red7-v0", 4, information_state=True)
    observations, _ = vector.reset(seed=1)
    assert vector.observation_space.contains(observations)
    assert np.array_equal(observations, vector.batch.information_states())


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_sample_is_gymnasiums_own(seed):
    ours, stock = red7_env.env().action_space("player_0"), gymnasium.spaces.Discrete(2550)
    assert ours == stock
    ours.seed(seed), stock.seed(seed)
    for density in (0, 0.001, 0.02, 1):
        mask = (np.random.default_rng(seed).random(2550) < density).astype(np.int8)
        drawn = [[space.sample(mask) for _ in range(20)] for space in (ours, stock)]
        assert drawn[0] == drawn[1]
        assert type(drawn[0][0]) is type(drawn[1][0])
    with pytest.raises((AssertionError, ValueError), match="0 or 1"):
        ours.sample(mask * 2)
