"""A run's settings: the flags of `red7 train`, the keywords of `train`, and its config.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tyro.conf import Suppress

from red7_agents import migrations, runs
from red7_agents.algorithms.base import Algorithm, bounded
from red7_agents.imports import imported, name_of
from red7_agents.models.building import MAX_LAYERS, model_name
from red7_agents.small_games.openings import chosen_openings
from red7_agents.training.league import SELF, entries_of, written
from red7_agents.training.parsing import as_json, default_of, flag, last, typed_values
from red7_env import Red7Error, Rules
from red7_env.engine import MAX_TARGET
from red7_env.errors import quote, whole_number, within
from red7_env.files import write_atomically
from red7_env.notation.cards import plain

ALGORITHMS = {"vine-ppo": "red7_agents:VinePPO", "ppo": "red7_agents:PPO"}
DEFAULT_ALGORITHM = "vine-ppo"
DEFAULT_MINUTES = 5.0
MAX_SETTINGS = 64
MAX_STEPS = 10**12 - 1
MAX_THREADS = 256

# These may change when a run is resumed, and config.json has their latest values.
ADJUSTABLE = ("steps", "minutes", "threads", "checkpoint_steps")
# These are for one launch, and are not stored. All others are fixed for the life of a run.
OF_ONE_LAUNCH = ("out", "resume", "config", "checkpoint_seconds", "device")
OPPONENTS = ("opponents", "eval_opponents")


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
    seed: int = bounded(0, 0, 2**64 - 1)
    """Fixes the first weights, the deals and the exploration."""
    algorithm: str = DEFAULT_ALGORITHM
    """vine-ppo, ppo, or your own as package.module:Class. With it, --help shows its settings."""
    model: str | None = None
    """red7_agents:MoveNetwork (the default), :BeliefNetwork, :LookaheadNetwork, or your own."""
    init: str | None = None
    """Start from the weights of pretrained, a checkpoint or a run folder, from any setting."""
    widths: tuple[int, ...] | None = bounded(None, 1, 4096)
    """The sizes of a built-in network's hidden layers: 128 64, or those of --init."""
    games: int | None = bounded(None, 1, 100_000)
    """The games that each worker keeps going: 2048, but fewer beyond two workers, down to 512."""
    epochs: int = bounded(3, 1, 100)
    """Passes over each update's positions."""
    minibatches: int = bounded(4, 1, 1000)
    """Gradient steps in each pass."""
    eval_opponents: tuple[str, ...] | None = None
    """Whom the learning curve plays. The default is greedy, random, the weights of --init and,
    on the full deck, as many games against pretrained-v1 as take a small part of the time."""
    eval_temperature: float = bounded(0.0, 0, 100)
    """The curve is of the likeliest move. Above 0, of the policy sampled at this temperature."""
    eval_steps: int | None = bounded(None, 1, MAX_STEPS)
    """A point after each multiple of this many steps. The default is a few for each doubling."""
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
    device: str = "cpu"
    """Where the network runs: cpu, cuda, cuda:N or mps. A GPU pays mainly for a large network."""

    of_algorithm: Suppress[dict[str, Any]] = field(default_factory=dict, init=False)
    """The other fields of the algorithm's `Config`."""
    identities: Suppress[dict[str, Any]] = field(default_factory=dict, init=False)
    """Who the `opponents` really are, and the one behind each column of the curve."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.players) * len(self.variant) <= MAX_SETTINGS:
            raise Red7Error(f"--players and --variant must make 1 to {MAX_SETTINGS} settings")
        self.players = tuple(Rules(count).players for count in self.players)
        self.variant = tuple(Rules.from_variant(name).variant for name in self.variant)
        if self.widths is not None:
            whole_number(len(self.widths), "the number of --widths", 1, MAX_LAYERS)
        if self.games is not None:
            whole_number(self.games, "--games", len(self.rule_sets()), 100_000)
        for rules in self.rule_sets() if self.eval_openings else ():
            with within("--eval-openings"):
                chosen_openings(rules, self.eval_openings, seed=0)
        if self.steps is None and self.minutes is None:
            self.minutes = DEFAULT_MINUTES

    @property
    def plays_start(self) -> bool:
        return self.init is not None and self.eval_opponents is None

    def rule_sets(self) -> list[Rules]:
        pairs = ((name, count) for count in self.players for name in self.variant)
        return [Rules.from_variant(name, count, self.target) for name, count in pairs]

    def fraction_used(self, steps: int, seconds: float) -> float:
        """A run ends at whichever limit comes first."""
        of_steps = steps / self.steps if self.steps else 0
        return max(of_steps, seconds / 60 / self.minutes if self.minutes else 0)

    def for_algorithm(self, algorithm: type[Algorithm]) -> Any:
        """Its `Config`."""
        names = (each.name for each in fields(algorithm.Config) if each.init)
        values = vars(self) | self.of_algorithm
        try:
            return algorithm.Config(**{name: values[name] for name in names})
        except (ValueError, AssertionError) as error:  # from its `__post_init__`
            raise Red7Error(f"the settings of {self.algorithm} are refused: {error}") from None

    def to_json(self) -> dict[str, Any]:
        """The settings that are fixed for the life of the run."""
        own = {n: vars(self)[n] for n in NAMES if n not in (*ADJUSTABLE, *OF_ONE_LAUNCH)}
        return {name: as_json(value) for name, value in (self.of_algorithm | own).items()}


NAMES = [each.name for each in fields(RunConfig) if each.init]


def parse(given: Mapping[str, Any], stored: Mapping[str, Any] | None = None) -> RunConfig:
    """The given settings over those of a stored run, over the algorithm's defaults, over ours."""
    name, algorithm = algorithm_of({**(stored or {}), **given})
    own = {each.name: each for each in fields(algorithm.Config) if each.init}
    for taken in own.keys() & {"version", "callback", "identities", *OF_ONE_LAUNCH}:
        raise Red7Error(f"the Config of {name} cannot have a setting called {taken!r}")
    known = {setting.lower(): setting for setting in (*NAMES, *own)}
    for unknown in (setting for setting in given if setting.lower() not in known):
        hint = "".join(f": did you mean {n}?" for n in get_close_matches(unknown, known, 1))
        raise Red7Error(f"neither train nor {name} has a setting {quote(flag(unknown))}{hint}")
    # An earlier version of the algorithm may have had further settings.
    pairs = *(stored or {}).items(), *given.items()
    chosen = {known[key.lower()]: value for key, value in pairs if key.lower() in known}
    fine_tunes = chosen.get("init") is not None
    values = {n: default_of(each, fine_tunes) for n, each in own.items() if n not in chosen}
    values = _with_names(values | chosen) | {"algorithm": name}

    config = RunConfig(**typed_values(RunConfig, values))
    typed = typed_values(algorithm.Config, values)
    config.of_algorithm = {setting: typed[setting] for setting in own if setting not in NAMES}
    config.for_algorithm(algorithm)
    return config


