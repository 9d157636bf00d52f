"""From the flags and the run folder to what is about to be trained."""

import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import joblib

from red7_agents import runs
from red7_agents.algorithms.base import Algorithm
from red7_agents.algorithms.settings import as_json, flag
from red7_agents.imports import same_name
from red7_agents.models.building import model_name, widths_in
from red7_agents.models.checkpoint import MOVE_NETWORK, Checkpoint
from red7_agents.models.network import BUILT_IN_MODELS, BeliefNetwork
from red7_agents.registry import imports_code, load_weights
from red7_agents.runner.config import (
    ADJUSTABLE,
    DEFAULT_ALGORITHM,
    MAX_THREADS,
    OF_ONE_LAUNCH,
    SELF,
    RunConfig,
    read_config,
)
from red7_agents.runner.folder import RunFolder, is_vacant, never_got_going, was_started_by
from red7_agents.runner.league import entries_of
from red7_agents.runner.migrations import settings_in
from red7_agents.runner.options import algorithm_class, as_recorded, run_config
from red7_agents.runner.trainer import saved_workers
from red7_env import Red7Error
from red7_env.errors import within
from red7_env.files import trying_to
from red7_env.notation.cards import plain

DEFAULT_MODEL = MOVE_NETWORK
_NEWEST = ("pretrained", "expert")

# A sixth of an update holds the GIL, so further threads would mostly wait for each other.
_MOST_DEFAULT_THREADS = 4
# More workers share the games of two, so that updates get quicker and not just larger.
_GAMES_IN_ALL, _FEWEST_DEFAULT_GAMES = 4096, 512


@dataclass
class Plan:
    path: Path
    config: RunConfig
    start: Checkpoint | None
    """The weights of --init, or the whole state if `resumes`."""
    resumes: bool = False


@dataclass(frozen=True)
class Request:
    given: dict[str, Any]
    """The settings that the user gave, which may hold classes and agents."""
    config: RunConfig
    """What those would make of a new run."""
    launchers: set[str]
    ranks: int


def make_plan(request: Request) -> tuple[RunFolder | None, Plan]:
    """Nothing is written yet. A folder that holds a run comes back locked."""
    config, path = request.config, _chosen_path(request)
    with trying_to("read", path):
        has_config = (path / runs.CONFIG).is_file()
        if not (config.resume or has_config or is_vacant(path)):
            raise Red7Error(f"{path} is not an empty folder: choose another --out")
    if not has_config:
        if config.resume:
            raise Red7Error(f"there is no run to resume in {path}")
        return None, _new_plan(request, path)
    folder = RunFolder(path)
    try:
        if config.resume or was_started_by(path, request.launchers):
            return folder, _resumed_plan(request, folder)
        if never_got_going(path):
            return folder, _new_plan(request, path)
        raise _taken(path)
    except BaseException:
        folder.release()
        raise


def claim(request: Request) -> RunFolder:
    """Lock a new run's folder. Runs that start together each get their own default one."""
    path = _chosen_path(request)
    while request.config.out is None:
        with trying_to("write to", path), suppress(FileExistsError):
            path.parent.mkdir(exist_ok=True)
            path.mkdir()
            break
        if (taken := path) == (path := _chosen_path(request)):
            raise Red7Error(f"cannot write to {taken}: a file is in the way")
    folder = RunFolder(path)
    if not is_vacant(path, locked=True):
        folder.release()
        raise _taken(path)
    return folder


def usable_cores() -> int:
    """Those of the affinity mask, within a container's quota, shared between local ranks."""
    return max(int(joblib.cpu_count()) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)


def default_threads() -> int:
    return min(usable_cores(), _MOST_DEFAULT_THREADS)


def algorithm_of(given: dict[str, Any], name: str = DEFAULT_ALGORITHM) -> type[Algorithm]:
    return algorithm_class(given.get("algorithm", name))


def _taken(path: Path) -> Red7Error:
    return Red7Error(f"{path} already holds a run: add --resume, or choose another --out")


def _chosen_path(request: Request) -> Path:
    config = request.config
    if config.out is not None:
        return config.out
    if config.resume:
        raise Red7Error("--resume needs --out, the folder of the run")
    rules, *others = config.settings()
    name = "mixed" if others else f"{rules.players}p-{rules.variant}"
    paths = (Path("runs", f"{name}-{number}") for number in count(1))
    return next(p for p in paths if not p.exists() or was_started_by(p, request.launchers))


