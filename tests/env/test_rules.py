"""Hand-built positions: those that other programs have got wrong, and each ruling."""

import pytest

from red7_env import (
    Game,
    IllegalActionError,
    Red7Error,
    Rules,
    action_to_text,
    leader,
    matching,
    text_to_action,
)
from tests.games import every_setting, position
from tests.reference import ALL_CARDS, FOLD

BASIC, DRAW, SCORING = Rules(), Rules(draw=True), Rules(scoring=True)
ACTIONS = Rules(actions=True)


def game_at(rules, *table, **more):
    return Game.from_position(rules, position(*table, **more))


def moves(game):
    return {action_to_text(action) for action in game.legal_actions()}


def play(game, *texts):
    for text in texts:
        game.step(text_to_action(text))
    return game


@pytest.mark.parametrize(
    ("rule", "first", "second", "winner"),
    [
        ("violet", "V5 V4", "Y7 Y6", None),
        ("violet", "R5", "R1 B1", 1),
        ("orange", "V5 I5", "R5 B5", 1),
        ("orange", "V6 I6", "R2 O2", 0),
        ("yellow", "V7 V1", "R3 R2", 0),
        ("indigo", "R1 O3 Y5", "V7", 1),
        ("indigo", "R7 R1", "V2 V3", 1),  # 7 does not wrap to 1
        ("green", "R7 V2", "I2", 1),  # the tie goes to the highest card in the group
    ],
)
def test_who_is_winning(rule, first, second, winner):
    assert leader([first.split(), second.split()], rule) == winner


@pytest.mark.parametrize(
    ("rule", "palette", "group"),
    [
        ("yellow", "R7 R1 V2 V3", "R7 R1"),
        ("indigo", "R1 O2 Y2 G3", "G3 O2 R1"),
        ("blue", "R1 R6 V2", "R6 V2"),
        ("red", "", ""),
    ],
)
def test_matching_groups(rule, palette, group):
    assert matching(palette.split(), rule) == group.split()


def test_a_palette_card_and_a_discard_win_together():
    assert "palette B2, canvas O1" in moves(game_at(BASIC, "O1 B2 | V1", "R2 | R7"))


def test_a_discard_wins_alone():
    assert "canvas G1" in moves(game_at(BASIC, "R1 G1 | V1", "V6 | R7"))


def test_the_current_colour_may_be_discarded():
    assert "canvas R1" in moves(game_at(BASIC, "R1 | V1", "R7 | V6"))


def test_an_empty_hand_counts_until_its_turn_and_then_must_fold():
    game = game_at(Rules(3), "V2 | | I2", "V1 | R7 | I1")
    assert moves(game) == {"fold"}
    assert moves(play(game, "fold")) == {"fold"}
    assert play(game, "fold").payoffs == [-0.5, -0.5, 1]


def test_palettes_that_are_out_do_not_count():
    assert "palette V2" in moves(game_at(Rules(3), "V2 | | I2", "V1 | R7 | I1", out=[1]))


def test_no_move_after_the_end():
    game = play(Game(BASIC, 0), "fold")
    assert game.legal_actions() == []
    with pytest.raises(IllegalActionError, match="the game is over"):
        game.step(FOLD)


@pytest.mark.parametrize(
    ("move", "deck", "hand"),
    [
        ("canvas R2", "B6", ["B6", "R3", "V1"]),
        ("palette V1, canvas R2", "B6", ["R3"]),  # the new palette card counts
        ("palette V1, canvas R3", "B6", ["B6", "R2"]),
        ("canvas R2", "", ["R3", "V1"]),
    ],
)
def test_the_draw(move, deck, hand):
    game = play(game_at(DRAW, "R2 R3 V1 | I1", "R7 | V6", deck), move)
    assert (game.view(0).hand, game.to_move) == (hand, 1)


def test_only_the_matching_group_scores():
    game = play(game_at(SCORING, "I1 | B1", "V1 V2 Y6 O6 | V3", to_move=1), "fold")
    view = game.view(0)
    assert (view.scores, view.scored, view.round) == ([6, 0], ["O6"], 1)
    assert (view.rule, view.hand_sizes, view.deck_size, view.canvas) == ("red", [7, 7], 32, [])


