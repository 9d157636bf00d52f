"""The one search, through the parameters of its constructor."""

import random

import numpy as np
import pytest
import torch

from red7_agents import Agent, Evaluator, MoveNetwork, SearchAgent, load, save
from red7_agents.players.determinize import ImportanceSampler, RejectionSampler, uniform
from red7_agents.players.pimc import WORKSPACE
from red7_agents.players.racing import QEstimates, Racing
from red7_agents.players.search import fitted_logit_scale
from red7_env import Batch, Game, Red7Error, Rules, text_to_action
from tests.agents.test_solver import random_game, solved
from tests.games import position
from tests.reference import FOLD

GAME = Game(seed=4)
VIEW = GAME.view(GAME.to_move)


def known_hands(seed):
    """Two-player basic with no deck, so that search can tell the other hand, and its solution."""
    game = random_game(random.Random(seed), (4, 4))
    return game.view(game.to_move), solved(np.zeros(1, WORKSPACE)[0], game)


def test_experts_search_mends_the_networks_blunders():
    network, searcher, mended = load("pretrained"), load("expert", seed=0), []
    for view, wins in map(known_hands, range(400)):
        if any(wins.values()) and not wins[network.act(view)]:
            mended.append(wins[searcher.act(view)])
    assert len(mended) >= 8
    assert np.mean(mended) > 0.5


def test_experts_chances_follow_its_rollouts_and_start_with_its_move():
    network, errors = load("pretrained"), []
    for view, wins in map(known_hands, range(12)):
        chances = load("expert", seed=0).win_chances(view)
        assert sorted(chances) == view.legal_actions() and chances[FOLD] == 0
        assert all(0 <= chance <= 1 for chance in chances.values())
        pick = next(iter(chances))
        assert pick == load("expert", seed=0).act(view)
        errors.append(
            [abs(each[pick] - wins[pick]) for each in (chances, network.win_chances(view))]
        )
    searched, bare = np.mean(errors, 0)
    assert searched < 0.7 * bare


class Rescaled(torch.nn.Module):
    """The same argmax and values, with logits on another scale."""

    def __init__(self, factor):
        super().__init__()
        self.inner, self.factor = load("pretrained-v1").model_for(Rules()), factor

    def forward(self, features):
        return self.inner(features) * torch.tensor([self.factor, 1])


def test_the_scale_of_a_networks_logits_does_not_matter():
    views = [view for view, _ in map(known_hands, range(40))]
    small, large = (SearchAgent(Rescaled(f), 40, seed=0).act_many(views) for f in (1 / 64, 64))
    assert small == large != load("pretrained-v1").act_many(views)
    assert SearchAgent(Rescaled(64), 40, seed=0, logit_scale=0.05).act_many(views) != large


@pytest.mark.parametrize(
    ("name", "entropy_bonus"), [("pretrained", 0.025), ("pretrained-v1", 0.05)]
)
def test_the_fitted_scale_is_near_the_entropy_bonus_of_training(name, entropy_bonus):
    fitted = fitted_logit_scale(load(name).evaluator_for(Rules()), Rules())
    assert entropy_bonus / 2 < fitted < entropy_bonus * 2


def test_rollouts_are_played_on_the_samplers_games():
    def peeking(game):
        def sampler(view, count, random):
            batch = Batch(game.rules, 1, seed=0, autoreset=False)
            batch.restart(None, [game.position()])
            return batch.copy([0] * count), np.ones(count)

        return sampler

    class Seeing(Agent):
        def act(self, view):
            hands.add(tuple(view.hand))
            return view.legal_actions()[0]

    hands = set()
    SearchAgent("pretrained", 24, 0, sampler=peeking(GAME), opponent=Seeing()).win_chances(VIEW)
    assert hands and all({*hand} <= {*GAME.view(1 - VIEW.seat).hand} for hand in hands)


def test_a_game_that_is_drawn_many_times_counts_once():
    def drawing(copies):
        def sampler(view, count, random):
            games, _ = uniform(view, 1, np.random.default_rng(0))
            return games.copy([0] * copies), np.full(copies, count / copies)

        return SearchAgent("pretrained", sampler=sampler, horizon=0, stages=1).win_chances(VIEW)

    prior, once, often = (
        next(iter(chances.values()))
        for chances in (load("pretrained").win_chances(VIEW), drawing(1), drawing(200))
    )
    # The one rollout is a loss. Beside the network's ten deals it counts as one, or as 200.
    assert once == pytest.approx(prior * 10 / 11, abs=0.02) and often < 0.03 < prior / 4


