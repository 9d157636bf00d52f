"""A view and its observation hold what a seat knows, and nothing else."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest

from red7_env import OBSERVATION_SIZE, OBSERVATION_SLICES, Game, Rules, text_to_action
from tests.games import (
    crowded_position,
    every_setting,
    main_settings,
    moments,
    play_out,
    position,
)
from tests.reference import COLOURS, RULE_OF_COLOUR, rank

PHASES = ["turn", "after five", "after one", "after seven", "after three", "finish"]
FULL = Rules.from_variant("full", 3)


def busy_moments(rules):
    """Yield (game, seat) at each step from a few positions that are rich in known cards."""
    rng = random.Random(2)
    for _ in range(2):
        game = Game.from_position(rules, crowded_position(rules, rng))
        for now, _ in zip(play_out(game, rng), range(40), strict=False):
            yield now, rng.randrange(rules.players)


def expected_observation(rules, now, seat):
    """Each slice, built from the position as docs/environment.md describes it."""

    def plane(cards):
        return np.isin(np.arange(49), [rank(card) for card in cards])

    def per_seat(value, absent=0):
        order = [(seat + place) % rules.players for place in range(rules.players)]
        return np.ravel([*map(value, order), *[absent] * (4 - rules.players)])

    known_deck = np.zeros(49)
    for depth, card in enumerate(now["deck"]):
        known_deck[rank(card)] = (card in now["known"]) / (1 + depth)
    return {
        "hand": plane(now["hands"][seat]),
        "palettes": per_seat(lambda s: plane(now["palettes"][s]), plane([])),
        "known_hands": per_seat(lambda s: plane(now["hands"][s]) & plane(now["known"]), plane([])),
        "known_deck": known_deck,
        "canvas": plane(now["canvas"]),
        "scored": plane(now["scored"]),
        "seated": per_seat(lambda s: 1),
        "in_round": per_seat(lambda s: s not in now["out"]),
        "to_move": per_seat(lambda s: s == now["to_move"] and now["phase"] != "game over"),
        "hand_sizes": per_seat(lambda s: len(now["hands"][s]) / 7),
        "scores": per_seat(lambda s: min(now["scores"][s] / rules.points_to_win, 1)),
        "rule": [RULE_OF_COLOUR[colour] == now["rule"] for colour in COLOURS],
        "phase": [phase == now["phase"] for phase in PHASES],
        "seven": [f"{colour}7" == now["seven"] for colour in COLOURS],
        "deck_size": [len(now["deck"]) / 49],
        "switches": [rules.draw, rules.scoring, rules.actions],
        "target": [rules.points_to_win / 200],
    }


@every_setting
def test_every_slice_of_the_observation(rules):
    for game, seat in busy_moments(rules):
        observation = game.view(seat).observation()
        expected = expected_observation(rules, game.position(), seat)
        assert (observation.shape, observation.dtype) == ((OBSERVATION_SIZE,), np.float32)
        assert [*expected] == [*OBSERVATION_SLICES]
        for name, values in expected.items():
            assert observation[OBSERVATION_SLICES[name]].tolist() == np.float32(values).tolist()


@main_settings
def test_a_view_tells_the_truth(rules):
    for game, seat in busy_moments(rules):
        view, now = game.view(seat), game.position()
        for key in ("palettes", "rule", "to_move", "out", "phase", "canvas", "scored", "scores"):
            assert getattr(view, key) == now[key]
        assert (view.hand, view.round, view.over) == (now["hands"][seat], now["round"], game.over)
        assert view.hand_sizes == [len(hand) for hand in now["hands"]]
        assert view.deck_size == len(now["deck"])
        assert view.known_deck == [card for card in now["deck"] if card in now["known"]]
        assert view.known_hands == [[c for c in hand if c in now["known"]] for hand in now["hands"]]
        assert view.legal_actions() == (game.legal_actions() if seat == game.to_move else [])


@every_setting
def test_hidden_cards_are_not_stored_in_a_view(rules):
    for index, (game, seat) in enumerate(busy_moments(rules)):
        start = Game.from_position(rules, game.position())
        other = game.view(seat).resample(index)
        assert pickle.dumps(other.view(seat)) == pickle.dumps(start.view(seat))
        assert other.over or other.legal_actions()
        Game.from_position(rules, other.position())  # refuses a card that is in two places


@main_settings
def test_a_redeal_really_changes_the_hidden_cards(rules):
    for index, game in enumerate(moments(rules, games=1)):
        view, now = game.view(game.to_move), game.position()
        other = view.resample(index)
        assert np.array_equal(other.view(view.seat).observation(), view.observation())
        assert other.legal_actions() == game.legal_actions()
        if view.deck_size - len(view.known_deck) > 5:
            assert other.position()["deck"] != now["deck"]


def test_the_history_hides_cards_too():
    def view_after_a_draw(other_hand, deck):
        table = position(f"R2 {other_hand} | B3", "R7 | V6", deck)
        game = Game.from_position(Rules(draw=True), table)
        game.step(text_to_action("canvas R2"))
        return game.view(1)

    assert pickle.dumps(view_after_a_draw("G1", "O2 Y5")) == pickle.dumps(
        view_after_a_draw("Y5", "G1 O2")
    )


def test_the_history_holds_this_round():
    rng, game, played = random.Random(0), Game(FULL, 0), []
    while game.view(0).round == 0:
        assert game.view(1).history == tuple(played)
        played.append((game.to_move, rng.choice(game.legal_actions())))
        game.step(played[-1][1])
    assert game.view(1).history == ()


def test_a_view_is_a_snapshot():
    game = Game(FULL, 0)
    view = game.view(game.to_move)
    before = pickle.dumps(view)
    game.step(game.legal_actions()[0])
    view.resample(0).step(2499)
    assert pickle.dumps(view) == before


def test_a_redeal_is_uniform_and_keeps_known_cards():
    table = position(
        "R1 | B3 G7 | V2", "V6 | R7 | I4", deck="O2 Y5 Y1 Y3", known=["G7", "O2", "Y5"]
    )
    view, deals = Game.from_position(FULL, table).view(0), Counter()
    for seed in range(2400):
        now = view.resample(seed).position()
        assert (now["hands"][0], now["hands"][1][0], now["deck"][:2]) == (
            ["R1"],
            "G7",
            ["O2", "Y5"],
        )
        deals[now["hands"][1][1], *now["hands"][2], *now["deck"][2:]] += 1
    assert len(deals) == 24
    assert sum((count - 100) ** 2 / 100 for count in deals.values()) < 50  # 23 degrees of freedom


def test_a_redeal_leaves_someone_in_mid_turn_a_way_to_finish():
    table = position("B5 R7 | V1", "V2 | O7", deck="I2 B2 G2")
    game = Game.from_position(Rules(actions=True), table)
    game.step(text_to_action("palette B5"))
    assert all(game.view(1).resample(seed).view(0).hand == ["R7"] for seed in range(20))


@pytest.mark.parametrize(
    ("seeds", "same"), [((1, 1), True), ((1, 2), False), ((None, None), False)]
)
def test_a_redeal_follows_its_seed(seeds, same):
    view = next(moments(FULL)).view(0)
    first, second = (view.resample(seed).position() for seed in seeds)
    assert (first == second) == same
