"""A run folder, held by one trainer at a time."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from red7_agents import runs
from red7_agents.checkpoint import Checkpoint, load_first_whole, save_checkpoint
from red7_agents.files import PARTIAL_SUFFIX, write_atomically
from red7_agents.training.config import Budget, Recipe
from red7_env import Red7Error

RUN_FORMAT = 1
KEPT_RECENT = 3
KEPT_SPREAD = 10

_LOCK = ".lock"
_LAUNCH = ".launch"
_MAX_CONFIG_BYTES = 1 << 20


class RunFolder:
    def __init__(self, path: Path) -> None:
        """Lock the folder, making it if need be. The system frees the lock if we are killed."""
        self.path = path
        self._lock = FileLock(path / _LOCK, blocking=False)
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise Red7Error(f"another trainer is using {path}") from None
        except OSError as error:
            raise Red7Error(f"cannot write to {path}: {error.strerror}") from None

    def release(self) -> None:
        self._lock.release()

    def prepare(self, recipe: Recipe, budget: Budget, threads: int, launch: str | None) -> None:
        """Write the config, and clear away any save that a kill cut short."""
        write_atomically(self.path / _LAUNCH, (launch or "").encode())
        config = {"version": RUN_FORMAT, **recipe.to_json(), **asdict(budget), "threads": threads}
        write_atomically(self.path / runs.CONFIG, f"{json.dumps(config, indent=2)}\n".encode())
        (self.path / runs.CHECKPOINTS).mkdir(exist_ok=True)
        for partial in self.path.rglob(f".*{PARTIAL_SUFFIX}"):
            partial.unlink()

    def read_config(self) -> tuple[Recipe, Budget, int]:
        """The recipe, the budget and the threads."""
        file = self.path / runs.CONFIG
        try:
            if file.stat().st_size > _MAX_CONFIG_BYTES:
                raise Red7Error("it is larger than 1 MiB")
            config: dict[str, Any] = json.loads(file.read_bytes())
            if (version := config.pop("version")) != RUN_FORMAT:
                raise Red7Error(f"it has version {version}, and this release reads {RUN_FORMAT}")
            budget, threads = (
                Budget(config.pop("steps"), config.pop("minutes")),
                config.pop("threads"),
            )
            budget.check()
            return Recipe.from_json(config), budget, threads
        except KeyError as error:
            raise Red7Error(f"cannot use {file}: {error} is missing") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise Red7Error(f"cannot use {file}: {error}") from None

    def newest_whole_checkpoint(self) -> Checkpoint | None:
        """None if nothing has been saved yet. Damaged newer ones are set aside."""
        numbered = runs.numbered_checkpoints(self.path)
        if not numbered:
            if runs.newest_first(self.path):
                raise Red7Error(
                    f"{self.path} has no numbered checkpoint to resume from; try --init"
                )
            return None
        checkpoint = load_first_whole([path for _, path in reversed(numbered)])
        if not checkpoint.extras:
            raise Red7Error(f"the newest checkpoint in {self.path} holds only weights; try --init")
        for steps, path in numbered:
            if steps > checkpoint.about["steps"]:
                aside = path.replace(path.with_suffix(".damaged"))
                logging.getLogger("red7").warning("warning: the damaged file is now %s", aside)
        return checkpoint

    def save(self, whole: Checkpoint) -> None:
        save_checkpoint(runs.numbered_checkpoint(self.path, whole.about["steps"]), whole)
        self.save_latest(whole)
        numbered = dict(runs.numbered_checkpoints(self.path))
        for steps in numbered.keys() - kept_steps(list(numbered)):
            numbered[steps].unlink()

    def save_latest(self, whole: Checkpoint) -> None:
        about = {name: value for name, value in whole.about.items() if name != "progress"}
        save_checkpoint(self.path / runs.LATEST, Checkpoint(whole.network, about))


def kept_steps(steps: Sequence[int]) -> set[int]:
    """The newest three, and the oldest in each of at most ten equal stretches of the run.

    A stretch is a power of two long, so stretches merge as the run grows and the survivors of one
    thinning stay evenly spread.
    """
    stretch = 1 << (steps[-1] // KEPT_SPREAD).bit_length()
    oldest_of_stretch = {step // stretch: step for step in reversed(steps)}
    return {*oldest_of_stretch.values(), *steps[-KEPT_RECENT:]}


def is_vacant(path: Path) -> bool:
    """Whether a new run may go here. Hidden files, such as a lock, do not count."""
    if not path.exists():
        return True
    return path.is_dir() and all(entry.name.startswith(".") for entry in path.iterdir())


def was_started_by(path: Path, launch: str | None) -> bool:
    """Whether this same torchrun job began the run, before it had to restart."""
    marker = path / _LAUNCH
    return bool(launch) and marker.is_file() and marker.read_bytes() == str(launch).encode()
