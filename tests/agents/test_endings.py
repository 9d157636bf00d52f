"""A move that ends the game is worth its result, whatever a network thinks."""

import random

import pytest
import torch

from red7_agents import MOVE_FEATURES, load
from red7_agents.models.building import new_model
from red7_agents.play.coach import Coach
from red7_agents.players.network import NetworkAgent
from red7_env import Game, Rules
from tests.games import crowded_position, position
from tests.reference import ALL_CARDS, FOLD


def last_round(own_score):
    """Folding gives the rival 7 points, and leaves too few cards for another round."""
    table = position("R7 G2 | V1 V2", "O6 | O7", scores=[own_score, 10])
    used = {card for cards in table["hands"] + table["palettes"] for card in cards}
    spare = [card for card in ALL_CARDS if card not in used]
    game = Game.from_position(
        Rules(scoring=True), table | {"scored": spare[:33], "deck": spare[33:]}
    )
    return game.view(0)


def opinionated(on_folding, value):
    """An agent that loves or hates a fold, and gives every move the same value logit."""
    model = new_model(lambda features: torch.nn.Linear(features, 2), seed=0).requires_grad_(False)
    model.weight.zero_()
    model.weight[0, MOVE_FEATURES.index("turn.folded")] = on_folding
    model.bias[1] = value
    return NetworkAgent(model)


@pytest.mark.parametrize(
    ("score", "value", "result", "folds"),
    [(16, -9, 0, False), (17, 1, 0.5, False), (17, -1, 0.5, True), (18, 9, 1, True)],
)
@pytest.mark.parametrize("on_folding", [-50, 50])
def test_a_network_is_overruled(score, value, result, folds, on_folding):
    agent, view = opinionated(on_folding, value), last_round(score)
    assert agent.win_chances(view)[FOLD] == result
    assert (agent.act(view) == FOLD) == folds == (agent.probabilities(view)[FOLD] == 1)
    ranking = Coach(agent.win_chances).rank(view)
    assert (ranking[0].action == FOLD, dict(ranking)[FOLD]) == (folds, result)


@pytest.mark.parametrize("name", ["ismcts:1", "expert"])
def test_searches_know_too(name):
    agent = load(name, seed=0)
    assert agent.act(last_round(16)) != FOLD == agent.act(last_round(18))


def test_every_fold_that_ends_a_match_gets_the_engines_result():
    agent, results = load("pretrained"), set()
    for seed in range(300):
        rules = Rules(2 + seed % 3, scoring=True, target=15 + seed % 20)
        table = crowded_position(rules, random.Random(seed)) | {"out": [*range(2, rules.players)]}
        game = Game.from_position(rules, table)
        chance = agent.win_chances(game.view(0))[FOLD]
        game.step(FOLD)
        share = (game.payoffs[0] * (rules.players - 1) + 1) / rules.players
        assert chance == pytest.approx(share) if game.over else 0 < chance < 1
        results.add(game.over)
    assert results == {True, False}


def test_the_coach_no_longer_throws_this_match_away():
    game, coach = Game(Rules.from_variant("advanced"), seed=131), Coach.of(load("pretrained"))
    while not game.over:
        ranking = coach.rank(game.view(mover := game.to_move))
        game.step(ranking[0].action)
    assert len(ranking) == 1 or game.payoffs[mover] > -1
