"""What the end of a round is worth: each seat's chance to win the match from the scores.

Search and training stop at the end of a round, because playing later rounds would only add the
luck of their deals. The chance is a softmax over seats of a strength with two parts. The race to
the target takes a time whose spread grows as its square root, which gives the first. A lead counts
for more as the cards run out, which gives the second. `benchmarks/fit_equity.py` fits the weights.
"""

import math

import numpy as np

from red7_agents.compiled import jit
from red7_env.engine import (
    CARDS,
    GAME_OVER,
    MAX_TARGET,
    Floats,
    State,
    States,
    count,
    ends_match,
    face_value,
    matching_group,
    next_seat,
    spare_cards,
    win_share,
)

RACE_WEIGHT = 0.84
RACE_OFFSET = 50.6
LEAD_WEIGHT = 0.36
LEAD_OFFSET = 3.45

UNSETTLED = -1.0

_USUAL_POINTS = 10
_USUAL_GROUP = 2
_LEAST_SCALE = 0.05

# By the points that are still needed, and by the spare cards.
_RACES = RACE_WEIGHT * np.sqrt(np.arange(MAX_TARGET + 1) + RACE_OFFSET)
_LEADS = LEAD_WEIGHT / (np.arange(CARDS) + LEAD_OFFSET)


@jit
def share_after_round(state: State, seat: int) -> float:
    """The seat's expected share of the win, in a state whose round or game is over."""
    if state.phase == GAME_OVER:
        return win_share(state, seat)
    return share_if_won(state, seat, seat, 0, 0)


@jit
def share_if_won(state: State, seat: int, winner: int, points: int, group_size: int) -> float:
    """The seat's expected share of the win, if `winner` takes this round with such a group."""
    if not state.scoring:
        return 1.0 if seat == winner else 0.0
    spare = spare_cards(state) - group_size
    own_score = state.scores[seat] + points * (seat == winner)
    decided = ends_match(state, winner, points, group_size)
    own_strength = 0.0 if decided else _strength(own_score, state.target, spare)
    odds = 1.0
    for other in range(state.players):
        if other == seat:
            continue
        score = state.scores[other] + points * (other == winner)
        if not decided:
            odds += math.exp(_strength(score, state.target, spare) - own_strength)
        elif score > own_score:
            return 0.0
        else:
            odds += score == own_score
    return 1 / odds


@jit
def share_after_fold(state: State) -> float:
    """The mover's share of the win if it folds, where that settles it. Else UNSETTLED."""
    if not state.scoring:
        return 0.0
    if count(state.in_round) > 2:
        return UNSETTLED
    winner = next_seat(state, state.to_move)
    group = matching_group(state.palettes[winner], state.rule)
    points, cards = face_value(group), count(group)
    if not ends_match(state, winner, points, cards):
        return UNSETTLED
    return share_if_won(state, state.to_move, winner, points, cards)


@jit
def advantage_scale(state: State, seat: int) -> float:
    """How much of the match a usual round decides for this seat: 1 without `scoring`."""
    won = share_if_won(state, seat, seat, _USUAL_POINTS, _USUAL_GROUP)
    lost = share_if_won(state, seat, next_seat(state, seat), _USUAL_POINTS, _USUAL_GROUP)
    return max(won - lost, _LEAST_SCALE)


@jit
def _strength(score: int, target: int, spare: int) -> float:
    return float(score * _LEADS[spare] - _RACES[target - score])


@jit
def _write_scales(views: States, out: Floats) -> None:
    for index in range(len(views)):
        out[index] = advantage_scale(views[index], views[index].to_move)


def advantage_scales(views: States) -> Floats:
    scales = np.empty(len(views), np.float32)
    _write_scales(views, scales)
    return scales
