"""From what a user gave, and an algorithm's `Config`, to the settings of a run."""

import copy
import dataclasses
import logging
import os
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from red7_agents.algorithms.base import Algorithm, Settings
from red7_agents.algorithms.settings import as_json, checked_values, defaults_of, flag
from red7_agents.imports import imported, name_of
from red7_agents.models.building import model_name
from red7_agents.runner.config import ADJUSTABLE, OF_ONE_LAUNCH, RunConfig
from red7_agents.runner.league import entries_of, written
from red7_env import Red7Error
from red7_env.aliases import SETTINGS
from red7_env.errors import quote, within
from red7_env.files import read_at_most, user_path
from red7_env.notation.cards import plain
from red7_env.notation.json_text import decoded

ALGORITHMS = {"vine-ppo": "red7_agents:VinePPO", "ppo": "red7_agents:PPO"}

_MAX_FILE_BYTES = 1_000_000
_RUN_DEFAULTS = defaults_of(RunConfig)


def algorithm_class(algorithm: object) -> type[Algorithm]:
    found = algorithm
    if isinstance(algorithm, str) and ":" in (name := ALGORITHMS.get(plain(algorithm), algorithm)):
        found = imported(name)
    if not (isinstance(found, type) and issubclass(found, Algorithm)):
        raise Red7Error(
            f"unknown algorithm {quote(algorithm)}: choose {' or '.join(ALGORITHMS)}, or name a "
            "subclass of red7_agents.Algorithm as package.module:Class"
        )
    if found.__abstractmethods__:
        raise Red7Error(f"the algorithm {name_of(found)} needs an update(self, workers) method")
    return found


@cache
def config_class(algorithm: type[Algorithm]) -> type:
    """Its `Config`, which also has the fields of those of the algorithms that it extends."""
    declared = [vars(k)["Config"] for k in algorithm.__mro__ if "Config" in vars(k)]
    own, *inherited = declared[:-1] or declared  # the last is for an algorithm without any
    with within(f"the Config of {name_of(algorithm)}"):
        if "__dataclass_fields__" not in vars(own):
            raise Red7Error("it needs the decorator @dataclasses.dataclass")
        for name in defaults_of(own).keys() & {"version", "callback", *SETTINGS, *OF_ONE_LAUNCH}:
            raise Red7Error(f"the name {name!r} is taken")
        if all(issubclass(own, parent) for parent in inherited):
            return own  # type: ignore[no-any-return]
        try:
            return dataclasses.make_dataclass("Config", [], bases=(own, *inherited))
        except TypeError as error:
            raise Red7Error(f"it cannot extend its parent's: {error}") from None


def built_in_configs() -> dict[str, type]:
    return {name: config_class(algorithm_class(name)) for name in ALGORITHMS}


def given_settings(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords over those of any `config` file, under their present names."""
    given = _read_toml(keywords["config"]) if keywords.get("config") is not None else {}
    given |= {k: v for k, v in keywords.items() if v is not None or k not in _RUN_DEFAULTS}
    return {SETTINGS.get(name, name): value for name, value in given.items()}


def as_recorded(given: Mapping[str, Any]) -> dict[str, Any]:
    """With names in place of classes, modules and agents."""
    values = dict(given)
    if "model" in given:
        values["model"] = model_name(given["model"])
    if "algorithm" in given:
        kind = algorithm_class(given["algorithm"])
        own = given["algorithm"] if isinstance(given["algorithm"], str) else name_of(kind)
        values["algorithm"] = next((n for n in ALGORITHMS if algorithm_class(n) is kind), own)
    if isinstance(given.get("init"), os.PathLike):
        values["init"] = os.path.join(os.curdir, given["init"])  # noqa: PTH118 (never a built-in)
    for name in given.keys() & {"opponents", "eval_opponents"}:
        values[name] = [written(*entry) for entry in entries_of(given[name], flag(name))]
    return values


def run_config(algorithm: type[Algorithm], values: Mapping[str, Any]) -> RunConfig:
    """The values over the algorithm's defaults, and those over the runner's."""
    kind = config_class(algorithm)
    defaults = {SETTINGS.get(name, name): value for name, value in algorithm.defaults.items()}
    known = _by_lower_case(_RUN_DEFAULTS, *map(defaults_of, [*built_in_configs().values(), kind]))
    for name in defaults.keys() - ({*known.values()} - {*ADJUSTABLE, *OF_ONE_LAUNCH}):
        raise Red7Error(f"an algorithm's defaults are for the settings of its runs, not {name!r}")
    for name in (name for name in values if name.lower() not in known):
        hint = "".join(f": did you mean {n}?" for n in get_close_matches(name, known.values(), 1))
        raise Red7Error(f"train has no option {quote(name)}{hint}")
    for field in dataclasses.fields(kind) if values.get("init") else ():
        if field.metadata.get("with_init") is not None:
            defaults[field.name] = field.metadata["with_init"]
    merged = defaults_of(kind) | defaults | {known[n.lower()]: v for n, v in values.items()}
    run = RunConfig.checked(merged)
    for each in (Algorithm.Config, kind):  # an algorithm may read the first through `settings`
        others = {n: v for n, v in merged.items() if each is kind or n not in defaults_of(kind)}
        run.of_algorithm |= {n: as_json(v) for n, v in checked_values(each, others).items()}
    run.class_attributes = _class_attributes(algorithm)
    settings_for(algorithm, run)  # its `__post_init__` may refuse them
    return run


def settings_for(algorithm: type[Algorithm], run: RunConfig) -> Settings:
    """What the algorithm is made with."""
    kind = config_class(algorithm)
    values = run.of_algorithm | {name: getattr(run, name) for name in _RUN_DEFAULTS}
    try:
        config = kind(**checked_values(kind, values))
    except (ValueError, AssertionError) as error:
        raise Red7Error(f"the settings of {run.algorithm} are refused: {error}") from None
    others = {name: value for name, value in values.items() if not hasattr(config, name)}
    fallback = Algorithm.Config(**checked_values(Algorithm.Config, others))
    return Settings(config, copy.copy(run), fallback)


def warn_of_ignored(algorithm: type[Algorithm], name: str, given: Iterable[str]) -> None:
    used = _by_lower_case(_RUN_DEFAULTS, defaults_of(config_class(algorithm)), algorithm.defaults)
    for setting in (setting for setting in given if setting.lower() not in used):
        message = "warning: %s is not a setting of %s, which ignores it"
        logging.getLogger("red7").warning(message, flag(setting), name)


def _by_lower_case(*groups: Iterable[str]) -> dict[str, str]:
    return {SETTINGS.get(name, name).lower(): name for names in groups for name in names}


def _class_attributes(algorithm: type[Algorithm]) -> dict[str, Any]:
    values = {name: getattr(algorithm, name) for name in dir(algorithm) if name[0] != "_"}
    return {name.lower(): as_json(value) for name, value in values.items() if _is_constant(value)}


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str)


def _read_toml(file: object) -> dict[str, Any]:
    content = read_at_most(path := user_path(file), _MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise Red7Error(f"cannot use {path}: a config file is at most {_MAX_FILE_BYTES:,} bytes")
    try:
        values = tomllib.loads(decoded(content))
    except (ValueError, RecursionError) as error:
        raise Red7Error(f"cannot use {path}: it is not TOML: {error}") from None
    return {plain(name).replace("-", "_"): value for name, value in values.items()}
