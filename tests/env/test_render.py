import random

import numpy as np
import pytest

from red7_env import Game, Red7Error, Rules
from red7_env.render import table_image, table_text
from red7_env.render.faces import PAINTS, card_face
from tests.games import crowded_position, main_settings, play_out, position
from tests.reference import ALL_CARDS, FOLD

TABLE = position(
    "R1 G1 | B3 Y3 | ",
    "V6 I6 O2 | R7 | G7 G5",
    deck="O4 Y5",
    rule="orange",
    to_move=1,
    out=[2],
    known=["O4", "G1"],
    scores=[12, 0, 7],
    round=2,
)
FULL = Rules.from_variant("full", 3)


def test_a_game_shows_every_hand():
    assert table_text(Game.from_position(FULL, TABLE)).splitlines() == [
        "Rule: orange (most cards of one number)   Deck: 2 (O4 on top)"
        "   Game: full, round 3, playing to 35",
        "  player_0  score 12  palette [I6 V6] O2  hand R1 G1  leading",
        "> player_1  score 0   palette [R7]        hand Y3 B3",
        "  player_2  score 7   palette G7 G5       hand -      out",
        "player_1 to move",
    ]


def test_a_view_shows_only_known_cards():
    text = table_text(Game.from_position(FULL, TABLE).view(1), ["Ada", "Bo\nb", "Cy"])
    assert "hand G1 ??" in text
    assert "R1" not in text
    assert text.endswith("\nBo b to move")


def test_the_winners_are_named():
    rules = Rules(scoring=True, target=7)
    ended = position("|", "V6 | R7", out=[1], phase="game over", scores=[5, 5])
    assert table_text(Game.from_position(rules, ended)).endswith(
        "player_0 and player_1 share the win"
    )
    game = Game.from_position(Rules(), position("|", "V6 | R7"))
    game.step(FOLD)
    assert table_text(game).endswith("player_1 wins")


def test_the_picture_of_a_view_ignores_hidden_cards():
    game = Game(FULL, 1)
    other = game.view(0).resample(1)
    assert table_image(game.view(0)) == table_image(other.view(0))
    assert table_image(game) != table_image(other)


@main_settings
def test_every_frame_of_a_game_has_one_size_and_differs_from_the_last(rules):
    rng = random.Random(3)
    game = Game.from_position(rules, crowded_position(rules, rng))
    frames = [table_image(now) for now, _ in zip(play_out(game, rng), range(12), strict=False)]
    assert {frame.size for frame in frames} == {(1072, 144 + 128 * rules.players)}
    assert len({frame.tobytes() for frame in frames}) == len(frames) > 1


def test_huge_palettes_and_names_stay_in_their_columns():
    def hand_column(palette, name):
        table = position("V1 | I1", f"{' '.join(palette)} | B1", to_move=1)
        picture = table_image(Game.from_position(Rules(), table), [name, "b"])
        return picture.crop((570, 140, 1072, 400))

    assert hand_column(ALL_CARDS[3:], "long " * 1000) == hand_column(["R7"], "a")


def test_colours_differ_by_shape_alone():
    def shape(colour):
        grey = np.array(card_face(colour).convert("L").crop((8, 26, 52, 68)), int)
        return abs(grey - grey[0, 0]) > 30

    shapes = [shape(colour) for colour in PAINTS]
    for index, first in enumerate(shapes):
        assert all((first != second).sum() > 40 for second in shapes[:index])


@pytest.mark.parametrize("render", [table_text, table_image])
def test_bad_input(render):
    with pytest.raises(Red7Error, match="expected a Game or a View"):
        render(TABLE)
    with pytest.raises(Red7Error, match="a list of 2 names"):
        render(Game(), ["alone"])
