"""A run folder's config.json."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from red7_agents import runs
from red7_agents.algorithms.recipe import Recipe
from red7_agents.runner.options import Budget, checked_steps, checked_threads
from red7_env import Red7Error
from red7_env.errors import quote, within
from red7_env.files import write_atomically

RUN_FORMAT = 2


@dataclass
class Config:
    recipe: Recipe
    budget: Budget
    threads: int
    checkpoint_steps: int | None


def write_config(folder: Path, config: Config) -> None:
    values = {"version": RUN_FORMAT, **config.recipe.to_json(), **vars(config.budget)}
    values |= {"threads": config.threads, "checkpoint_steps": config.checkpoint_steps}
    write_atomically(folder / runs.CONFIG, f"{json.dumps(values, indent=2)}\n".encode())


def read_config(folder: Path) -> Config:
    """Version 1 lacks the keys that came with 2, and their defaults are what it did."""
    values: dict[str, Any] = runs.read_config(folder)
    with within(f"cannot use {folder / runs.CONFIG}"):
        for key in ("version", "steps", "minutes", "threads"):
            if key not in values:
                raise Red7Error(f"{key!r} is missing")
        if (version := values.pop("version")) not in (1, RUN_FORMAT):
            raise Red7Error(f"it has version {quote(version)}, and this release reads 1 and 2")
        budget = Budget(values.pop("steps"), values.pop("minutes"))
        threads = checked_threads(values.pop("threads"))
        spacing = checked_steps(values.pop("checkpoint_steps", None), "checkpoint_steps")
        return Config(Recipe.from_json(values), budget, threads, spacing)
