"""An algorithm's own settings: as keywords, flags, lines of a file, and parts of a run."""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import ClassVar, Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_agents import PPO, bounded, runs, train
from red7_agents.cli import main
from red7_agents.training.config import NAMES, parse
from red7_agents.training.parsing import flag, read_flags
from red7_agents.training.ranks import choose_device
from red7_agents.training.train import given_settings
from red7_env import Red7Error
from tests.training import small_runs
from tests.training.research import Reinforce
from tests.training.small_runs import curve, train_small

pytestmark = pytest.mark.usefixtures("no_pictures")


class Discounted(Reinforce):
    @dataclass(frozen=True)
    class Config:
        gamma: float = bounded(0.99, 0, 1)
        """How much the future counts."""
        T_max: int | None = 3
        kind: Literal["soft", "hard"] = "soft"
        sizes: list[int] = field(default_factory=lambda: [1, 2])
        normalise: bool = True
        epochs: int = 2
        learning_rate: float = 0.003

    seen: ClassVar = []

    def update(self, workers):
        self.seen.append(asdict(self.config))
        return super().update(workers)


NAME = f"{__name__}:Discounted"
CHANGED = {"gamma": 0.9, "T_max": None, "kind": "hard", "sizes": [5], "normalise": False}


def config_of(run):
    return json.loads((run / runs.CONFIG).read_text())


def test_keywords_flags_and_a_file_say_the_same(tmp_path, caplog):
    (file := tmp_path / "run.toml").write_text(
        f'Algorithm = "{NAME}"\n gamma = 0.5\nkind = "hard"\nsizes = [5]\nlearning-rate = 0.003\n',
        encoding="utf-8-sig",
        newline="\r\n",
    )
    flags = "--steps", 64, "--gamma", 0.9, "--T-max", None, "--no-normalise"
    train_small(tmp_path / "a", 64, algorithm=Discounted, widths=16, eval_games=16, **CHANGED)
    small_runs.train(tmp_path / "b", *flags, "--algorithm", NAME, "--kind=hard", "--sizes", 5)
    small_runs.train(tmp_path / "c", *flags, "--config", file)
    train(out=tmp_path / "c", resume=True, algorithm=Discounted, steps=65)
    assert Discounted.seen[-4:] == [CHANGED | {"epochs": 1, "learning_rate": 0.003}] * 4
    assert config_of(tmp_path / "a") == config_of(tmp_path / "b")
    assert config_of(tmp_path / "c").items() >= CHANGED.items()
    assert not caplog.text
    with pytest.raises(Red7Error, match=r"--gamma 0\.8 contradicts"):
        train(out=tmp_path / "a", resume=True, algorithm=Discounted, gamma=0.8)


