import random
from collections import Counter

import numpy as np
import pytest

from red7_env import Game, IllegalActionError, Rules, text_to_action
from red7_env.adapters.lazy_deal import LazyDeal
from red7_env.notation.cards import card_id, card_ids
from tests.games import every_setting, main_settings, odd_action, play_out


def replayed(rules, actions):
    table = LazyDeal(rules)
    for action in actions:
        table.step(action)
    return table


def follow(rules, seed):
    """Yield an ordinary game and a lazy one that is given the same cards, at every step."""
    table, rng = LazyDeal(rules), random.Random(seed)
    dealt_round, top_card = None, None

    def choose(legal, rng):
        table.step(action := odd_action(legal, rng))
        return action

    for game in play_out(Game(rules, seed), rng, choose):
        position = game.position()
        if position["round"] != dealt_round:
            dealt_round = position["round"]
            for hand, palette in zip(position["hands"], position["palettes"], strict=True):
                for card in card_ids(hand + palette):
                    table.step(card)
        elif table.awaits_card:
            table.step(card_id(top_card))
        top_card = position["deck"][0] if position["deck"] else None
        yield game, table


@every_setting
def test_it_plays_like_a_game_with_the_same_cards(rules):
    for game, table in follow(rules, seed=1):
        assert not table.awaits_card
        assert (table.over, table.to_move, table.payoffs) == (game.over, game.to_move, game.payoffs)
        assert table.options() == game.legal_actions()
        for seat in range(rules.players):
            assert table.view(seat) == game.view(seat)


@main_settings
def test_a_resample_looks_the_same_from_the_seat_and_tells_nothing_more(rules):
    changed = 0
    for moment, (_, table) in enumerate(follow(rules, seed=2)):
        if moment % 5:
            continue
        seat = moment % rules.players
        twin = replayed(rules, table.resample(seat, random.Random(moment)))
        assert twin.memory([seat]) == table.memory([seat])
        assert np.array_equal(twin.view(seat).observation(), table.view(seat).observation())
        assert twin.over or twin.options()
        assert twin.resample(seat, random.Random(0)) == table.resample(seat, random.Random(0))
        changed += twin.memory(range(4)) != table.memory(range(4))
    assert changed


def test_a_resample_gives_every_unseen_card_the_same_chance():
    table, rng = replayed(Rules(), range(16)), random.Random(0)
    held = Counter(card for _ in range(400) for card in table.resample(0, rng)[8:15])
    assert sorted(held) == [*range(8, 15), *range(16, 49)]
    assert 45 < min(held.values()) <= max(held.values()) < 100  # 70 on average


def test_a_rival_in_the_middle_of_a_turn_gets_a_hand_that_can_finish_it():
    # Seat 0 has played a 5 against R7, so its hand must hold a way to win.
    cards = "V5 R3 R2 R4 O2 O4 Y2 V1  R1 O1 Y1 G1 O3 Y3 G3 R7"
    table = replayed(Rules(actions=True), [*card_ids(cards.split()), text_to_action("palette V5")])
    rng = random.Random(0)
    assert all(replayed(table.rules, table.resample(1, rng)).options() for _ in range(50))


def test_a_card_cannot_be_dealt_twice():
    table = replayed(Rules(), [5])
    with pytest.raises(IllegalActionError):
        table.step(5)


def test_the_order_in_which_a_hand_was_dealt_is_not_remembered():
    rising, falling = (
        replayed(Rules(), [*hand, *range(7, 16)]) for hand in (range(7), range(6, -1, -1))
    )
    assert (rising.memory([0]), rising.received(0)) == (falling.memory([0]), falling.received(0))
