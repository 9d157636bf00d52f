"""An agent's policy on a whole tree, from asking it in every information set that it can reach."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from red7_agents import interrupts
from red7_agents.agent import Agent
from red7_agents.compiled import jit
from red7_agents.players.mixture import pure_strategies
from red7_agents.small_games.tree import Tree, cards_played, nodes_of, spread
from red7_agents.small_games.values import Doubles, mixed, sets_at
from red7_env import Batch, Red7Error, Rules
from red7_env.engine import MAX_LEGAL, Ints, States, resample
from red7_env.errors import quote
from red7_env.indices import integers

# From concealed games to some versions of a policy: shape (versions, games, legal actions).
Ask = Callable[[Batch], Doubles]

_GAMES_AT_ONCE = 2048
_ROUNDING = 1e-4


class VariedError(Exception):
    """An agent has given two answers to one view."""


def reads_seat(agent: Agent) -> bool:
    return any(member.reads_seat for member, _ in pure_strategies(agent))


def policies_of(
    agent: Agent, samples: int | None, tree: Tree, opening: States, rules: Rules
) -> Doubles:
    """Shape (versions, sequences), with the agent in both seats of this view of the opening.

    With `samples` there are two versions, from the two halves. Without, there is one, and an agent
    that does not state its policy must never vary.
    """
    members, weights = zip(*pure_strategies(agent), strict=True)
    policies = [_pure_policies(member, samples, tree, opening, rules) for member in members]
    if len(policies) == 1:
        return policies[0]
    return np.array([mixed(tree, version, weights) for version in zip(*policies, strict=True)])


def _pure_policies(
    agent: Agent, samples: int | None, tree: Tree, opening: States, rules: Rules
) -> Doubles:
    ask: Ask = partial(_unvarying_chances, agent)
    if agent.states_policy:
        ask = partial(_stated_chances, agent)
    elif samples:
        ask = partial(_sampled_chances, agent, samples)
    policies = np.zeros((2 if samples else 1, len(tree.actions)))
    policies[:, : tree.dealt_starts[-1]] = 1
    for depth in range(len(tree.node_starts) - 1):
        sets = np.arange(*sets_at(tree, depth))
        move_counts = tree.move_starts[sets + 1] - tree.move_starts[sets]
        reached = (move_counts > 0) & policies[:, tree.previous[sets]].any(0)
        sets, move_counts = sets[reached], move_counts[reached]
        if not agent.may_resign:
            # It has only one move, or any move wins since the other has no card left.
            plain = move_counts == 1
            plain |= tree.waiting_hands[tree.waiting_starts[nodes_of(tree, sets)]] == 0
            policies[:, tree.move_starts[sets[plain]]] = 1
            sets = sets[~plain]
        for first in range(0, len(sets), _GAMES_AT_ONCE):
            interrupts.check()
            some = sets[first : first + _GAMES_AT_ONCE]
            owners, moves = spread(tree.move_starts, some)
            chances = ask(_games_at(tree, some, depth, opening, rules))
            policies[:, moves] = chances[:, owners, moves - tree.move_starts[some][owners]]
    return policies


def _stated_chances(agent: Agent, games: Batch) -> Doubles:
    """One version: what the agent says that it does."""
    answer, shape = agent.probabilities_batch(games), (games.size, MAX_LEGAL)
    try:
        chances = np.asarray(answer, float)
    except (TypeError, ValueError, RuntimeError):
        chances = np.empty(0)
    if chances.shape != shape:
        found = getattr(answer, "shape", None) or quote(answer)
        raise Red7Error(f"probabilities_batch must return an array of shape {shape}, not {found}")
    width = games.legal_count.max()
    chances = np.where(games.legal[:, :width] >= 0, chances[:, :width], 0)
    totals = chances.sum(1, keepdims=True)
    for row in np.flatnonzero(~((chances >= 0) & (abs(totals - 1) < _ROUNDING)).all(1)).tolist():
        raise Red7Error(
            "the probabilities of the legal actions must be 0 or more and add up to 1, but are "
            f"{chances[row, : games.legal_count[row]].tolist()} in {games.view(row)}"
        )
    return np.asarray(chances / totals)[None]


def _unvarying_chances(agent: Agent, games: Batch) -> Doubles:
    first, second = _sampled_chances(agent, 2, games)
    if (first != second).any():
        raise VariedError
    return np.asarray(first[None])


def _sampled_chances(agent: Agent, samples: int, games: Batch) -> Doubles:
    """Two versions: how often it chose each move, in each half of that many tries."""
    counts, legal = np.zeros((2, games.size, MAX_LEGAL)), games.legal
    tries = games.size * (samples // 2)
    for half, first in itertools.product(range(2), range(0, tries, _GAMES_AT_ONCE)):
        interrupts.check()
        rows = np.arange(first, min(first + _GAMES_AT_ONCE, tries)) // (samples // 2)
        actions = integers(agent.act_batch(games.for_agent(rows)), len(rows), "its actions")
        chosen = (legal[rows] == actions[:, None]) & (legal[rows] >= 0)
        for index in np.flatnonzero(~chosen.any(1)):
            view = games.view(rows[index])
            raise Red7Error(f"it chose {actions[index]}, which is not legal in {view}")
        np.add.at(counts[half], (rows, chosen.argmax(1)), 1)
    return counts / (samples // 2)


def _games_at(tree: Tree, sets: Ints, depth: int, opening: States, rules: Rules) -> Batch:
    """For each set, a concealed game that has come there from the deal."""
    paths = tree.paths[nodes_of(tree, sets), :depth].astype(np.int64)
    starts, first_seat = opening.take(np.zeros(len(sets), np.int64)), opening[0]["to_move"]
    for player in range(2):
        cards = cards_played(paths[:, player::2]).sum(1)
        cards |= tree.hands[sets] if player == depth % 2 else 0
        starts["hands"][:, first_seat ^ player] = cards
        starts["hidden"][:, first_seat ^ player] -= np.bitwise_count(cards).astype(np.int8)
    _deal_the_rest(starts)
    games = Batch.from_engine_states(rules, starts)
    for actions in paths.T:
        games.step(actions)
    return games.conceal()


@jit
def _deal_the_rest(views: States) -> None:
    for index in range(len(views)):
        resample(views[index], index)
