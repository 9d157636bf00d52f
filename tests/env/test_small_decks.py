"""Other sizes of deck and hand, in every interface. test_against_reference.py checks the play."""

import json
import random

import gymnasium
import numpy as np
import pytest
from hypothesis import given

import red7_env
from red7_env import OBSERVATION_SLICES, Batch, Game, Record, Red7Error, Rules
from tests.games import play_out, position, sized_rules
from tests.reference import ALL_CARDS, deck_of

MINI = Rules(colours=4, numbers=3, hand_size=3)


@pytest.mark.parametrize(
    ("text", "rules", "name"),
    [
        ("tiny", Rules(colours=3, numbers=3, hand_size=2), "tiny"),
        (" Mini ", MINI, "mini"),
        ("4 X 3 x 3", MINI, "mini"),
        ("basic+mini", MINI, "mini"),
        ("7x7x7", Rules(), "basic"),
        ("full + 5x4x3", Rules(2, True, True, True, None, 5, 4, 3), "5x4x3+full"),
        ("tiny+actions+draw", Rules(2, True, False, True, None, 3, 3, 2), "tiny+draw+actions"),
    ],
)
def test_variants_name_sizes(text, rules, name):
    assert (Rules.from_variant(text), rules.variant) == (rules, name)


@given(sized_rules())
def test_a_variant_and_a_record_keep_every_setting(rules):
    assert Rules.from_variant(rules.variant, rules.players) == rules
    *_, game = play_out(Game(rules, seed=1), random.Random(1))
    text = Record.from_game(game).to_json()
    assert "position" not in json.loads(text)["rounds"][0]
    record = Record.from_json(text)
    assert record.rules == rules
    assert record.replay().position() | {"seed": 0} == game.position() | {"seed": 0}
    assert Game.from_position(rules, game.position()).position() == game.position()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Rules(colours=0), "colours must be a whole number from 1 to 7"),
        (lambda: Rules(numbers=8), "numbers must be"),
        (lambda: Rules(hand_size=2.0), "hand_size must be"),
        (lambda: Rules(colours=3, numbers=5), "need 16 cards, but a deck of 3 x 5"),
        (lambda: Rules.from_variant("tiny", 4), "4 players with a hand of 2 .* need 12 cards"),
        (lambda: Rules.from_variant("tiny+mini"), "two decks"),
        (lambda: Rules.from_variant("4x3"), "unknown variant"),
        (lambda: Rules.from_variant("9x3x3"), "colours must be"),
        (lambda: red7_env.env(variant="mini", hand_size=6), "need 14 cards"),
    ],
)
def test_sizes_that_cannot_be_played_are_refused(make, message):
    with pytest.raises(Red7Error, match=message):
        make()


def test_every_card_of_the_deck_is_dealt_everywhere_alike():
    batch = Batch(MINI, 6000, seed=0)
    seen = batch.observations
    absent = np.array([card not in deck_of(MINI) for card in ALL_CARDS])
    assert (seen[:, OBSERVATION_SLICES["scored"]] == absent).all()
    assert seen[:, OBSERVATION_SLICES["hand"]].mean(0) == pytest.approx(~absent / 4, abs=0.05)
    batch.resample(seed=1)
    assert {card for row in range(50) for card in batch.game(row).position()["deck"]} == {
        *deck_of(MINI)
    }


@pytest.mark.parametrize(
    "arguments", [{"variant": "mini"}, {"colours": 4, "numbers": 3, "hand_size": 3}]
)
def test_the_environments_take_sizes(arguments):
    for env in (
        red7_env.env(**arguments),
        gymnasium.make("red7/Red7-v0", **arguments),
        gymnasium.make_vec("red7/Red7-v0", 2, **arguments),
    ):
        env.reset(seed=1)
        assert env.unwrapped.rules == MINI


def test_a_position_holds_only_the_decks_cards():
    game = Game.from_position(MINI, position("R1 O2 | Y3", "G1 | R3", "O1"))
    assert sorted(game.view(0).canvas) == ["G2", "G3", "O3", "R2", "Y1", "Y2"]
    assert set(game.view(0).scored) == set(ALL_CARDS) - set(deck_of(MINI))
    with pytest.raises(Red7Error, match=r"B1 is not in the deck of mini, .* R O Y G and .* to 3"):
        Game.from_position(MINI, position("R1 | B1", "G1 | R3"))
    with pytest.raises(Red7Error, match="at most 3 cards"):
        Game.from_position(MINI, position("R1 O1 Y1 R2 | O2", "G1 | R3"))


def test_a_record_of_another_deck_is_refused():
    text = Record.from_game(Game(seed=1)).to_json().replace('"basic"', '"mini"')
    with pytest.raises(Red7Error, match="is not in the deck of mini"):
        Record.from_json(text)
