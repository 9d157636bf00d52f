"""The game's settings."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from red7_env.engine import MAX_PLAYERS, STATE, States
from red7_env.errors import Red7Error, quote, true_or_false, whole_number

SWITCHES = ("draw", "scoring", "actions")
VARIANTS = {"basic": (), "advanced": ("draw", "scoring"), "full": SWITCHES}
MAX_TARGET = 1000
# Every share of a win (1, 1/2, 1/3 or 1/4) is a whole number of twelfths.
SHARE_PARTS = 12
_USUAL_TARGETS = {2: 40, 3: 35, 4: 30}


@dataclass(frozen=True)
class Rules:
    """The player count and the three switches. `target` replaces the usual winning score."""

    players: int = 2
    draw: bool = False
    scoring: bool = False
    actions: bool = False
    target: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", whole_number(self.players, "players", 2, MAX_PLAYERS))
        for switch in SWITCHES:
            object.__setattr__(self, switch, true_or_false(getattr(self, switch), switch))
        if self.target is not None:
            object.__setattr__(self, "target", whole_number(self.target, "target", 1, MAX_TARGET))

    @classmethod
    def from_variant(cls, variant: str, players: int = 2, target: int | None = None) -> Self:
        """Rules for `basic`, `advanced`, `full`, or switches joined like `draw+actions`."""
        name = variant.strip().lower() if isinstance(variant, str) else ""
        switches = VARIANTS.get(name, tuple(part.strip() for part in name.split("+")))
        if not set(switches) <= set(SWITCHES):
            raise Red7Error(
                f"unknown variant {quote(variant)}: choose basic, advanced or full, "
                "or join any of draw, scoring and actions with +"
            )
        return cls(
            players, "draw" in switches, "scoring" in switches, "actions" in switches, target
        )

    @property
    def variant(self) -> str:
        """The name that `from_variant` takes for these switches."""
        switches = tuple(switch for switch in SWITCHES if getattr(self, switch))
        named = (name for name, included in VARIANTS.items() if included == switches)
        return next(named, "+".join(switches))

    @property
    def points_to_win(self) -> int:
        return self.target or _USUAL_TARGETS[self.players]


def checked_rules(rules: object) -> Rules:
    if not isinstance(rules, Rules):
        raise Red7Error(f"rules must be a red7_env.Rules, not {quote(rules)}")
    return rules


@lru_cache(maxsize=256)
def blank_state(rules: Rules) -> bytes:
    """An engine state that carries these rules and no cards yet."""
    states = np.zeros(1, STATE)
    for field in ("players", *SWITCHES):
        states[field] = getattr(rules, field)
    states["target"] = rules.points_to_win
    return states.tobytes()


def blank_states(rules: Rules, size: int) -> States:
    return np.frombuffer(bytearray(blank_state(checked_rules(rules))) * size, STATE)


def payoff_of(share: Any, players: Any) -> Any:
    """The zero-sum payoff for a share of the win: of a number, or of an array of them."""
    return (players * share - 1) / (players - 1)


def win_shares(payoffs: NDArray[np.floating[Any]], players: Any) -> NDArray[np.float64]:
    """The inverse of `payoff_of`, and exact even from float32."""
    shares = (payoffs.astype(np.float64) * (players - 1) + 1) / players
    return np.asarray(np.rint(shares * SHARE_PARTS) / SHARE_PARTS)
