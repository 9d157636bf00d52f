"""`red7 train`."""

from typing import Any

from red7_agents import runs
from red7_agents.algorithms.settings import flag
from red7_agents.commands.display import progress_display
from red7_agents.commands.shell import red7_command
from red7_agents.commands.streams import say, stopping_if_closed, tell
from red7_agents.commands.train_flags import parse as parse
from red7_agents.interrupts import Signalled, Stop
from red7_agents.play.narration import counted
from red7_agents.runner.plan import settings_with_code
from red7_agents.runner.train import Run, open_run
from red7_agents.runner.world import under_torchrun


def run(settings: dict[str, Any]) -> None:
    stop = Stop()
    with open_run(settings, stop) as opened:
        trainer = opened.loop.trainer
        first_step = trainer.progress.steps
        if trainer.world.leads:
            with stopping_if_closed(stop):
                say(_opening(opened))
        with progress_display(trainer.world.leads, stop) as show:
            finished = opened.loop.run(show)
    if not trainer.world.leads:
        return
    if not finished:
        code = _flags(opened, *settings_with_code(trainer.config))
        command = red7_command("train", "--resume", "--out", opened.path, *code)
        message = f"Saved at {opened.loop.saved_steps:,} steps. To carry on:\n  {command}"
        with stopping_if_closed(stop):
            say(message)
        if stop.output_closed:
            tell(message)
        if under_torchrun():  # which would take any other status for a crash, and restart
            return
        raise Signalled(stop.signal) if stop.signal else BrokenPipeError
    if trainer.progress.steps == first_step:
        print("This run is finished. A higher --steps or --minutes extends it.")
    say(_closing(opened))


def _flags(run: Run, *names: str) -> list[str]:
    values = {name: getattr(run.loop.trainer.config, name) for name in names}
    return [word for n, v in values.items() for word in (flag(n), *([v] if type(v) is str else v))]


def _opening(run: Run) -> str:
    config, world = run.loop.trainer.config, run.loop.trainer.world
    rules, *others = config.settings()
    subject = f"{len(others) + 1} settings" if others else f"{rules.players}-player {rules.variant}"
    steps = run.loop.trainer.progress.steps
    start = f"Resuming {subject} from {steps:,} steps" if steps else f"Training {subject}"
    workers = counted((config.threads or 1) * world.size, "worker")
    return f"{start} in {run.path} ({world.device.type}, {workers})"


def _closing(run: Run) -> str:
    config, progress, path = run.loop.trainer.config, run.loop.trainer.progress, run.path
    rules, model = config.settings()[0], _flags(run, *settings_with_code(config).keys() & {"model"})
    setting = ["--players", rules.players, "--variant", rules.variant, *model]
    if config.target is not None:
        setting += ["--target", config.target]
    total = max(progress.total_seconds, 1e-9)
    spent = ((name, seconds) for name, seconds in progress.seconds.items() if seconds)
    phases = ", ".join(f"{name} {seconds / total:.0%}" for name, seconds in spent)
    return (
        f"Trained {progress.steps:,} steps in {total / 60:.1f} minutes ({phases}).\n"
        f"Learning curve: {path / runs.CURVE}\n"
        f"Evaluate it:     {red7_command('eval', path, 'greedy', '--games', 20000, *setting)}\n"
        f"Play against it: {red7_command('play', '--opponent', path, *setting)}"
    )
