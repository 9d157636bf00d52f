"""What a run learns and how. These settings are fixed for the life of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from red7_agents.models.building import MAX_LAYERS
from red7_agents.models.network import DEFAULT_WIDTHS
from red7_agents.solving.openings import chosen_openings
from red7_env import Red7Error, Rules
from red7_env.engine import MAX_LEGAL
from red7_env.errors import quote, real_number, whole_number, within
from red7_env.notation.cards import plain

MAX_SETTINGS = 64
DEFAULT_ALGORITHM = "vine-ppo"

_SEVERAL = ("players", "variant", "widths")


@dataclass(kw_only=True)
class Recipe:
    players: tuple[int, ...] = (2,)
    """2, 3 or 4. Give several to train one network for all of them."""
    variant: tuple[str, ...] = ("basic",)
    """basic, advanced, full, tiny or mini; or sizes and switches joined like 5x4x3+draw. Give
    several to train on each with each player count."""
    seed: int = 0
    """Fixes the first weights, the deals and the exploration."""
    algorithm: str = DEFAULT_ALGORITHM
    """vine-ppo, ppo, or your own as package.module:Class. It may have other defaults."""
    model: str | None = None
    """Your own torch module, as package.module:Class."""
    init: str | None = None
    """Start from the weights of pretrained, a checkpoint or a run folder, from any setting."""
    widths: tuple[int, ...] = DEFAULT_WIDTHS
    """The sizes of the built-in network's hidden layers. --init brings its own."""
    games: int = 2048
    """The games that each worker keeps going."""
    judged_moves: int = 3
    """vine-ppo: how many moves of each position are played out, all on the same deal."""
    horizon: int = 2
    """vine-ppo: a playout stops at the mover's turn this far ahead, and takes the network's
    estimates. 0 plays to the end of the round."""
    rollout_steps: int = 16
    """ppo: the steps in each game between two updates."""
    kl: float = 0.05
    """ppo: the penalty on the KL divergence from the policy that played."""
    epochs: int = 3
    """Passes over each update's positions."""
    minibatches: int = 4
    """Gradient steps in each pass."""
    learning_rate: float = 0.01
    """Muon's rate for the hidden layers at the start. It falls as one over the root of time."""
    entropy: float = 0.025
    """The entropy bonus."""
    eval_games: int = 2000
    """Games against each baseline for a point of the learning curve; a quarter as many matches."""
    eval_openings: int | None = None
    """On a small deck, the openings in which a point's exploitability is measured; 0 for none.
    The default is as many as take about a second, and all of mini for the run's last point."""

    def check(self) -> None:
        """Refuse a bad value, and give each good one its usual type and spelling."""
        for name in _SEVERAL:
            value = getattr(self, name)
            several = isinstance(value, list | tuple | range) or getattr(value, "ndim", False)
            setattr(self, name, tuple(value) if several else (value,))
        if not 1 <= len(self.players) * len(self.variant) <= MAX_SETTINGS:
            raise Red7Error(f"--players and --variant must make 1 to {MAX_SETTINGS} settings")
        self.players = tuple(Rules(count).players for count in self.players)
        self.variant = tuple(Rules.from_variant(name).variant for name in self.variant)
        self.seed = whole_number(self.seed, "seed", 0, 2**64 - 1)
        whole_number(len(self.widths), "the number of --widths", 1, MAX_LAYERS)
        self.widths = tuple(whole_number(width, "--widths", 1, 4096) for width in self.widths)
        limits = {
            "games": (len(self.settings()), 100_000),
            "judged_moves": (2, MAX_LEGAL),
            "horizon": (0, 100),
            "rollout_steps": (1, 1000),
            "epochs": (1, 100),
            "minibatches": (1, 1000),
            "eval_games": (1, 1_000_000),
        }
        for name, (low, high) in limits.items():
            setattr(self, name, whole_number(getattr(self, name), flag(name), low, high))
        if self.eval_openings is not None:
            self.eval_openings = whole_number(self.eval_openings, "--eval-openings", 0, 10**9)
        for rules in self.settings() if self.eval_openings else ():
            with within("--eval-openings"):
                chosen_openings(rules, self.eval_openings, seed=0)
        for name in ("learning_rate", "entropy", "kl"):
            value = real_number(getattr(self, name), flag(name), name != "learning_rate")
            setattr(self, name, value)
        for name in ("algorithm", "model", "init"):
            value = getattr(self, name)
            if not isinstance(value, str) and (value is not None or name == "algorithm"):
                raise Red7Error(f"{flag(name)} must be a name, not {quote(value)}")
        self.algorithm = self.algorithm.strip() if ":" in self.algorithm else plain(self.algorithm)

    def settings(self) -> list[Rules]:
        return [Rules.from_variant(name, count) for count in self.players for name in self.variant]

    def to_json(self) -> dict[str, Any]:
        """The recipe's own fields."""
        return {field.name: getattr(self, field.name) for field in fields(Recipe)}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """A field that is left out takes its default, which is what older runs used."""
        for name in values.keys() - {field.name for field in fields(Recipe)}:
            raise Red7Error(f"{quote(name)} is not a setting")
        recipe = cls(**values)
        recipe.check()
        return recipe


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
