import copy
import pickle
import random
from collections import Counter

import numpy as np
import pytest

from red7_env import Game, IllegalActionError, Red7Error, Rules, text_to_action
from tests.games import (
    any_action,
    every_setting,
    lasting_action,
    main_settings,
    moments,
    play_out,
    position,
)
from tests.reference import ALL_CARDS, FOLD


def future(game):
    return [now.position() for now in play_out(game, random.Random(0))]


@every_setting
def test_cards_are_conserved_and_payoffs_sum_to_zero(rules):
    for game in moments(rules, games=2):
        now = game.position()
        piles = [*now["hands"], *now["palettes"], now["deck"], now["canvas"], now["scored"]]
        assert sorted(card for pile in piles for card in pile) == sorted(ALL_CARDS)
        assert sum(game.scores) == sum(int(card[1]) for card in now["scored"])
        assert sum(game.payoffs) == pytest.approx(0)
        assert bool(game.legal_actions()) != game.over


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_mid_game_copy_has_the_same_future(clone):
    game = Game(Rules.from_variant("full", 3), 4)
    for _ in range(9):
        game.step(game.legal_actions()[0])
    before, twin = game.position(), clone(game)
    assert twin.view(0).history == game.view(0).history
    twins_future = future(twin)
    assert game.position() == before
    assert future(game) == twins_future


def test_a_deal_depends_on_the_seed_and_not_on_the_play():
    def second_deal(seed, choose):
        game = Game(Rules(scoring=True), seed)
        next(now for now in play_out(game, random.Random(0), choose) if now.view(0).round)
        now = game.position()
        return now["deck"][-12:], now["scored"]

    (deck, scored), (other_deck, other_scored) = (
        second_deal(1, style) for style in (any_action, lasting_action)
    )
    assert scored != other_scored
    shared = [card for card in deck if card not in other_scored][:6]
    assert [card for card in other_deck if card in shared] == shared
    assert second_deal(2, any_action)[0] != deck


def test_deals_are_uniform():
    games, places = 2450, Counter()
    for seed in range(games):
        now = Game(seed=seed).position()
        places.update([("palette", now["palettes"][0][0]), ("bottom", now["deck"][-1])])
    expected = games / 49
    chi_squared = sum((count - expected) ** 2 / expected for count in places.values())
    assert len(places) == 98
    assert 55 < chi_squared < 150  # 96 degrees of freedom


def test_unseeded_games_differ():
    assert Game().position() != Game().position()


def test_the_caller_may_change_what_it_is_given():
    game = Game(seed=0)
    game.legal_actions().clear()
    game.position()["hands"][0].clear()
    game.scores.clear()
    assert future(game) == future(Game(seed=0))


@main_settings
def test_every_other_action_is_refused_with_a_reason_and_changes_nothing(rules):
    rng = random.Random(0)
    for game in moments(rules, games=1):
        before, legal = game.position(), game.legal_actions()
        held = [ALL_CARDS.index(card) for card in before["hands"][game.to_move]]
        plausible = [50 * p + c for p in (*held, 49) for c in (*held, 49)]
        tried = {*rng.sample(plausible, min(4, len(plausible))), rng.randrange(2500, 2550)}
        for action in tried.difference(legal):
            with pytest.raises(IllegalActionError, match=r"is not legal: \w+"):
                game.step(action)
        assert (game.position(), game.legal_actions()) == (before, legal)


@pytest.mark.parametrize(
    ("played", "move", "reason"),
    [
        ("", "palette R6", "R6 is not in your hand"),
        ("", "palette V2, canvas V2", "V2 cannot go to both the palette and the canvas"),
        ("", "palette V2", r"not be winning under red \(highest card\): O7 beats your Y6"),
        ("", "canvas V2", r"violet \(most cards below 4\): none of your cards would match"),
        ("", "end turn", "a turn starts with a card from the hand, or a fold"),
        ("", "palette B5, canvas V2", "B5 must act before you discard"),
        ("palette B5", "fold", "after a 5, another card must go to the palette"),
        ("palette I1", "end turn", "after a 1, a card must be taken"),
        ("palette I1", "take Y6", "Y6 is not in the palette of a rival"),
        ("palette I1; take O7", "fold", "discard or end it"),
        ("palette R7", "canvas R7", "a 7 cannot move itself"),
        ("palette R7", "canvas V2", "V2 is not in your palette"),
        ("palette G3", "palette V2", "after a 3, discard, end the turn or fold"),
        ("palette G3", "end turn", "O7 beats your Y6"),
    ],
)
def test_refusals_say_why(played, move, reason):
    table = position("V2 B5 I1 R7 G3 | B4", "Y6 | O7 V4", deck="R4")
    game = Game.from_position(Rules(actions=True), table)
    for text in filter(None, played.split(";")):
        game.step(text_to_action(text))
    with pytest.raises(IllegalActionError, match=f"'{move}' is not legal: .*{reason}"):
        game.step(text_to_action(move))


def test_refusals_of_actions_that_cannot_end_winning():
    game = Game.from_position(Rules(actions=True), position("I1 | B4", "Y6 | O7 V4 V7"))
    with pytest.raises(IllegalActionError, match="I1 must act, and you could not end the turn"):
        game.step(text_to_action("palette I1"))
    game = Game.from_position(Rules(actions=True), position("I1 | B4", "Y6 | O7 V4"))
    game.step(text_to_action("palette I1"))
    with pytest.raises(IllegalActionError, match="could not end the turn winning after taking V4"):
        game.step(text_to_action("take V4"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Game("basic"), "rules must be a red7_env.Rules, not 'basic'"),
        (lambda: Game([2]), "rules must be a red7_env.Rules"),
        (lambda: Game(seed=-1), "seed must be a whole number"),
        (lambda: Game(seed=1.5), "seed must be a whole number"),
        (lambda: Game().step(2550), "an action must be a whole number from 0 to 2549, not 2550"),
        (lambda: Game().step(float(FOLD)), "an action must be"),
        (lambda: Game().step(np.array([FOLD, FOLD])), "an action must be"),
        (lambda: Game().step("fold"), "an action must be"),
        (lambda: Game().view(2), "seat must be a whole number from 0 to 1"),
        (lambda: Game().view(-1), "seat must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(Red7Error, match=message):
        call()
