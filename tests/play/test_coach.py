"""The coach's chances, and its verdicts in a review."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from red7_agents import SearchAgent, load
from red7_agents.play.coach import Coach
from red7_agents.play.review import review_of
from red7_agents.small_games.action_values import action_values
from red7_env import Game, Rules, View, action_to_text, text_to_action
from red7_env.record import Record
from tests.agents.test_search import known_hands
from tests.games import main_settings, moments, position
from tests.play.doubles import COACH, thrifty_chances
from tests.reference import FOLD


def test_the_coach_never_ranks_a_move_above_its_pick():
    def ranking(rules):
        coach = Coach(lambda view: {1: 0.5, FOLD: 0.3, 2: 0.2, 3: 0.55})
        return coach.rank(Game(rules, 0).view(0))

    assert ranking(Rules(scoring=True)) == [(1, 0.5), (3, 0.5), (FOLD, 0.3), (2, 0.2)]
    assert ranking(Rules()) == [(1, 0.5), (3, 0.5), (2, 0.2), (FOLD, 0.0)]


@main_settings
def test_the_shipped_coach_rates_every_legal_move(rules):
    coaches = itertools.cycle([Coach(), *[Coach.of(load("pretrained"))] * 39])
    for game, coach in zip(moments(rules, games=1), coaches, strict=False):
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


def played(rules, seed, name="greedy", moves=100):
    game, agent = Game(rules, seed), load(name, seed)
    while not game.over and len(game.view(0).history) < moves:
        game.step(agent.act(game.view(game.to_move)))
    return game


class Rigged(SearchAgent):
    """In its rollouts the first action gains these `gaps` on the second, in turn."""

    def __init__(self, gaps):
        super().__init__("pretrained")
        self.gaps, self.asked = itertools.cycle(gaps), []

    def roll_out(self, view, actions, count, horizon=0):
        self.asked.append(actions.tolist())
        gaps = np.fromiter(self.gaps, float, count)
        return 0.5 + np.outer(gaps, [0.5, -0.5]), np.ones(count)


@pytest.mark.parametrize(
    ("gaps", "cost", "marked"),
    [
        ([0.1, 0.3], 20, True),
        ([0.03], 3, False),
        ([-0.2], 0, False),
        ([1] * 9 + [-1] * 8, 6, False),  # more noise than the rollouts can see through
    ],
)
def test_a_move_is_marked_only_when_rollouts_separate_it_from_the_pick(gaps, cost, marked):
    game = Game.from_position(Rules(), position("R7 O7 G2 | V1", "V6 | R6"))
    pick, *_, worst, _ = thrifty_chances(game.view(0))
    game.step(worst)
    coach = Coach(thrifty_chances, search=(search := Rigged(gaps)))
    verdict = review_of(Record.from_game(game), coach).frames[0].verdict
    assert (verdict.cost, verdict.costly) == (cost, marked)
    assert search.asked and all(actions == [pick, worst] for actions in search.asked)


@pytest.mark.parametrize("name", ["expert", "pretrained"])
def test_where_the_hands_are_known_a_mark_is_a_game_thrown_away(name):
    def wins(view, action):
        game = view.resample(0)
        game.step(action)
        while not game.over:
            game.step(network.act(game.view(game.to_move)))
        return game.payoffs[view.seat] > 0

    coach, network, marks = Coach.of(load(name)), load("pretrained").quickened(), []
    for view, _ in map(known_hands, range(12)):
        chances, (pick, *others) = network.win_chances(view), coach.rank(view)
        for action, _ in others[:3]:
            if chances[pick.action] - chances[action] >= 0.05:  # the network calls it a mistake
                marks.append(coach.judge(view, action)[1])
                assert marks[-1] == (wins(view, pick.action) and not wins(view, action))
    assert min(marks.count(True), marks.count(False)) >= 3


def test_the_default_coach_searches():
    network, mended = load("pretrained"), []
    for view, wins in map(known_hands, range(400)):
        if any(wins.values()) and not wins[network.act(view)]:
            mended.append(wins[Coach().rank(view)[0].action])
    assert len(mended) >= 8 and np.mean(mended) > 0.5


@pytest.mark.parametrize("seed", range(8))
def test_on_a_small_deck_the_chances_and_costs_are_exact(seed):
    game = played(Rules.from_variant("tiny"), seed, moves=seed % 2)
    if not game.over:
        view, coach = game.view(game.to_move), Coach()
        values = action_values(view)
        assert dict(coach.rank(view)) == pytest.approx(values)
        for action, value in values.items():
            cost = round(100 * max(values.values())) - round(100 * value)
            assert coach.judge(view, action) == ((action, pytest.approx(value)), cost >= 5)


@pytest.mark.parametrize("name", ["expert", "random"])
def test_a_position_always_gets_the_same_verdict(name):
    record, other = (Record.from_game(played(Rules(hand_size=4), seed)) for seed in (1, 2))
    first, second = (Coach.of(load(name, seed)) for seed in (1, 2))
    review_of(other, second)
    with ThreadPoolExecutor(2) as threads:
        reviews = [*threads.map(review_of, [record] * 3, [first, second, second])]
    assert reviews[0] == reviews[1] == reviews[2]


def test_a_review_is_kept_once_it_is_made():
    def chances(view):
        asked.append(view)
        return thrifty_chances(view)

    asked, search = [], Rigged([0.1])
    record, coach = Record.from_game(played(Rules(), 1)), Coach(chances, search=search)
    review, work = review_of(record, coach), (len(asked), len(search.asked))
    assert review_of(Record.from_json(record.to_json()), coach) == review
    assert (len(asked), len(search.asked)) == work and all(work)


def test_a_review_tells_its_progress_and_can_be_cancelled():
    record, told = Record.from_game(played(Rules(scoring=True, target=9), 1)), []
    review_of(record, COACH, lambda *progress: told.append(progress))
    assert told == [(done, len(record.moves)) for done in range(len(record.moves) + 1)]
    with pytest.raises(ZeroDivisionError):
        review_of(record, COACH, lambda done, total: 1 / (done - 2))


@pytest.mark.parametrize(("players", "scores"), [(3, [24, 8, 8]), (4, [25, 3, 3, 3])])
def test_a_lead_over_several_rivals_is_not_overrated(players, scores):
    start = Game(rules := Rules.from_variant("advanced", players), 1).position()
    view = Game.from_position(rules, start | {"scores": scores, "to_move": 0}).view(0)
    raw = next(iter(load("pretrained").win_chances(view).values()))
    assert 0.6 < raw < 0.9
    assert 0.02 < raw - Coach.of(load("pretrained")).rank(view)[0].chance < 0.07
