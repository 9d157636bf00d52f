"""`red7 train`."""

from dataclasses import dataclass

from tyro.conf import Suppress

from red7_agents import runs
from red7_agents.commands.display import progress_display
from red7_agents.commands.shell import red7_command
from red7_agents.commands.streams import stopping_if_closed, tell
from red7_agents.interrupts import Stop
from red7_agents.play.narration import counted
from red7_agents.runner import options as runner_options
from red7_agents.runner.plan import Plan
from red7_agents.runner.trainer import Progress, Trainer
from red7_agents.training import open_run


@dataclass(kw_only=True)
class Options(runner_options.Options):
    """Train an agent by self-play. With no flags: two-player basic, for five minutes."""

    given: Suppress[frozenset[str]] = frozenset()
    """The fields that the command line set."""


def run(options: Options) -> None:
    stop = Stop()
    with open_run(options, options.given, options.model, options.algorithm, stop) as opened:
        plan, trainer = opened.plan, opened.loop.trainer
        first_step = trainer.progress.steps
        if trainer.world.leads:
            with stopping_if_closed(stop):
                print(_opening(plan, trainer), flush=True)
        with progress_display(trainer.world.leads, stop) as show:
            finished = opened.loop.run(show, None)
    if not trainer.world.leads:
        return
    if not finished:
        code = _model_flag(options) + ["--algorithm", options.algorithm] * (
            ":" in options.algorithm
        )
        command = red7_command("train", "--resume", "--out", plan.path, *code)
        message = f"Saved at {trainer.progress.steps:,} steps. To carry on:\n  {command}"
        with stopping_if_closed(stop):
            print(message, flush=True)
        if stop.output_closed:
            tell(message)
        return
    if trainer.progress.steps == first_step:
        print("This run is finished. A higher --steps or --minutes extends it.")
    print(_closing(plan, trainer.progress, _model_flag(options)))


def _model_flag(options: Options) -> list[str]:
    return ["--model", options.model] if options.model else []


def _opening(plan: Plan, trainer: Trainer) -> str:
    rules, *others = trainer.recipe.settings()
    subject = f"{len(others) + 1} settings" if others else f"{rules.players}-player {rules.variant}"
    steps, world = trainer.progress.steps, trainer.world
    start = f"Resuming {subject} from {steps:,} steps" if steps else f"Training {subject}"
    workers = counted(plan.config.threads * world.size, "worker")
    return f"{start} in {plan.path} ({world.device.type}, {workers})"


def _closing(plan: Plan, progress: Progress, model: list[str]) -> str:
    rules, path = plan.config.recipe.settings()[0], plan.path
    setting = ["--players", rules.players, "--variant", rules.variant, *model]
    total = max(progress.total_seconds, 1e-9)
    spent = ((name, seconds) for name, seconds in progress.seconds.items() if seconds)
    phases = ", ".join(f"{name} {seconds / total:.0%}" for name, seconds in spent)
    return (
        f"Trained {progress.steps:,} steps in {total / 60:.1f} minutes ({phases}).\n"
        f"Learning curve: {path / runs.CURVE}\n"
        f"Evaluate it:     {red7_command('eval', path, 'greedy', '--games', 20000, *setting)}\n"
        f"Play against it: {red7_command('play', '--opponent', path, *setting)}"
    )
