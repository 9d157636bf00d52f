import json
import shlex
import shutil
import signal
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from red7_agents import PPO, VinePPO, load, runs
from red7_agents.cli import main
from red7_agents.evaluation.arena import evaluate
from red7_agents.models import pretrained
from red7_agents.models.checkpoint import load_checkpoint
from red7_agents.runs import kept_steps
from red7_agents.training.config import RunConfig
from red7_agents.training.curve import Curve
from red7_agents.training.ranks import Ranks, choose_device
from red7_agents.training.trainer import Progress
from red7_agents.training.workers import ThreadWorkers
from red7_env import Rules
from tests.training.small_runs import (
    assert_same_run,
    contents,
    curve,
    newest,
    resume,
    same_tensors,
    saved_steps,
    train,
)

pytestmark = pytest.mark.usefixtures("no_pictures")

FIXTURE = Path(__file__).parents[1] / "fixtures" / "run_v1"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("finished") / "run"
    assert train(out, "--steps", 512, "--checkpoint-seconds", 0) == 0
    return out


@pytest.fixture
def run(finished, tmp_path):
    return Path(shutil.copytree(finished, tmp_path / "run"))


@pytest.mark.slow
def test_training_learns_to_beat_greedy(tmp_path):
    flags = ["--steps", "60000", "--games", "512", "--eval-games", "2", "--out", str(tmp_path)]
    flags += ["--threads", "2"]
    assert main(["train", *flags]) == 0
    untrained = load(runs.numbered_checkpoint(tmp_path, 0))
    assert evaluate(untrained, load("greedy", 1), Rules(), 4000).high < 0.5
    assert evaluate(load(tmp_path), load("greedy", 1), Rules(), 4000).low > 0.54


def test_a_run_folder_holds_config_metrics_picture_and_checkpoints(finished):
    config = json.loads((finished / runs.CONFIG).read_text())
    assert (config["version"], config["steps"], config["variant"]) == (4, 512, ["basic"])
    assert [row["steps"] for row in curve(finished)] == ["256", "512"]
    assert Image.open(finished / runs.CURVE).format == "PNG"
    assert load_checkpoint(finished / runs.LATEST).about["steps"] == 512
    assert load_checkpoint(finished / runs.BEST).about["steps"] == 512


@pytest.mark.parametrize(
    ("variant", "points"), [(("basic",), 4), (("basic", "full"), 2), (("mini",), 2)]
)
def test_costly_points_are_fewer_for_each_doubling(variant, points):
    curve = Curve(RunConfig(variant=variant), None, None)
    assert sum(curve.is_due(Progress(updates), 0) for updates in range(64, 128)) == points


def test_the_printed_evaluation_command_works(tmp_path, capsys):
    train(tmp_path / "my run", "--steps", 1, "--players", 3, "--variant", "scoring", "--target", 1)
    line = next(line for line in capsys.readouterr().out.splitlines() if "Evaluate" in line)
    words = shlex.split(line)
    assert main(words[words.index("eval") :]) == 0
    assert "3-player scoring to 1 points" in capsys.readouterr().out


def test_the_seed_fixes_the_weights(finished, tmp_path):
    train(tmp_path / "same", "--steps", 512)
    train(tmp_path / "other", "--steps", 512, "--seed", 1)
    assert_same_run(finished, tmp_path / "same")
    assert not same_tensors(newest(finished).extras, newest(tmp_path / "other").extras)


def test_an_extended_run_equals_an_unbroken_one_in_every_setting(tmp_path):
    mix = ["--players", 2, 3, 4, "--variant", "basic", "advanced", "full", "actions"]
    mix += ["--eval-opponents", "random"]
    train(tmp_path / "unbroken", "--steps", 1536, *mix)
    train(tmp_path / "extended", "--steps", 768, *mix)
    assert resume(tmp_path / "extended", "--steps", 1536) == 0
    assert_same_run(tmp_path / "unbroken", tmp_path / "extended")


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-1] + b"?"])
def test_a_damaged_newest_checkpoint_falls_back(finished, run, damage, caplog):
    file = runs.numbered_checkpoint(run, 512)
    file.write_bytes(damage(file.read_bytes()))
    assert resume(run) == 0
    assert file.name in caplog.text
    assert file.with_suffix(".damaged").exists()
    assert_same_run(finished, run)
    events = EventAccumulator(str(run / runs.TENSORBOARD)).Reload()
    assert [point.step for point in events.Scalars("win_share_greedy")] == [256, 512]


def test_a_run_with_only_damaged_checkpoints_is_left_alone(run, capsys):
    for _, file in runs.numbered_checkpoints(run):
        file.write_bytes(b"")
    before = contents(run)
    assert resume(run) == 2
    assert "truncated" in capsys.readouterr().err
    assert contents(run) == before


