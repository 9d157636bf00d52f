"""The points of the learning curve: when they are due, and how they are measured."""

from statistics import fmean

from red7_agents.algorithms.recipe import Recipe
from red7_agents.evaluation.arena import evaluate
from red7_agents.evaluation.exact import exploitability
from red7_agents.models.network import quick_copy
from red7_agents.players.baselines.agent import GreedyAgent, RandomAgent
from red7_agents.players.network import NetworkAgent
from red7_agents.runner.trainer import Row, Trainer
from red7_agents.solving.openings import MIN_OPENINGS, is_basic_duel, opening_size
from red7_env import Red7Error, Rules

BASELINES = {"greedy": GreedyAgent, "random": RandomAgent}
_SHORTEST_GAP, _LONGEST_GAP = 4, 256
_ROUNDS_IN_A_MATCH = 4
# Every point plays these deals, which makes the curve smooth. They are not `red7 eval`'s default.
_SEED = 7_777_777
# In information sets: a network takes about a second for three million.
_SIZE_OF_A_POINT, _SIZE_OF_THE_LAST_POINT = 2_000_000, 20_000_000
_LARGEST_OPENING = 2_000_000


def point_is_due(updates: int, recipe: Recipe) -> bool:
    """A few points for each doubling of the run, so that evaluation stays a small part of it."""
    has_matches = any(rules.scoring for rules in recipe.settings())
    per_doubling = 2 if has_matches or _openings_by_setting(recipe, is_last=False) else 8
    gap = (1 << updates.bit_length()) // (2 * per_doubling)
    return updates % min(max(gap, _SHORTEST_GAP), _LONGEST_GAP) == 0


def measure(trainer: Trainer, figures: Row, is_last: bool) -> Row:
    """Play the baselines. With several settings, the win shares are means over them."""
    progress, settings = trainer.progress, trainer.recipe.settings()
    agent = NetworkAgent(quick_copy(trainer.algorithm.policy))
    row = {"steps": progress.steps, "seconds": progress.total_seconds}
    for name, baseline in BASELINES.items():
        shares = []
        for rules in settings:
            games = trainer.recipe.eval_games // len(settings)
            games //= _ROUNDS_IN_A_MATCH if rules.scoring else 1
            shares.append(evaluate(agent, baseline(_SEED), rules, max(games, 1), _SEED).share)
        row[f"win_share_{name}"] = sum(shares) / len(shares)
    row["fair_share"] = sum(1 / rules.players for rules in settings) / len(settings)
    row |= _exploitability(trainer, is_last)
    for name in figures.keys() & {*row, "steps_per_second"}:
        raise Red7Error(f"the curve has its own {name!r}: give the algorithm's figure another name")
    row |= figures
    row["steps_per_second"] = progress.steps / progress.total_seconds
    return row | {f"seconds_{phase}": spent for phase, spent in progress.seconds.items()}


def _exploitability(trainer: Trainer, is_last: bool) -> Row:
    """The mean over the settings that are small enough, if there are any."""
    # In full precision, as it will be loaded: rounding would break close ties another way.
    agent = NetworkAgent(trainer.algorithm.policy)
    results = [
        exploitability(agent, rules, openings=count, seed=_SEED)
        for rules, count in _openings_by_setting(trainer.recipe, is_last).items()
    ]
    fields = {"exploitability": "gain", "exploitability_low": "low", "exploitability_high": "high"}
    return {
        column: fmean(getattr(result, field) for result in results)
        for column, field in fields.items()
        if results
    }


def _openings_by_setting(recipe: Recipe, is_last: bool) -> dict[Rules, int]:
    given = recipe.eval_openings
    counts = {r: _usual_openings(r, is_last) if given is None else given for r in recipe.settings()}
    return {rules: count for rules, count in counts.items() if count}


def _usual_openings(rules: Rules, is_last: bool) -> int:
    if not is_basic_duel(rules) or opening_size(rules) > _LARGEST_OPENING:
        return 0
    size = _SIZE_OF_THE_LAST_POINT if is_last else _SIZE_OF_A_POINT
    return max(round(size / opening_size(rules)), MIN_OPENINGS)