def _new_plan(request: Request, path: Path) -> Plan:
    config, given, start = request.config, request.given, None
    if config.model not in (None, *BUILT_IN_MODELS) and "widths" in given:
        raise Red7Error("--widths is for the built-in network, and --model sets its own")
    widths = (
        getattr(given.get("model"), "widths", None) if config.model in BUILT_IN_MODELS else None
    )
    if config.init is not None:
        start = _first_weights(config)
        if (built_in := model_name(start.model["name"])) in BUILT_IN_MODELS:
            if config.model not in (None, built_in):
                raise Red7Error(f"--init holds the built-in network {built_in}, not {config.model}")
            config.model, widths = built_in, widths_in(start)
    if widths and "widths" in given and config.widths != widths:
        source = "--init" if start else "--model"
        raise Red7Error(f"--widths contradicts {source}, which has {_typed(widths)}")
    config.model, config.widths = config.model or DEFAULT_MODEL, widths or config.widths
    config.threads = config.threads or default_threads()
    algorithm = algorithm_of(given)
    if "games" not in {*given, *algorithm.defaults, *config.of_algorithm}:
        shared = max(_GAMES_IN_ALL // (config.threads * request.ranks), _FEWEST_DEFAULT_GAMES)
        config.games = min(config.games, shared)
    return Plan(path, config, start)


def _first_weights(config: RunConfig) -> Checkpoint:
    # Released commands ask for `pretrained` as the network that it then was in every setting.
    as_before = config.model == model_name(BeliefNetwork) and plain(config.init) in _NEWEST
    return load_weights("pretrained-v2" if as_before else str(config.init), config.settings())


def _resumed_plan(request: Request, folder: RunFolder) -> Plan:
    path, given, stored = folder.path, request.given, read_config(folder.path)
    constants = stored.pop("class_attributes", None)
    stored.setdefault("start_weight", 0)  # as runs did before there was such a setting
    with within(f"cannot use {path / runs.CONFIG}"):
        recorded = RunConfig.checked(stored)
    _check_code_is_given(recorded, given, path)
    algorithm = algorithm_of(given, recorded.algorithm)
    with within(f"cannot use {path / runs.CONFIG}"):
        config = run_config(algorithm, stored)
    if isinstance(constants, dict):
        _warn_of_changes(constants, config.class_attributes)
        config.class_attributes = constants
    start = folder.newest_whole_checkpoint()
    if start:
        _check_unchanged(config, algorithm, start, path)
    config.model = config.model or (model_name(start.model["name"]) if start else DEFAULT_MODEL)
    _check_agrees(config, run_config(algorithm, config.to_json() | as_recorded(given)), path)

    budget = ("steps", "minutes") if given.keys() & {"steps", "minutes"} else ()
    for name in {*OF_ONE_LAUNCH, *budget, *given.keys() & ADJUSTABLE}:
        setattr(config, name, getattr(request.config, name))
    if start is None:
        first = None if config.init is None else _first_weights(config)
        return Plan(path, config, first)
    if "threads" not in given:
        config.threads = (
            min(-(-saved_workers(start) // request.ranks), MAX_THREADS) or config.threads
        )
    return Plan(path, config, start, resumes=True)


def settings_with_code(config: RunConfig) -> dict[str, str]:
    """Those that hold a user's code or objects, each with the first name that does."""
    found = {name: vars(config)[name] for name in ("model", "algorithm")}
    found = {name: value for name, value in found.items() if _is_code(value)}
    for name in ("opponents", "eval_opponents"):
        for agent, _ in entries_of(vars(config)[name] or SELF, flag(name)):
            if agent.startswith("<") or imports_code(agent):
                found.setdefault(name, agent)
    return found


def _check_code_is_given(config: RunConfig, given: dict[str, Any], path: Path) -> None:
    for name, value in settings_with_code(config).items():
        if name not in given:
            raise Red7Error(
                f"the run in {path} uses the {name} {value[:200]!r}, and a file never "
                f"imports code: pass it again, as {flag(name)} or {name}="
            )


def _is_code(name: str | None) -> bool:
    return ":" in str(name) and name not in BUILT_IN_MODELS


def _check_agrees(config: RunConfig, asked: RunConfig, path: Path) -> None:
    for name, value in config.to_json().items():
        wish = asked.to_json()[name]
        is_code = name in ("model", "algorithm") and _is_code(value)
        if not (same_name(wish, value) if is_code else wish == value):
            raise Red7Error(
                f"{flag(name)} {_typed(wish)} contradicts the run in {path}, "
                f"which has {_typed(value)}. For a change, start anew with --init"
            )


def _check_unchanged(
    config: RunConfig, algorithm: type[Algorithm], start: Checkpoint, path: Path
) -> None:
    with within(f"cannot resume from {start.source}"):
        saved = run_config(algorithm, {"start_weight": 0} | settings_in(start))
    saved.model = saved.model or config.model  # older formats do not name the default
    for name, value in saved.to_json().items():
        if value != config.to_json().get(name):
            raise Red7Error(
                f"{path / runs.CONFIG} was changed: the run's checkpoints have "
                f"{name} {_typed(value)}"
            )


def _warn_of_changes(then: dict[str, Any], now: dict[str, Any]) -> None:
    for name in sorted(then.keys() & now.keys()):
        if then[name] != as_json(now[name]):
            message = "warning: the algorithm's %s was %s when the run began, and is now %s"
            logging.getLogger("red7").warning(message, name, then[name], now[name])


def _typed(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
