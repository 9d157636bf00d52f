"""The flags of `red7 train`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Suppress

from red7_agents.training.config import Budget, Recipe, require_positive
from red7_agents.training.world import DeviceName
from red7_env.errors import whole_number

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
    device: DeviceName = "auto"
    """Where the network runs. auto takes cuda if there is one, and else the CPU."""
    threads: int = 2
    """Workers in each process, one core each. More workers make a larger update."""
    given: Suppress[frozenset[str]] = frozenset()
    """The fields that the command line set."""

    def check(self) -> None:
        super().check()
        self.budget().check()
        whole_number(self.threads, "--threads", 1, MAX_THREADS)
        if self.checkpoint_seconds != 0:
            require_positive(self.checkpoint_seconds, "--checkpoint-seconds")

    def budget(self) -> Budget:
        return Budget(self.steps, self.minutes).or_minutes(DEFAULT_MINUTES)
