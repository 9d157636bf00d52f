import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from red7_env import Game, Red7Error, Rules
from red7_env.record import Record

FIXTURES = Path(__file__).parents[1] / "fixtures"
BASIC, FULL = FIXTURES / "record_v1_basic.json", FIXTURES / "record_v1_full.json"
VARIANTS = ("basic", "advanced", "full", "draw", "actions", "scoring+actions")


def played(game, seed, moves=10_000):
    """Plays on at random, folding only when forced, and gives the position after each move."""
    chance, positions = random.Random(seed), [table(game)]
    while not game.over and len(positions) <= moves:
        legal = game.legal_actions()
        game.step(chance.choice([action for action in legal if action != 2499] or legal))
        positions.append(table(game))
    return positions


def table(game):
    return {key: value for key, value in game.position().items() if key != "seed"}


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sampled_from(VARIANTS), st.integers(2, 4), st.integers(0, 2**32), st.integers(0, 150))
def test_a_record_replays_to_every_position_of_its_game(variant, players, seed, moves):
    game = Game(Rules.from_variant(variant, players), seed)
    positions = played(game, seed, moves)
    record = Record.from_json(Record.from_game(game).to_json())
    assert record == Record.from_game(game)
    assert record.replay().payoffs == game.payoffs
    for count in {*range(0, len(positions), 7), len(positions) - 1}:
        assert table(record.replay(count)) == positions[count]


@pytest.mark.parametrize("moves_before", [0, 3, 30])
def test_a_game_that_began_from_a_position_is_recorded(moves_before):
    rules = Rules.from_variant("full", 3, target=25)
    source = Game(rules, 5)
    played(source, 5, moves_before)
    game = Game.from_position(rules, source.position())
    positions = played(game, 6)
    record = Record.from_json(Record.from_game(game).to_json())
    assert record.rules == rules
    assert [table(record.replay(count)) for count in range(len(positions))] == positions


def test_version_1_files_still_replay():
    basic, full = Record.load(BASIC), Record.load(FULL)
    assert basic.players == ("Zoë", "greedy")
    assert basic.replay().payoffs == [1.0, -1.0]
    assert full.replay().scores == [0, 0, 0, 18]
    assert full.to_json() == FULL.read_text()


def test_save_and_load(tmp_path):
    record = Record.load(FULL)
    record.save(tmp_path / "game.json")
    assert Record.load(tmp_path / "game.json") == record
    with pytest.raises(Red7Error, match=r"cannot write .*No such file"):
        record.save(tmp_path / "missing" / "game.json")
    with pytest.raises(Red7Error, match=r"cannot read .*other\.json"):
        Record.load(tmp_path / "other.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(encoding):
    text = json.dumps(json.loads(BASIC.read_text()), indent=1, ensure_ascii=False)
    text = text.replace("\n", "\r\n").replace("palette ", " PALETTE  ").replace('"deck"', '"Deck "')
    text = text.replace("R7", "red 7").replace("B2", "b2").replace('"basic"', '" Basic"')
    text = text.replace('"version": 1', '"version": 1.0')
    assert Record.from_json(text.encode(encoding)) == Record.load(BASIC)


def test_names_lose_their_control_codes():
    record = Record.from_game(Game(), ["\x1b[2J<b>", "a\ud800"])
    assert record.players == ("\ufffd[2J<b>", "a\ufffd")


def damaged(path, value):
    document = fields = json.loads(FULL.read_text())
    *parents, last = path
    for key in parents:
        fields = fields[key]
    if value is ...:
        del fields[last]
    else:
        fields[last] = value(fields[last]) if callable(value) else value
    return json.dumps(document)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], ..., "not a Red7 record"),
        (["version"], 2, "version: 2 is newer"),
        (["variant"], "turbo", "variant: unknown variant 'turbo'"),
        (["target"], 0, "target must be a whole number"),
        (["players"], ["solo"], "players: .* from 2 to 4, not 1"),
        (["players", 1], 7, "players: a name has"),
        (["players", 1], ..., "round 1: hands: 4 entries for 3 players"),
        (["result"], ..., "'result' is missing"),
        (["result", "scores", 0], 99, "result: the moves give"),
        (["rounds"], [], "rounds: the list is empty"),
        (["rounds", -1], ..., r"round \d is missing"),
        (["rounds"], lambda rounds: [*rounds, rounds[0]], "the game is already over"),
        (["rounds", 1, "deck"], ..., "round 2: 'deck' is missing"),
        (["rounds", 0, "deck"], lambda deck: deck[3:], "round 1: the deal lacks"),
        (["rounds", 0, "deck"], lambda deck: deck + " R7", "round 1: R7 appears twice"),
        (["rounds", 0, "hands", 2], "R8", "round 1: hands: 'R8' is not a card"),
        (["rounds"], lambda rounds: [rounds[0], rounds[0]], "round 2: .* was scored"),
        (["rounds", 1, "moves", 2], "0: pallet R7", "round 2, move 3: 'pallet R7' is not a move"),
        (["rounds", 1, "moves", 2], "fold", "round 2, move 3: 'fold' is not a seat and a move"),
        (["rounds", 1, "moves", 0], "7: fold", "round 2, move 1: seat 7 plays 'fold', but seat"),
        (["rounds", 0, "moves", 0], lambda m: m[:3] + "end turn", "round 1, move 1: .* not legal"),
        (["rounds", 0, "moves", -1], ..., "round 2: the round before it has not ended"),
        (["rounds", 0, "moves"], [], "round 2: the round before it has not ended"),
        (["rounds", 0, "moves"], lambda moves: [*moves, "0: fold"], "round is already over"),
        (["rounds", -1, "moves", -1], ..., "the moves give an unfinished game"),
    ],
)
def test_damage_is_named(path, value, message):
    with pytest.raises(Red7Error, match=message):
        Record.from_json(damaged(path, value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "it is empty"),
        (b'{\n"format": ', "not valid JSON at line 2"),
        (b"\x89PNG\r\n\x1a\n\x81", "not a Red7 record: it is some other kind of file"),
        (b"[" * 100_000, "too deep"),
        (b" " * 1_000_001, "at most 1,000,000 bytes"),
        (b'{"version": 1, "Version": 2}', "'version' appears twice"),
    ],
    ids=["empty", "cut short", "binary", "deep", "huge", "repeated field"],
)
def test_other_files_are_refused(text, message):
    with pytest.raises(Red7Error, match=message):
        Record.from_json(text)


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


def test_a_wrong_type_anywhere_is_a_clear_error():
    for path in paths_in(json.loads(FULL.read_text())):
        for value in (True, -1.5, [[{}]], {"a": None}):
            with pytest.raises(Red7Error):
                Record.from_json(damaged(path, value))


def test_the_documented_examples_work(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "records.md").read_text()
    code, text = (page.split(f"```{kind}")[1].split("```")[0] for kind in ("python", "json"))
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert Record.load("game.json").players == ("first", "second")
    assert Record.from_json(text).replay().payoffs == [-1, 1]
