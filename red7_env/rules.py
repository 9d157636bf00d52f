"""The game's settings."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from red7_env.engine import (
    COLOURS,
    HAND_SIZE,
    MAX_PLAYERS,
    MAX_TARGET,
    NUMBERS,
    STATE,
    States,
    absent_cards,
)
from red7_env.errors import Red7Error, quote, true_or_false, whole_number

SWITCHES = ("draw", "scoring", "actions")
VARIANTS = {"basic": (), "advanced": ("draw", "scoring"), "full": SWITCHES}
FULL_SIZES = {"colours": COLOURS, "numbers": NUMBERS, "hand_size": HAND_SIZE}
SMALL_DECKS = {"tiny": (3, 3, 2), "mini": (4, 3, 3)}
# Every share of a win (1, 1/2, 1/3 or 1/4) is a whole number of twelfths.
SHARE_PARTS = 12
_USUAL_TARGETS = {2: 40, 3: 35, 4: 30}
_WRITTEN_SIZES = re.compile(r"([0-9]{1,9}) *x *([0-9]{1,9}) *x *([0-9]{1,9})")


@dataclass(frozen=True)
class Rules:
    """The player count, the three switches and the sizes.

    `target` replaces the usual winning score. The deck has the first `colours` colours from red,
    with the numbers from 1 to `numbers`.
    """

    players: int = 2
    draw: bool = False
    scoring: bool = False
    actions: bool = False
    target: int | None = None
    colours: int = COLOURS
    numbers: int = NUMBERS
    hand_size: int = HAND_SIZE

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", whole_number(self.players, "players", 2, MAX_PLAYERS))
        for switch in SWITCHES:
            object.__setattr__(self, switch, true_or_false(getattr(self, switch), switch))
        if self.target is not None:
            object.__setattr__(self, "target", whole_number(self.target, "target", 1, MAX_TARGET))
        for size, most in FULL_SIZES.items():
            object.__setattr__(self, size, whole_number(getattr(self, size), size, 1, most))
        if self.cards_dealt > self.card_count:
            raise Red7Error(
                f"{self.players} players with a hand of {self.hand_size} and a palette card need "
                f"{self.cards_dealt} cards, but a deck of {self.colours} x {self.numbers} "
                f"(colours x numbers) has {self.card_count}"
            )

    @classmethod
    def from_variant(
        cls,
        variant: str,
        players: int = 2,
        target: int | None = None,
        *,
        colours: int | None = None,
        numbers: int | None = None,
        hand_size: int | None = None,
    ) -> Self:
        """Rules for `basic`, `advanced`, `full`, `tiny`, `mini`, or parts joined by `+`.

        A part is one of those, a switch, or sizes like `5x4x3`. Keywords replace those sizes.
        """
        settings = _settings_in(variant)
        given = zip(FULL_SIZES, (colours, numbers, hand_size), strict=True)
        settings |= {name: size for name, size in given if size is not None}
        return cls(players, target=target, **settings)

    @property
    def switches(self) -> tuple[str, ...]:
        """The names of those that are on."""
        return tuple(switch for switch in SWITCHES if getattr(self, switch))

    @property
    def variant(self) -> str:
        """The name that `from_variant` takes for these switches and sizes."""
        name = _name_of(self.switches, VARIANTS, "+")
        sizes = (self.colours, self.numbers, self.hand_size)
        if sizes == tuple(FULL_SIZES.values()):
            return name
        deck = _name_of(sizes, SMALL_DECKS, "x")
        return f"{deck}+{name}" if self.switches else deck

    @property
    def points_to_win(self) -> int:
        return self.target or _USUAL_TARGETS[self.players]

    @property
    def card_count(self) -> int:
        """How many cards the game has."""
        return self.colours * self.numbers

    @property
    def cards_dealt(self) -> int:
        """How many cards a deal needs."""
        return (self.hand_size + 1) * self.players


def _settings_in(variant: object) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for part in map(str.strip, variant.lower().split("+")) if isinstance(variant, str) else [""]:
        written = _WRITTEN_SIZES.fullmatch(part)
        if sizes := tuple(map(int, written.groups())) if written else SMALL_DECKS.get(part):
            if "colours" in settings:
                raise Red7Error(f"the variant {quote(variant)} names two decks")
            settings |= zip(FULL_SIZES, sizes, strict=True)
        elif part in VARIANTS or part in SWITCHES:
            settings |= dict.fromkeys(VARIANTS.get(part, [part]), True)
        else:
            raise Red7Error(
                f"unknown variant {quote(variant)}: choose basic, advanced or full, a small deck "
                "(tiny, mini, or colours x numbers x hand like 5x4x3), "
                "or join any of those and draw, scoring and actions with +"
            )
    return settings


def _name_of(parts: tuple[object, ...], names: dict[str, Any], joint: str) -> str:
    named = (name for name, meaning in names.items() if meaning == parts)
    return next(named, joint.join(map(str, parts)))


def checked_rules(rules: object) -> Rules:
    if not isinstance(rules, Rules):
        raise Red7Error(f"rules must be a red7_env.Rules, not {quote(rules)}")
    return rules


@lru_cache(maxsize=256)
def blank_state(rules: Rules) -> bytes:
    """An engine state that carries these rules and no cards yet."""
    states = np.zeros(1, STATE)
    for field in ("players", *SWITCHES, *FULL_SIZES):
        states[field] = getattr(rules, field)
    states["target"] = rules.points_to_win
    return states.tobytes()


def blank_states(rules: Rules, size: int) -> States:
    return np.frombuffer(bytearray(blank_state(checked_rules(rules))) * size, STATE)


def left_out(rules: Rules) -> int:
    """The set of cards that this deck lacks."""
    return absent_cards(rules.colours, rules.numbers)


def payoff_of(share: Any, players: Any) -> Any:
    """The zero-sum payoff for a share of the win: of a number, or of an array of them."""
    return (players * share - 1) / (players - 1)


def win_shares(payoffs: NDArray[np.floating[Any]], players: Any) -> NDArray[np.float64]:
    """The inverse of `payoff_of`, and exact even from float32."""
    shares = (payoffs.astype(np.float64) * (players - 1) + 1) / players
    return np.asarray(np.rint(shares * SHARE_PARTS) / SHARE_PARTS)


def is_basic_duel(rules: Rules) -> bool:
    return rules.players == 2 and not rules.switches
