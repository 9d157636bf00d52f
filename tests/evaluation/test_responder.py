import numpy as np
import pytest

from red7_agents import Agent, load
from red7_agents.players import responder
from red7_agents.players.expert import race
from red7_agents.players.responder import Responder, plausible_rows
from red7_env import Batch, Game, Red7Error, Rules, text_to_action
from tests.games import every_setting, moments, position
from tests.reference import FOLD


@every_setting
def test_a_batch_from_a_view_looks_the_same_at_every_move(rules):
    for game in moments(rules, games=2):
        view = game.view(game.to_move)
        if not game.over and len(view.history) % 3 == 0:
            batch = Batch.from_view(view)
            assert batch.concealed and batch.view(0) == view
            assert batch.redeal(seed=1).view(0) == view
            half = len(view.history) // 2
            assert batch.rewound(half).game(0).view(view.seat) == view.rewound(half)


def test_from_view_and_rewound_refuse_what_they_cannot_do():
    game = Game(seed=1)
    with pytest.raises(Red7Error, match="the mover's view"):
        Batch.from_view(game.view(1 - game.to_move))
    with pytest.raises(Red7Error, match="moves must be a whole number from 0 to 0"):
        Batch(Rules(), 2).rewound(1)
    with pytest.raises(Red7Error, match="concealed"):
        Batch(Rules(), 2).conceal().rewound(0)


def test_the_guesses_that_are_kept_are_those_with_which_the_target_plays_so():
    target, game = load("pretrained"), Game(seed=4)
    for _ in range(3):
        game.step(target.act(game.view(game.to_move)))
    view = game.view(game.to_move)
    guesses = Batch.from_view(view).copy([0] * 150).redeal(seed=0)

    def explains(row):
        rival = guesses.game(row).view(1 - view.seat)
        return all(target.act(rival.rewound(n)) == view.history[n].action for n in (0, 2))

    expected = [row for row in range(150) if explains(row)]
    assert 0 < len(expected) < 100
    assert plausible_rows(guesses, view, target).tolist() == expected


class Superstitious(Agent):
    """It folds under one rule."""

    def __init__(self, feared):
        self.feared = feared

    def act(self, view):
        return FOLD if view.rule == self.feared else view.legal_actions()[0]


@pytest.mark.parametrize(("feared", "card"), [("violet", "V5"), ("indigo", "I5")])
def test_the_search_plays_on_the_targets_own_weakness(feared, card, monkeypatch):
    monkeypatch.setattr(responder, "DEALS_PER_STAGE", 60)
    monkeypatch.setattr(responder, "GUESSES_PER_DEAL", 1)
    deck = "R1 O1 Y1 G1 B1 R2 O2 Y2 G3 B3 R3 O3"
    table = position("V5 I5 | R7 O7 Y3 G2 B2 R6", "V1 V2 | Y7", deck)
    view = Game.from_position(Rules(), table).view(0)
    agent = Responder(load("pretrained").model_for(Rules()), Superstitious(feared), seed=0)
    assert agent.act(view) % 50 == text_to_action(f"canvas {card}") % 50


def test_the_command_reports_the_method_that_proves_most(red7, monkeypatch):
    monkeypatch.setattr(responder, "DEALS_PER_STAGE", 4)
    monkeypatch.setattr(race, "_STAGES", 1)
    flags = "exploit", "greedy", "--search-games", 10
    alone, threaded = (red7.json(*flags, "--method", "search", "--threads", n) for n in (1, 2))
    assert alone["search"] == threaded["search"] and alone["search"]["games"] == 10
    assert (alone["method"], alone["after"]) == ("search", None)
    assert alone["gain"]["low"] == alone["search"]["low"] - 0.5
    both = red7.json(*flags, "--steps", 1, "--games", 1000, "--threads", 1)
    assert both["search"] == alone["search"] and both["method"] == "training"
    assert np.isclose(both["gain"]["share"], both["after"]["share"] - 0.5)
    assert "by search" in red7.output(*flags, "--method", "search")
    assert "--steps is not for" in red7.refusal(*flags, "--method", "search", "--steps", 1)
