"""A run folder, held by one trainer at a time."""

import logging
import os
from dataclasses import replace
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from red7_agents import migrations, runs
from red7_agents.models.checkpoint import Checkpoint, load_first_whole, save_checkpoint
from red7_agents.training.config import RunConfig, write_config
from red7_agents.training.reports import optional
from red7_env import Red7Error
from red7_env.files import read_at_most, remove_partial_files, trying_to, write_atomically

_LOCK = ".lock"
_LAUNCH = ".launch"
_MAX_LAUNCH_BYTES = 1 << 20

_log = logging.getLogger("red7")


class RunFolder:
    def __init__(self, path: Path) -> None:
        """Lock the folder, making it if need be. The system frees the lock if we are killed."""
        self.path = path
        self._lock = FileLock(path / _LOCK, timeout=0)
        self._spacing: int | None = None
        with trying_to("write to", path):
            path.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout:
                raise Red7Error(f"another trainer is using {path}") from None

    def release(self) -> None:
        self._lock.release()

    def prepare(self, config: RunConfig, launchers: set[str], steps: int) -> None:
        """Write the config, and clear the way for a run that goes on from `steps`."""
        self._spacing = config.checkpoint_steps
        write_config(self.path, config)
        write_atomically(self.path / _LAUNCH, os.fsencode("\n".join(sorted(launchers))))
        with trying_to("write to", self.path):
            for name in ("", runs.CHECKPOINTS, runs.TENSORBOARD):
                (self.path / name).mkdir(exist_ok=True)
                remove_partial_files(self.path / name)
            migrations.run_folder(self.path / runs.TENSORBOARD)
            for later, path in runs.numbered_checkpoints(self.path):
                if later > steps:  # resuming has passed over it
                    names = (
                        path.with_suffix(f".{n}.damaged" if n else ".damaged") for n in count()
                    )
                    aside = path.rename(next(name for name in names if not name.exists()))
                    _log.warning("warning: the damaged file is now %s", aside)

    def newest_whole_checkpoint(self) -> Checkpoint | None:
        """None if the run was ended before it had saved anything."""
        numbered = runs.numbered_checkpoints(self.path)
        if numbered:
            checkpoint = load_first_whole([path for _, path in reversed(numbered)])
            if not checkpoint.extras:
                raise Red7Error(f"{checkpoint.source} holds only weights; try --init")
            return checkpoint
        if runs.newest_first(self.path):
            raise Red7Error(f"{self.path} has no numbered checkpoint to resume from; try --init")
        if any(_has_content(self.path / name) for name in (runs.METRICS, runs.CURVE)):
            raise Red7Error(
                f"{self.path} has been trained, but {self.path / runs.CHECKPOINTS} is missing or "
                "empty: put the checkpoints back, or start anew with another --out"
            )
        _log.warning("warning: %s has no checkpoint yet, so it starts from step 0", self.path)
        return None

    def save(self, whole: Checkpoint) -> None:
        save_checkpoint(runs.numbered_checkpoint(self.path, whole.about["steps"]), whole)
        about = {name: whole.about[name] for name in ("steps", "config")}
        with optional():
            save_checkpoint(self.path / runs.LATEST, replace(whole, about=about, extras={}))
        ours = {
            steps: path
            for steps, path in runs.numbered_checkpoints(self.path)
            if path == runs.numbered_checkpoint(self.path, steps)
        }
        for steps in ours.keys() - runs.kept_steps(list(ours), self._spacing):
            with optional(), trying_to("delete", ours[steps]):
                ours[steps].unlink()


def is_vacant(path: Path, locked: bool = False) -> bool:
    """Whether a new run may go here. Hidden files do not count, unless it would write on them."""
    if not path.exists():
        return True
    # Where a file system has no `flock`, our own lock has content.
    ours = (_LAUNCH,) if locked else (_LOCK, _LAUNCH)
    if not path.is_dir() or any(_has_content(path / name) for name in ours):
        return False
    return all(entry.name.startswith(".") for entry in path.iterdir())


def never_got_going(path: Path) -> bool:
    """Whether the run here ended within its first update, so that a new one loses nothing."""
    saved = [steps for steps, _ in runs.numbered_checkpoints(path)]
    metrics = path / runs.METRICS
    points = read_at_most(metrics, _MAX_LAUNCH_BYTES).splitlines()[1:] if metrics.exists() else []
    return saved == [0] and all(point.startswith(b"0,") for point in points)


def was_started_by(path: Path, launchers: set[str]) -> bool:
    """Whether this same torchrun job began the run, before it had to restart."""
    if not launchers or not (path / _LAUNCH).is_file():
        return False
    marked = read_at_most(path / _LAUNCH, _MAX_LAUNCH_BYTES).splitlines()
    return not launchers.isdisjoint(map(os.fsdecode, marked))


def _has_content(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0
