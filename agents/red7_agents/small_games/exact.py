"""Exact results on a small deck: one agent against another, or against its best response."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import NormalDist, fmean

import numpy as np

from red7_agents.agent import Agent
from red7_agents.players.contestant import Contestant
from red7_agents.result import CONFIDENCE, Result
from red7_agents.small_games.openings import Opening, chosen_openings, opening_size
from red7_agents.small_games.policies import VariedError, policies_of, reads_seat
from red7_agents.small_games.tree import Tree, build_tree
from red7_agents.small_games.values import Doubles, best_response, exploitability_of, share_of
from red7_env import Red7Error, Rules
from red7_env.engine import States
from red7_env.errors import quote, whole_number, within
from red7_env.files import PathLike

MAX_SAMPLES = 100_000
# A good agent loses nothing in most openings, so a few can show no spread where there is some.
_LEAST_SPREAD = 0.005

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Exploitability:
    """A best response's win share, as the mean over both seats, less a half."""

    gain: float
    low: float
    high: float
    """A 95% interval. Both equal `gain` if that is exact."""
    openings: int
    all_openings: int
    samples: int | None
    """How often the agent was asked in each information set; None if its policy is known."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """As in a `Result`."""

    def __float__(self) -> float:
        return self.gain

    @property
    def exact(self) -> bool:
        return self.openings == self.all_openings and self.samples is None

    @property
    def nash_conv(self) -> float:
        """OpenSpiel's measure: the sum over both seats, in payoffs from -1 to 1."""
        return 4 * self.gain

    def __str__(self) -> str:
        span = "" if self.exact else f" ({100 * self.low:.3f} to {100 * self.high:.3f})"
        return "; ".join([f"{100 * self.gain:.3f} points{span}", *self.notes])


def exploitability(
    agent: Agent | PathLike | Contestant,
    rules: Rules,
    *,
    openings: int | None = None,
    samples: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Exploitability:
    """How much a best response wins against this agent, or the one of this name, above a half.

    With `openings`, only that many are drawn, by `seed`. An agent that does not state its
    `probabilities` is asked twice in each set, or `samples` times once it is seen to vary.
    `progress` gets how many openings are done, and of how many.
    """
    chosen = chosen_openings(rules, openings, seed)
    if progress is not None and not callable(progress):
        raise Red7Error(f"progress must be a function of two numbers, not {quote(progress)}")
    side = agent if isinstance(agent, Contestant) else Contestant.of(agent, seed, 0)
    player = side.agent
    player.check_rules(rules)
    samples = whole_number(
        player.policy_samples if samples is None else samples, "samples", 1, MAX_SAMPLES
    )
    samples += samples % 2  # for two equal halves

    _check_requests(side, rules, len(chosen), asks=2 + samples)
    measure = partial(_gains, player, rules, chosen, progress)
    with within(f"agent {side.name}"):
        try:
            result = _summary(measure(None), rules, None)
        except VariedError:
            result = _summary(measure(samples), rules, samples)
    return replace(result, notes=side.notes)


def exact_result(side: Contestant, rival: Contestant, rules: Rules) -> Result:
    """The share that `side` wins over every deal, from both seats."""
    openings, shares = chosen_openings(rules, None, seed=0), []
    for each in (side, rival):
        each.agent.check_rules(rules)
        _check_requests(each, rules, len(openings), asks=2)
    seats = range(2 if reads_seat(side.agent) or reads_seat(rival.agent) else 1)
    for opening in openings:
        tree = build_tree(opening)
        for view in (opening.view(rules, seat) for seat in seats):
            own, others = (_known_policy(each, tree, view, rules) for each in (side, rival))
            shares += [share_of(tree, player, own, others) for player in range(2)]
    share, deals = fmean(shares), sum(opening.deals for opening in openings) * 2
    return Result(share, share, share, 2 * deals, deals, 0.5, side.notes + rival.notes)


def _check_requests(side: Contestant, rules: Rules, openings: int, asks: int) -> None:
    """At worst it is asked that often in each information set, in each of the two seatings."""
    side.check_requests(2 * asks * openings * opening_size(rules), "an exact result")


def _known_policy(side: Contestant, tree: Tree, opening: States, rules: Rules) -> Doubles:
    with within(f"agent {side.name}"):
        try:
            return np.asarray(policies_of(side.agent, None, tree, opening, rules)[0])
        except VariedError:
            raise Red7Error(
                "it varies and does not state its probabilities, so it has no exact share"
            ) from None


def _gains(
    agent: Agent,
    rules: Rules,
    openings: list[Opening],
    progress: Progress | None,
    samples: int | None,
) -> Doubles:
    """Shape (openings, 3): `_gain` in each."""
    gains = np.empty((len(openings), 3))
    for done, opening in enumerate(openings):
        if progress:
            progress(done, len(openings))
        tree = build_tree(opening)
        views = (opening.view(rules, seat) for seat in range(2 if reads_seat(agent) else 1))
        seatings = (policies_of(agent, samples, tree, view, rules) for view in views)
        gains[done] = np.mean([_gain(tree, policies) for policies in seatings], 0)
    if progress:
        progress(len(openings), len(openings))
    return gains


def _gain(tree: Tree, policies: Doubles) -> tuple[float, float, float]:
    """The gain, an estimate that errs low, and the error that the samples' luck may have made."""
    gain = exploitability_of(tree, policies.mean(0))
    if len(policies) == 1:
        return gain, gain, 0.0
    # That response also profits from the luck of the samples. One that is made for one half and
    # meets the other cannot.
    first, second = (
        fmean(share_of(tree, p, best_response(tree, p, studied)[1], met) - 0.5 for p in range(2))
        for studied, met in (policies, policies[::-1])
    )
    return gain, (first + second) / 2, (first - second) / 2


def _summary(gains: Doubles, rules: Rules, samples: int | None) -> Exploitability:
    count, every = len(gains), math.comb(rules.card_count, 2)
    (gain, least), luck = gains[:, :2].mean(0), np.square(gains[:, 2]).mean()
    spread = np.maximum(gains[:, :2].std(0, ddof=1), _LEAST_SPREAD)
    # Openings are drawn without replacement. This is Student's t to within 2%.
    t = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) + 2.4 / (count - 2)
    above, below = t * np.sqrt((spread**2 * (1 - count / every) + luck) / count)
    values = np.clip([gain, min(least - below, gain), gain + above], 0, 0.5).tolist()
    return Exploitability(values[0], values[1], values[2], count, every, samples)
