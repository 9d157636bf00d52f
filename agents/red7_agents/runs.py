"""Where things are in a run folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from red7_env import Red7Error
from red7_env.errors import quote, within
from red7_env.files import read_at_most
from red7_env.notation.json_text import read_json

CONFIG = "config.json"
METRICS = "metrics.csv"
CURVE = "learning-curve.png"
TENSORBOARD = "tensorboard"
CHECKPOINTS = "checkpoints"
LATEST = Path(CHECKPOINTS, "latest.safetensors")
BEST = Path(CHECKPOINTS, "best.safetensors")

_MAX_CONFIG_BYTES = 1_000_000
# The keys of a config in which the seeds of one experiment may differ.
_NOT_OF_THE_METHOD = ("seed", "version", "steps", "minutes", "checkpoint_steps", "eval_games")
_NUMBERED = re.compile(r"step-([0-9]+)\.safetensors")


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


def read_config(folder: Path) -> dict[str, Any]:
    text = read_at_most(folder / CONFIG, _MAX_CONFIG_BYTES + 1)
    with within(f"cannot use {folder / CONFIG}"):
        values = read_json(text, "run's config", _MAX_CONFIG_BYTES)
        if not isinstance(values, dict):
            raise Red7Error(f"expected an object of settings, not {quote(values)}")
    return values


def group_seeds(folders: Sequence[Path]) -> dict[str, list[Path]]:
    """The runs under names for a legend, with those that differ only in seed together."""
    groups: dict[str, list[Path]] = {}
    for folder in dict.fromkeys(folders):
        try:
            config = read_config(folder)
        except Red7Error:  # its checkpoints and metrics are still of use
            config = {}
        method = sorted(item for item in config.items() if item[0] not in _NOT_OF_THE_METHOD)
        groups.setdefault(repr(method or folder), []).append(folder)
    return {
        f"{first}" + (f" and {len(others)} more" if others else ""): [first, *others]
        for first, *others in groups.values()
    }
