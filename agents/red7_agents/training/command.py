"""`red7 train`."""

import shlex
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

from red7_agents import runs
from red7_agents.training.folder import RunFolder
from red7_agents.training.loop import train
from red7_agents.training.options import Options
from red7_agents.training.plan import Plan, open_run
from red7_agents.training.trainer import Progress, Trainer
from red7_agents.training.world import join_world

__all__ = ["Options", "run"]


def run(options: Options) -> None:
    options.check()
    with join_world(options.device) as world, ExitStack() as cleanup:
        folder: RunFolder | None = None

        def open_folder() -> Plan:
            nonlocal folder
            folder, plan = open_run(options)
            cleanup.callback(folder.release)
            return plan

        plan = world.on_leader(open_folder)
        trainer = Trainer(plan.recipe, plan.start, world, plan.threads)
        first_step = trainer.progress.steps
        if world.leads:
            print(_opening(plan, trainer), flush=True)
        finished = train(trainer, folder, plan.budget, options.checkpoint_seconds)
    if not world.leads:
        return
    if not finished:
        print(f"Saved at {trainer.progress.steps:,} steps. To carry on:")
        print(f"  {_program()} train --resume --out {shlex.quote(str(plan.path))}")
        return
    if trainer.progress.steps == first_step:
        print("This run is finished. A higher --steps or --minutes extends it.")
    print(_closing(plan, trainer.progress))


def _opening(plan: Plan, trainer: Trainer) -> str:
    rules, *others = plan.recipe.settings()
    subject = f"{len(others) + 1} settings" if others else f"{rules.players}-player {rules.variant}"
    steps, world = trainer.progress.steps, trainer.world
    start = f"Resuming {subject} from {steps:,} steps" if steps else f"Training {subject}"
    return f"{start} in {plan.path} ({world.device.type}, {plan.threads * world.size} workers)"


def _closing(plan: Plan, progress: Progress) -> str:
    rules, path = plan.recipe.settings()[0], shlex.quote(str(plan.path))
    setting = f"--players {rules.players} --variant {rules.variant}"
    total = max(progress.total_seconds, 1e-9)
    phases = ", ".join(f"{name} {spent / total:.0%}" for name, spent in progress.seconds.items())
    return (
        f"Trained {progress.steps:,} steps in {total / 60:.1f} minutes ({phases}).\n"
        f"Learning curve: {plan.path / runs.CURVE}\n"
        f"Evaluate it:     {_program()} eval {path} greedy --games 20000 {setting}\n"
        f"Play against it: {_program()} play --opponent {path} {setting}"
    )


def _program() -> str:
    """`red7` as the user can type it, also if this virtualenv is not activated."""
    script = Path(sys.executable).with_name("red7")
    if shutil.which("red7") == str(script):
        return "red7"
    if not script.exists():
        return f"{shlex.quote(sys.executable)} -m red7_agents"
    return shlex.quote(
        str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script)
    )
