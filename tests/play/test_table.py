import json
import random
import re
from dataclasses import asdict

import pytest

from red7_agents.play.host import Host
from red7_agents.play.review import review_of
from red7_agents.play.table import OutOfTurnError
from red7_env import Game, Red7Error, Rules, text_to_action
from red7_env.record import Record
from tests.games import main_settings, odd_action, position
from tests.play.doubles import COACH, Scripted, table_at, thrifty_chances
from tests.reference import FOLD


def scenes(table):
    """Plays the game out, and yields the scene before each step and at the end."""
    chance = random.Random(1)
    while table.status != "game over":
        yield table.scene()
        if table.status == "your move":
            table.play(odd_action(table.view.legal_actions(), chance))
        else:
            table.advance()
    yield table.scene()


def open_table(rules, seed=3, own_seat=None):
    return Host(seed=seed).open_table(rules, [own_seat, *["greedy"] * (rules.players - 1)])


def moves(*texts):
    return [text_to_action(text) for text in texts]


@main_settings
@pytest.mark.parametrize("own_seat", [None, "greedy"], ids=["playing", "watching"])
def test_a_scene_names_no_hidden_card(rules, own_seat):
    table = open_table(rules, seed=987654321, own_seat=own_seat)
    checked = 0
    for scene in scenes(table):
        if scene.status == "round over":
            continue  # the engine has dealt the next round; the test below covers this scene
        truth = table._game.position()
        hidden = set(truth["deck"]).union(*truth["hands"][1:]).difference(truth["known"])
        shown = asdict(scene)
        shown["log"] = [entry for entry in shown["log"] if entry["round"] == scene.picture.round]
        text = json.dumps(shown)
        assert not hidden & set(re.findall(r"[ROYGBIV][1-7]", text))
        assert "987654321" not in text
        checked += 1
    assert checked > 3


def test_the_table_rests_on_a_finished_round_and_shows_the_scored_cards():
    start = position("R1 | B4", "V6 | V1 V2 Y6 O6", deck="G1 G2")
    table = table_at(Game.from_position(Rules(scoring=True), start), Scripted())
    table.play(FOLD)
    scene = table.scene()
    assert scene.status == "round over"
    assert asdict(scene.results[0]) == {
        "winner": 1,
        "rule": "red",
        "cards": ["O6"],
        "points": 6,
    } | {"last_out": 0, "why_out": "had no winning move"}
    assert [seat.palette for seat in scene.picture.seats] == [["V6"], ["O6", "Y6", "V2", "V1"]]
    assert [seat.hand for seat in scene.picture.seats] == [["R1"], []]
    assert scene.log[-1].text == "won the round and scored O6 for 6 points"
    with pytest.raises(OutOfTurnError, match="the round is over"):
        table.play(FOLD)
    table.advance()
    assert (table.scene().picture.round, len(table.view.hand)) == (2, 7)


def test_the_log_tells_each_action_and_hides_unseen_draws():
    start = position("R5 R1 V4 | O3 G6", "V6 | B7 I2 G4", deck="Y2 Y6")
    rival = Scripted(*moves("palette O3", "canvas G6"))
    table = table_at(Game.from_position(Rules.from_variant("draw+actions"), start), rival)
    for action in moves("palette R5", "palette R1", "take B7", "end turn"):
        table.play(action)
    table.advance()
    table.advance()
    scene = table.scene()
    assert [entry.text for entry in scene.log] == [
        "played R5",
        "played R1",
        "used the 1 to put rival's B7 on the deck",
        "ended the turn",
        "played O3 and drew B7",
        "changed the rule to green with G6 and drew a card",
    ]
    assert (scene.picture.seats[1].hand, scene.picture.seats[1].hand_size) == (["B7"], 2)
    assert scene.picture.canvas_top == "G6"


@main_settings
def test_choices_foretell_the_table(rules):
    table = open_table(rules)
    for scene in scenes(table):
        legal = [choice for choice in scene.choices if choice.legal]
        assert sorted(text_to_action(c.move) for c in legal) == (
            table.view.legal_actions() if scene.status == "your move" else []
        )
        for choice in legal[:: len(legal) // 4 + 1]:
            if choice.move == "fold":
                continue
            after = table_at(Game.from_position(rules, table._game.position()))
            after.names, after._agents = table.names, table._agents
            after.play(text_to_action(choice.move))
            picture = after.scene().picture
            assert (choice.rule, choice.leaders) == (picture.rule, picture.leaders)
            assert choice.groups == [seat.group for seat in picture.seats]
            assert ("acts next" in choice.outcome) == picture.phase.startswith("after")


def test_a_losing_choice_says_why():
    game = Game.from_position(Rules(), position("O1 B2 | G1", "R2 | R7"))
    choices = {choice.move: choice for choice in table_at(game, Scripted()).scene().choices}
    assert choices["palette B2"].outcome.endswith("(highest card): R7 beats your R2")
    assert choices["palette B2, canvas O1"].outcome == "you would be winning with R2 B2"


@pytest.mark.parametrize(("hand", "gamble"), [("R3 O2", True), ("R3 G2", False)])
def test_a_three_that_needs_luck_is_called_a_gamble(hand, gamble):
    start = position(f"{hand} | G1", "V6 | B7", deck="G5")
    choices = table_at(Game.from_position(Rules(actions=True), start), Scripted()).scene().choices
    assert ["gamble" in c.outcome for c in choices if c.move == "palette R3"] == [gamble]


def test_a_seed_gives_the_deals_of_game_and_counts_up():
    host = Host(seed=8)
    for seed in (8, 9):
        table = host.open_table(Rules(), [None, "greedy"])
        assert table.view.hand == Game(Rules(), seed).view(0).hand


def test_the_host_offers_paths_only_under_labels():
    host = Host(["runs/a/best.safetensors", "runs/b/best.safetensors", " Greedy", "runs/greedy"])
    assert host.invited == ["best", "best (2)", "greedy", "greedy (2)"]
    with pytest.raises(Red7Error, match="unknown agent 'runs/greedy'"):
        host.open_table(Rules(), [None, "runs/greedy"])


def test_a_review_tells_the_game_as_it_was_played():
    table = open_table(Rules.from_variant("full", 3))
    *_, last = scenes(table)
    review = review_of(Record.from_json(table.record().to_json()), COACH)
    # With all hands open, a review also names the cards that the rivals drew.
    told = [(e.seat, re.sub("drew .*", "drew", e.text) if e.seat else e.text) for e in review.log]
    assert told == [
        (e.seat, re.sub("drew .*", "drew", e.text) if e.seat else e.text) for e in last.log
    ]
    assert "drew a card" in str(last.log) and "drew a card" not in str(review.log)
    assert review.winners == last.winners
    assert len(review.frames) == len(table.record().moves) + len(last.results)


def test_a_hint_is_the_coachs_best_three_in_order():
    table = table_at(Game.from_position(Rules(), position("R7 O7 G2 | V1", "V6 | R6")), Scripted())
    best = list(thrifty_chances(table.view))
    assert len(best) > 3
    assert [advice.action for advice in table.hint(COACH)] == best[:3]


def test_a_finished_round_still_compares_the_palettes():
    table = table_at(Game.from_position(Rules(), position("| G1", "R7 | O6", rule="green")), None)
    table.play(FOLD)
    leaders = table.scene().picture.leaders
    assert (leaders["red"], leaders["green"], leaders["violet"]) == (0, 1, None)
