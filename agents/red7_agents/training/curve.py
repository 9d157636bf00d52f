"""The points of the learning curve: when they are due, and how they are measured."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

from red7_agents.agent import Agent
from red7_agents.evaluation.arena import evaluate
from red7_agents.evaluation.curves import INTERVAL, win_shares
from red7_agents.players.network import NetworkAgent, for_rollouts
from red7_agents.small_games.exact import exploitability
from red7_agents.small_games.openings import MIN_OPENINGS, opening_size
from red7_agents.training.config import RunConfig
from red7_agents.training.league import checked_agent, entries_of, identity_of
from red7_agents.training.trainer import Progress, Row, Trainer
from red7_env import Red7Error, Rules
from red7_env.engine import CARDS
from red7_env.errors import within
from red7_env.rules import is_basic_duel

_BASELINES, _STRONG = ("greedy", "random"), "pretrained-v1"
_AGAINST_START = "win_share_start"
# Games against the strong default opponent get this many moves for each step of training.
_MOVES_PER_STEP = 0.2
_SHORTEST_GAP, _LONGEST_GAP = 4, 256
_ROUNDS_IN_A_MATCH = 4
# Every point plays these deals, which makes the curve smooth. They are not `red7 eval`'s default.
_SEED = 7_777_777
# In information sets: a network takes about a second for three million.
_SIZE_OF_A_POINT, _SIZE_OF_THE_LAST_POINT = 2_000_000, 20_000_000
_LARGEST_OPENING = 2_000_000


class Curve:
    def __init__(self, config: RunConfig, given: Any, model: Any) -> None:
        """`given` are the `eval_opponents`, which may be agents, or hold the run's `model`."""
        self._config, self._rule_sets = config, config.rule_sets()
        on_full_deck = all(rules.card_count == CARDS for rules in self._rule_sets)
        names = config.eval_opponents or [*_BASELINES, *[_STRONG] * on_full_deck]
        entries = entries_of(given or names, "--eval-opponents")
        if len(entries) != len(names) or any(weight != 1 for _, weight in entries):
            raise Red7Error("--eval-opponents takes no weights, and one agent for each curve")
        self._opponents: dict[str, Agent] = {}
        self.identities: dict[str, str] = {}
        taken = {_AGAINST_START + end for end in INTERVAL if config.plays_start}
        for name, (source, _) in zip(names, entries, strict=True):
            column = f"win_share_{name.strip('<>').lower()}"
            if any(column + end in taken for end in INTERVAL):
                column += f"#{len(self._opponents) + 1}"
            taken |= {column + end for end in INTERVAL}
            with within("--eval-opponents"):
                agent = checked_agent(source, self._rule_sets, model)
            self._opponents[column] = for_rollouts(agent)
            self.identities[column] = identity_of(source, agent, self._rule_sets)

    def is_due(self, progress: Progress, steps_before: int) -> bool:
        if (spacing := self._config.eval_steps) and progress.updates:
            return progress.steps // spacing > steps_before // spacing
        return progress.updates % self._gap(progress.updates) == 0

    def measure(self, trainer: Trainer, metrics: Row, is_last: bool) -> Row:
        """Play the curve's opponents. With several settings, the win shares are means over them."""
        progress, opponents = trainer.progress, self._opponents
        temperature = self._config.eval_temperature
        agent = NetworkAgent(trainer.algorithm.policy, temperature, _SEED + 1)
        quick = agent.quickened()
        row: Row = {"steps": progress.steps, "seconds": progress.total_seconds}
        fair_share = fmean(1 / rules.players for rules in self._rule_sets)
        if trainer.start and progress.updates:
            start = NetworkAgent(trainer.start, temperature).quickened()
            opponents = opponents | {_AGAINST_START: start}
        for column, opponent in opponents.items():
            games = partial(self._games, progress, column)
            results = [
                evaluate(quick, opponent.with_seed(_SEED), rules, games(rules), _SEED)
                for rules in self._rule_sets
            ]
            row[column] = share = fmean(result.share for result in results)
            below = math.hypot(*(result.share - result.low for result in results)) / len(results)
            above = math.hypot(*(result.high - result.share for result in results)) / len(results)
            row |= {f"{column}_low": share - below, f"{column}_high": share + above}
        if trainer.start and not progress.updates:
            row |= {_AGAINST_START + end: fair_share for end in INTERVAL}
        row |= {"fair_share": fair_share, "eval_temperature": temperature}
        # In full precision, as it will be loaded: rounding would break close ties another way.
        row |= self._exploitability(agent, is_last)
        timings = {"steps_per_second": progress.steps / progress.total_seconds}
        timings |= {f"seconds_{phase}": spent for phase, spent in progress.seconds.items()}
        return joined(row | timings, metrics)

    def _gap(self, updates: int) -> int:
        """A few points for each doubling of the run, so that they stay a small part of it."""
        has_matches = any(rules.scoring for rules in self._rule_sets)
        per_doubling = 2 if has_matches or self._openings(is_last=False) else 4
        gap = (1 << updates.bit_length()) // (2 * per_doubling)
        return min(max(gap, _SHORTEST_GAP), _LONGEST_GAP)

    def _games(self, progress: Progress, column: str, rules: Rules) -> int:
        """The ration is in steps and not in seconds, so that a resumed run has the same curve."""
        rounds = _ROUNDS_IN_A_MATCH if rules.scoring else 1
        games = self._config.eval_games // rounds
        if self._config.eval_opponents is None and column.endswith(_STRONG):
            share_of_run = min(self._gap(progress.updates) / max(progress.updates, 1), 1)
            if self._config.eval_steps:
                share_of_run = min(self._config.eval_steps / max(progress.steps, 1), 1)
            moves = 4 * rules.players * (1 + rules.draw) * (1 + rules.actions) * rounds
            games = min(games, int(progress.steps * share_of_run * _MOVES_PER_STEP / moves))
        return max(games // len(self._rule_sets), 1)

    def _exploitability(self, agent: Agent, is_last: bool) -> Row:
        """The mean over the settings that are small enough, if there are any."""
        results = [
            exploitability(agent, rules, openings=count, seed=_SEED)
            for rules, count in self._openings(is_last).items()
        ]
        return {
            f"exploitability{end}": fmean(getattr(result, field) for result in results)
            for end, field in zip(INTERVAL, ("gain", "low", "high"), strict=True)
            if results
        }

    def _openings(self, is_last: bool) -> dict[Rules, int]:
        given = self._config.eval_openings
        counts = {
            r: _usual_openings(r, is_last) if given is None else given for r in self._rule_sets
        }
        return {rules: count for rules, count in counts.items() if count}


def joined(point: Row, metrics: Row) -> Row:
    """Plots ignore letter case, so names must differ in more."""
    taken = {name.lower() for name in point}
    for name in (n for n in metrics if n.lower() in taken and point.get(n) != metrics[n]):
        raise Red7Error(f"the curve has its own {name!r}: give your metric another name")
    return point | metrics | point


def is_best(row: Row, earlier_rows: Sequence[Row]) -> bool:
    """Unless it is clearly worse than an earlier one. The highest share is often just luck.

    The weights of --init get the benefit of the doubt: they are replaced only by some that won.
    """
    if earlier_rows and _AGAINST_START in row and row[_AGAINST_START] <= row["fair_share"]:
        return False
    return all(
        row.get(f"{name}_high", 1) >= earlier.get(f"{name}_low", earlier.get(name, 0))
        for name in win_shares(row)
        for earlier in earlier_rows
    )


def _usual_openings(rules: Rules, is_last: bool) -> int:
    if not is_basic_duel(rules) or opening_size(rules) > _LARGEST_OPENING:
        return 0
    size = _SIZE_OF_THE_LAST_POINT if is_last else _SIZE_OF_A_POINT
    return max(round(size / opening_size(rules)), MIN_OPENINGS)
