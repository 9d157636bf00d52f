"""The exact value of every move on a small deck."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from red7_agents.agent import check_movers_view
from red7_agents.small_games.nash import NashAgent
from red7_agents.small_games.values import Doubles
from red7_env import Batch, View
from red7_env.engine import resample_one
from red7_env.notation.cards import CARD_NAMES, card_ids, card_set

# The least chance of a rival's past move, so that one which `nash` never makes rules out no hand.
_TREMBLE = 1e-30

_NASH = NashAgent(seed=0)


def action_values(view: View) -> dict[int, float]:
    """Each legal action's win share, when both players then play `nash`. For small decks.

    Each hand that the rival may hold counts by the chance that `nash` plays as the rival has.
    """
    check_movers_view(view)
    _NASH.check_rules(view.rules)
    return dict(zip(view.legal_actions(), _values(view), strict=True))


@lru_cache(10_000)
def _values(view: View) -> list[float]:
    games, beliefs = _possible_games(view)
    legal = np.array(view.legal_actions())
    # Every line of play, a move at a time: each has a row, a first move and a chance.
    rows, firsts = np.divmod(np.arange(games.size * len(legal)), len(legal))
    actions, reach, wins = legal[firsts], beliefs[rows], np.zeros(len(legal))
    while len(rows):
        games = games.copy(rows)
        payoffs, _ = games.step(actions)
        wins += np.bincount(firsts, reach * (payoffs[:, view.seat] > 0), len(legal))
        chances = _NASH.probabilities_batch(games)
        rows, slots = chances.nonzero()
        actions, firsts = games.legal[rows, slots], firsts[rows]
        reach = reach[rows] * chances[rows, slots]
    return list(wins.clip(max=1).tolist())


def _possible_games(view: View) -> tuple[Batch, Doubles]:
    """A game for each hand that the rival may hold, played from the deal, and its chance."""
    rival, states = 1 - view.seat, view.engine_views()
    seen = view.hand, view.canvas, view.scored, view.known_deck, *view.palettes, *view.known_hands
    unseen = sorted(card_ids(set(CARD_NAMES).difference(*seen)))
    hands = [*map(card_set, combinations(unseen, states[-1]["hidden"][rival]))]
    laid_before, laid = (state["palettes"][rival] | state["canvas"] for state in states[[0, -1]])
    played = laid & ~laid_before & ~states[0]["hands"][view.seat]

    starts = states.take([0] * len(hands))
    starts["hands"][:, rival] |= np.array(hands) | played
    starts["hidden"] = 0
    for row in range(len(hands)):
        resample_one(starts[row : row + 1], 0)  # this fills the deck
    games, weights = Batch.from_engine_states(view.rules, starts), np.ones(len(hands))
    for seat, action in view.history:
        if seat == rival:
            weights *= _NASH.probabilities_batch(games)[games.legal == action].clip(_TREMBLE)
        games.step(np.full(len(hands), action))
    return games, weights / weights.sum()
