"""What the end of a round is worth: each seat's chance to win the match from the scores.

Search and training stop at the end of a round, because playing later rounds would only add the
luck of their deals. The chance is a softmax over seats of a strength with two parts. The race to
the target takes a time whose spread grows as its square root, which gives the first. A lead counts
for more as the cards run out, which gives the second. `benchmarks/fit_equity.py` fits the weights.
"""

import math

from red7_agents.kernels import jit
from red7_env.engine.bits import CARDS, count
from red7_env.engine.moves import win_share
from red7_env.engine.state import CARDS_DEALT, GAME_OVER, State, next_seat

RACE_WEIGHT = 0.84
RACE_OFFSET = 50.6
LEAD_WEIGHT = 0.36
LEAD_OFFSET = 3.45

_USUAL_POINTS = 10
_USUAL_GROUP = 2
_LEAST_STAKE = 0.05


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
    spare = CARDS - count(state.scored) - group_size - CARDS_DEALT * state.players
    own_score = state.scores[seat] + points * (seat == winner)
    decided = spare < 0 or state.scores[winner] + points >= state.target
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
def stake(state: State, seat: int) -> float:
    """How much of the match a usual round decides for this seat: 1 without `scoring`."""
    won = share_if_won(state, seat, seat, _USUAL_POINTS, _USUAL_GROUP)
    lost = share_if_won(state, seat, next_seat(state, seat), _USUAL_POINTS, _USUAL_GROUP)
    return max(won - lost, _LEAST_STAKE)


@jit
def _strength(score: int, target: int, spare_cards: int) -> float:
    race = RACE_WEIGHT * math.sqrt(target - score + RACE_OFFSET)
    return LEAD_WEIGHT * score / (spare_cards + LEAD_OFFSET) - race
