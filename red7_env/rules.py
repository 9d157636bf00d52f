"""The game's settings, and who is winning under a rule."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from red7_env.cards import card_ids, card_names, card_set, colour_id
from red7_env.engine.standing import matching_group, standings
from red7_env.engine.state import MAX_PLAYERS, STATE, States
from red7_env.errors import Red7Error, quote, whole_number

SWITCHES = ("draw", "scoring", "actions")
VARIANTS = {"basic": (), "advanced": ("draw", "scoring"), "full": SWITCHES}
MAX_TARGET = 1000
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
            value = getattr(self, switch)
            if value not in (False, True):
                raise Red7Error(f"{switch} must be True or False, not {quote(value)}")
            object.__setattr__(self, switch, bool(value))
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


def blank_states(rules: Rules, size: int) -> States:
    """Engine states that carry these rules and no cards yet."""
    rules = checked_rules(rules)
    states = np.zeros(size, STATE)
    for field in ("players", *SWITCHES):
        states[field] = getattr(rules, field)
    states["target"] = rules.points_to_win
    return states


def matching(palette: Iterable[str], rule: str) -> list[str]:
    """The palette's best matching group under a rule, highest card first."""
    return card_names(matching_group(card_set(card_ids(palette)), colour_id(rule)))


def leader(palettes: Iterable[Iterable[str]], rule: str) -> int | None:
    """The index of the winning palette, or None if no palette has a matching card."""
    colour = colour_id(rule)
    if not isinstance(palettes, Iterable):
        raise Red7Error(f"expected a list of palettes, not {quote(palettes)}")
    cards = [card_ids(palette) for palette in palettes]
    card_set(chain.from_iterable(cards))  # refuses a card that is in two palettes
    ranks = [standings(card_set(palette))[colour] for palette in cards]
    return ranks.index(max(ranks)) if any(ranks) else None
