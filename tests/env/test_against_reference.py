"""The engine and the slow reference must agree on every mask, position and result."""

import os
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import red7_env
from red7_env import Game, Rules
from tests import reference
from tests.games import STYLES, crowded_position, every_setting, odd_action, sized_rules

# Set RED7_TEST_EFFORT=100 for a long soak.
EFFORT = int(os.environ.get("RED7_TEST_EFFORT", "1"))


def dealt_cards(game):
    position = game.position()
    return position["hands"], position["palettes"], position["deck"]


def play_side_by_side(game, table, choose, rng):
    """Yield the reference's table before each step, checking the engine against it."""
    while True:
        assert game.position() | {"seed": None} == table.position() | {"seed": None}
        assert game.legal_actions() == table.legal_actions(), game.position()
        assert game.payoffs == pytest.approx(table.payoffs())
        assert (game.to_move, game.scores) == (table.to_move, table.scores)
        assert game.over == (table.phase == "game over")
        yield table
        if game.over:
            return
        action = choose(game.legal_actions(), rng)
        game.step(action)
        table.step(action)
        if table.phase == "round over":
            table = table.deal(*dealt_cards(game))


@every_setting
def test_fresh_deals(rules):
    for seed in range(EFFORT * (3 if rules.scoring else 12)):
        game = Game(rules, seed)
        table = reference.first_round(rules, *dealt_cards(game))
        list(play_side_by_side(game, table, STYLES[seed % 3], random.Random(seed)))
        assert game.over


@settings(max_examples=200 * EFFORT)
@given(sized_rules(), st.integers(0, 2**32))
def test_other_sizes(rules, seed):
    game = Game(rules, seed)
    table = reference.first_round(rules, *dealt_cards(game))
    list(play_side_by_side(game, table, STYLES[seed % 3], random.Random(seed)))
    assert game.over


@every_setting
def test_crowded_positions(rules):
    rng = random.Random(7)
    for index in range(EFFORT * (3 if rules.scoring else 20)):
        game = Game.from_position(rules, crowded_position(rules, rng))
        table = reference.Table.from_position(rules, game.position())
        list(play_side_by_side(game, table, STYLES[index % 2], rng))
        assert game.over


def test_rare_turns_are_reached():
    rules, rng = Rules(3, draw=True, actions=True), random.Random(1)
    seen = Counter()
    for _ in range(150 * EFFORT):
        game = Game.from_position(rules, crowded_position(rules, rng))
        table = reference.Table.from_position(rules, game.position())
        chain = 0
        for now in play_side_by_side(game, table, odd_action, rng):
            chain = chain + 1 if now.phase == "after five" else 0
            seen[now.phase] += 1
            seen["three 5s in a row"] += chain == 3
            seen["empty deck"] += not now.deck
            seen["known card in hand"] += bool(set(now.known) & set(now.hand))
            seen["two known cards on the deck"] += len(set(now.known) & set(now.deck)) > 1
            seen["empty hand"] += not now.hand
    assert len(seen) == 12
    assert min(seen.values()) >= 5, seen


rule_names = st.sampled_from(list(reference.RULE_OF_COLOUR.values()))
distinct_cards = st.lists(st.sampled_from(reference.ALL_CARDS), unique=True, max_size=30)


@given(distinct_cards, rule_names)
def test_matching(palette, rule):
    assert red7_env.matching(palette, rule) == reference.matching(palette, rule)


@given(distinct_cards, st.integers(2, 4), rule_names)
def test_leader(cards, players, rule):
    palettes = [cards[seat::players] for seat in range(players)]
    assert red7_env.leader(palettes, rule) == reference.leader(palettes, rule)
