"""A game at a real table, followed by its moves."""

import json
import random
import shutil
from itertools import chain, combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from red7_agents.play.coach import Coach
from red7_agents.play.deduction import after_move, unseen, wins_for_certain
from red7_agents.play.followed import FollowedGame
from red7_agents.play.host import Host
from red7_agents.play.review import review_of_followed
from red7_agents.play.table import winners_of
from red7_agents.play.web.lobby import Lobby, UnknownGameError
from red7_agents.play.web.store import Store
from red7_env import Game, Red7Error, Rules, action_to_text
from tests.games import STYLES, odd_action, play_out, sized_rules
from tests.play.doubles import COACH
from tests.reference import FOLD

KEPT = Path(__file__).parents[1] / "fixtures" / "followed_game_v1.json"
ID = "0123456789abcdef" * 2
DEAL = {
    "hand": ["G6", "Y5", "I4", "G3", "V3", "O2", "G1"],
    "palettes": [["Y2"], ["R5"]],
    "hand_sizes": [7, 7],
    "rule": "red",
}
seeded = settings(max_examples=40, deadline=None, derandomize=True)


def followed(variant, *entries, **seen):
    return FollowedGame(Rules.from_variant(variant), DEAL | seen, entries)


def follow_along(game, choose, rng):
    """Plays a game, and yields its follower whenever that has been told all that seat 0 sees."""
    keys = ("hand", "palettes", "hand_sizes", "rule")
    follower = FollowedGame(game.rules, {key: getattr(game.view(0), key) for key in keys})
    while not game.over:
        yield follower
        game.step(action := choose(game.legal_actions(), rng))
        follower.enter(action_to_text(action))
        view = game.view(0)
        if follower.status == "draw":
            follower.enter("draw " + " ".join({*view.hand} - {*follower.view.hand}))
        elif follower.status == "deal":
            follower.enter(" ".join(["deal", *view.hand, *(card for (card,) in view.palettes)]))
    yield follower


@seeded
@given(sized_rules(), st.integers(0, 999), st.sampled_from(STYLES))
def test_a_follower_knows_just_what_the_player_in_its_seat_knows(rules, seed, style):
    game, views = Game(rules, seed), {}
    for follower in follow_along(game, style, random.Random(seed)):
        assert follower.view == game.view(0)  # with its history, which the coach reads
        views[len(follower.entries)] = follower.view
    assert (follower.status, follower.winners) == ("game over", winners_of(game))
    while follower.entries:
        follower.undo()
        assert follower.view == views.get(len(follower.entries), follower.view)


def legal_with_some_hand(game):
    """The moves of the mover with every hand that seat 0 cannot rule out."""
    view, table, mover = game.view(0), game.position(), game.to_move
    known, legal = view.known_hands[mover], set()
    for cards in combinations(unseen(view), view.hand_sizes[mover] - len(known)):
        rest = [card for card in unseen(view) if card not in cards]
        hands = [[*known, *cards] if seat == mover else [] for seat in range(game.rules.players)]
        guess = {"hands": hands, "deck": rest[:1] * bool(view.deck_size), "known": []}
        guess["deck"] = view.known_deck or guess["deck"]
        try:
            legal |= {*Game.from_position(game.rules, table | guess).legal_actions()}
        except Red7Error as error:
            assert "no legal action" in str(error)
    return legal


def is_accepted(view, action):
    try:
        return bool(after_move(view, action))
    except Red7Error:
        return False


@pytest.mark.parametrize("seed", range(6))
def test_a_rivals_move_is_accepted_exactly_if_some_hand_allows_it(seed):
    rules = Rules.from_variant("2x7x4+actions" if seed % 3 else "3x5x3+draw+actions")
    cards = [card for card in range(49) if card % 7 >= 7 - rules.colours] + [49]
    actions = [50 * a + b for a in [*cards, 50] for b in cards]
    for game in play_out(Game(rules, seed), random.Random(seed)):
        if game.to_move and not game.over:
            view = game.view(0)
            assert {a for a in actions if is_accepted(view, a)} == legal_with_some_hand(game)


@seeded
@given(st.sampled_from(["3x4x3", "2x7x3+actions"]), st.integers(0, 999))
def test_a_win_is_certain_exactly_if_no_hand_has_a_reply(variant, seed):
    game, rng = Game(Rules.from_variant(variant), seed), random.Random(seed)
    while not game.over:
        view, action = game.view(game.to_move), odd_action(game.legal_actions(), rng)
        game.step(action)
        if view.seat == 0 and game.to_move == 1 and not game.over:
            assert wins_for_certain(view, action) == (legal_with_some_hand(game) == {FOLD})


def test_the_advice_is_that_of_the_game_itself():
    game, coach = Game(Rules.from_variant("full", 3), 2), Coach()
    followers = follow_along(game, odd_action, random.Random(2))
    for follower, _ in zip(followers, range(30), strict=False):
        if follower.status == "your move":
            assert coach.rank(follower.view) == coach.rank(game.view(0))


