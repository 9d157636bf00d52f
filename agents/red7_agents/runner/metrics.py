"""The points of the learning curve: when they are due, and how they are measured."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from red7_agents.agent import Agent
from red7_agents.evaluation.arena import evaluate
from red7_agents.evaluation.curves import INTERVAL, win_shares
from red7_agents.evaluation.exact import exploitability
from red7_agents.players.network import NetworkAgent, for_rollouts
from red7_agents.runner.config import RunConfig
from red7_agents.runner.league import checked_agent, entries_of, written
from red7_agents.runner.trainer import Row, Trainer
from red7_agents.solving.openings import MIN_OPENINGS, is_basic_duel, opening_size
from red7_env import Red7Error, Rules
from red7_env.engine import CARDS
from red7_env.errors import within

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


def updates_between_points(updates: int, config: RunConfig) -> int:
    """A few points for each doubling of the run, so that evaluation stays a small part of it."""
    has_matches = any(rules.scoring for rules in config.settings())
    per_doubling = 2 if has_matches or _openings_by_setting(config, is_last=False) else 4
    return min(max((1 << updates.bit_length()) // (2 * per_doubling), _SHORTEST_GAP), _LONGEST_GAP)


def curve_opponents(given: Any, config: RunConfig, model: Any) -> dict[str, Agent]:
    """By the names of their columns."""
    on_full_deck = all(rules.card_count == CARDS for rules in config.settings())
    given = given or config.eval_opponents or [*_BASELINES, *[_STRONG] * on_full_deck]
    agents: dict[str, Agent] = {}
    taken = {_AGAINST_START + end for end in INTERVAL if config.plays_start}
    for source, weight in entries_of(given, "--eval-opponents"):
        if weight != 1:
            raise Red7Error("--eval-opponents takes no weights: each gets a curve of its own")
        name = f"win_share_{written(source).strip('<>').lower()}"
        with within("--eval-opponents"):
            agent = for_rollouts(checked_agent(source, config.settings(), model))
        if any(name + end in taken for end in INTERVAL):
            name += f"#{len(agents) + 1}"
        agents[name] = agent
        taken |= {name + end for end in INTERVAL}
    return agents


def measure(trainer: Trainer, opponents: dict[str, Agent], metrics: Row, is_last: bool) -> Row:
    """Play the curve's opponents. With several settings, the win shares are means over them."""
    progress, settings = trainer.progress, trainer.config.settings()
    agent = NetworkAgent(trainer.algorithm.policy).quickened()
    row: Row = {"steps": progress.steps, "seconds": progress.total_seconds}
    fair_share = fmean(1 / rules.players for rules in settings)
    if trainer.start and progress.updates:
        opponents = opponents | {_AGAINST_START: NetworkAgent(trainer.start).quickened()}
    for column, opponent in opponents.items():
        rationed = trainer.config.eval_opponents is None and column.endswith(_STRONG)
        results = [
            evaluate(agent, opponent.with_seed(_SEED), r, _games(trainer, r, rationed), _SEED)
            for r in settings
        ]
        row[column] = share = fmean(result.share for result in results)
        below = math.hypot(*(result.share - result.low for result in results)) / len(results)
        above = math.hypot(*(result.high - result.share for result in results)) / len(results)
        row |= {f"{column}_low": share - below, f"{column}_high": share + above}
    if trainer.start and not progress.updates:
        row |= {_AGAINST_START + end: fair_share for end in INTERVAL}
    row["fair_share"] = fair_share
    row |= _exploitability(trainer, is_last)
    for name in metrics.keys() & {*row, "steps_per_second"}:
        raise Red7Error(f"the curve has its own {name!r}: give the algorithm's metric another name")
    row |= metrics
    row["steps_per_second"] = progress.steps / progress.total_seconds
    return row | {f"seconds_{phase}": spent for phase, spent in progress.seconds.items()}


def is_best(row: Row, earlier_rows: Sequence[Row]) -> bool:
    """Unless it is clearly worse than an earlier one. The highest share is often just luck.

    The weights of --init get the benefit of the doubt: they are replaced only by some that won.
    """
    if earlier_rows and row.get(_AGAINST_START, 1) <= row["fair_share"]:
        return False
    return all(
        row.get(f"{name}_high", 1) >= earlier.get(f"{name}_low", earlier.get(name, 0))
        for name in win_shares(row)
        for earlier in earlier_rows
    )


def _games(trainer: Trainer, rules: Rules, rationed: bool) -> int:
    """The ration is in steps and not in seconds, so that a resumed run has the same curve."""
    config, updates = trainer.config, trainer.progress.updates
    games = config.eval_games // (_ROUNDS_IN_A_MATCH if rules.scoring else 1)
    if rationed:
        share_of_run = min(updates_between_points(updates, config) / max(updates, 1), 1)
        round_moves = 4 * rules.players * (1 + rules.draw) * (1 + rules.actions)
        moves = round_moves * (_ROUNDS_IN_A_MATCH if rules.scoring else 1)
        games = min(games, int(trainer.progress.steps * share_of_run * _MOVES_PER_STEP / moves))
    return max(games // len(config.settings()), 1)


def _exploitability(trainer: Trainer, is_last: bool) -> Row:
    """The mean over the settings that are small enough, if there are any."""
    # In full precision, as it will be loaded: rounding would break close ties another way.
    agent = NetworkAgent(trainer.algorithm.policy)
    results = [
        exploitability(agent, rules, openings=count, seed=_SEED)
        for rules, count in _openings_by_setting(trainer.config, is_last).items()
    ]
    fields = {"exploitability": "gain", "exploitability_low": "low", "exploitability_high": "high"}
    return {
        column: fmean(getattr(result, field) for result in results)
        for column, field in fields.items()
        if results
    }


def _openings_by_setting(config: RunConfig, is_last: bool) -> dict[Rules, int]:
    given = config.eval_openings
    counts = {r: _usual_openings(r, is_last) if given is None else given for r in config.settings()}
    return {rules: count for rules, count in counts.items() if count}


def _usual_openings(rules: Rules, is_last: bool) -> int:
    if not is_basic_duel(rules) or opening_size(rules) > _LARGEST_OPENING:
        return 0
    size = _SIZE_OF_THE_LAST_POINT if is_last else _SIZE_OF_A_POINT
    return max(round(size / opening_size(rules)), MIN_OPENINGS)
