"""Where things are in a run folder."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from red7_agents import migrations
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

KEPT_RECENT = 3
KEPT_SPREAD = 10

_MAX_CONFIG_BYTES = 1_000_000
# The keys of a config in which the seeds of one experiment may differ.
_NOT_OF_THE_METHOD = (
    *("steps", "minutes", "checkpoint_steps"),
    *("eval_opponents", "eval_steps", "eval_games", "eval_openings"),
)
_NUMBERED = re.compile(r"step-([0-9]+)\.safetensors")


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and (folder / CHECKPOINTS).is_dir()


def numbered_checkpoint(folder: Path, steps: int) -> Path:
    return folder / CHECKPOINTS / f"step-{steps:012d}.safetensors"


def numbered_checkpoints(folder: Path) -> list[tuple[int, Path]]:
    """A run's numbered checkpoints with their steps, oldest first."""
    files = ((_NUMBERED.fullmatch(file.name), file) for file in (folder / CHECKPOINTS).glob("*"))
    return sorted((int(match[1]), file) for match, file in files if match)


def kept_steps(steps: Sequence[int], spacing: int | None = None) -> set[int]:
    """The oldest in each stretch of the run, and the newest.

    Without a `spacing` there are at most ten stretches, and the newest three stay. A stretch is
    then a power of two long, so stretches merge as the run grows and the survivors of one
    thinning stay evenly spread.
    """
    stretch = spacing or 1 << (steps[-1] // KEPT_SPREAD).bit_length()
    oldest_of_stretch = {step // stretch: step for step in reversed(steps)}
    return {*oldest_of_stretch.values(), *steps[-1 if spacing else -KEPT_RECENT :]}


def newest_first(folder: Path) -> list[Path]:
    """The files that hold a run's newest weights, and then ever older ones."""
    files = [path for _, path in reversed(numbered_checkpoints(folder))]
    return files + [folder / name for name in (LATEST, BEST) if (folder / name).is_file()]


def read_config(folder: Path) -> dict[str, Any]:
    """Its settings, as today's format has them."""
    text = read_at_most(folder / CONFIG, _MAX_CONFIG_BYTES + 1)
    with within(f"cannot use {folder / CONFIG}"):
        values = read_json(text, "run's config", _MAX_CONFIG_BYTES)
        if not isinstance(values, dict):
            raise Red7Error(f"expected an object of settings, not {quote(values)}")
        for key in sorted({"version", "steps", "minutes", "threads"} - values.keys()):
            raise Red7Error(f"{key!r} is missing")
        return migrations.run_settings(values, values.pop("version"))


def group_seeds(folders: Sequence[Path], column: str = "") -> dict[str, list[Path]]:
    """The runs under names for a legend, with those that differ only in seed together.

    A second line names the settings in which the groups differ. The opponent behind the `column`
    that is drawn counts as one.
    """
    methods = {folder: _method(folder, column) for folder in folders}
    groups: dict[object, list[Path]] = {}
    repeats = Counter[object]()
    for folder, method in methods.items():
        seed = method.pop("seed", None)
        kind = repr(sorted(method.items())) if method else folder
        repeats[kind, seed] += 1  # a seed that comes again is no further sample
        groups.setdefault((kind, repeats[kind, seed]), []).append(folder)
    names = dict.fromkeys(name for method in methods.values() for name in method)
    differing = [n for n in names if len({m[n] for m in methods.values() if n in m}) > 1]
    legend = {}
    for first, *others in groups.values():
        own = ", ".join(f"{n} {methods[first][n]}" for n in differing if n in methods[first])
        name = f"{first} and {len(others)} more" if others else f"{first}"
        legend[f"{name}\n{own}" if own else name] = [first, *others]
    return legend


def _method(folder: Path, column: str) -> dict[str, str]:
    try:
        config = read_config(folder)
    except Red7Error:  # its checkpoints and metrics are still of use
        return {}
    if isinstance(identities := config.pop("identities", None), dict):
        config["opponents"] = identities.get("opponents")
        config |= {"against": identities[column]} if column in identities else {}
    return {
        name: " ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in config.items()
        if name not in _NOT_OF_THE_METHOD
    }