@pytest.mark.parametrize(
    ("effort", "least", "most"),
    [
        ({}, 250, 1049),
        ({"rollouts": 80}, 20, 80),
        ({"rollouts": 10}, 0, 10),
        ({"rollouts": 3}, 0, 3),
        ({"rollouts": 30, "determinizations": 20}, 20, 30),
    ],
)
def test_the_effort_is_bounded(effort, least, most):
    class Counting(Agent):
        def act(self, view):
            replies.append(len(view.history) == 1)
            return FOLD  # so no move drops out

    replies = []
    SearchAgent("pretrained", seed=0, sampler=uniform, opponent=Counting(), **effort).act(VIEW)
    assert least < sum(replies) <= most


def test_a_race_trusts_rollouts_as_far_as_they_are_precise():
    def favours_the_second(actions):
        return QEstimates(0.5 + 2 * gap * (actions == second), sample_size=5)

    scores = load("pretrained-v1").evaluator_for(Rules())(Batch.from_view(VIEW))
    best = scores.top(2)[0]
    first, second = scores.actions[best]
    gap = 0.025 * -np.diff(scores.logits[best])[0]
    assert Racing(6, 4, 0.025, noise=0.2)(scores, favours_the_second).action == second
    assert Racing(6, 4, 0.025, noise=1.0)(scores, favours_the_second).action == first


def after_three_moves(agent):
    game = Game(seed=4)
    for _ in range(3):
        game.step(agent.act(game.view(game.to_move)))
    return game.view(game.to_move)


def explains(agent, games, row):
    view = games.view(row)
    rival = games.game(row).view(1 - view.seat)
    return all(agent.act(rival.rewound(n)) == view.history[n].action for n in (0, 2))


def test_rejection_keeps_the_games_in_which_the_opponent_plays_so():
    view = after_three_moves(target := load("pretrained"))
    proposals, _ = uniform(view, 150, np.random.default_rng(0))
    expected = [row for row in range(150) if explains(target, proposals, row)]
    assert 0 < len(expected) < 100
    kept, _ = RejectionSampler(target, proposals=1)(view, 150, np.random.default_rng(0))
    assert kept.logs() == proposals.copy(expected).logs()


def test_importance_sampling_favours_them():
    view = after_three_moves(target := load("pretrained"))
    sampler = ImportanceSampler(target.evaluator_for(Rules()), temperature=1.4)
    shares = [
        np.average([explains(target, games, row) for row in range(games.size)], weights=weights)
        for games, weights in (
            each(view, 150, np.random.default_rng(0)) for each in (uniform, sampler)
        )
    ]
    assert shares[1] > 1.5 * shares[0] > 0


class Superstitious(Agent):
    """It folds under one rule."""

    def __init__(self, feared):
        self.feared = feared

    def act(self, view):
        return FOLD if view.rule == self.feared else view.legal_actions()[0]


@pytest.mark.parametrize(("feared", "card"), [("violet", "V5"), ("indigo", "I5")])
def test_the_search_plays_on_its_opponents_own_weakness(feared, card):
    deck = "R1 O1 Y1 G1 B1 R2 O2 Y2 G3 B3 R3 O3"
    table = position("V5 I5 | R7 O7 Y3 G2 B2 R6", "V1 V2 | Y7", deck)
    view = Game.from_position(Rules(), table).view(0)
    agent = SearchAgent(
        "pretrained", seed=0, opponent=Superstitious(feared), horizon=0, determinizations=60
    )
    assert agent.act(view) % 50 == text_to_action(f"canvas {card}") % 50


def test_any_network_gets_search_by_its_name_or_as_it_is(tmp_path):
    save(model := MoveNetwork(240, [8]), file := tmp_path / "a+b.safetensors")
    expected = SearchAgent(model, 40, seed=1).win_chances(VIEW)
    assert SearchAgent(Evaluator(model), 40, seed=1).win_chances(VIEW) == expected
    assert load(f"{file} + Search: 40", seed=1).win_chances(VIEW) == expected
    assert load(f"{file}+search:80", seed=1).win_chances(VIEW) != expected
    experts = (load(name, seed=1) for name in ("expert:40", "pretrained+search:40"))
    assert len({str(agent.win_chances(VIEW)) for agent in experts}) == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("greedy+search", "search needs a network"),
        ("expert+search", "expert has its \\+search"),
        ("pretrained+search:0", "after 'search:'"),
        ("nowhere+search", "unknown agent 'nowhere'"),
        ("expert:lots", "after 'expert:'"),
    ],
)
def test_bad_names_are_explained(name, message):
    with pytest.raises(Red7Error, match=message):
        load(name)
