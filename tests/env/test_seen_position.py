"""`View.from_position`."""

import pytest

from red7_env import Red7Error, Rules, View
from tests.games import every_setting, moments

SEEN = {
    "hand": ["O1", "B2"],
    "palettes": [["R2"], ["R7"]],
    "hand_sizes": [2, 1],
    "rule": "red",
    "to_move": 0,
}
MEMBERS = (
    *(*SEEN, "seat", "known_hands", "known_deck", "deck_size"),
    *("canvas", "scored", "scores", "out", "phase", "round"),
)


@every_setting
def test_what_a_seat_sees_gives_its_view(rules):
    for game in moments(rules, games=1):
        for seat in range(rules.players) if game.view(0).phase == "turn" else [game.to_move]:
            view = game.view(seat)
            seen = {name: getattr(view, name) for name in MEMBERS}
            made = View.from_position(rules, seen | {"seven": game.position()["seven"]})
            assert made.engine_views().tobytes() == view.engine_views()[-1:].tobytes()
            assert made.seat == seat


def test_cards_that_are_not_placed_are_unseen():
    view = View.from_position(Rules(), SEEN)
    assert (view.canvas, view.deck_size, view.hand_sizes) == ([], 44, [2, 1])
    assert len({view.resample(seed).position()["hands"][1][0] for seed in range(400)}) == 45


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hand": None}, "'hand' is missing"),
        ({"deck": []}, "unknown key 'deck'"),
        ({"hand": ["O1", "R7"]}, "R7 appears twice"),
        ({"hand": ["O1", "O1"]}, "hand: O1 appears twice"),
        ({"hand": "O1 B2"}, "expected a list of cards"),
        ({"hand_sizes": [3, 1]}, "your own is 3, but your hand has 2"),
        ({"hand_sizes": [2, 8]}, "from 0 to 7"),
        ({"hand_sizes": [2]}, "1 entries for 2 players"),
        ({"known_hands": [[], ["G1", "G2"]]}, "more known cards than its size"),
        ({"known_hands": [["G1"], []]}, "must be in your hand"),
        ({"deck_size": 3}, "leave 44 for the deck, not 3"),
        ({"rule": "pink"}, "is not a rule"),
        ({"seat": 1, "phase": "finish"}, "only its player's view"),
    ],
)
def test_an_impossible_position_names_its_cause(change, message):
    with pytest.raises(Red7Error, match=message):
        View.from_position(Rules(), SEEN | change)


def test_a_small_deck_can_run_out_of_unseen_cards():
    seen = SEEN | {"hand": ["O1", "Y2"], "palettes": [["R2"], ["R3"]], "hand_sizes": [2, 2]}
    with pytest.raises(Red7Error, match="need 2 cards, but only 1 are not in sight"):
        View.from_position(Rules.from_variant("tiny"), seen | {"canvas": ["R1", "O2", "O3", "Y1"]})
