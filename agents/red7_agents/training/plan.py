"""From the flags and the run folder to what is about to be trained."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from red7_agents import runs
from red7_agents.checkpoint import Checkpoint
from red7_agents.evaluation.common import user_path
from red7_agents.training.config import Budget, Recipe
from red7_agents.training.folder import RunFolder, is_vacant, was_started_by
from red7_agents.training.options import MAX_THREADS, Options
from red7_agents.training.trainer import first_checkpoint
from red7_agents.training.world import launch_id
from red7_env import Red7Error
from red7_env.errors import whole_number


@dataclass
class Plan:
    path: Path
    recipe: Recipe
    budget: Budget
    threads: int
    start: Checkpoint


def open_run(options: Options) -> tuple[RunFolder, Plan]:
    """Lock the run's folder and settle the plan. Refused flags leave the folder as it was."""
    launch = launch_id()
    path = _chosen_path(options, launch)
    has_config = (path / runs.CONFIG).is_file()
    if options.resume and not has_config:
        raise Red7Error(f"there is no run to resume in {path}")
    resuming = options.resume or (has_config and was_started_by(path, launch))
    if not (resuming or has_config or is_vacant(path)):
        raise Red7Error(f"{path} is not an empty folder: choose another --out")
    plan = None if resuming else _new_plan(options, path)

    folder = RunFolder(path)
    try:
        if plan and not is_vacant(path):
            raise Red7Error(f"{path} already holds a run: add --resume, or choose another --out")
        plan = plan or _resumed_plan(options, folder)
        folder.prepare(plan.recipe, plan.budget, plan.threads, launch)
    except BaseException:
        folder.release()
        raise
    return folder, plan


def _chosen_path(options: Options, launch: str | None) -> Path:
    if options.out is not None:
        return user_path(options.out)
    if options.resume:
        raise Red7Error("--resume needs --out, the folder of the run")
    rules, *others = options.settings()
    name = "mixed" if others else f"{rules.players}p-{rules.variant}"
    paths = (Path("runs", f"{name}-{number}") for number in count(1))
    return next(path for path in paths if not path.exists() or was_started_by(path, launch))


def _new_plan(options: Options, path: Path) -> Plan:
    recipe = Recipe.from_json(options.to_json())
    start = first_checkpoint(recipe)
    if "widths" in options.given and recipe.widths != start.network.widths:
        raise Red7Error(f"--widths contradicts --init, which has {_typed(start.network.widths)}")
    recipe = replace(recipe, widths=start.network.widths)
    return Plan(path, recipe, options.budget(), options.threads, start)


def _resumed_plan(options: Options, folder: RunFolder) -> Plan:
    recipe, budget, threads = folder.read_config()
    asked = options.to_json()
    for name, value in recipe.to_json().items():
        if name in options.given and asked[name] != value:
            raise Red7Error(
                f"--{name.replace('_', '-')} {_typed(asked[name])} contradicts the run in "
                f"{folder.path}, which has {_typed(value)}. For a change, start anew with --init"
            )
    start = folder.newest_whole_checkpoint() or first_checkpoint(recipe)
    if start.extras and (saved := Recipe.from_json(start.about["recipe"])) != recipe:
        name = next(name for name, value in vars(saved).items() if value != getattr(recipe, name))
        raise Red7Error(
            f"{folder.path / runs.CONFIG} was changed: the run's checkpoints have "
            f"{name} {_typed(getattr(saved, name))}"
        )
    if options.steps is not None or options.minutes is not None:
        budget = options.budget()
    if "threads" in options.given:
        threads = options.threads
    return Plan(
        folder.path, recipe, budget, whole_number(threads, "threads", 1, MAX_THREADS), start
    )


def _typed(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
