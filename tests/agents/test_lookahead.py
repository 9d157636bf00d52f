"""The lookahead features, against playing every reply and every answer."""

import copy
import random

import pytest

from red7_agents import LOOKAHEAD_FEATURES
from red7_agents.features.information_states import InformationStates
from red7_env import Game, Rules, action_to_text, matching, text_to_action
from tests.games import play_out, position

FOLD, NO_ANSWER = text_to_action("fold"), 3
LEAST_COSTS = {"reply": 0, "costly_reply": 1, "dear_reply": 2, "deadly_reply": NO_ANSWER}


def described(game):
    state = InformationStates.of_views([game.view(game.to_move)])
    _, index, actions = state.moves(every_legal=True)
    rows = state.lookahead_features(index, actions).tolist()
    return {
        action: dict(zip(LOOKAHEAD_FEATURES, row, strict=True))
        for action, row in zip(actions.tolist(), rows, strict=True)
    }


def plays(game, hand):
    """For each play from these cards: how many it uses, its cost, and the game after it."""
    seat = game.to_move
    for action in game.legal_actions()[:-1]:
        cards = {word.strip(",") for word in action_to_text(action).split()[1::2]}
        if cards <= hand:
            (after := copy.deepcopy(game)).step(action)
            cost = game.view(seat).hand_sizes[seat] - after.view(seat).hand_sizes[seat]
            yield len(cards), cost, after


def open_handed(rules, seed):
    """Positions of a random game, with the rival's hand known, which makes each chance 0 or 1."""
    for game in play_out(Game(rules, seed), random.Random(seed)):
        if not game.over and len((table := game.position())["deck"]) > 3:
            yield Game.from_position(rules, table | {"known": table["hands"][1 - game.to_move]})


@pytest.mark.parametrize("draw", [False, True])
def test_a_threat_is_a_reply_whose_cheapest_answer_costs_that_much(draw):
    seen = set()
    for game in (game for seed in range(3) for game in open_handed(Rules(draw=draw), seed)):
        hands, seat = [*map(set, game.position()["hands"])], game.to_move
        for action, features in list(described(game).items())[:-1][::3]:
            (after := copy.deepcopy(game)).step(action)
            replies = [
                (cards, cost, min((c for _, c, _ in plays(then, hands[seat])), default=NO_ANSWER))
                for cards, cost, then in plays(after, hands[1 - seat])
            ]
            for kind, least in LEAST_COSTS.items():
                such = [(cards, cost) for cards, cost, answer in replies if answer >= least]
                expected = {
                    "for_nothing": any(cost == 0 for _, cost in such),
                    "with_one_card": any(cards == 1 for cards, _ in such),
                    "for_one_card": any(cost <= 1 for _, cost in such),
                    "at_all": bool(such),
                }
                assert {name: features[f"{kind}.{name}"] / 2 for name in expected} == expected
                seen.add((kind, bool(such)))
    assert len(seen) == 2 * len(LEAST_COSTS)


def test_the_endings_tell_a_rule_that_wins_the_match_from_one_that_does_not():
    table = position("G1 B2 | V1", "R6 O4 Y3 | I5", scores=[29, 30], rule="violet", deck="V2 V3")
    features = described(Game.from_position(Rules.from_variant("advanced"), table))
    green, blue = (features[text_to_action(f"canvas {card}")] for card in ("G1", "B2"))
    for rule, row in {"green": green, "blue": blue}.items():
        points = sum(int(card[1]) for card in matching(["R6", "O4", "Y3"], rule))
        assert row["ending_in_force.own_points"] == pytest.approx(points / 10 - 1)
        assert green[f"ending_{rule}.swing_if_won"] == row["ending_in_force.swing_if_won"]
    assert blue["ending_in_force.swing_if_won"] > green["ending_in_force.swing_if_won"] + 0.3


def test_the_reserve_counts_the_discards_that_would_win_and_draw():
    table = position("R1 O7 B2 G3 V6 | V1", "R6 O6 | I5 V5", rule="violet", deck="V2 V3")
    game = Game.from_position(Rules(draw=True), table)
    row = described(game)[text_to_action("canvas R1")]
    assert row["reserve.discards"] == pytest.approx(3 * 0.6)  # O7, B2 and G3
    assert row["reserve.drawing_discards"] == pytest.approx(2 * 0.8)  # B2 is too low