def test_each_hand_is_counted_on_its_own():
    game = followed("basic", "palette O2, canvas V3", "canvas R2")
    assert (game.view.hand_sizes, game.view.rule, game.status) == ([5, 6], "red", "your move")


def test_a_deal_says_who_starts_unless_the_person_does():
    palettes = [["R5"], ["Y2"]]
    assert followed("basic", palettes=palettes).status == "their move"
    assert followed("basic", palettes=palettes).scene().doubts == []
    assert followed("basic", palettes=palettes, to_move=0).status == "your move"
    assert followed("basic", palettes=palettes, hand_sizes=[7, 6]).status == "your move"


@pytest.mark.parametrize(
    ("variant", "entries", "reason"),
    [
        ("basic", "palette R7", "R7 is not in your hand"),
        ("basic", "palette G6; palette B1", "they would not be winning .* G6 beats their R5"),
        ("basic", "palette G6; palette Y5", "Y5, which is in your hand"),
        ("basic", "palette G6; canvas Y2", "Y2, which is in a palette"),
        ("basic", "canvas V3; canvas V3", "V3, which is on the canvas"),
        ("basic", "palette G6; palette R7, canvas R7", "cannot go to both"),
        ("basic", "palette G6; take G6", "a turn starts with a card"),
        ("basic", "fold; fold", "the game is over"),
        ("basic", "dance", "'dance' is not a move"),
        ("full", "palette G6; palette R3, canvas R1", "R3 must act before they discard"),
        ("full", "canvas V3; fold", "expected 'draw' and 1 of the cards"),
        ("full", "canvas V3; draw R5", "R5, which is in a palette"),
        ("full", "canvas V3; draw X9", "'X9' is not a card"),
        ("full", "fold; deal R1 R2", "expected 'deal' and 9 of the cards"),
        ("full", "fold; deal R1 R2 R3 R4 R5 R6 R7 O1 O2", "R5, which is not in play"),
        ("full", "fold; deal R1 R2 R3 R4 R1 R6 R7 O1 O2", "R1 appears twice"),
    ],
)
def test_an_entry_that_cannot_be_is_refused_with_its_reason(variant, entries, reason):
    with pytest.raises(Red7Error, match=reason):
        followed(variant, *entries.split("; "))


def test_a_rival_cannot_play_more_cards_than_they_hold():
    game = followed("basic", "palette G6", hand_sizes=[7, 1])
    before = game.scene()
    with pytest.raises(Red7Error, match="they hold only one card"):
        game.enter("palette R7, canvas R1")
    assert game.scene() == before


@seeded
@given(st.sampled_from([(), ("canvas V3",), ("fold",)]), st.text("dealrw RG17,", max_size=30))
def test_any_text_is_taken_or_refused(before, text):
    game = followed("full", *before)
    try:
        game.enter(text)
    except Red7Error:
        assert game.entries == [*before]


def test_a_review_rates_the_persons_moves_and_shows_no_other_hand():
    game = followed("basic", "palette O2, canvas V3", "canvas R2", "palette G6", "fold")
    review = review_of_followed(game, COACH)
    played = [frame.verdict and frame.verdict.played.move for frame in review.frames]
    assert played == ["palette O2, canvas V3", "palette G6", None]
    assert [frame.picture.seats[1].hand for frame in review.frames] == [[]] * 3
    assert (review.winners, review.log) == ([0], [*chain(*game.scene().told[1:])])


def test_a_followed_game_of_version_1_opens_and_is_kept_at_each_step(tmp_path):
    def lobby():
        return Lobby(Host(), Store(tmp_path))

    shutil.copy(KEPT, tmp_path / f"{ID}.json")
    with lobby().follow(ID, step=10) as game:
        assert (game.status, game.view.scores, game.view.round) == ("your move", [6, 0], 1)
        game.undo()
    with lobby().follow(ID, step=11) as game:
        assert game.entries == json.loads(KEPT.read_text())["entries"][:-1]
    (listing,) = lobby().latest(5)
    assert listing["followed"] and (listing["first_hand"], listing["scores"]) == (
        DEAL["hand"],
        [6, 0],
    )
    with pytest.raises(UnknownGameError, match="another kind"), lobby().visit(ID):
        pass


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version: Input should be 1"),
        ({"entries": ["fold", "fold"]}, "entry 2: expected 'deal'"),
        ({"seen": {}}, "'hand' is missing"),
        ({"players": 9}, "players must be"),
    ],
)
def test_a_damaged_file_says_why(tmp_path, change, message):
    (tmp_path / f"{ID}.json").write_text(json.dumps(json.loads(KEPT.read_text()) | change))
    with pytest.raises(Red7Error, match=message), Lobby(Host(), Store(tmp_path)).follow(ID):
        pass
