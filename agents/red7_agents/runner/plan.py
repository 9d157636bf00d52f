"""From the flags and the run folder to what is about to be trained."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from red7_agents import runs
from red7_agents.algorithms.recipe import Recipe, flag
from red7_agents.imports import same_name
from red7_agents.models.checkpoint import BUILT_IN_MODELS, Checkpoint
from red7_agents.registry import load_weights
from red7_agents.runner.config import Config, read_config
from red7_agents.runner.cores import usable_cores
from red7_agents.runner.folder import RunFolder, is_vacant, never_got_going, was_started_by
from red7_agents.runner.options import MAX_THREADS, Options
from red7_agents.runner.trainer import saved_workers
from red7_env import Red7Error
from red7_env.errors import within
from red7_env.files import trying_to


@dataclass
class Plan:
    path: Path
    config: Config
    start: Checkpoint | None
    """The weights of --init, or the whole state if `resumes`."""
    resumes: bool = False


@dataclass(frozen=True)
class Request:
    options: Options
    given: Container[str]
    """The options that the user set."""
    launchers: set[str]
    ranks: int


def make_plan(request: Request) -> tuple[RunFolder | None, Plan]:
    """Nothing is written yet. A folder that holds a run comes back locked."""
    options, path = request.options, _chosen_path(request)
    with trying_to("read", path):
        has_config = (path / runs.CONFIG).is_file()
        if not (options.resume or has_config or is_vacant(path)):
            raise Red7Error(f"{path} is not an empty folder: choose another --out")
    if not has_config:
        if options.resume:
            raise Red7Error(f"there is no run to resume in {path}")
        return None, _new_plan(request, path)
    folder = RunFolder(path)
    try:
        if options.resume or was_started_by(path, request.launchers):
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
    while request.options.out is None:
        with trying_to("write to", path), suppress(FileExistsError):
            path.parent.mkdir(exist_ok=True)
            path.mkdir()
            break
        if (taken := path) == (path := _chosen_path(request)):
            raise Red7Error(f"cannot write to {taken}: a file is in the way")
    folder = RunFolder(path)
    if not is_vacant(path):
        folder.release()
        raise _taken(path)
    return folder


def default_threads() -> int:
    return min(usable_cores(), MAX_THREADS)


def _taken(path: Path) -> Red7Error:
    return Red7Error(f"{path} already holds a run: add --resume, or choose another --out")


def _chosen_path(request: Request) -> Path:
    options = request.options
    if options.out is not None:
        return options.out
    if options.resume:
        raise Red7Error("--resume needs --out, the folder of the run")
    rules, *others = options.settings()
    name = "mixed" if others else f"{rules.players}p-{rules.variant}"
    paths = (Path("runs", f"{name}-{number}") for number in count(1))
    return next(p for p in paths if not p.exists() or was_started_by(p, request.launchers))


def _new_plan(request: Request, path: Path) -> Plan:
    options, start = request.options, None
    recipe, gave_widths = Recipe.from_json(options.to_json()), "widths" in request.given
    if recipe.model not in (None, *BUILT_IN_MODELS) and gave_widths:
        raise Red7Error("--widths is for the built-in network, and --model sets its own")
    if recipe.init is not None:
        start = load_weights(recipe.init, recipe.settings())
        if start.model["name"] in BUILT_IN_MODELS:
            with within(start.source):
                widths = Recipe.from_json({"widths": start.model.get("widths")}).widths
            if recipe.model not in (None, start.model["name"]):
                built_in = start.model["name"]
                raise Red7Error(f"--init holds the built-in network {built_in}, not {recipe.model}")
            if gave_widths and recipe.widths != widths:
                raise Red7Error(f"--widths contradicts --init, which has {_typed(widths)}")
            recipe = replace(recipe, widths=widths)
    threads = options.threads or default_threads()
    return Plan(path, Config(recipe, options.budget(), threads, options.checkpoint_steps), start)


def _resumed_plan(request: Request, folder: RunFolder) -> Plan:
    options, config = request.options, read_config(folder.path)
    recipe = config.recipe
    for name, value in recipe.to_json().items():
        asked = getattr(options, name)
        is_code = name in ("model", "algorithm") and ":" in str(value)
        is_code &= value not in BUILT_IN_MODELS
        if is_code and name not in request.given:
            raise Red7Error(
                f"the run in {folder.path} uses the {name} {value[:200]!r}, and a file never "
                f"imports code: pass it again, as {flag(name)} or {name}="
            )
        if name in request.given and not (same_name(asked, value) if is_code else asked == value):
            raise Red7Error(
                f"{flag(name)} {_typed(asked)} contradicts the run in {folder.path}, "
                f"which has {_typed(value)}. For a change, start anew with --init"
            )
    if options.steps is not None or options.minutes is not None:
        config.budget = options.budget()
    config.checkpoint_steps = options.checkpoint_steps or config.checkpoint_steps
    start = folder.newest_whole_checkpoint()
    if start is None:
        first = None if recipe.init is None else load_weights(recipe.init, recipe.settings())
        return Plan(folder.path, replace(config, threads=options.threads or config.threads), first)
    _check_unchanged(recipe, start, folder.path)
    own_threads = min(-(-saved_workers(start) // request.ranks), MAX_THREADS) or config.threads
    return Plan(folder.path, replace(config, threads=options.threads or own_threads), start, True)


def _check_unchanged(recipe: Recipe, start: Checkpoint, path: Path) -> None:
    with within(f"cannot resume from {start.source}"):
        if not isinstance(start.about.get("recipe"), dict):
            raise Red7Error("it has no recipe")
        saved = Recipe.from_json(start.about["recipe"])
    for name, value in saved.to_json().items():
        if value != getattr(recipe, name):
            raise Red7Error(
                f"{path / runs.CONFIG} was changed: the run's checkpoints have "
                f"{name} {_typed(value)}"
            )


def _typed(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