def algorithm_of(settings: Mapping[str, Any]) -> tuple[str, type[Algorithm]]:
    """The name to store, and the class."""
    found = asked = last(settings.get("algorithm", DEFAULT_ALGORITHM))
    if isinstance(asked, str):
        path = ALGORITHMS.get(plain(asked).replace("_", "-"), asked)
        found = imported(path) if ":" in path else None
    if not (isinstance(found, type) and issubclass(found, Algorithm)):
        raise Red7Error(
            f"unknown algorithm {quote(asked)}: choose {' or '.join(ALGORITHMS)}, or name a "
            "subclass of red7_agents.Algorithm as package.module:Class"
        )
    if found.__abstractmethods__:
        raise Red7Error(f"the algorithm {name_of(found)} needs an update(self, workers) method")
    built_in = (name for name, path in ALGORITHMS.items() if imported(path) is found)
    return next(built_in, asked.strip() if isinstance(asked, str) else name_of(found)), found


def _with_names(values: dict[str, Any]) -> dict[str, Any]:
    """In place of classes, modules, paths and agents."""
    if values.get("model") is not None:
        if not (isinstance(model := last(values["model"]), str) or callable(model)):
            raise Red7Error(f"--model needs one name like package.module:Class, not {quote(model)}")
        values["model"] = model_name(model)
    if isinstance(values.get("init"), Path):
        values["init"] = written(values["init"])
    for name in (name for name in OPPONENTS if values.get(name) is not None):
        values[name] = [written(*entry) for entry in entries_of(values[name], flag(name))]
    return values


def write_config(folder: Path, config: RunConfig) -> None:
    values = {"version": migrations.RUN_FORMAT, **config.to_json()}
    values |= {name: vars(config)[name] for name in (*ADJUSTABLE, "identities")}
    write_atomically(folder / runs.CONFIG, f"{json.dumps(values, indent=2)}\n".encode())
