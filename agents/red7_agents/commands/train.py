"""`red7 train`."""

import dataclasses
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import tyro

from red7_agents import runs
from red7_agents.evaluation.curves import win_shares
from red7_agents.output import progress_display, red7_command, say, tell
from red7_agents.play.narration import counted
from red7_agents.result import policy_label
from red7_agents.training.config import NAMES, RunConfig, algorithm_of
from red7_agents.training.launch import settings_with_code
from red7_agents.training.loop import Run
from red7_agents.training.parsing import flag, read_flags
from red7_agents.training.ranks import under_torchrun
from red7_agents.training.train import given_settings, open_run
from red7_agents.training.trainer import Progress


def parse(words: list[str]) -> dict[str, Any]:
    """The settings as they were typed. They are checked as the keywords of `train` are."""
    flags = read_flags(["--help" if word == "-h" else word for word in words])
    if "help" in flags:
        _print_help(algorithm_of(given_settings(flags))[1].Config)
    return flags


def run(flags: dict[str, Any]) -> None:
    with open_run(flags) as run:
        if not run.folder:
            with suppress(KeyboardInterrupt):
                run.train()
            return
        path, first_step = run.folder.path, run.trainer.progress.steps
        say(_opening(run, path))
        try:
            train_in_view(run)
        except (KeyboardInterrupt, BrokenPipeError):
            if not under_torchrun():  # which would take any other status for a crash, and restart
                tell(_how_to_resume(run, path))
                raise
    if not run.finished:
        tell(_how_to_resume(run, path))
        return
    if run.trainer.progress.steps == first_step:
        say("This run is finished. A higher --steps or --minutes extends it.")
    say(_closing(run, path))


def train_in_view(run: Run) -> None:
    with progress_display(1, on_stdout=True) as show:
        run.train(lambda progress, used: show(min(used, 1), _status(progress)))


def _print_help(own: type) -> None:
    """A setting whose default the algorithm changes is shown among the algorithm's."""
    shared = (each.name for each in dataclasses.fields(own) if each.name in NAMES)
    hidden = [(name, Annotated[Any, tyro.conf.Suppress], None) for name in shared]
    run = dataclasses.make_dataclass("Run", hidden, bases=(RunConfig,), kw_only=True)
    both = dataclasses.make_dataclass("Flags", [("run", run), ("algorithm", own)])
    about = {"prog": "red7 train", "description": RunConfig.__doc__}
    tyro.cli(both, args=["--help"], config=(tyro.conf.OmitArgPrefixes,), **about)  # type: ignore[call-overload]


def _status(progress: Progress) -> str:
    speed = progress.steps / progress.total_seconds
    parts = [f"{progress.steps / 1e6:.2f}M steps", f"{speed / 1e3:.1f}k/s"]
    point = progress.metrics[-1] if progress.metrics else {}
    parts += [f"vs {opponent} {point[name]:.1%}" for name, opponent in win_shares(point).items()]
    if "exploitability" in point:
        parts.append(f"exploitability {100 * point['exploitability']:.2f}")
    if point:
        parts.append(f"({policy_label(point.get('eval_temperature', 0))})")
    return "  ".join(parts)


def _code_flags(config: RunConfig, *names: str) -> list[str]:
    """Those of these settings that name a user's code, which a file never imports."""
    values = {n: vars(config)[n] for n in settings_with_code(vars(config)) if n in names}
    return [word for n, v in values.items() for word in (flag(n), *([v] if type(v) is str else v))]


def _opening(run: Run, path: Path) -> str:
    config, ranks, steps = run.trainer.config, run.trainer.ranks, run.trainer.progress.steps
    rules, *others = config.rule_sets()
    subject = f"{len(others) + 1} settings" if others else f"{rules.players}-player {rules.variant}"
    start = f"Resuming {subject} from {steps:,} steps" if steps else f"Training {subject}"
    workers = counted((config.threads or 1) * ranks.size, "worker")
    return f"{start} in {path} ({ranks.device.type}, {workers})"


def _how_to_resume(run: Run, path: Path) -> str:
    command = red7_command(
        "train", "--resume", "--out", path, *_code_flags(run.trainer.config, *NAMES)
    )
    return f"Saved at {run.saved_steps:,} steps. To carry on:\n  {command}"


def _closing(run: Run, path: Path) -> str:
    config, progress = run.trainer.config, run.trainer.progress
    rules = config.rule_sets()[0]
    game = ["--players", rules.players, "--variant", rules.variant, *_code_flags(config, "model")]
    if config.target is not None:
        game += ["--target", config.target]
    agent = f"{path}+sample:{config.eval_temperature:g}" if config.eval_temperature else path
    total = max(progress.total_seconds, 1e-9)
    spent = ((name, seconds) for name, seconds in progress.seconds.items() if seconds)
    phases = ", ".join(f"{name} {seconds / total:.0%}" for name, seconds in spent)
    return (
        f"Trained {progress.steps:,} steps in {total / 60:.1f} minutes ({phases}).\n"
        f"Learning curve: {path / runs.CURVE}\n"
        f"Evaluate it:     {red7_command('eval', agent, 'greedy', '--games', 20000, *game)}\n"
        f"Play against it: {red7_command('play', '--opponent', agent, *game)}"
    )
