"""`red7 hint`, and the reasons that all advice gives."""

import io
import json
import random
import shlex
from pathlib import Path

import pytest

from red7_agents import NetworkAgent, load
from red7_agents.cli import main
from red7_agents.play.reasons import reasons_for
from red7_agents.small_games.action_values import action_values
from red7_env import Game, Rules, View, text_to_action
from tests import reference
from tests.games import main_settings, play_out, position

EXAMPLE = '--hand "O1 B2" --palettes R2 R7 --hand-sizes 2 1'
RECORD = Path(__file__).parents[1] / "fixtures" / "record_v1_basic.json"


@pytest.fixture
def hint(capsys):
    def run(flags, status=0):
        assert main(["hint", *shlex.split(flags)]) == status
        return capsys.readouterr()[status > 0]

    return run


def why(variant, move, *cards, **more):
    game = Game.from_position(Rules.from_variant(variant), position(*cards, **more))
    return reasons_for(game.view(0), [text_to_action(move)])[0]


def test_every_legal_move_is_ranked_with_the_networks_chance(hint):
    seen = {"hand": ["O1", "B2"], "palettes": [["R2"], ["R7"]], "hand_sizes": [2, 1]}
    view = View.from_position(Rules(), seen | {"rule": "red", "to_move": 0})
    pick, chance = next(iter(load("pretrained").win_chances(view).items()))
    moves = json.loads(hint(f"{EXAMPLE} --agent pretrained --json"))["moves"]
    assert sorted(move["action"] for move in moves) == view.legal_actions()
    assert (moves[0]["action"], moves[0]["chance"]) == (pick, chance)
    assert (moves[-1]["move"], moves[-1]["chance"]) == ("fold", 0)
    assert f"{round(100 * chance)}%  {moves[0]['move']}" in hint(f"{EXAMPLE} --agent pretrained")


def test_the_default_hint_is_the_searchs_and_on_a_small_deck_exact(hint):
    report = json.loads(hint(f"{EXAMPLE} --json"))
    assert (report["agent"], report["chances_by"]) == ("expert", "expert")
    flags = '--variant tiny --hand "R3 O1" --palettes Y1 O2 --hand-sizes 2 2 --json'
    seen = {"hand": ["R3", "O1"], "palettes": [["Y1"], ["O2"]], "hand_sizes": [2, 2]}
    view = View.from_position(Rules.from_variant("tiny"), seen | {"rule": "red", "to_move": 0})
    report = json.loads(hint(flags))
    assert {move["action"]: move["chance"] for move in report["moves"]} == action_values(view)
    assert report["chances_by"] == "nash"


def test_cards_are_read_as_people_type_them(hint):
    typed = '--hand orange 1, 2b --palettes " red 2" 7R --hand-sizes 2 1 --rule RED'
    assert hint(typed) == hint(EXAMPLE)


def test_an_agent_without_chances_still_makes_the_pick(hint):
    flags = '--hand "R7 O6 B1" --palettes V1 G2 --hand-sizes 3 3 --json'
    report = json.loads(hint(f"{flags} --agent {__name__}:folder"))
    assert (report["moves"][0]["move"], report["chances_by"]) == ("fold", "expert")


def folder(observation, mask):
    return reference.FOLD


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--canvas R7", "R7 appears twice"),
        ("--canvas X9", "'X9' is not a card"),
        ("--hand-sizes 3 1", "your own is 3"),
        ("--hand-sizes 2 1 1", "3 entries for 2 players"),
        ("--palettes R2", "2 to 4 players"),
        ("--palettes R2 ''", "the next player's palette is empty"),
        ("--scores 3 4", "needs a variant with points"),
        ("--scored B3", "--scored needs a variant with points"),
        ("--variant full --phase 'after seven' --palettes 'R2 G7' R7", "needs the 7 that acts"),
        ("--variant full --phase 'after five'", "a 5 acts from your palette, but there is none"),
        ("--variant full --phase finish --palettes V4 'R7 O7 B7'", "could not finish this turn"),
        ("--out 2", "--out, counted from the next player, must be"),
        ("--variant full --seven banana", "'banana' is not a card"),
        ("--variant full --seven R7 --phase turn", "'after seven', and no other"),
        ("--hand-sizes two one", "expected whole numbers"),
        ("--out 1", "every rival is out"),
        ("--scores 3 40 --variant advanced", "already won"),
        ("--variant mini", "R7 is not in the deck of mini"),
        ("--variant 5x7x7 --rule violet", "cannot be violet"),
        ("--phase 'game over'", "the game is over"),
        ("--agent nash", "nash plays small decks"),
    ],
)
def test_an_impossible_position_names_its_cause(hint, flags, message):
    assert message in hint(f"{EXAMPLE} {flags}", status=2)