def test_resuming_a_finished_run_says_how_to_extend_it(finished, run, capsys):
    assert resume(run, "--seed", 0, "--variant", " Basic") == 0
    assert "extends it" in capsys.readouterr().out
    assert_same_run(finished, run)


def test_a_config_saved_by_a_windows_editor_still_resumes(run):
    config = run / runs.CONFIG
    config.write_text(config.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert resume(run, "--steps", 576) == 0
    assert saved_steps(run) == 576


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"seed": 0', '"seed": 5', "was changed"),
        ('"version": 4', '"version": 5', "version 5"),
        ('"threads"', '"thread"', "'threads' is missing"),
        ("{", "[", "cannot use"),
    ],
)
def test_a_spoiled_config_is_refused(run, capsys, old, new, message):
    config = run / runs.CONFIG
    config.write_text(config.read_text().replace(old, new))
    assert resume(run) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "already holds a run"),
        (["--resume", "--players", "3"], "--players 3 contradicts"),
        (["--resume", "--variant=full"], "--variant full contradicts"),
        (["--resume", "--games", "2048"], "--games 2048 contradicts"),
        (["--resume", "--init", "pretrained"], "--init pretrained contradicts"),
    ],
)
def test_an_existing_run_is_protected(run, capsys, flags, message):
    before = contents(run)
    assert main(["train", "--out", str(run), *flags]) == 2
    assert message in capsys.readouterr().err
    assert contents(run) == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 5", "players must be"),
        ("--variant expert", "unknown variant"),
        ("--steps 0", "--steps"),
        ("--minutes nan", "--minutes"),
        ("--seed -1", "seed"),
        ("--threads 0", "--threads"),
        ("--checkpoint-seconds -1", "--checkpoint-seconds"),
        ("--init greedy", "no weights"),
        ("--init nowhere", "no such checkpoint"),
        ("--init pretrained --widths 8", "--widths contradicts"),
        ("--resume", "needs --out"),
        ("--resume --out nowhere", "no run to resume"),
    ],
)
def test_bad_flags_are_named_and_leave_nothing(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    assert main(["train", *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_a_missing_device_is_named(tmp_path, capsys):
    assert train(tmp_path, "--device", "cuda") == 2
    assert "--device cuda" in capsys.readouterr().err


def test_other_files_are_never_written_among(tmp_path, capsys):
    (tmp_path / "thesis.txt").write_text("precious")
    assert train(tmp_path) == 2
    assert "not an empty folder" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_default_folders_are_numbered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert main(["train", "--steps", "1", "--games", "8", "--eval-games", "2"]) == 0
    assert sorted(path.name for path in Path("runs").iterdir()) == ["2p-basic-1", "2p-basic-2"]


@pytest.mark.parametrize(
    ("name", "setting", "source"),
    [
        ("pretrained", "--players 2", "basic"),
        ("pretrained", "--players 2 3", "basic"),
        ("pretrained", "--variant basic draw", "general"),
        ("pretrained", "--variant draw", "general"),
        ("pretrained-v1", "--players 2", "v1/duel"),
        ("pretrained-v1", "--players 3 4", "v1/crowd"),
        ("pretrained-v1", "--players 2 3", "v1/general"),
        ("pretrained-v1", "--variant draw", "v1/general"),
    ],
)
def test_init_starts_from_the_weights_for_the_setting(tmp_path, name, setting, source):
    flags = f"--init {name} {setting} --steps 1 --games 8 --eval-games 2"
    assert main(["train", "--out", str(tmp_path), *flags.split()]) == 0
    first = load_checkpoint(runs.numbered_checkpoint(tmp_path, 0))
    shipped = load_checkpoint(pretrained.FOLDER / f"{source}.safetensors")
    assert same_tensors(first.weights, shipped.weights)


def test_matches_start_at_all_stages():
    config = RunConfig(players=(4,), variant=("full",), games=200)
    (worker,) = ThreadWorkers(config, Ranks(choose_device("cpu")), updates=0).members
    rounds = np.bincount(worker.batch.engine_views()["round"])
    assert len(rounds) >= 4 and rounds.max() < 100


def test_init_carries_a_run_to_another_setting(finished, tmp_path):
    assert train(tmp_path, "--init", finished, "--variant", "full", "--steps", 1) == 0
    first = load_checkpoint(runs.numbered_checkpoint(tmp_path, 0))
    assert same_tensors(first.weights, newest(finished).weights)


def test_a_run_resumes_with_other_threads(run):
    assert resume(run, "--threads", 3, "--steps", 513) == 0
    assert resume(run, "--threads", 1, "--steps", 609) == 0
    assert saved_steps(run) == 512 + 96 + 32


@pytest.mark.parametrize("algorithm", ["vine-ppo", "ppo --rollout-steps 1"])
def test_a_run_resumed_with_more_workers_has_the_rate_of_one_that_always_had_them(
    tmp_path, algorithm
):
    grown, large, flags = tmp_path / "grown", tmp_path / "large", algorithm.split()
    assert train(grown, "--steps", 512, "--algorithm", *flags) == 0
    assert resume(grown, "--threads", 8, "--steps", 768) == 0
    assert resume(grown, "--steps", 1024) == 0
    assert train(large, "--steps", 1024, "--threads", 8, "--algorithm", *flags) == 0
    assert curve(grown)[-1]["learning_rate"] == curve(large)[-1]["learning_rate"]


def test_a_non_finite_loss_stops_before_it_is_saved(tmp_path, capsys):
    assert train(tmp_path, "--learning-rate", 1e30, "--checkpoint-seconds", 0) == 2
    assert "not finite" in capsys.readouterr().err
    assert saved_steps(tmp_path) == 0
    assert all(w.isfinite().all() for w in load_checkpoint(tmp_path / runs.LATEST).weights.values())


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=300))
def test_thinning_keeps_the_first_the_newest_three_and_at_most_thirteen(gaps):
    every, kept = [0], [0]
    for gap in gaps:
        every.append(every[-1] + gap)
        kept = sorted(kept_steps([*kept, every[-1]]))
    assert len(kept) <= 13
    assert {0, *every[-3:]} <= set(kept)


def test_thinning_leaves_no_long_gap():
    kept = []
    for steps in range(0, 1_000_000, 1000):
        kept = sorted(kept_steps([*kept, steps]))
    assert kept[:-3] == [0, 132000, 263000, 394000, 525000, 656000, 787000, 918000]


@pytest.mark.parametrize(("name", "algorithm"), [("vine-ppo", VinePPO), ("ppo", PPO)])
def test_help_explains_every_flag(capsys, name, algorithm):
    with pytest.raises(SystemExit):
        main(["train", "--algorithm", name, "--help"])
    text = capsys.readouterr().out
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text()
    every = (*fields(RunConfig), *fields(algorithm.Config))
    flags = [f"--{field.name.replace('_', '-')}" for field in every if field.init]
    assert [flag for flag in flags if flag not in text or flag not in manual] == []


def test_a_version_1_run_opens_and_resumes(tmp_path):
    run = Path(shutil.copytree(FIXTURE, tmp_path / "run"))
    before = curve(run)
    assert resume(run, "--steps", saved_steps(run) + 1) == 0
    assert saved_steps(run) > saved_steps(FIXTURE)
    assert curve(run)[:-1] == before


def test_only_our_own_files_are_ever_deleted(tmp_path):
    names = ".stash/.notes.partial", ".notes.partial", ".red7-notes.partial"
    later = "checkpoints/step-70.safetensors", "checkpoints/step-000000000512.damaged"
    mine = [tmp_path / name for name in names + later]
    for files, flags in ((mine[:3], ["--steps", 512]), (mine[3:], ["--resume", "--steps", 1500])):
        for file in files:
            file.parent.mkdir(exist_ok=True)
            file.write_text("precious")
        if "--resume" in flags:
            runs.numbered_checkpoint(tmp_path, 512).write_text("damaged")
        assert train(tmp_path, "--checkpoint-seconds", 0, "--eval-games", 16, *flags) == 0
    assert [file.read_text() for file in mine] == ["precious"] * 5


@pytest.mark.parametrize("name", [".lock", ".launch"])
def test_a_hidden_file_under_one_of_our_names_is_not_written_on(tmp_path, name):
    (tmp_path / name).write_text("precious")
    assert train(tmp_path) == 2
    assert contents(tmp_path) == {tmp_path / name: b"precious"}


def test_a_run_without_its_checkpoints_is_not_begun_again(run, capsys, caplog):
    shutil.rmtree(run / runs.CHECKPOINTS)
    before = contents(run)
    assert resume(run) == 2
    assert "is missing or empty" in capsys.readouterr().err
    assert contents(run) == before
    for name in (runs.METRICS, runs.CURVE):
        (run / name).unlink()
    assert resume(run, "--steps", 64) == 0
    assert "starts from step 0" in caplog.text


@pytest.mark.slow
def test_a_checkpoint_over_a_gigabyte_can_be_read_again(tmp_path):
    flags = "--games 1 --threads 1 --eval-games 1 --epochs 1 --minibatches 1 --minutes 1e-9"
    assert main(["train", "--out", str(tmp_path), *flags.split(), "--widths", *["4096"] * 9]) == 0
    assert runs.numbered_checkpoint(tmp_path, 0).stat().st_size > 1 << 30
    assert main(["eval", str(tmp_path), "greedy", "--games", "2"]) == 0
    shutil.rmtree(tmp_path)


def test_a_run_that_a_signal_ends_has_that_signals_status(tmp_path, monkeypatch):
    update = VinePPO.update
    monkeypatch.setattr(VinePPO, "update", lambda *both: signal.raise_signal(2) or update(*both))
    assert train(tmp_path, "--steps", 10**6) == 130
