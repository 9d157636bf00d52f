"""An algorithm's own settings: as keywords, flags, lines of a file, and parts of a run."""

import json
from dataclasses import asdict, dataclass, field
from typing import ClassVar, Literal

import pytest

from red7_agents import PPO, VinePPO, bounded, plot_runs, runs, train
from red7_agents.cli import main
from red7_env import Red7Error
from tests.training import small_runs
from tests.training.research import Reinforce
from tests.training.small_runs import assert_same_run, curve, train_small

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

    defaults: ClassVar = {"learning_rate": 0.003}
    seen: ClassVar = []

    def update(self, workers):
        self.seen.append(asdict(self.config) | {"rate": self.recipe.learning_rate})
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
    assert Discounted.seen[-4:] == [CHANGED | {"epochs": 1, "rate": 0.003}] * 4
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
        ({"gamma": 2}, "--gamma must be a number from 0 to 1"),
        ({"gama": 0.5}, "did you mean gamma"),
        ({"kind": "firm"}, "--kind is one of soft, hard"),
        ({"sizes": ["a"]}, "--sizes must be a whole number"),
        ({"config": "nowhere.toml"}, "cannot read nowhere.toml"),
        ({"config": __file__}, "it is not TOML"),
        ({"algorithm": type("Mine", (Reinforce,), {"Config": type("C", (), {})})}, "decorator"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing(tmp_path, settings, message):
    with pytest.raises(Red7Error, match=message):
        train_small(tmp_path / "run", **{"algorithm": Discounted} | settings)
    assert not list(tmp_path.iterdir())


def test_a_setting_that_the_algorithm_ignores_gets_a_warning(tmp_path, caplog):
    train_small(tmp_path / "without", widths=16, eval_games=16)
    assert small_runs.train(tmp_path / "with", "--steps", 128, "--kl", 5, "--horizon", 2) == 0
    assert caplog.messages == ["warning: --kl is not a setting of vine-ppo, which ignores it"]
    assert_same_run(tmp_path / "with", tmp_path / "without")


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


def test_a_class_attribute_tells_runs_apart_and_a_resume_notices_it(tmp_path, caplog, monkeypatch):
    monkeypatch.chdir(tmp_path)
    low, high = (type("Mine", (VinePPO,), {"bonus": bonus}) for bonus in (0.1, 0.2))
    train_small("a", algorithm=low)
    train_small("b", algorithm=high)
    legend = plot_runs(["a", "b"]).axes[0].get_legend()
    assert [text.get_text() for text in legend.texts[:2]] == ["a\nbonus 0.1", "b\nbonus 0.2"]
    train(out="a", resume=True, algorithm=high)
    assert "bonus was 0.1 when the run began, and is now 0.2" in caplog.text
