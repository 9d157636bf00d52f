"""Ranks a player's moves, from that player's view alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

from red7_agents.agent import Agent
from red7_agents.play.onlooker import wins_for_certain
from red7_agents.registry import load
from red7_env import Red7Error, View
from red7_env.engine import FOLD

HINT_LENGTH = 3


class Advice(NamedTuple):
    action: int
    chance: float  # of winning the game, which is the match under scoring

    @property
    def percent(self) -> int:
        return round(100 * self.chance)


@cache
def _pretrained() -> Any:
    return load("pretrained", seed=0)


def pretrained_chances(view: View) -> Mapping[int, float]:
    chances: Mapping[int, float] = _pretrained().win_chances(view)
    return chances


class Coach:
    """`win_chances` gives a chance for each legal action, with the preferred action first."""

    def __init__(
        self,
        win_chances: Callable[[View], Mapping[int, float]] = pretrained_chances,
        pick: Callable[[View], int] | None = None,
    ) -> None:
        self._win_chances = win_chances
        self._pick = pick

    @classmethod
    def of(cls, agent: Agent) -> Self:
        """Its own move comes first. The chances are its own, or else those of `pretrained`."""
        chances = getattr(agent, "win_chances", None)
        in_order = False
        return cls(chances or pretrained_chances, None if in_order else agent.act)

    def rank(self, view: View) -> list[Advice]:
        """Every legal move: the preferred one, then the others by falling chance.

        Preferences and chances are separate outputs of the network, and they can disagree on
        close moves. A move with a higher estimate than the preferred one is ranked level with it.
        A move that leaves no rival a reply, and so wins the game, comes before both.
        """
        chances = dict(self._win_chances(view))
        if FOLD in chances and not view.rules.scoring:
            del chances[FOLD]  # folding loses for certain, so it goes last
            chances[FOLD] = 0.0
        certain = [a for a in view.legal_actions() if a != FOLD and wins_for_certain(view, a)]
        chances |= dict.fromkeys(certain, 1.0)
        best, *others = sorted(chances, key=lambda action: action not in certain)
        others.sort(key=lambda action: -chances[action])
        ranking = [Advice(move, min(chances[move], chances[best])) for move in (best, *others)]
        if (pick := self._pick(view) if self._pick else best) not in chances:
            raise Red7Error(f"the agent chose {pick}, which is not legal")
        return sorted(ranking, key=lambda advice: advice.action != pick)


def shortlist(ranking: Sequence[Advice]) -> list[Advice]:
    """The best few moves. A fold that loses the game is no advice, unless it is the pick."""
    best, *others = ranking
    return [best, *(advice for advice in others if advice != (FOLD, 0))][:HINT_LENGTH]
