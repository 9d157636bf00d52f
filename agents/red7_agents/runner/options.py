"""Every flag of `red7 train`, which are also the keywords of `red7_agents.train`."""

from dataclasses import dataclass
from pathlib import Path

from red7_agents.algorithms.recipe import Recipe
from red7_agents.runner.trainer import MAX_STEPS
from red7_agents.runner.world import DeviceName
from red7_env.errors import real_number, true_or_false, whole_number
from red7_env.files import user_path

DEFAULT_MINUTES = 5.0
MAX_THREADS = 256


@dataclass(kw_only=True)
class Options(Recipe):
    """Train an agent by self-play. With no flags: two-player basic, for five minutes."""

    steps: int | None = None
    """Stop once the run has this many steps in all. A step is one move in one game."""
    minutes: float | None = None
    """Stop once the run has trained this long in all. Without --steps, the default is 5."""
    out: Path | None = None
    """The run folder, which must be new or empty. The default is a new one under runs/."""
    resume: bool = False
    """Carry on with the run in --out. A higher --steps or --minutes extends it."""
    checkpoint_seconds: float = 30.0
    """The time between checkpoints."""
    checkpoint_steps: int | None = None
    """Keep a checkpoint for each multiple of this many steps, so that seeds line up."""
    device: DeviceName = "auto"
    """Where the network runs. auto is the CPU, as no GPU has been measured to be faster."""
    threads: int | None = None
    """Workers in each process. The default is one for each core that it may use."""

    def check(self) -> None:
        super().check()
        self.budget()
        self.out = None if self.out is None else user_path(self.out)
        self.resume = true_or_false(self.resume, "--resume")
        self.checkpoint_seconds = real_number(self.checkpoint_seconds, "--checkpoint-seconds", True)
        self.checkpoint_steps = checked_steps(self.checkpoint_steps, "--checkpoint-steps")
        self.threads = None if self.threads is None else checked_threads(self.threads)

    def budget(self) -> "Budget":
        return Budget(self.steps, self.minutes)


class Budget:
    """A run ends at whichever limit comes first. With neither, it gets the default minutes."""

    def __init__(self, steps: int | None, minutes: float | None) -> None:
        minutes = DEFAULT_MINUTES if steps is None and minutes is None else minutes
        self.steps = checked_steps(steps, "--steps")
        self.minutes = None if minutes is None else real_number(minutes, "--minutes")

    def fraction_used(self, steps: int, seconds: float) -> float:
        of_steps = steps / self.steps if self.steps else 0
        return max(of_steps, seconds / 60 / self.minutes if self.minutes else 0)


def checked_steps(steps: object, flag: str) -> int | None:
    return None if steps is None else whole_number(steps, flag, 1, MAX_STEPS)


def checked_threads(threads: object) -> int:
    return whole_number(threads, "--threads", 1, MAX_THREADS)
