import random

import numpy as np
import pytest

from red7_agents import load
from red7_agents.players.pimc import WORKSPACE, count_wins
from red7_env import Game, Red7Error, Rules
from tests.reference import ALL_CARDS, FOLD, RULE_OF_COLOUR, Table


def wins_by_brute_force(table, action):
    after = table.copy()
    after.step(action)
    return not any(
        wins_by_brute_force(after, reply) for reply in after.legal_actions() if reply != FOLD
    )


def wins_by_the_engine(game, action, known):
    after = Game.from_position(game.rules, game.position())
    after.step(action)
    key = str(after.position())
    if key not in known:
        replies = [reply for reply in after.legal_actions() if reply != FOLD]
        known[key] = not any(wins_by_the_engine(after, reply, known) for reply in replies)
    return known[key]


def random_game(rng, hand_sizes):
    cards = rng.sample(ALL_CARDS, 30)
    piles = [
        [cards.pop() for _ in range(size)]
        for size in (*hand_sizes, rng.randint(1, 3), rng.randint(1, 3))
    ]
    table = {"hands": piles[:2], "palettes": piles[2:], "deck": [], "to_move": rng.randrange(2)}
    return Game.from_position(Rules(), table | {"rule": rng.choice(list(RULE_OF_COLOUR.values()))})


def solved(workspace, game):
    actions = [action for action in game.legal_actions() if action != FOLD]
    wins = np.zeros(len(actions), np.float32)
    count_wins(workspace, game._states[0], np.array(actions, np.int64), wins)
    return dict(zip(actions, wins.astype(bool).tolist(), strict=True))


def test_the_solver_agrees_with_brute_force():
    rng, workspace, results = random.Random(0), np.zeros(1, WORKSPACE)[0], []
    for _ in range(150):
        game = random_game(rng, (rng.randint(0, 4), rng.randint(0, 4)))
        table = Table.from_position(game.rules, game.position())
        for action, wins in solved(workspace, game).items():
            assert wins == wins_by_brute_force(table, action)
            results.append(wins)
    assert min(results.count(True), results.count(False)) > 50


def test_the_solver_is_right_with_a_full_hand():
    rng, workspace, results = random.Random(1), np.zeros(1, WORKSPACE)[0], []
    for sizes in [(7, 3), (3, 7), (7, 4), (4, 7), (5, 5), (6, 4)]:
        game, known = random_game(rng, sizes), {}
        for action, wins in solved(workspace, game).items():
            assert wins == wins_by_the_engine(game, action, known)
            results.append(wins)
    assert set(results) == {True, False}


def test_pimc_plays_perfectly_when_it_can_tell_the_other_hand():
    rng, workspace, pimc = random.Random(2), np.zeros(1, WORKSPACE)[0], load("pimc:2", seed=0)
    tested = 0
    for _ in range(100):
        game = random_game(rng, (5, 5))  # with no deck, the unseen cards are the other hand
        results = solved(workspace, game)
        if set(results.values()) == {True, False}:
            assert results[pimc.act(game.view(game.to_move))]
            tested += 1
    assert tested > 20


def test_pimc_refuses_other_settings():
    game = Game(Rules(draw=True), seed=0)
    with pytest.raises(Red7Error, match="only two-player basic"):
        load("pimc").act(game.view(game.to_move))