def test_the_chance_of_a_reply_is_the_share_of_hands_that_have_one():
    deck = "R1 O2 Y3 G4 B5 I6 V7 R6 O7"
    table = position("B7 I1 | R3", "V2 | V3", deck)
    replies = 0
    for card in ["R3", *deck.split()]:
        game = Game.from_position(Rules(), table | {"hands": [["B7", "I1"], [card]], "deck": []})
        game.step(text_to_action("palette B7"))
        replies += len(game.legal_actions()) > 1
    assert 0 < replies < 10
    assert f"a reply is about {10 * replies}%" in why(
        "basic", "palette B7", "B7 I1 | R3", "V2 | V3", deck
    )


@pytest.mark.parametrize(
    ("variant", "move", "fact"),
    [
        ("basic", "palette R7", "lead under red, orange, yellow, green, blue and indigo;"),
        ("basic", "palette R7", "G5 from your hand could later set a rule that you lead"),
        ("basic", "palette R7, canvas G5", "you would keep V4."),
        ("draw", "canvas G5", "the discard would draw a card"),
        ("basic", "fold", "Folding loses the game."),
        ("advanced", "fold", "score 3 points, with no turn to add to that"),
        ("actions", "palette G5", "G5 would act next: play another card"),
    ],
)
def test_each_kind_of_fact(variant, move, fact):
    assert fact in why(variant, move, "R7 G5 V4 | B1 B6", "V2 | V3", "Y1 Y2")


def test_nothing_is_claimed_of_a_palette_that_a_seven_is_about_to_change():
    assert "lead" not in why("full", "palette G7", "G7 B2 | B1 B6", "R2 | R6 O6")


def test_a_one_or_a_five_names_its_next_card_and_not_a_table_that_will_change():
    table = "R1 R3 O5 | B1", "B6 | B7 G2", "Y1"
    assert why("full", "palette O5", *table).endswith("that card could be R1 or R3.")
    assert why("full", "palette R1", *table).endswith("that card could be B7.")


@pytest.mark.parametrize(
    ("flags", "doubt"),
    [
        ("", None),
        ("--rule red --canvas B3", "no card of that colour is on the canvas"),
        ("--canvas G5 B3", "the rule is taken to be blue"),
        ("--rule violet", "winning under violet before you move"),
        ("--hand-sizes 2 7 --palettes R2 'R7 G4'", "have 9 cards, but only 8 are dealt"),
        ("--hand-sizes 2 7 --canvas 'V1 V2 V3 V4 V5 R1' --rule red", "have 17 cards, but only 16"),
    ],
)
def test_a_position_that_no_game_reaches_gets_a_warning(hint, caplog, flags, doubt):
    said = hint(f"{EXAMPLE} {flags}") + caplog.text
    assert doubt in said if doubt else "warning" not in said


def test_a_rival_without_cards_has_no_reply():
    assert "no card left to reply" in why("basic", "palette R7", "R7 |", "V2 | V3")


@main_settings
def test_a_reason_names_no_card_that_the_mover_has_not_seen(rules):
    for game, _ in zip(play_out(Game(rules, 1), random.Random(1)), range(20), strict=False):
        if not game.over:
            view, whole = game.view(game.to_move), game.position()
            secret = {*whole["deck"]}.union(*whole["hands"]) - {*view.hand, *whole["known"]}
            text = " ".join(reasons_for(view, view.legal_actions()[-6:]))
            assert not [card for card in secret if card in text]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('--hand-sizes "2 1"', ""),
        ("--hand-sizes 2,1", ""),
        *((flags, "--rule blue") for flags in ("--rule B", "--rule B3")),
        ("--canvas B3", "--rule blue --canvas B3"),
        ("--variant advanced --scores '3, 4'", "--variant advanced --scores 3 4"),
        (
            "--variant full --palettes 'V7 R2 O3' G2 --seven V7",
            "--variant full --palettes 'V7 R2 O3' G2 --seven V7 --phase 'after seven'",
        ),
    ],
)
def test_a_position_is_read_as_it_was_meant(hint, typed, meant):
    assert hint(f"{EXAMPLE} {typed} --json") == hint(f"{EXAMPLE} {meant} --json")


def test_a_player_who_is_out_needs_no_palette(hint):
    assert "palette" in hint(f"{EXAMPLE} --palettes R2 '' R7 --hand-sizes 2 0 1 --out 1")


def test_the_move_of_a_networks_subclass_comes_first(hint):
    report = json.loads(hint(f"{EXAMPLE} --json --agent {__name__}:Resigning"))
    assert report["moves"][0]["move"] == "fold"


class Resigning(NetworkAgent):
    def __init__(self):
        super().__init__(load("pretrained").model_for(Rules()))

    def act(self, view):
        return reference.FOLD


@pytest.mark.parametrize(
    "command", ["play --terminal --opponent greedy --seed 3", f"review {RECORD}"]
)
def test_any_agent_can_coach(command, monkeypatch, capsys):
    outputs = set()
    for coach in ("pretrained", "pretrained-v1+search:20", f"{__name__}:Resigning"):
        monkeypatch.setattr("sys.stdin", io.StringIO("hint\nquit\n"))
        assert main([*command.split(), "--coach", coach]) == 0
        outputs.add(capsys.readouterr().out)
    assert len(outputs) == 3
    assert main([*command.split(), "--coach", "nash"]) == 2
