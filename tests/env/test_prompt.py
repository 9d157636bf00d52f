import random
from dataclasses import replace

import pytest

from red7_env import Game, Red7Error, Rules, action_to_text, prompt
from tests.games import ALL_RULES, STYLES, crowded_position, moments, play_out, position

FULL = Rules.from_variant("full", 3)


def test_texts_are_equal_exactly_when_views_are():
    """On so small a deck, many games pass through views that differ in one detail, or in none."""
    texts, count = {}, 0
    for rules in (replace(each, colours=2, numbers=4, hand_size=1) for each in ALL_RULES):
        for game in moments(rules, games=12):
            for view in (game.view(count % rules.players), game.view(0, round=0)):
                text, count = prompt(view, legal_moves=False), count + 1
                assert texts.setdefault(view, text) == text
    assert len(set(texts.values())) == len(texts) < count


def view_after(start, *moves, seat=0):
    game = Game.from_position(FULL, start)
    for move in moves:
        game.step(next(a for a in game.legal_actions() if action_to_text(a) == move))
    return game.view(seat)


def start(hands="R6 O4 | B4 B1 | I4", palettes="R7 Y7 | V6 | V2", deck="G2 G4 G6", **more):
    return position(hands, palettes, deck, **more)


@pytest.mark.parametrize(
    ("first", "second", "moves"),
    [
        (start(), start(rule="blue"), ["canvas R6"]),
        (start(), start(known=["R6"]), ["canvas R6"]),
        (start(), start(known=["G2"]), ["canvas R6"]),
        (start(), start("R6 G2 | B4 B1 | I4", deck="O4 G4 G6"), ["canvas R6"]),
        (start(), start(known=["B4"]), []),
        (start(), start(out=[2]), []),
        (start(), start(scores=[0, 1, 0]), []),
        (start(), start(round=1), []),
        (start(), start(scored=["R1"]), []),
        (start(), start(phase="finish"), ["canvas R6"]),
        (start(seven="R7"), start(seven="Y7"), []),
        (
            start(palettes="R7 | V6 V3 | V2 V1", phase="after one"),
            start(palettes="R7 | V6 V3 V1 | V2", phase="after one"),
            ["take V3"],
        ),
    ],
)
def test_every_known_detail_shows(first, second, moves):
    assert prompt(view_after(first, *moves), False) != prompt(view_after(second, *moves), False)


def test_hidden_cards_do_not_show():
    other = start("R6 O4 | G4 I4 | B1", deck="G2 B4 G6")
    assert prompt(view_after(start(), "canvas R6")) == prompt(view_after(other, "canvas R6"))
    assert "Player 0 chose canvas R6 (drew a card)" in prompt(
        view_after(other, "canvas R6", seat=1)
    )


def test_only_the_mover_is_asked_and_listing_moves_is_an_option():
    rng = random.Random(1)
    for game in play_out(Game.from_position(FULL, crowded_position(FULL, rng)), rng, STYLES[1]):
        view = game.view(game.to_move)
        listed = prompt(view).partition("Legal moves:\n")[2].splitlines()[:-1]
        assert listed == [*map(action_to_text, game.legal_actions())]
        assert "Legal moves" not in prompt(view, legal_moves=False)
        assert ("boxed" in prompt(view, legal_moves=False)) != game.over
        assert "boxed" not in prompt(game.view((game.to_move + 1) % 3))


@pytest.mark.parametrize(
    ("words", "variant"),
    [("you draw one", "draw"), ("40 points", "scoring"), ("must act", "actions"), ("even", "mini")],
)
def test_only_the_rules_that_apply_are_told(words, variant):
    assert words in prompt(Game(Rules.from_variant(variant)).view(0))
    assert words not in prompt(Game(Rules.from_variant("tiny")).view(0))


def test_bad_arguments():
    with pytest.raises(Red7Error, match=r"game\.view"):
        prompt(Game())
    with pytest.raises(Red7Error, match="legal_moves must be"):
        prompt(Game().view(0), "no")
