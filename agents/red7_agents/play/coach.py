"""Ranks a player's moves, from that player's view alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol, cast

from red7_agents.registry import load
from red7_env import View
from red7_env.engine import FOLD

HINT_LENGTH = 3


class Advice(NamedTuple):
    action: int
    chance: float  # of winning the game, which is the match under scoring

    @property
    def percent(self) -> int:
        return round(100 * self.chance)


class _Judge(Protocol):
    def win_chances(self, view: View) -> Mapping[int, float]: ...


@cache
def _pretrained() -> _Judge:
    return cast(_Judge, load("pretrained", seed=0))


def pretrained_chances(view: View) -> Mapping[int, float]:
    return _pretrained().win_chances(view)


class Coach:
    """`win_chances` gives a chance for each legal action, with the preferred action first."""

    def __init__(
        self, win_chances: Callable[[View], Mapping[int, float]] = pretrained_chances
    ) -> None:
        self._win_chances = win_chances

    def rank(self, view: View) -> list[Advice]:
        """Every legal move: the preferred one, then the others by falling chance.

        Preferences and chances are separate outputs of the network, and they can disagree on
        close moves. A move with a higher estimate than the preferred one is ranked level with it.
        """
        chances = dict(self._win_chances(view))
        if FOLD in chances and not view.rules.scoring:
            del chances[FOLD]  # folding loses for certain, so it goes last
            chances[FOLD] = 0.0
        best, *others = chances
        others.sort(key=lambda action: -chances[action])
        return [Advice(action, min(chances[action], chances[best])) for action in (best, *others)]


def shortlist(ranking: Sequence[Advice]) -> list[Advice]:
    """The best few moves. A fold that loses the game is no advice, unless it is the pick."""
    best, *others = ranking
    return [best, *(advice for advice in others if advice != (FOLD, 0))][:HINT_LENGTH]
