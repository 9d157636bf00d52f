"""Mistakes at a real table: those of its players, and those of whoever taps."""

import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from red7_agents.play.followed import FollowedGame
from red7_agents.play.host import Host
from red7_agents.play.review import review_of_followed
from red7_agents.play.slips import SlipError
from red7_agents.play.web.lobby import Lobby
from red7_agents.play.web.requests import Position
from red7_agents.play.web.store import Store
from red7_env import Batch, Game, Red7Error, Rules, leader
from tests.games import odd_action, sized_rules
from tests.play.doubles import COACH
from tests.play.test_followed import DEAL, ID, follow_along, followed

THREE = {
    "hand": ["V7", "R5", "B5", "Y3", "G3", "V3", "I2"],
    "palettes": [["R3"], ["B3"], ["Y1"]],
    "hand_sizes": [7, 7, 7],
    "rule": "red",
}


def of_three(*entries, **seen):
    opening = ["palette V4", "palette B7", "canvas V3", "canvas I4"]
    return FollowedGame(Rules(3), THREE | seen, [*opening, *entries])


def test_a_rival_lays_a_card_that_loses_and_is_out():
    with pytest.raises(SlipError, match="they would not be winning"):
        of_three("palette V2")
    game = of_three("anyway palette V2")
    assert (game.view.out, game.status) == ([2], "your move") and "V2" in game.view.palettes[2]
    assert game.scene().told[-1][0].text == "played V2, and went out"


def test_a_discard_that_loses_still_sets_the_rule():
    game = of_three("anyway canvas V1", "palette Y3")
    assert (game.view.rule, game.view.out, game.view.to_move) == ("violet", [2], 1)


@pytest.mark.parametrize(
    ("turn", "points"),
    [
        ("palette R1; take O4; fold", 2),
        ("palette V5; fold", 4),
        ("palette V5; anyway palette V2, canvas G7", 6),
        ("palette V3; anyway end turn", 4),
        ("palette R1; anyway take Y2; anyway canvas G7", 4),
        ("anyway canvas V6", 2),
    ],
)
def test_a_rival_gives_up_at_any_step_and_the_score_is_the_tables(turn, points):
    seen = {"hand": ["O4", "G6"], "palettes": [["Y2"], ["V4"]], "hand_sizes": [2, 5]}
    game = followed("full", "palette O4", *turn.split("; "), **seen)
    assert (game.status, game.view.scores) == ("deal", [points, 0])


def test_a_seven_that_cannot_win_may_still_have_moved_a_card():
    seen = {"hand": ["R7", "G6"], "palettes": [["Y2"], ["G5"]], "hand_sizes": [2, 5]}
    game = followed("scoring+actions", "canvas G6", "anyway palette V7", **seen)
    assert game.scene().cards == ["G5"]
    game.enter("anyway canvas G5")
    game.enter("fold")
    assert game.view.scores == [2, 0]


@pytest.mark.parametrize("entry", ["palette Y3", "take R3", "palette V2, canvas V2", "end turn"])
def test_what_no_hand_could_do_is_refused_anyway(entry):
    with pytest.raises(Red7Error) as refusal:
        of_three(f"anyway {entry}")
    assert not isinstance(refusal.value, SlipError)


def any_entry(game, rng):
    scene = game.scene()
    if scene.status in ("draw", "deal"):
        count = 1 if scene.status == "draw" else game.rules.hand_size + game.rules.players
        return " ".join([scene.status, *rng.sample(scene.cards, count)])
    kind = rng.choice(scene.kinds) if scene.cards else "fold"
    return kind if kind in ("fold", "end") else f"{kind} {rng.choice(scene.cards)}"


@settings(max_examples=40)
@given(sized_rules(), st.integers(0, 999))
def test_after_any_slips_the_table_adds_up_and_can_be_advised_on(rules, seed):
    game, rng = next(follow_along(Game(rules, seed), None, None)), random.Random(seed)
    while game.status != "game over" and len(game.entries) < 30:
        mover, entry = game.view.to_move, any_entry(game, rng)
        try:
            game.enter(entry)
        except SlipError:
            game.enter(f"anyway {entry}")
        view = game.view
        shown = [view.canvas, view.scored, *view.palettes]
        assert sum(map(len, shown)) + sum(view.hand_sizes) + view.deck_size == 49
        if game.status.endswith("move") and view.to_move != mover and not entry.startswith("d"):
            palettes = [[] if seat in view.out else p for seat, p in enumerate(view.palettes)]
            assert mover in view.out or leader(palettes, view.rule) == mover
        if game.scene().advisable:
            assert Batch.from_view(view).view(0) == view
    assert FollowedGame(rules, game.seen, game.entries).view == game.view
    assert review_of_followed(game, COACH).winners == game.winners