def test_help_shows_the_chosen_algorithms_settings(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--algorithm", NAME, "--help"])
    text = capsys.readouterr().out
    assert "--gamma" in text and "How much the future counts" in text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gamma": 2}, "--gamma: it must be from 0 to 1"),
        ({"gama": 0.5}, "did you mean gamma"),
        ({"kind": "firm"}, "--kind: Input should be 'soft' or 'hard'"),
        ({"sizes": ["a"]}, "--sizes: Input should be a valid integer"),
        ({"config": "nowhere.toml"}, "cannot read nowhere.toml"),
        ({"config": __file__}, "it is not TOML"),
        ({"steps": True}, "--steps: it needs a number"),
        ({"widths": True}, "--widths: it needs a number"),
        ({"sizes": [4, True]}, "--sizes: it needs a number"),
        ({"model": True}, "--model needs one name"),
        ({"model": ["a:B", "c:D"]}, "--model needs one name"),
        ({"steps": 1.5}, "--steps: .*fractional"),
        ({"seed": 16**900_000}, "--seed: it must be from"),
        ({"kl": 0.5}, "has a setting '--kl'"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing(tmp_path, settings, message):
    with pytest.raises(Red7Error, match=message):
        train_small(tmp_path / "run", **{"algorithm": Discounted} | settings)
    assert not list(tmp_path.iterdir())


def test_a_setting_that_the_algorithm_lacks_is_an_error(tmp_path, capsys):
    assert small_runs.train(tmp_path / "run", "--kl", 0.5) == 2
    assert "neither train nor vine-ppo has a setting '--kl'" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_config_must_be_a_dataclass():
    with pytest.raises(Red7Error, match="decorator"):
        type("Mine", (Reinforce,), {"Config": type("C", (), {})})


def test_help_shows_the_defaults_that_an_algorithm_changes(capsys):
    with pytest.raises(SystemExit):
        main(["train", "--algorithm", "ppo", "-h"])
    shown = " ".join(capsys.readouterr().out.replace("│", " ").split())
    found = dict(re.findall(r"--(games|epochs|minibatches) INT [^(]*\(default: (\d+)\)", shown))
    assert found == {"games": "256", "epochs": "1", "minibatches": "8"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--steps 1e6", {"steps": 10**6}),
        ("--steps=1_000 --Steps 5", {"steps": 5}),
        ("--players 2,3 --players 4", {"players": (2, 3, 4)}),
        ("--variant basic --variant Full", {"variant": ("basic", "full")}),
        ("--players 2, 3", {"players": (2, 3)}),
        ("--widths 128,64", {"widths": (128, 64)}),
        ("--opponents greedy --opponents random", {"opponents": ("greedy", "random")}),
        ("--opponents self=3,past", {"opponents": ("self=3", "past")}),
        ("--algorithm vine_ppo --resume", {"algorithm": "vine-ppo", "resume": True}),
        ("--target None --init 12", {"target": None, "init": "12"}),
    ],
)
def test_flags_as_people_type_them(typed, meant):
    assert vars(parse(read_flags(typed.split()))).items() >= meant.items()


@given(st.lists(st.sampled_from([*map(flag, NAMES), "--no-resume", "--"]) | st.text(max_size=6)))
def test_any_flags_give_settings_or_a_clear_error(words):
    with suppress(Red7Error):
        assert parse(read_flags(words)).rule_sets()


def test_keywords_and_a_file_as_people_write_them(tmp_path):
    text = '[train]\nplayers = "3"\nopponents = "self=3 past"\n'
    text += "out = 'runs\\new'\n[algorithm]\nclip = 1"
    (file := tmp_path / "run.toml").write_text(text)
    config = parse(given_settings({"config": file, "steps": 1e6, "seed": np.uint64(2**64 - 1)}))
    assert (config.players, config.opponents) == ((3,), ("self=3", "past"))
    assert (str(config.out), config.of_algorithm["clip"]) == ("runs\\new", 1)
    assert (repr(config.steps), config.seed) == ("1000000", 2**64 - 1)
    assert choose_device(" CPU").type == "cpu"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('out = "runs\\new"', "a backslash is a code"),
        ("a." * 20_000 + "a=1", "a line 2,000"),
        ("seed=0x" + "f" * 900_000, "at most 100,000 bytes"),
        ("seed=0x" + "f" * 1900, "--seed: it must be from"),
        ("seed = 1\n[train]\nseed = 2", "sets 'seed' twice"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_its_true_cause(text, message, tmp_path, capsys):
    (file := tmp_path / "run.toml").write_text(text)
    assert main(["train", "--config", str(file)]) == 2
    assert message in capsys.readouterr().err


def test_a_config_adds_to_that_of_the_algorithm_which_it_extends(tmp_path):
    class Mine(PPO):
        @dataclass
        class Config:
            extra: float = 1.0

        def update(self, workers):
            return super().update(workers) | {"sum": self.config.extra + self.config.gae_lambda}

    train_small(tmp_path, 64, algorithm=Mine, extra=2, gae_lambda=0.5, rollout_steps=1)
    (point,) = curve(tmp_path)
    assert point["sum"] == "2.5"
    assert point.keys() >= {"approx_kl", "clip_fraction", "explained_variance"}
