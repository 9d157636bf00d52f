import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_agents import load, move_features, rollout
from red7_agents.features.equity import share_if_won
from red7_agents.features.information_states import InformationStates
from red7_agents.features.legal_moves import top_moves
from red7_agents.features.overtaking import overtaking_cards
from red7_agents.features.replies import REPLIES, Hand, chances_of_no_reply, find_replies
from red7_agents.players.determinize import ImportanceSampler
from red7_env import Batch, Game, Rules, action_to_text
from red7_env.engine.standing import standings
from red7_env.engine.state import rival_standings
from tests.games import crowded_position, every_setting, main_settings, moments, play_out, position


@given(st.lists(st.integers(0, 48), unique=True, min_size=1, max_size=16), st.integers(0, 8))
def test_lifting_cards_are_those_that_win_when_tried(cards, split):
    own, rival = (sum(1 << card for card in part) for part in (cards[:split], cards[split:]))
    targets = standings(rival)
    lifts = overtaking_cards(own, standings(own), targets)
    for card in set(range(49)) - set(cards):
        tried = [
            mine > theirs for mine, theirs in zip(standings(own | 1 << card), targets, strict=True)
        ]
        assert [bool(cards >> card & 1) for cards in lifts] == tried


@pytest.mark.parametrize("seed", range(10))
def test_the_chance_of_no_one_card_reply_is_the_share_of_such_hands(seed):
    cards = random.Random(seed).sample(range(49), 13)
    names = [action_to_text(card * 50 + 49).split()[1] for card in cards]

    def dealt(hand):
        table = position(
            f"{' '.join(hand)} | | ", f"{names[0]} | {names[1]} {names[2]} | {names[3]}"
        )
        return Game.from_position(Rules(3), table)

    games = [dealt(hand) for hand in itertools.combinations(names[4:], 2)]
    stuck = [
        all("," in text or text == "fold" for text in map(action_to_text, game.legal_actions()))
        for game in games
    ]
    view, replies = games[0].view(1)._state, np.zeros(1, REPLIES)[0]
    find_replies(1 << cards[0], standings(1 << cards[0]), rival_standings(view, 0, 0), replies)
    hand = Hand(known=0, hidden=2, unseen=sum(1 << card for card in cards[4:]))
    no_reply, no_one_card_reply = chances_of_no_reply(hand, replies, view["rule"])
    assert no_one_card_reply == pytest.approx(np.mean(stuck))
    assert 0 <= no_reply <= no_one_card_reply


@every_setting
@pytest.mark.parametrize("block", ["features", "belief_features", "lookahead_features"])
def test_a_move_is_described_alike_alone_and_among_others(rules, block):
    games = play_out(Game(rules, 1), random.Random(1))
    states = InformationStates.of_views([g.view(g.to_move) for g in games if not g.over][:40])
    describe, (_, index, actions) = getattr(states, block), states.moves(every_legal=True)
    alone = np.concatenate([describe(index[[n]], actions[[n]]) for n in range(len(index))])
    assert np.array_equal(describe(index, actions), alone) and np.abs(alone).max() <= 10
    assert np.array_equal(describe(index[::-1].copy(), actions[::-1].copy()), alone[::-1])


@every_setting
def test_features_are_finite_and_small(rules):
    crowded = (
        Game.from_position(rules, crowded_position(rules, random.Random(n))) for n in range(20)
    )
    for source in (moments(rules), crowded):
        for game in source:
            features = move_features(game.view(game.to_move))
            assert (np.abs(features) < 16).all()


@given(st.lists(st.lists(st.integers(-5, 5), max_size=8), max_size=5), st.integers(1, 4))
def test_top_moves_sorts_each_game(games, width):
    starts = np.cumsum([0, *map(len, games)])
    top = np.empty((len(games), width), np.int64)
    top_moves(starts, np.array([score for game in games for score in game], np.float32), top)
    for start, scores, row in zip(starts, games, top.tolist(), strict=False):
        order = sorted(range(len(scores)), key=lambda move: -scores[move])
        assert row == [*(start + move for move in order), *[-1] * width][:width]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_match_shares_sum_to_one_and_rise_with_points(players):
    state = Game(Rules(players, scoring=True), seed=0)._states[0]
    table = [
        [share_if_won(state, seat, 1, points, 2) for seat in range(players)] for points in range(41)
    ]
    assert np.sum(table, axis=1) == pytest.approx(1)
    winners = [shares[1] for shares in table]
    assert winners == sorted(winners)
    assert (winners[0], winners[-1]) == pytest.approx((1 / players, 1))


def test_a_rollout_gives_the_result_of_really_playing_on():
    agent, games = load("pretrained"), [Game(Rules(3, actions=True), seed) for seed in range(40)]
    movers, actions = [game.to_move for game in games], [game.legal_actions()[0] for game in games]
    batch = Batch(games[0].rules, 40, seed=0)
    batch.restart(None, range(40))
    shares = rollout(agent.model_for(games[0].rules), batch, np.array(actions))
    for game, action in zip(games, actions, strict=True):
        game.step(action)
        while not game.over:
            game.step(agent.act(game.view(game.to_move)))
    assert shares.tolist() == [
        game.payoffs[seat] == 1 for game, seat in zip(games, movers, strict=True)
    ]
    assert 0 < shares.mean() < 1


def test_a_rollout_with_a_horizon_averages_the_movers_next_estimates():
    rules, agent = Rules(3), load("pretrained")
    for seed in range(20):
        game = Game(rules, seed)
        seat, action, values = game.to_move, game.legal_actions()[0], []
        batch = Batch(rules, 1, seed=0)
        batch.restart(None, [seed])
        share = rollout(agent.model_for(rules), batch, np.array([action]), horizon=2)[0]
        game.step(action)
        while not game.over:
            action, chance = next(iter(agent.win_chances(game.view(game.to_move)).items()))
            if game.to_move == seat and len(game.legal_actions()) > 2:
                values.append(chance)
            game.step(action)
        values += [game.payoffs[seat] == 1] * 2
        assert share == pytest.approx(np.mean(values[:2]), abs=1e-5)


@main_settings
def test_the_true_hands_explain_the_moves_better_than_guesses(rules):
    # Weights that never change, with the entropy bonus that they were trained with.
    agent, ranks = load("pretrained-v1"), []
    sampler = ImportanceSampler(agent.evaluator_for(rules), 0.035 / 0.05, latest_moves=8)
    for seed in range(200):
        game = Game(rules, seed)
        for _ in range(8):
            if not game.over:
                game.step(agent.act(game.view(game.to_move)))
        view = game.view(game.to_move)
        moves = [action for _, action in view.history]
        real = Batch(rules, 1, seed=0, autoreset=False).restored(
            [{"start": game.opening(), "moves": moves}]
        )
        deals = Batch.concatenate([real, real.copy([0] * 49).resample(seed)])
        true, *guesses = sampler.log_likelihoods(view, deals)
        ranks.append(np.mean(np.sign(true - np.array(guesses))))
    # Without evidence the true hand's mean rank is 0. More rivals and draws leave less of it.
    assert np.mean(ranks) > {"basic": 0.7, "advanced": 0.45, "full": 0.25}[rules.variant]
