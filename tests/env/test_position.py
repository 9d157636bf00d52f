import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_env import Game, Red7Error, Rules
from tests.games import main_settings, moments, play_out, position
from tests.reference import ALL_CARDS

FULL = Rules.from_variant("full", 3)
TABLE = position("R1 G1 | B3 | V2", "V6 Y7 | R7 | I4", deck="O2 Y5")


@main_settings
def test_a_position_holds_the_whole_game(rules):
    for game in moments(rules, games=1):
        again = Game.from_position(rules, json.loads(json.dumps(game.position())))
        assert again.position() == game.position()
        assert (again.legal_actions(), again.payoffs) == (game.legal_actions(), game.payoffs)


def test_a_position_deals_the_same_later_rounds():
    game = Game(FULL, 8)
    twin = Game.from_position(FULL, game.position())
    ends = [[*play_out(each, random.Random(0))][-1].position() for each in (game, twin)]
    assert ends[0] == ends[1]
    assert ends[0]["round"] > 0


def test_five_keys_are_enough_and_other_cards_lie_on_the_canvas():
    now = Game.from_position(FULL, TABLE).position()
    assert (now["deck"], now["scores"], now["phase"]) == (["O2", "Y5"], [0, 0, 0], "turn")
    assert len(now["canvas"]) == len(ALL_CARDS) - 10


def test_case_and_spacing_do_not_matter():
    untidy = TABLE | {"rule": " RED ", "deck": ("orange 2", " y5"), "phase": "Turn"}
    assert Game.from_position(FULL, untidy).position() == Game.from_position(FULL, TABLE).position()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"deck": ["R1"]}, "R1 appears twice"),
        ({"deck": ["X9"]}, "deck: 'X9' is not a card"),
        ({"deck": "O2 Y5"}, "deck: expected a list of cards"),
        ({"deck": None}, "'deck' is missing"),
        ({"hand": []}, "unknown key 'hand'"),
        ({"hands": [["R1"], ["B3"]]}, "hands: 2 entries for 3 players"),
        ({"hands": [ALL_CARDS[14:22], [], []]}, "at most 7 cards"),
        ({"rule": "pink"}, "rule: 'pink' is not a rule"),
        ({"to_move": 3}, "to_move: a seat must be a whole number from 0 to 2"),
        ({"out": [0]}, "seat 0 is out of the round"),
        ({"out": [1, 2]}, "one player is left when the game is over, and only then"),
        ({"phase": "game over"}, "one player is left when the game is over"),
        ({"phase": "round over"}, "phase: 'round over' is not one of"),
        ({"phase": "after seven"}, "seven: the phase .* needs the 7 that acts"),
        ({"phase": "after seven", "seven": "R7"}, "a 7 in the mover's palette"),
        ({"phase": "after one"}, "no legal action in phase 'after one'"),
        ({"known": ["Y5"]}, "in a hand or at the top of the deck"),
        ({"scores": [35, 0, 0]}, "35 points have already won the match"),
        ({"scores": [-1, 0, 0]}, "a score must be"),
        ({"seed": "abc"}, "seed must be"),
    ],
)
def test_bad_positions(change, message):
    with pytest.raises(Red7Error, match=f"position.*{message}"):
        Game.from_position(FULL, TABLE | change)


def test_a_seven_means_nothing_beside_another_phase():
    stray = Game.from_position(FULL, TABLE | {"phase": "turn", "seven": "R7"})
    assert stray.position() == Game.from_position(FULL, TABLE).position()


def test_steps_within_a_turn_need_the_actions_switch():
    with pytest.raises(Red7Error, match="needs the actions switch"):
        Game.from_position(Rules(3), TABLE | {"phase": "finish"})


words = st.sampled_from([*ALL_CARDS, "green", "finish", "after five", "after three", ""])
values = st.recursive(st.none() | st.integers(-1, 4) | st.floats() | words, st.lists, max_leaves=6)


@given(st.dictionaries(st.sampled_from([*Game(seed=0).position()]), values, max_size=2))
def test_any_position_is_refused_or_plays_to_the_end(change):
    try:
        game = Game.from_position(FULL, TABLE | change)
    except Red7Error as error:
        assert str(error).startswith("position")
    else:
        assert [*play_out(game, random.Random(0))][-1].over
