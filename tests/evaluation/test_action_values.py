import math
import random
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean

import pytest

from red7_agents import action_values, load
from red7_env import Game, Record, Red7Error, Rules, View, text_to_action
from red7_env.engine import FOLD
from red7_env.notation.actions import action_parts
from tests.games import lasting_action, play_out, position

TINY, MINI = Rules.from_variant("tiny"), Rules.from_variant("mini")
nash_chances = cache(load("nash").probabilities)


def replayed(rules, opening, actions):
    game = Game.from_position(rules, opening)
    for action in actions:
        game.step(action)
    return game


def share(rules, opening, actions, seat):
    game = replayed(rules, opening, actions)
    if game.over:
        return game.payoffs[seat] > 0
    chances = nash_chances(game.view(game.to_move)).items()
    return sum(p * share(rules, opening, [*actions, a], seat) for a, p in chances if p)


def brute_force(game):
    """Deals the rival every hand, keeps those that look the same, and follows every line."""
    rules, view, dealt = game.rules, game.view(game.to_move), game.opening()
    rival, past = 1 - view.seat, [action for _, action in view.history]
    cards = dealt["hands"][rival] + dealt["deck"]
    shown = {card for seat, a in view.history if seat == rival for card in action_parts(a) if card}
    worlds = []
    for hand in combinations(cards, len(dealt["hands"][rival])):
        if shown <= set(hand):
            opening = dealt | {"deck": [card for card in cards if card not in hand]}
            opening["hands"] = [hand if seat == rival else dealt["hands"][seat] for seat in (0, 1)]
            assert replayed(rules, opening, past).view(view.seat) == view
            chances = [
                nash_chances(replayed(rules, opening, past[:moves]).view(rival))[action]
                for moves, (seat, action) in enumerate(view.history)
                if seat == rival
            ]
            worlds.append((opening, math.prod(max(chance, 1e-30) for chance in chances)))
    total = sum(weight for _, weight in worlds)
    return {
        action: sum(w * share(rules, o, [*past, action], view.seat) for o, w in worlds) / total
        for action in view.legal_actions()
    }


@pytest.mark.parametrize(
    ("rules", "seeds"), [(TINY, range(12)), (MINI, range(3))], ids=["tiny", "mini"]
)
def test_values_agree_with_a_brute_force(rules, seeds):
    uncertain = 0
    for seed in seeds:
        for game in play_out(Game(rules, seed), random.Random(seed), lasting_action):
            if not game.over and (rules == TINY or game.view(0).history):
                values = action_values(game.view(game.to_move))
                assert values == pytest.approx(brute_force(game))
                assert values[FOLD] == 0
                uncertain += any(0.01 < value < 0.99 for value in values.values())
    assert uncertain


def test_values_of_a_position_worked_out_by_hand():
    # The rival holds one of R3, R2, O2, O1 and Y3. After O3 it wins with R3 alone: to the palette
    # the others are too low, and to the canvas they leave O3 the highest of any group.
    seen = {"hand": ["O3"], "palettes": [["R1"], ["Y2"]], "hand_sizes": [1, 1], "canvas": ["Y1"]}
    view = View.from_position(TINY, seen | {"rule": "red", "to_move": 0})
    assert action_values(view) == pytest.approx({text_to_action("palette O3"): 4 / 5, FOLD: 0})


def test_a_card_that_all_have_seen_is_in_the_rivals_hand():
    def value(**more):
        game = Game.from_position(TINY, position("O3 | R3", "R1 | Y2", "R2 O1 Y3", **more))
        return action_values(game.view(0))[text_to_action("palette O3")]

    assert value(known=["R3"]) == 0 < value()


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        (Game(seed=1).view(Game(seed=1).to_move), "small decks"),
        (Game(TINY, 1).view(1 - Game(TINY, 1).to_move), "is to move"),
        (Game(TINY, 1), "takes game.view"),
    ],
)
def test_other_views_are_refused(view, cause):
    with pytest.raises(Red7Error, match=cause):
        action_values(view)


def test_eval_reports_the_mean_loss_of_the_agents_choices(red7):
    command = "eval", "random", "greedy", "--variant", "tiny", "--games", 60
    loss = red7.json(*command, "--records", "games")["agent_loss_per_move"]
    losses = []
    for path in Path("games").iterdir():
        view = Record.load(path).replay().view(int(path.stem[-1]))
        for moves, (_, action) in enumerate(view.history):
            if len(view.rewound(moves).legal_actions()) > 1:
                values = action_values(view.rewound(moves))
                losses.append(max(values.values()) - values[action])
    assert (loss["mean"], loss["moves"]) == (pytest.approx(fmean(losses)), len(losses))
    assert 0 <= loss["low"] < loss["mean"] < loss["high"]
    assert f"loss a move  {100 * loss['mean']:.2f} points" in red7.output(*command)
    assert "loss" not in red7.output(*command, "--no-loss")


def test_nash_loses_next_to_nothing_and_a_long_match_is_graded_in_part(red7, monkeypatch):
    monkeypatch.setattr("red7_agents.commands.eval.MAX_GRADED_DEALS", 50)
    report = red7.json("eval", "nash", "nash", "--variant", "tiny", "--games", 1000)
    loss = report["agent_loss_per_move"]
    assert loss["mean"] < 0.001 < loss["high"]
    assert report["games"] == 1000 and 30 < loss["moves"] <= 200