def test_a_card_of_the_first_deal_is_corrected_and_the_moves_are_kept():
    game = followed("basic", "palette G6", "palette R7", "canvas G3")
    hand = [card.replace("G6", "O6") for card in DEAL["hand"]]
    game.correct_start(game.rules, DEAL | {"hand": hand})
    assert (game.entries, game.undone) == (["palette O6", "palette R7", "canvas G3"], [])
    assert "G6" in game.scene().cards


def test_later_entries_wait_for_redo_from_the_first_that_does_not_fit():
    game = of_three("fold", "fold")
    later = game.entries[2:]
    game.correct(2, "palette R7")
    assert (game.entries[2:], game.undone) == (later, [])
    game.correct(1, "palette I4")
    assert (len(game.entries), game.undone) == (3, ["canvas I4", "fold", "fold"])


def test_a_fold_is_not_kept_for_another_player():
    game = FollowedGame(Rules.from_variant("actions", 3), THREE, ["palette V4", "fold"])
    game.correct(1, "palette V5")
    assert (game.view.out, game.undone) == ([], ["fold"])


def test_a_correction_adds_or_drops_the_draw_that_goes_with_it():
    game = followed("advanced", "canvas V3", "draw B7", "palette V1, canvas R1")
    game.correct(1, "palette G6")
    assert game.entries == ["palette G6"] and game.undone == ["palette V1, canvas R1"]
    game.correct(1, "canvas V3")
    game.enter("draw B6")
    game.redo()
    assert game.entries == ["canvas V3", "draw B6", "palette V1, canvas R1"]


def test_a_refused_correction_changes_nothing():
    game = of_three()
    before = game.scene()
    for number, entry in [(2, "palette R3"), (0, "fold"), (5, "fold")]:
        with pytest.raises(Red7Error):
            game.correct(number, entry)
    assert game.scene() == before


@settings(max_examples=15)
@given(sized_rules(), st.integers(0, 999), st.data())
def test_undo_and_redo_or_a_correction_that_changes_nothing_keep_the_game(rules, seed, data):
    *_, game = follow_along(Game(rules, seed), odd_action, random.Random(seed))
    views, number = game.views.copy(), data.draw(st.integers(1, len(game.entries)))
    game.correct(number, game.entries[number - 1])
    assert game.views == views
    for act in [game.undo] * number + [game.redo] * number:
        act()
    assert game.views == views


@pytest.mark.parametrize(
    ("seen", "message"),
    [
        ({"scores": [16, 11]}, "the scores add up to 27, but the scored cards to 0"),
        (
            {"hand": DEAL["hand"][1:], "hand_sizes": [6, 7]},
            "7 cards, but your hand has 6",
        ),
    ],
)
def test_joining_asks_for_what_it_needs_but_a_kept_game_opens_without(seen, message):
    with pytest.raises(Red7Error, match=message):
        Position(variant="advanced", players=2, seen=DEAL | seen).followed()
    assert followed("advanced", **seen).status == "your move"
    whole = DEAL | {"scores": [9, 0], "scored": ["R7", "B2"]}
    assert Position(variant="advanced", players=2, seen=whole).followed().view.deck_size == 31


def test_a_kept_game_with_slips_and_undone_entries_opens(tmp_path):
    kept = Path(__file__).parents[1] / "fixtures" / "followed_game_v1_slips.json"
    shutil.copy(kept, tmp_path / f"{ID}.json")
    with Lobby(Host(), Store(tmp_path)).follow(ID) as game:
        game.redo()
        assert (game.view.rule, game.view.out, game.entries[-1]) == ("violet", [2], "palette Y3")


def test_a_review_does_not_rate_the_persons_own_losing_card():
    game = followed("basic", "palette G6", "palette R7", "anyway palette G1")
    frames = review_of_followed(game, COACH).frames
    assert [frame.verdict.played.move for frame in frames if frame.verdict] == ["palette G6"]
