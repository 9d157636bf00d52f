"""What holds for every built-in agent."""

import random
import subprocess
import sys

import pytest

from red7_agents import load
from red7_agents.evaluation.arena import evaluate
from red7_env import Batch, Game, Red7Error, Rules, action_to_text, text_to_action
from tests.env.test_open_batch import advance
from tests.games import crowded_position, every_setting, main_settings, moments, position
from tests.reference import FOLD

ANY_SETTING = ("random", "greedy", "ismcts:20", "pretrained")


def choices(name, game, tries=200):
    agent = load(name, seed=0)
    return {action_to_text(action) for action in agent.act_many([game.view(game.to_move)] * tries)}


@every_setting
def test_agents_play_legally(rules):
    games = [
        Game.from_position(rules, crowded_position(rules, random.Random(n))) for n in range(10)
    ]
    views = [game.view(game.to_move) for game in games]
    views += [game.view(game.to_move) for game in moments(rules, games=2) if not game.over]
    for name in ANY_SETTING:
        for view, action in zip(views, load(name, seed=0).act_many(views), strict=True):
            assert action in view.legal_actions()


@pytest.mark.slow
@main_settings
def test_expert_finishes_a_round(rules):
    game, expert = Game(rules, seed=2), load("expert", seed=0)
    while not game.over and game.view(0).round == 0:
        game.step(expert.act(game.view(game.to_move)))
    assert game.over or sum(game.scores) > 0


@pytest.mark.parametrize("name", [*ANY_SETTING, "pimc:4", "expert:36"])  # each deal sways it
def test_hidden_cards_change_no_move(name):
    """Deep in a round, in twins with the same moves and other hidden cards all along."""
    rules = Rules() if "pimc" in name else Rules(3, draw=True, actions=True)
    batch = advance(Batch(rules, 8, seed=0), 5)
    twins = batch.copy().resample(seed=1)
    assert sum(len(batch.view(row).history) == 5 for row in range(8)) > 3
    assert (twins.states() != batch.states()).any(1).all()
    moves = [load(name, seed=5).act_batch(each).tolist() for each in (batch, twins)]
    for games in (map(each.game, range(8)) for each in (batch, twins)):
        moves.append(load(name, seed=5).act_many(game.view(game.to_move) for game in games))
    assert moves == [moves[0]] * 4


def test_greedy_prefers_palette_then_canvas_then_both():
    def table(hand, palettes):
        return Game.from_position(Rules(), position(f"{hand} | V1", palettes))

    assert choices("greedy", table("R7 O7 G1", "V6 | R6")) == {"palette R7", "palette O7"}
    assert choices("greedy", table("R1 G1 B2", "V6 | R7")) == {"canvas G1"}
    assert choices("greedy", table("O1 B2", "R2 | R7")) == {
        "palette B2, canvas O1",
        "palette O1, canvas B2",
    }
    assert choices("greedy", table("R1", "R2 | R7")) == {"fold"}


def test_random_plays_everything_but_a_needless_fold():
    game = Game(Rules(), seed=1)
    legal = {action_to_text(action) for action in game.legal_actions()}
    assert choices("random", game, 2000) == legal - {"fold"}


@pytest.mark.parametrize("name", ["ismcts", "pretrained", "expert"])
def test_strong_agents_fold_to_deny_points(name):
    # Folding gives away 7 points. Turning the rule to yellow gives away 7 + 6 + 5, and the match.
    table = position("Y1 | R5", "V1 V2 V3 | R7 R6", scores=[30, 25], known=["R5"])
    game = Game.from_position(Rules(scoring=True), table)
    assert text_to_action("canvas Y1") in game.legal_actions()
    assert choices(name, game, tries=1) == {"fold"}


@pytest.mark.parametrize("name", ["pimc:8", "ismcts:200", "pretrained"])
def test_strong_agents_beat_random(name):
    assert evaluate(load(name, seed=1), load("random", seed=2), Rules(), 200).low > 0.7


@main_settings
def test_win_chances_cover_the_legal_actions_favourite_first(rules):
    agent = load("pretrained")
    for game in moments(rules, games=1):
        if not game.over:
            view = game.view(game.to_move)
            chances = agent.win_chances(view)
            assert sorted(chances) == view.legal_actions()
            assert next(iter(chances)) == agent.act(view)
            assert all(0 <= chance <= 1 for chance in chances.values())
            assert rules.scoring or chances[FOLD] == 0


def test_one_batch_may_mix_settings():
    games = [Game(Rules(2 + seed % 3, draw=seed > 20), seed) for seed in range(30)]
    views, agent = [game.view(game.to_move) for game in games], load("pretrained")
    assert agent.act_many(views) == [agent.act(view) for view in views]
    assert agent.act_many([]) == []


@pytest.mark.parametrize("name", ["greedy", "expert"])
def test_an_agent_needs_the_movers_view(name):
    game, agent = Game(Rules(), seed=0), load(name)
    with pytest.raises(Red7Error, match="is to move"):
        agent.act(game.view(1 - game.to_move))
    with pytest.raises(Red7Error, match=r"takes game\.view"):
        agent.act(game)
    game.step(FOLD)
    with pytest.raises(Red7Error, match="over"):
        agent.act(game.view(game.to_move))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gready", "unknown agent 'gready'.*greedy"),
        ("", "unknown agent"),
        ("x" * 10_000, "unknown agent"),
        ("a\0b", "unknown agent"),
        ("pimc:0", "after 'pimc:'"),
        ("ismcts:many", "after 'ismcts:'"),
        ("greedy:3", "nothing after a colon"),
        (None, "a name or a path"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_names_are_explained(name, message):
    with pytest.raises(Red7Error, match=message):
        load(name)


def test_names_ignore_case_and_spaces():
    view = (game := Game(Rules(), seed=3)).view(game.to_move)
    assert load(" PIMC : 2 ", seed=1).act(view) == load("pimc:2", seed=1).act(view)


def test_baselines_need_no_torch():
    code = "import sys, red7_agents; red7_agents.load('ismcts'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    "name",
    ["pretrained" + "+search" * 2000, "pretrained" + "+search" * 500, "expert+search"],
    ids=len,
)
def test_search_on_a_search_is_refused(name):
    with pytest.raises(Red7Error, match=r"takes one \+search|at most 8192"):
        load(name)
