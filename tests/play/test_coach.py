"""The coach's chances, and its verdicts in a review."""

import pytest

from red7_agents.play.coach import Coach
from red7_agents.play.review import review_of
from red7_env import Game, Rules, View, action_to_text, text_to_action
from red7_env.record import Record
from tests.games import main_settings, moments, position
from tests.play.doubles import COACH
from tests.reference import FOLD


def test_the_coach_never_ranks_a_move_above_its_pick():
    def ranking(rules):
        coach = Coach(lambda view: {1: 0.5, FOLD: 0.3, 2: 0.2, 3: 0.55})
        return coach.rank(Game(rules, 0).view(0))

    assert ranking(Rules(scoring=True)) == [(1, 0.5), (3, 0.5), (FOLD, 0.3), (2, 0.2)]
    assert ranking(Rules()) == [(1, 0.5), (3, 0.5), (2, 0.2), (FOLD, 0.0)]


@main_settings
def test_the_shipped_coach_rates_every_legal_move(rules):
    coach = Coach()
    for game in moments(rules, games=1):
        if not game.over:
            actions, chances = zip(*coach.rank(game.view(game.to_move)), strict=True)
            assert sorted(actions) == game.legal_actions()
            assert [1, *chances, 0] == sorted([1, *chances, 0], reverse=True)


def test_a_review_opens_the_hands_and_marks_the_costliest_moves():
    game = Game.from_position(Rules(), position("R7 V1 | B4 G1", "V6 | Y6 Y2", deck="R6"))
    for move in ("palette R7", "fold"):
        game.step(text_to_action(move))
    asked = []

    def chances(view):
        asked.append((view.seat, view.hand))
        liked = sorted(view.legal_actions(), key=lambda a: action_to_text(a) != "canvas G1")
        return {action: 0.8 if action_to_text(action) == "canvas G1" else 0.3 for action in liked}

    review = review_of(Record.from_game(game), Coach(chances))
    assert asked == [(0, ["R7", "V1"]), (1, ["B4", "G1"])]
    assert [seat.hand for seat in review.frames[0].picture.seats] == [["R7", "V1"], ["B4", "G1"]]
    assert review.costliest == [[], [1]]
    assert (review.frames[1].verdict.cost, review.frames[1].verdict.best[0].move) == (
        80,
        "canvas G1",
    )
    assert (review.winners, review.frames[-1].verdict) == ([0], None)


@pytest.mark.parametrize(
    ("palettes", "variant", "certain"),
    [
        ("O6 O4 Y2 G3 O1 V4 | B7", "basic", True),
        ("O6 O4 Y2 G3 O1 V4 | B7", "advanced", False),  # the match goes on
        ("O6 O4 Y2 G3 O1 V4 | B7", "actions", False),  # a 3 is always worth a try
        ("O6 O4 V4 | B7", "basic", True),
        ("V4 | B7 B2", "basic", False),
    ],
)
def test_a_move_that_no_hand_can_answer_is_a_certain_win(palettes, variant, certain):
    seen = {"hand": ["R7"], "hand_sizes": [1, 1], "rule": "red", "to_move": 0}
    seen["palettes"] = [cards.split() for cards in palettes.split("|")]
    best, _ = COACH.rank(View.from_position(Rules.from_variant(variant), seen))
    assert (best.percent == 100) == certain
