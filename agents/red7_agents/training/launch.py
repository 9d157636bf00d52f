"""From the settings and the run folder to a new run, or to one that goes on."""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import joblib

from red7_agents import registry, runs
from red7_agents.imports import same_name
from red7_agents.models.building import model_name, widths_in
from red7_agents.models.checkpoint import Checkpoint
from red7_agents.models.network import BUILT_IN_MODELS, DEFAULT_WIDTHS, MoveNetwork
from red7_agents.training.config import (
    DEFAULT_ALGORITHM,
    MAX_THREADS,
    OPPONENTS,
    RunConfig,
    algorithm_of,
    parse,
)
from red7_agents.training.folder import RunFolder, is_vacant, never_got_going, was_started_by
from red7_agents.training.league import entries_of
from red7_agents.training.parsing import flag, typed_values
from red7_env import Red7Error
from red7_env.errors import within
from red7_env.files import trying_to

# A sixth of an update holds the GIL, so further threads would mostly wait for each other.
_MOST_DEFAULT_THREADS = 4
# More workers share the games of two, so that updates get quicker and not just larger.
_GAMES_IN_ALL, _FEWEST_DEFAULT_GAMES, _MOST_DEFAULT_GAMES = 4096, 512, 2048


@dataclass
class Launch:
    path: Path
    config: RunConfig
    start: Checkpoint | None
    """The weights of --init, or the whole state if it `resumes`."""
    resumes: bool = False


def open_folder(
    given: dict[str, Any], launchers: set[str], ranks: int
) -> tuple[RunFolder | None, Launch]:
    """Nothing is written yet. A folder that holds a run comes back locked."""
    asked = {"out": given.get("out"), "resume": given.get("resume", False)}
    out, resumes = typed_values(RunConfig, asked).values()
    if resumes and out is None:
        raise Red7Error("--resume needs --out, the folder of the run")
    path = out or _default_path(parse(given), launchers)
    with trying_to("read", path):
        has_config = (path / runs.CONFIG).is_file()
        if not (resumes or has_config or is_vacant(path)):
            raise Red7Error(f"{path} is not an empty folder: choose another --out")
    if not has_config:
        if resumes:
            raise Red7Error(f"there is no run to resume in {path}")
        return None, _new(parse(given), given, path, ranks)
    folder = RunFolder(path)
    try:
        if resumes or was_started_by(path, launchers):
            return folder, _resumed(given, folder, ranks)
        if never_got_going(path):
            return folder, _new(parse(given), given, path, ranks)
        raise _taken(path)
    except BaseException:
        folder.release()
        raise


def claim_folder(config: RunConfig, launchers: set[str]) -> RunFolder:
    """Lock a new run's folder. Runs that start together each get their own default one."""
    path = config.out or _default_path(config, launchers)
    while config.out is None:
        with trying_to("write to", path), suppress(FileExistsError):
            path.parent.mkdir(exist_ok=True)
            path.mkdir()
            break
        if (taken := path) == (path := _default_path(config, launchers)):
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


def settings_with_code(settings: dict[str, Any]) -> dict[str, str]:
    """Those that hold a user's code or objects, each with the first name that does."""
    found = {name: str(settings.get(name)) for name in ("model", "algorithm")}
    found = {n: it for n, it in found.items() if ":" in it and it not in BUILT_IN_MODELS}
    for name in (name for name in OPPONENTS if settings.get(name)):
        for agent, _ in entries_of(settings[name], flag(name)):
            if agent.startswith("<") or registry.parse(agent).kind in (
                registry.IMPORT,
                registry.LLM,
            ):
                found.setdefault(name, agent)
    return found


def check_same(name: str, asked: Any, stored: Any, path: Path) -> None:
    is_class = name in ("model", "algorithm")
    if not (same_name(asked, stored) if is_class else asked == stored):
        raise Red7Error(
            f"{flag(name)} {_as_typed(asked)} contradicts the run in {path}, "
            f"which has {_as_typed(stored)}. For a change, start anew with --init"
        )