@pytest.mark.parametrize(("players", "target"), [(2, 40), (3, 35), (4, 30)])
@pytest.mark.parametrize("short_by", [0, 1])
def test_the_match_ends_at_the_target(players, target, short_by):
    palettes = " | ".join(["V1", "R7", "V2", "V3"][:players])
    scores = [0, target - 7 - short_by, 0, 0][:players]
    rules, out = Rules(players, scoring=True), list(range(2, players))
    game = play(game_at(rules, "|" * (players - 1), palettes, scores=scores, out=out), "fold")
    assert game.over == (short_by == 0)


@pytest.mark.parametrize(("scored", "over"), [(24, False), (25, True)])
def test_the_match_ends_when_cards_run_short_and_equal_scores_share_it(scored, over):
    game = game_at(
        Rules(3, scoring=True),
        "| |",
        "V7 | R7 | I7",
        out=[2],
        scored=ALL_CARDS[:scored],
        scores=[20, 13, 5],
    )
    assert play(game, "fold").payoffs == ([0.25, 0.25, -0.5] if over else [0, 0, 0])


def test_a_one_with_no_target_is_a_plain_card():
    game = game_at(ACTIONS, "R1 V2 | B4", "I1 | R7")
    assert "palette R1, canvas V2" in moves(game)
    assert play(game, "palette R1, canvas V2").to_move == 1


def test_a_one_takes_a_card_that_stays_known():
    game = game_at(ACTIONS, "R1 | B3 O4", "V6 | R7 V2", "G5")
    assert moves(play(game, "palette R1")) == {"take R7"}
    assert moves(play(game, "take R7")) == {"end turn"}
    assert game.view(0).known_deck == ["R7"]
    play(game, "end turn", "palette B3")
    assert (game.view(0).known_deck, game.view(0).known_hands) == ([], [[], ["R7"]])


def test_a_one_needs_a_winning_end():
    assert moves(game_at(ACTIONS, "R1 | B3", "V6 | R7 O7")) == {"fold"}


def test_a_three_is_a_gamble_whatever_the_deck_holds():
    for top, offered in [("V1", {"canvas V1", "fold"}), ("R1", {"fold"})]:
        game = play(game_at(ACTIONS, "I3 | B4", "V6 | R7", top), "palette I3")
        assert moves(game) == offered
    assert moves(game_at(ACTIONS, "I3 | B4", "V6 | R7")) == {"fold"}


def test_fives_chain_and_the_last_card_in_hand_is_plain():
    game = game_at(ACTIONS, "V5 I5 B5 | B4", "V1 | R6 O6", rule="orange")
    assert moves(play(game, "palette V5")) == {"palette I5", "palette B5"}
    assert play(game, "palette I5", "palette B5").to_move == 1


def test_a_seven_discards_from_the_palette_and_its_draw_may_follow():
    game = game_at(Rules(draw=True, actions=True), "R7 | B4", "Y2 | V6", "R1")
    assert moves(play(game, "palette R7")) == {"canvas Y2"}
    assert moves(play(game, "canvas Y2")) == {"canvas R1", "end turn"}


def test_a_seven_with_no_winning_discard_is_a_plain_card():
    game = game_at(ACTIONS, "R7 | B4", "G2 | V6")
    assert play(game, "palette R7").to_move == 1


@every_setting
def test_variant_names(rules):
    assert Rules.from_variant(f" {rules.variant.upper()} ", rules.players) == rules


def test_named_variants():
    assert Rules.from_variant("advanced") == Rules(draw=True, scoring=True)
    assert Rules.from_variant("actions + draw+scoring").variant == "full"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Rules(players=5), "players must be a whole number from 2 to 4, not 5"),
        (lambda: Rules(players="2"), "players must be a whole number"),
        (lambda: Rules(draw="no"), "draw must be True or False, not 'no'"),
        (lambda: Rules(target=0), "target must be a whole number from 1 to 1000"),
        (lambda: Rules.from_variant("expert"), "unknown variant 'expert'"),
        (lambda: Rules.from_variant(None), "unknown variant None"),
        (lambda: matching(["R8"], "red"), "'R8' is not a card"),
        (lambda: matching("R7", "red"), "expected a list of cards"),
        (lambda: matching(["R7"], "pink"), "'pink' is not a rule"),
        (lambda: leader([["R7"], ["r7"]], "red"), "R7 appears twice"),
        (lambda: leader(7, "red"), "expected a list of palettes"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(Red7Error, match=message):
        call()
