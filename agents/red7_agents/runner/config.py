"""A run's settings: the flags of `red7 train`, the keywords of `train`, and its config.json."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from tyro.conf import Suppress

from red7_agents import runs
from red7_agents.algorithms.settings import bounded, checked_values
from red7_agents.models.building import MAX_LAYERS, model_name
from red7_agents.models.network import DEFAULT_WIDTHS
from red7_agents.runner.migrations import upgraded_settings
from red7_agents.runner.world import DeviceName
from red7_agents.solving.openings import chosen_openings
from red7_env import Red7Error, Rules
from red7_env.errors import quote, whole_number, within
from red7_env.files import write_atomically
from red7_env.notation.cards import plain
from red7_env.rules import MAX_TARGET

RUN_FORMAT = 3
DEFAULT_ALGORITHM = "vine-ppo"
DEFAULT_MINUTES = 5.0
MAX_SETTINGS = 64
MAX_STEPS = 10**12 - 1
MAX_THREADS = 256
SELF, PAST = "self", "past"

# These may change when a run is resumed, and config.json has their latest values.
ADJUSTABLE = ("steps", "minutes", "threads", "checkpoint_steps")
# These are for one launch, and are not stored. All others are fixed for the life of a run.
OF_ONE_LAUNCH = ("out", "resume", "config", "checkpoint_seconds", "device")


@dataclass(kw_only=True)
class RunConfig:
    """Train an agent. With no flags: by self-play, in two-player basic, for five minutes."""

    players: tuple[int, ...] = (2,)
    """2, 3 or 4. Give several to train one network for all of them."""
    variant: tuple[str, ...] = ("basic",)
    """basic, advanced, full, tiny or mini; or sizes and switches joined like 5x4x3+draw. Give
    several to train on each with each player count."""
    target: int | None = bounded(None, 1, MAX_TARGET)
    """The points that win a match, if not the usual ones."""
    opponents: tuple[str, ...] = (SELF,)
    """Agents, self and past, each with an optional weight: self=3 greedy. Each game draws from
    them for the seats beside the learner's."""
    seed: int = bounded(0, 0)
    """Fixes the first weights, the deals and the exploration."""
    algorithm: str = DEFAULT_ALGORITHM
    """vine-ppo, ppo, or your own as package.module:Class. With it, --help shows its settings."""
    model: str | None = None
    """red7_agents:MoveNetwork (the default), :BeliefNetwork, :LookaheadNetwork, or your own."""
    init: str | None = None
    """Start from the weights of pretrained, a checkpoint or a run folder, from any setting."""
    widths: tuple[int, ...] = bounded(DEFAULT_WIDTHS, 1, 4096)
    """The sizes of a built-in network's hidden layers. --init brings its own."""
    games: int = bounded(2048, 1, 100_000)
    """The games that each worker keeps going. More than two workers get fewer, down to 512."""
    epochs: int = bounded(3, 1, 100)
    """Passes over each update's positions."""
    minibatches: int = bounded(4, 1, 1000)
    """Gradient steps in each pass."""
    eval_opponents: tuple[str, ...] | None = None
    """Whom the learning curve plays. The default is greedy, random, the weights of --init and,
    on the full deck, as many games against pretrained-v1 as take a small part of the time."""
    eval_games: int = bounded(2000, 1, 1_000_000)
    """Games against each of them for a point of the curve; a quarter as many scored matches."""
    eval_openings: int | None = bounded(None, 0, 10**9)
    """On a small deck, the openings in which a point's exploitability is measured; 0 for none.
    The default is as many as take about a second, and all of mini for the run's last point."""

    steps: int | None = bounded(None, 1, MAX_STEPS)
    """Stop once the run has this many steps in all. A step is one of the learner's moves."""
    minutes: float | None = bounded(None, 1e-30)
    """Stop once the run has trained this long in all. Without --steps, the default is 5."""
    threads: int | None = bounded(None, 1, MAX_THREADS)
    """Workers in each process. The default is one for each core that it may use, up to 4."""
    checkpoint_steps: int | None = bounded(None, 1, MAX_STEPS)
    """Keep a checkpoint for each multiple of this many steps, so that seeds line up."""

    out: Path | None = None
    """The run folder, which must be new or empty. The default is a new one under runs/."""
    resume: bool = False
    """Carry on with the run in --out. A higher --steps or --minutes extends it."""
    config: Path | None = None
    """A TOML file with any of these settings. Flags win over it."""
    checkpoint_seconds: float = bounded(30.0, 0)
    """The time between checkpoints."""
    device: DeviceName = "auto"
    """Where the network runs. auto is the CPU, as no GPU has been measured to be faster."""

    of_algorithm: Suppress[dict[str, Any]] = field(default_factory=dict, init=False)
    """The algorithm's settings, as plain data."""
    class_attributes: Suppress[dict[str, Any]] = field(default_factory=dict, init=False)
    """Its constants, which tell two runs apart too."""

    @classmethod
    def checked(cls, values: dict[str, Any]) -> "RunConfig":
        """From those of the values that are its own, in their usual types and spellings."""
        run = cls(**checked_values(cls, values))
        if not 1 <= len(run.players) * len(run.variant) <= MAX_SETTINGS:
            raise Red7Error(f"--players and --variant must make 1 to {MAX_SETTINGS} settings")
        run.players = tuple(Rules(count).players for count in run.players)
        run.variant = tuple(Rules.from_variant(name).variant for name in run.variant)
        whole_number(len(run.widths), "the number of --widths", 1, MAX_LAYERS)
        whole_number(run.games, "--games", len(run.settings()), 100_000)
        for rules in run.settings() if run.eval_openings else ():
            with within("--eval-openings"):
                chosen_openings(rules, run.eval_openings, seed=0)
        run.algorithm = run.algorithm.strip() if ":" in run.algorithm else plain(run.algorithm)
        run.model = run.model and model_name(run.model)
        if run.steps is None and run.minutes is None:
            run.minutes = DEFAULT_MINUTES
        return run

    @property
    def plays_start(self) -> bool:
        return self.init is not None and self.eval_opponents is None

    def settings(self) -> list[Rules]:
        pairs = ((name, count) for count in self.players for name in self.variant)
        return [Rules.from_variant(name, count, self.target) for name, count in pairs]

    def fraction_used(self, steps: int, seconds: float) -> float:
        """A run ends at whichever limit comes first."""
        of_steps = steps / self.steps if self.steps else 0
        return max(of_steps, seconds / 60 / self.minutes if self.minutes else 0)

    def to_json(self) -> dict[str, Any]:
        """The settings that are fixed for the life of the run."""
        names = (each.name for each in fields(RunConfig) if each.init)
        own = {n: getattr(self, n) for n in names if n not in (*ADJUSTABLE, *OF_ONE_LAUNCH)}
        return self.of_algorithm | own


def write_config(folder: Path, run: RunConfig) -> None:
    values = {"version": RUN_FORMAT, **run.to_json(), **{n: getattr(run, n) for n in ADJUSTABLE}}
    values |= {"class_attributes": run.class_attributes} if run.class_attributes else {}
    write_atomically(folder / runs.CONFIG, f"{json.dumps(values, indent=2)}\n".encode())


def read_config(folder: Path) -> dict[str, Any]:
    """The values, as the present format has them."""
    values = runs.read_config(folder)
    with within(f"cannot use {folder / runs.CONFIG}"):
        for key in ("version", "steps", "minutes", "threads"):
            if key not in values:
                raise Red7Error(f"{key!r} is missing")
        if (version := values.pop("version")) not in range(1, RUN_FORMAT + 1):
            raise Red7Error(f"it has version {quote(version)}, and this release reads 1 to 3")
    return values if version == RUN_FORMAT else upgraded_settings(values)
