"""The move features of the match: what winning or losing this round would do to it.

All stay zero without `scoring`.
"""

import math

from red7_agents.compiled import jit
from red7_agents.features.afterstates import rival_count
from red7_agents.features.equity import share_if_won
from red7_agents.features.layout import Row
from red7_env.engine import (
    COLOURS,
    Ints,
    State,
    count,
    face_value,
    group_in,
    is_in_round,
    next_seat,
    spare_cards,
    standings,
)


@jit
def describe_losses(state: State, seat: int, rivals: Ints, matches: Row) -> None:
    """What no move changes: the scores, and for each rule what the best rival would gain."""
    _describe_scores(state, seat, matches[0])
    for rule in range(COLOURS):
        matches[rule] = matches[0]
        match, group = matches[rule], group_in(rivals[rule], rule)
        winner = _best_rival(state, seat, rule, rivals[rule])
        share = share_if_won(state, seat, winner, face_value(group), count(group))
        match.share_if_lost, match.odds_if_lost = share, _log_odds(share)
        match.rival_points = face_value(group) * 0.1
        match.rival_points_needed = _points_needed(state, state.scores[winner])
        match.rival_face_value = face_value(state.palettes[winner]) * 0.05


@jit
def describe_win(state: State, seat: int, standing: int, match: Row) -> None:
    """If the mover scored its present group."""
    group = group_in(standing, state.rule)
    share = share_if_won(state, seat, seat, face_value(group), count(group))
    match.share_if_won, match.odds_if_won = share, _log_odds(share)
    match.own_points = face_value(group) * 0.1
    match.own_face_value = face_value(state.palettes[seat]) * 0.05


@jit
def _describe_scores(state: State, seat: int, match: Row) -> None:
    top_score = top_score_in_round = 0
    for rival in range(state.players):
        if rival != seat:
            top_score = max(top_score, state.scores[rival])
            if is_in_round(state, rival):
                top_score_in_round = max(top_score_in_round, state.scores[rival])
    match.scoring = 1
    match.odds_now = _log_odds(share_if_won(state, seat, seat, 0, 0))
    match.own_points_needed = _points_needed(state, state.scores[seat])
    match.leader_points_needed = _points_needed(state, top_score)
    match.leader_in_round_points_needed = _points_needed(state, top_score_in_round)
    match.spare_cards = min(spare_cards(state), 16) * 0.125 - 1
    match.nearly_last_round = spare_cards(state) < 3


@jit
def _best_rival(state: State, seat: int, rule: int, standing: int) -> int:
    """Of several that match nothing, the one in the last seat."""
    best = next_seat(state, seat)
    for rival in range(state.players if rival_count(state, seat) > 1 else 0):
        is_rival = rival != seat and is_in_round(state, rival)
        if is_rival and standings(state.palettes[rival])[rule] == standing:
            best = rival
    return best


@jit
def _log_odds(share: float) -> float:
    return math.log((share + 0.02) / (1.02 - share)) * 0.5


@jit
def _points_needed(state: State, score: int) -> float:
    return float(min(state.target - score, 40) * 0.05 - 1)