def _taken(path: Path) -> Red7Error:
    return Red7Error(f"{path} already holds a run: add --resume, or choose another --out")


def _default_path(config: RunConfig, launchers: set[str]) -> Path:
    rules, *others = config.rule_sets()
    name = "mixed" if others else f"{rules.players}p-{rules.variant}"
    paths = (Path("runs", f"{name}-{number}") for number in count(1))
    return next(path for path in paths if not path.exists() or was_started_by(path, launchers))


def _new(config: RunConfig, given: dict[str, Any], path: Path, ranks: int) -> Launch:
    """Fills in the defaults that depend on the first weights, or on the machine."""
    init = None if config.init is None else registry.parse(config.init)
    start = registry.load_weights(init, config.rule_sets()) if init else None
    widths = getattr(given.get("model"), "widths", None)
    if start and (built_in := start.model["name"]) in BUILT_IN_MODELS:
        if "model" in given and config.model != built_in:
            raise Red7Error(f"--init holds the built-in network {built_in}, not {config.model}")
        config.model, widths = built_in, widths_in(start)
    config.model = config.model or model_name(MoveNetwork)
    if config.model in BUILT_IN_MODELS:
        if widths and config.widths not in (None, widths):
            source = "--init" if start else "--model"
            raise Red7Error(f"--widths contradicts {source}, which has {_as_typed(widths)}")
        config.widths = widths or config.widths or DEFAULT_WIDTHS
    elif "widths" in given:
        raise Red7Error("--widths is for the built-in network, and --model sets its own")
    config.threads = config.threads or default_threads()
    shared = max(_GAMES_IN_ALL // (config.threads * ranks), _FEWEST_DEFAULT_GAMES)
    config.games = config.games or min(shared, _MOST_DEFAULT_GAMES)
    return Launch(path, config, start)


def _resumed(given: dict[str, Any], folder: RunFolder, ranks: int) -> Launch:
    path, stored = folder.path, runs.read_config(folder.path)
    start = folder.newest_whole_checkpoint()
    saved = start.about.get("config") if start else {}
    if not isinstance(saved, dict):
        raise Red7Error(f"cannot resume the run in {path}: its checkpoint has no settings")
    stored = {name.lower(): value for name, value in saved.items()} | stored
    for name, value in settings_with_code(stored).items():
        if name not in given:
            raise Red7Error(
                f"the run in {path} uses the {name} {value[:200]!r}, and a file never "
                f"imports code: pass it again, as {flag(name)} or {name}="
            )
    for name, value in saved.items():
        if stored[name.lower()] != value:
            raise Red7Error(
                f"{path / runs.CONFIG} was changed: the run's checkpoints have "
                f"{name} {_as_typed(value)}"
            )
    code = {name: given[name] for name in given.keys() & {"algorithm"}}
    if code:
        check_same(
            "algorithm", algorithm_of(code)[0], stored.get("algorithm", DEFAULT_ALGORITHM), path
        )
    with within(f"cannot use {path / runs.CONFIG}"):
        before = parse(code, stored)
    if given.keys() & {"steps", "minutes"}:  # either replaces the whole budget
        stored |= {"steps": None, "minutes": None}
    config = parse(given, stored)
    identities = stored.get("identities")
    config.identities = identities if isinstance(identities, dict) else {}
    # Opponents may have moved, so they are compared once it is known who they are.
    moved = OPPONENTS if config.identities else ()
    for name, value in before.to_json().items():
        if name in moved and vars(before)[name]:
            setattr(config, name, vars(before)[name])
        check_same(name, config.to_json()[name], value, path)
    config.model, config.algorithm = before.model, stored.get("algorithm", DEFAULT_ALGORITHM)
    if start is None:
        return _new(config, given, path, ranks)
    if "threads" not in given:
        workers = sum(name.startswith("games.") for name in start.extras)
        config.threads = min(-(-workers // ranks), MAX_THREADS) or config.threads
    return Launch(path, config, start, resumes=True)


def _as_typed(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
