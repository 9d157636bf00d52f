"""Ranks and judges a player's moves, from that player's view alone."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple, Self, cast

import numpy as np

from red7_agents.agent import Agent
from red7_agents.features.equity import UNSETTLED, share_after_fold
from red7_agents.play.deduction import wins_for_certain
from red7_agents.registry import load
from red7_agents.small_games.action_values import action_values
from red7_agents.small_games.nash import NashAgent
from red7_env import Red7Error, Rules, View
from red7_env.engine import FOLD

if TYPE_CHECKING:
    from red7_agents.players.search import SearchAgent

DEFAULT_COACH = "expert"
HINT_LENGTH = 3
# A smaller loss, in percentage points, is not worth a mark.
COSTLY = 5
# With three or four players a lead in points is less safe than `features/equity.py` has it.
# `benchmarks/calibration.py` fits this.
SHRINKAGE = 0.45

# Two moves are rolled out in stages, until their gap is surely small, or is known well.
_STAGES, _DEALS_PER_STAGE = 12, 64
_CONFIDENCE = 2.0  # standard errors
_SMALL_ERROR = 0.0125
# Of a search's default rollouts, so that the slowest hint takes under half a second.
_EFFORT = 0.5
_KEPT_POSITIONS = 10_000


class Advice(NamedTuple):
    action: int
    chance: float  # of winning the game, which is the match under scoring

    @property
    def percent(self) -> int:
        return round(100 * self.chance)


class Coach:
    """A position always gets the same answer, which is remembered. Any thread may ask.

    `win_chances` gives a chance for each legal action, with the preferred action first. By default
    they are exact where the game is solved, and else those of the `search`. Its rollouts also
    judge a move; given chances without a search are taken as exact.
    """

    def __init__(
        self,
        win_chances: Callable[[View], Mapping[int, float]] | None = None,
        pick: Callable[[View], int] | None = None,
        search: "SearchAgent | None" = None,
    ) -> None:
        self._win_chances, self._pick = win_chances, pick
        self._search = search or (None if win_chances else _default_search())
        self._lock = threading.Lock()  # a user's agent need not bear two threads
        self._ranking = lru_cache(_KEPT_POSITIONS)(self._new_ranking)
        self._cost = lru_cache(_KEPT_POSITIONS)(self._new_cost)

    @classmethod
    def of(cls, agent: Agent) -> Self:
        """Its own move comes first. What it lacks, chances or a network, is the default coach's."""
        from red7_agents.players.network import NetworkAgent
        from red7_agents.players.search import SearchAgent

        if type(agent) is SearchAgent:
            return cls(search=agent)
        search = SearchAgent(agent) if isinstance(agent, NetworkAgent) else _default_search()
        chances = getattr(agent, "win_chances", None)
        return cls(chances, lambda view: agent.with_seed(0).act(view), search)

    def is_exact(self, rules: Rules) -> bool:
        """Whether its chances are those of `action_values`."""
        return not self._win_chances and _is_solved(rules)

    def rank(self, view: View) -> list[Advice]:
        """Every legal move: the preferred one, then the others by falling chance.

        Preferences and chances are separate outputs of the network, and they can disagree on
        close moves. A move with a higher estimate than the preferred one is ranked level with it.
        A move that leaves no rival a reply, and so wins the game, comes before both.
        """
        with self._lock:
            return [*self._ranking(view)]

    def judge(self, view: View, action: int) -> tuple[Advice, bool]:
        """This move's chance beside the pick's, and whether it is surely a mistake."""
        ranking = self.rank(view)
        best, played = ranking[0], Advice(action, dict(ranking)[action])
        separated = True
        if self._search and action != best.action and not self.is_exact(view.rules):
            with self._lock:
                cost, error = self._cost(view, best.action, action)
            separated = cost > _CONFIDENCE * error and round(100 * cost) >= COSTLY
            if not _is_settled(view, action):
                played = Advice(action, min(max(best.chance - cost, 0), best.chance))
        return played, separated and best.percent - played.percent >= COSTLY

    def _chances(self, view: View) -> dict[int, float]:
        if self.is_exact(view.rules):
            return dict(sorted(action_values(view).items(), key=lambda pair: -pair[1]))
        chances = (self._win_chances or self._seeded_search(0).win_chances)(view)
        if not self._search:
            return dict(chances)
        return {
            action: chance if _is_settled(view, action) else calibrated(chance, view.rules)
            for action, chance in chances.items()
        }

    def _new_ranking(self, view: View) -> list[Advice]:
        chances = self._chances(view)
        first = next(iter(chances))
        if (pick := self._pick(view) if self._pick else first) not in chances:
            raise Red7Error(f"the agent chose {pick}, which is not legal")
        if FOLD in chances and not view.rules.scoring:
            del chances[FOLD]  # folding loses for certain, so it goes last
            chances[FOLD] = 0.0
        certain = [a for a in view.legal_actions() if a != FOLD and wins_for_certain(view, a)]
        chances |= dict.fromkeys(certain, 1.0)
        best, *others = sorted(chances, key=lambda action: action not in certain)
        others.sort(key=lambda action: -chances[action])
        ranking = [Advice(move, min(chances[move], chances[best])) for move in (best, *others)]
        return ranking if pick == first else sorted(ranking, key=lambda each: each.action != pick)

    def _new_cost(self, view: View, pick: int, action: int) -> tuple[float, float]:
        """How far the action trails the pick by the round's end, and the standard error of that."""
        # Other deals than those that chose the pick, which flatter it.
        search, stages = self._seeded_search(1), []
        for _ in range(_STAGES):
            stages.append(search.roll_out(view, np.array([pick, action]), _DEALS_PER_STAGE))
            shares, weights = map(np.concatenate, zip(*stages, strict=True))
            weights, gaps = weights / weights.sum(), shares[:, 0] - shares[:, 1]
            error = float(np.linalg.norm(weights * (gaps - weights @ gaps)))
            better, worse = (calibrated(float(mean), view.rules) for mean in weights @ shares)
            if error < _SMALL_ERROR or better - worse + _CONFIDENCE * error < COSTLY / 100:
                break
        return better - worse, error

    def _seeded_search(self, seed: int) -> "SearchAgent":
        assert self._search
        twin = self._search.with_seed(seed)
        twin.effort = _EFFORT
        return twin


def calibrated(chance: float, rules: Rules, shrinkage: float = SHRINKAGE) -> float:
    """Drawn towards the fair share, and least where the match is nearly decided."""
    if not rules.scoring or rules.players == 2:
        return chance
    return chance - shrinkage * chance * (1 - chance) * (chance - 1 / rules.players)


def shortlist(ranking: Sequence[Advice]) -> list[Advice]:
    """The best few moves. A fold that loses the game is no advice, unless it is the pick."""
    best, *others = ranking
    return [best, *(advice for advice in others if advice != (FOLD, 0))][:HINT_LENGTH]


@cache
def _default_search() -> "SearchAgent":
    return cast("SearchAgent", load(DEFAULT_COACH))


def _is_solved(rules: Rules) -> bool:
    try:
        NashAgent().check_rules(rules)
    except Red7Error:
        return False
    return True


def _is_settled(view: View, action: int) -> bool:
    return action == FOLD and share_after_fold(view.engine_views()[-1]) != UNSETTLED
