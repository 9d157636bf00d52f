"""What a run learns and how. These settings are fixed for the life of a run."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from red7_env import Red7Error, Rules
from red7_env.engine.state import MAX_LEGAL
from red7_env.errors import checked_seed, quote, whole_number

MAX_SETTINGS = 64


@dataclass(kw_only=True)
class Recipe:
    players: tuple[int, ...] = (2,)
    """2, 3 or 4. Give several to train one network for all of them."""
    variant: tuple[str, ...] = ("basic",)
    """basic, advanced or full, or any of draw, scoring and actions joined with +. Give several
    to train on each with each player count."""
    seed: int = 0
    """Fixes the first weights, the deals and the exploration."""
    init: str | None = None
    """Start from the weights of pretrained, a checkpoint or a run folder, from any setting."""
    widths: tuple[int, ...] = (128, 64)
    """The sizes of the network's hidden layers. --init brings its own."""
    games: int = 2048
    """The games that each worker keeps going. An update takes one step in each."""
    judged_moves: int = 3
    """How many moves of each position are played out, all on the same deal."""
    horizon: int = 2
    """A playout stops at the mover's turn this far ahead, and takes the network's estimates.
    0 plays to the end of the round."""
    epochs: int = 3
    """Passes over each update's positions."""
    minibatches: int = 4
    """Gradient steps in each pass."""
    learning_rate: float = 0.01
    """Muon's rate for the hidden layers at the start. It falls as one over the root of time."""
    entropy: float = 0.05
    """The entropy bonus, as a share of what a round puts at stake."""
    eval_games: int = 2000
    """Games against each baseline for a point of the learning curve; a quarter as many matches."""

    def check(self) -> None:
        if not 1 <= len(self.settings()) <= MAX_SETTINGS:
            raise Red7Error(f"--players and --variant must make 1 to {MAX_SETTINGS} settings")
        checked_seed(self.seed)
        whole_number(len(self.widths), "the number of --widths", 1, 16)
        for width in self.widths:
            whole_number(width, "--widths", 1, 4096)
        whole_number(self.games, "--games", len(self.settings()), 100_000)
        whole_number(self.judged_moves, "--judged-moves", 2, MAX_LEGAL)
        whole_number(self.horizon, "--horizon", 0, 100)
        whole_number(self.epochs, "--epochs", 1, 100)
        whole_number(self.minibatches, "--minibatches", 1, 1000)
        whole_number(self.eval_games, "--eval-games", 1, 1_000_000)
        require_positive(self.learning_rate, "--learning-rate")
        require_positive(self.entropy, "--entropy")

    def settings(self) -> list[Rules]:
        return [Rules.from_variant(name, count) for count in self.players for name in self.variant]

    def to_json(self) -> dict[str, Any]:
        """The recipe's own fields, with each variant under its usual name."""
        values = {field.name: asdict(self)[field.name] for field in fields(Recipe)}
        return values | {"variant": tuple(Rules.from_variant(v).variant for v in self.variant)}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        recipe = cls(**{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})  # type: ignore[arg-type]
        recipe.check()
        return recipe


@dataclass(frozen=True)
class Budget:
    """A run ends at whichever limit comes first."""

    steps: int | None
    minutes: float | None

    def check(self) -> None:
        if self.steps is not None:
            whole_number(self.steps, "--steps", 1, 10**12 - 1)
        if self.minutes is not None:
            require_positive(self.minutes, "--minutes")

    def or_minutes(self, minutes: float) -> "Budget":
        """This budget, or that many minutes if it sets no limit."""
        return Budget(None, minutes) if self.steps is None and self.minutes is None else self

    def fraction_used(self, steps: int, seconds: float) -> float:
        of_steps = steps / self.steps if self.steps else 0
        return max(of_steps, seconds / 60 / self.minutes if self.minutes else 0)


def require_positive(value: float, flag: str) -> None:
    if not 0 < value < math.inf:
        raise Red7Error(f"{flag} must be a number above 0, not {quote(value)}")
