"""Whatever a reader accepts is safe for compiled code, and the rest gets a clear error.

Set RED7_FUZZ to a number above 1 to try that many times as much.
"""

import copy
import json
import os
import random
import shutil
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
import safetensors.torch
import torch

from red7_agents import load, runs
from red7_agents.models import checkpoint
from red7_agents.training import reports
from red7_env import Game, Record, Red7Error, Rules, text_to_action
from tests.games import play_out, position
from tests.test_releases import RELEASE
from tests.training.small_runs import resume, saved_steps, train

SCALE = int(os.environ.get("RED7_FUZZ", 1))
ODD_VALUES = [
    *(None, True, -1, 0, 1, 2, 7, 49, 2499, 32767, 2**63, 10**30, 0.5, float("inf"), float("nan")),
    *("", "R7", "7r", "red", "after seven", "fold", "0: fold", "a:b", "\0", "\ud800", "x" * 5000),
    *([], [[]], [0], [-1], ["R7"], ["V1", "V1"], [2**40], {}, {"a": 1}, {"tensor": "x"}),
]
SEVEN_WITH_A_FULL_HAND = position(
    "I4 O6 V4 O2 V6 B6 Y2 | O4 I3", "V7 R7 R3 V5 R1 | G5", "Y6", phase="after seven", seven="V7"
)


def checked_python(*arguments):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    command, root = [sys.executable, *map(str, arguments)], Path(__file__).parents[1]
    return subprocess.run(command, env=environment, cwd=root, capture_output=True, text=True)


@pytest.mark.slow
def test_accepted_positions_stay_in_bounds_with_every_agent():
    run = checked_python("-m", "tests.safety", 400 * SCALE)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.slow
def test_the_bounds_checking_sees_a_planted_overflow():
    program = (
        "import numpy, red7_env; from red7_env.engine import refresh_one;"
        "refresh_one(red7_env.Game(seed=1)._states, numpy.empty(3, 'int64'))"
    )
    assert "IndexError" in checked_python("-c", program).stderr


def test_a_hand_that_a_sevens_draw_would_overfill_is_refused():
    with pytest.raises(Red7Error, match="at most 6 cards"):
        Game.from_position(Rules(draw=True, actions=True), SEVEN_WITH_A_FULL_HAND)
    game = Game.from_position(Rules(actions=True), SEVEN_WITH_A_FULL_HAND)
    game.step(text_to_action("canvas R7"))
    text = Record.from_game(game).to_json().replace('"actions"', '"draw+actions"')
    with pytest.raises(Red7Error, match="at most 6 cards"):
        Record.from_json(text)


@pytest.mark.parametrize("number", [1000, 32767])
def test_a_late_round_leads_only_to_positions_and_records_that_can_be_read(number):
    rules = Rules(scoring=True)
    start = Game.from_position(rules, Game(rules, 1).position() | {"round": number})
    for game in play_out(start, random.Random(0)):
        Game.from_position(rules, game.position())
    assert Record.from_json(Record.from_game(game).to_json()).replay().rounds == game.rounds > 1


def mutated(document, rng):
    """A copy with one value, anywhere, replaced, dropped, doubled or taken from a neighbour."""
    parent = root = [copy.deepcopy(document)]
    key = 0
    while isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.9:
        parent = parent[key]
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    neighbours = list(parent.values() if isinstance(parent, dict) else parent)
    if parent is not root and rng.random() < 0.15:
        del parent[key]
    elif isinstance(parent[key], list) and rng.random() < 0.3:
        parent[key] *= 2
    else:
        parent[key] = rng.choice(ODD_VALUES if rng.random() < 0.8 else neighbours)
    return root[0]


def outcomes(count, attempt):
    """Both must come up, or the fuzzing is not reaching the reader's checks."""
    accepted = 0
    for seed in range(count * SCALE):
        with suppress(Red7Error):
            attempt(random.Random(seed))
            accepted += 1
    assert 0 < accepted < count * SCALE


def test_fuzzed_positions():
    tables = json.loads((RELEASE / "outputs.json").read_text())

    def attempt(rng):
        case = rng.choice(tables)
        game = Game.from_position(
            Rules.from_variant(*case["setting"]), mutated(case["position"], rng)
        )
        *_, game = play_out(game, rng)

    outcomes(1000, attempt)


def test_fuzzed_records():
    texts = [file.read_bytes() for file in sorted((RELEASE / "records").iterdir())]

    def attempt(rng):
        text = bytearray(rng.choice(texts))
        if rng.random() < 0.3:
            text[rng.randrange(len(text))] = rng.randrange(256)
        else:
            text = json.dumps(mutated(json.loads(text), rng)).encode()
        record = Record.from_json(bytes(text))
        assert Record.from_json(record.to_json()).moves == record.moves

    outcomes(500, attempt)


@pytest.fixture(params=["released", "new"])
def run(request, tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "save_figure", lambda *_, **__: None)
    if request.param == "released":
        return Path(shutil.copytree(RELEASE / "run", tmp_path / "start"))
    train(tmp_path / "start", "--steps", 256, "--variant", "full")
    return tmp_path / "start"


def resumed_after(spoil, run):
    def attempt(rng):
        folder = Path(shutil.copytree(run, run.with_name("spoilt")))
        try:
            spoil(folder, rng)
            if resume(folder, "--steps", saved_steps(run) + 1, "--threads", 1):
                raise Red7Error
            load(folder).act(Game(seed=1).view(Game(seed=1).to_move))
        finally:
            shutil.rmtree(folder)

    return attempt


@pytest.mark.slow
def test_fuzzed_configs(run):
    def spoil(folder, rng):
        file = folder / runs.CONFIG
        file.write_text(json.dumps(mutated(json.loads(file.read_text()), rng)))

    outcomes(40, resumed_after(spoil, run))
    (run / runs.CONFIG).write_text("[" * 100_000)
    assert resume(run) == 2


@pytest.mark.slow
def test_fuzzed_checkpoints_with_a_true_checksum(run):
    def spoil(folder, rng):
        _, file = runs.numbered_checkpoints(folder)[-1]
        tensors = {n: t.clone() for n, t in safetensors.torch.load_file(file).items()}
        with safetensors.safe_open(file, "pt") as opened:
            header = json.loads(opened.metadata()["red7"])
        name, kind = rng.choice(sorted(tensors)), rng.random()
        if kind < 0.5:
            header = mutated(header, rng)
        elif kind < 0.75:
            games = json.loads(zlib.decompress(tensors["extras.games.0"].numpy().tobytes()))
            packed = bytearray(zlib.compress(json.dumps(mutated(games, rng)).encode()))
            tensors["extras.games.0"] = torch.frombuffer(packed, dtype=torch.uint8)
        else:
            old = tensors.pop(name)
            changes = [
                old.flatten()[:1],
                old[None],
                old.long(),
                old.double(),
                old * 1e38,
                old * torch.nan,
            ]
            tensors |= rng.choice([{}, *({name: change} for change in changes)])
        text = json.dumps(header)
        metadata = {"red7": text, "sha256": checkpoint._checksum(text, tensors)}
        file.write_bytes(safetensors.torch.save(tensors, metadata))

    outcomes(40, resumed_after(spoil, run))
