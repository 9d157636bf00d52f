"""Mixtures, and exact shares."""

import pickle

import numpy as np
import pytest

from red7_agents import Agent, Mixture, evaluate, exploitability, load
from red7_agents.agent import legal_actions_of
from red7_env import Batch, Game, Red7Error, Rules
from tests.evaluation.test_exact import Quirky, Sampled, every_deal, plain_best_response

TINY, SMALLEST = map(Rules.from_variant, ("tiny", "3x2x2"))
MATCH = Rules(scoring=True, target=15)


class AtEnd(Agent):
    """Plays its first move or its last one, short of a fold."""

    policy_samples = 1

    def __init__(self, end):
        self.end = end

    def act(self, view):
        return (view.legal_actions()[:-1] or view.legal_actions())[self.end]


def two_ends():
    return Mixture({AtEnd(0): 1, AtEnd(-1): 3}, seed=0)


def members_that_explain(game, seat):
    rounds = (game.view(seat, index) for index in range(game.rounds))
    moves = [
        (v.rewound(n), m.action) for v in rounds for n, m in enumerate(v.history) if m.seat == seat
    ]
    return [end for end in (0, -1) if all(AtEnd(end).act(view) == a for view, a in moves)]


def one_by_one(agent):
    for game in (Game(MATCH, seed) for seed in range(100)):
        while not game.over:
            game.step(agent.act(game.view(game.to_move)))
        yield game


def side_by_side(agent):
    games = [Game(Rules(), seed) for seed in range(100)]
    while running := [game for game in games if not game.over]:
        for game, action in zip(
            running, agent.act_many(g.view(g.to_move) for g in running), strict=True
        ):
            game.step(action)
    return games


def in_a_batch(agent):
    batch = Batch(MATCH, 1, seed=0, autoreset=False).copy([0] * 5)
    for first in range(0, 100, 5):  # each row is used again, and must draw again
        batch.restart(None, range(first, first + 5))
        while batch.legal_count.any():
            batch.step(agent.act_batch(batch))
        yield from map(batch.game, range(5))


def within_another_agent(agent):
    class Outer(Agent):
        def act_batch(self, batch):
            return agent.act_batch(batch)

    batch = Batch(MATCH, 100, seed=0, autoreset=False)
    while len(rows := np.flatnonzero(batch.legal_count)):
        batch.step(legal_actions_of(Outer(), batch, rows), rows)
    return map(batch.game, range(100))


@pytest.mark.parametrize("moves_at_a_time", [1, 3, "a round"])
def test_several_matches_at_once_through_views_are_refused(moves_at_a_time):
    games, agent = [Game(Rules(scoring=True), seed) for seed in range(2)], two_ends()
    with pytest.raises(Red7Error, match="one match at a time"):
        for game in games * 99:
            rounds, moves = game.rounds, 0
            while not game.over and game.rounds == rounds and moves != moves_at_a_time:
                game.step(agent.act(game.view(game.to_move)))
                moves += 1


def test_a_match_in_which_it_first_moves_in_a_later_round_is_a_new_one():
    agent = two_ends()
    for game in (Game(MATCH, seed) for seed in range(5)):
        seat = 1 - game.to_move
        game.step(game.legal_actions()[-1])
        while not game.over:
            game.step((agent if game.to_move == seat else AtEnd(0)).act(game.view(game.to_move)))
        assert game.rounds > 1 and members_that_explain(game, seat)


@pytest.mark.parametrize("play", [one_by_one, side_by_side, in_a_batch, within_another_agent])
def test_one_member_plays_a_whole_game_and_is_drawn_by_weight(play):
    found = [[members_that_explain(game, seat) for seat in range(2)] for game in play(two_ends())]
    assert all(all(seats) for seats in found)
    clear = [members for seats in found for members in seats if len(members) == 1]
    assert clear.count([0]) / len(clear) == pytest.approx(0.25, abs=0.08)
    assert len({str(seats[0]) for seats in found[::5]}) > 1


def test_exploitability_draws_once_a_game():
    class AtEachMove(Quirky):
        def probabilities(self, view):
            first, last = (AtEnd(end).act(view) for end in (0, -1))
            return {first: 1} if first == last else {first: 0.25, last: 0.75}

    rules = Rules.from_variant("3x3x3")
    once, again = (exploitability(a, rules, openings=3).gain for a in (two_ends(), AtEachMove()))
    assert abs(once - again) > 1e-4
    nested = Mixture({Mixture([Quirky(), "greedy"]): 1, AtEnd(0): 1, "nash": 0})
    result = exploitability(nested, SMALLEST)
    assert result.exact and result.gain == pytest.approx(plain_best_response(nested, SMALLEST))


def test_an_exact_share_is_that_of_playing_every_deal():
    wins = []
    for deal in every_deal(SMALLEST):
        for seat in range(2):
            game = deal.__copy__()
            while not game.over:
                game.step(AtEnd(0 if game.to_move == seat else -1).act(game.view(game.to_move)))
            wins.append(game.payoffs[seat] > 0)
    result = evaluate(AtEnd(0), AtEnd(-1), SMALLEST, exact=True)
    assert result.low == result.high == result.share == pytest.approx(np.mean(wins))
    assert (result.games, result.share != 0.5) == (len(wins), True)


def test_a_mixtures_exact_share_is_its_members_mean_and_a_match_agrees():
    mixture = Mixture({"random": 0.3, "greedy": 0.7}, seed=0)
    mixed, *pure = (
        evaluate(a, "nash", TINY, exact=True).share for a in (mixture, "random", "greedy")
    )
    assert mixed == pytest.approx(0.3 * pure[0] + 0.7 * pure[1])
    played = evaluate(pickle.loads(pickle.dumps(mixture)), "nash", TINY, 40_000)
    assert played.low < mixed < played.high < pure[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Mixture([]), "at least one"),
        (lambda: Mixture({"greedy": 0}), "all zero"),
        (lambda: Mixture({"gready": 1}), "unknown agent"),
        (lambda: evaluate(Mixture(["pimc"]), "greedy", Rules(3), 3), "only two-player"),
        (lambda: evaluate(Sampled(), "greedy", SMALLEST, exact=True), "Sampled: it varies"),
        (lambda: evaluate("random", "greedy", Rules(), exact=True), "too many"),
        (lambda: evaluate(load("random"), "greedy", TINY, 10, exact=True), "no number of games"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(Red7Error, match=message):
        call()
