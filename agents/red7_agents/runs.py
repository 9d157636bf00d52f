"""Where things are in a run folder."""

import re
from pathlib import Path

CONFIG = "config.json"
METRICS = "metrics.csv"
CURVE = "learning-curve.png"
TENSORBOARD = "tensorboard"
CHECKPOINTS = "checkpoints"
LATEST = Path(CHECKPOINTS, "latest.safetensors")
BEST = Path(CHECKPOINTS, "best.safetensors")

_NUMBERED = re.compile(r"step-(\d+)\.safetensors")


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and (folder / CHECKPOINTS).is_dir()


def numbered_checkpoint(folder: Path, steps: int) -> Path:
    return folder / CHECKPOINTS / f"step-{steps:012d}.safetensors"


def numbered_checkpoints(folder: Path) -> list[tuple[int, Path]]:
    """A run's numbered checkpoints with their steps, oldest first."""
    files = ((_NUMBERED.fullmatch(file.name), file) for file in (folder / CHECKPOINTS).glob("*"))
    return sorted((int(match[1]), file) for match, file in files if match)


def newest_first(folder: Path) -> list[Path]:
    """The files that hold a run's newest weights, and then ever older ones."""
    files = [path for _, path in reversed(numbered_checkpoints(folder))]
    return files + [folder / name for name in (LATEST, BEST) if (folder / name).is_file()]
