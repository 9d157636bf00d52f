"""The network's input: a description of the position that a move leaves, for the mover.

Everything is computed from a concealed state, in which a drawn card stays face down.
"""

import math

import numpy as np

from red7_agents.kernels import jit
from red7_agents.kernels.equity import share_if_won
from red7_agents.kernels.lifts import lifting_cards
from red7_agents.kernels.replies import chance_of_none, chance_of_pair, chances_of_no_reply
from red7_env.engine.bits import (
    ALL_CARDS,
    CARDS,
    COLOURS,
    COLUMN,
    NO_CARD,
    ROW,
    cards_of_colours,
    count,
    face_value,
    highest,
)
from red7_env.engine.moves import play
from red7_env.engine.standing import (
    ONE_CARD,
    ByRule,
    best_of,
    group_size,
    matching_group,
    rules_ahead,
    standings,
)
from red7_env.engine.state import (
    AFTER_FIVE,
    CARDS_DEALT,
    FINISH,
    FOLD,
    HAND_SIZE,
    MAX_PLAYERS,
    TURN,
    Floats,
    Ints,
    State,
    States,
    hand_size,
    is_in_round,
    next_seat,
    rival_standings,
    unseen_cards,
)

# Any change to what is written below makes stored weights meaningless, so it needs a new
# network version beside this one.
_PER_RULE = 14
_RULES = 0
_RULE_IN_FORCE = _RULES + COLOURS * _PER_RULE
_WHICH_RULE = _RULE_IN_FORCE + _PER_RULE
_OUTLOOK = _WHICH_RULE + COLOURS
_NUMBERS = _OUTLOOK + 8
_HAND_SIZES = _NUMBERS + 3 * COLOURS
_RIVALS = _HAND_SIZES + 2 * (HAND_SIZE + 1)
_PER_RIVAL = 4
_TURN = _RIVALS + (MAX_PLAYERS - 1) * _PER_RIVAL
_MATCH = _TURN + 16
_CROWD_RULES = _MATCH + 16
_PER_CROWD_RULE = 3
_LATER_RIVALS = _CROWD_RULES + (COLOURS + 1) * _PER_CROWD_RULE
_PER_LATER_RIVAL = 4
FEATURES = _LATER_RIVALS + (MAX_PLAYERS - 2) * _PER_LATER_RIVAL

_ROOTS = np.sqrt(np.arange(HAND_SIZE + 1))


@jit
def describe_moves(
    views: States, owners: Ints, actions: Ints, scratch: States, out: Floats
) -> None:
    """Row i of `out` describes `actions[i]` played in `views[owners[i]]`."""
    for index in range(len(actions)):
        view, row = views[owners[index]], out[index]
        for feature in range(FEATURES):
            row[feature] = 0
        scratch[0] = view
        after = scratch[0]
        if actions[index] == FOLD:
            # Not `play`, which may score the round and clear the group that is of interest.
            after.in_round &= ~(1 << view.to_move)
            after.to_move = next_seat(after, view.to_move)
            after.phase = TURN
        else:
            play(after, actions[index])
        _describe(after, view.to_move, row)


@jit
def _put(out: Floats, start: int, values: tuple[float, ...]) -> None:
    for offset in range(len(values)):
        out[start + offset] = values[offset]


@jit
def _describe(state: State, seat: int, out: Floats) -> None:
    follower = next_seat(state, seat)
    own, rivals = standings(state.palettes[seat]), rival_standings(state, seat, 0)
    _describe_rules(state, seat, follower, own, rivals, out)
    for row in range(COLOURS):
        number = ROW << COLOURS * row
        held = (state.hands[seat], state.palettes[seat], state.palettes[follower])
        for kind in range(len(held)):
            out[_NUMBERS + COLOURS * kind + row] = count(held[kind] & number)
    out[_HAND_SIZES + hand_size(state, seat)] = 1
    out[_HAND_SIZES + HAND_SIZE + 1 + hand_size(state, follower)] = 1
    _describe_rivals(state, seat, own, out)
    _describe_turn(state, seat, out)
    _describe_match(state, seat, rivals, out)
    if count(state.in_round & ~(1 << seat)) > 1:
        _describe_crowd(state, seat, follower, out)


@jit
def _size(standing: int) -> float:
    return group_size(standing) * 0.5 - 1


@jit
def _height(standing: int) -> float:
    return highest(standing & ALL_CARDS) * (2 / CARDS) - 1


@jit
def _one_better(standings: ByRule) -> ByRule:
    """The standings after one more matching card. Under red, a card one number higher."""
    violet, indigo, blue, green, yellow, orange, red = standings
    higher = ONE_CARD | 1 << min(highest(red & ALL_CARDS) + COLOURS, CARDS - 2)
    return (
        violet + ONE_CARD,
        indigo + ONE_CARD,
        blue + ONE_CARD,
        green + ONE_CARD,
        yellow + ONE_CARD,
        orange + ONE_CARD,
        max(red, higher),
    )


@jit
def _describe_rules(
    state: State, seat: int, follower: int, own: ByRule, rivals: ByRule, out: Floats
) -> None:
    """Under each rule: where I stand, where I could get to, and how the next player can reply."""
    palette, hand, unseen = state.palettes[seat], state.hands[seat], unseen_cards(state)
    with_whole_hand = standings(palette | hand)
    overtaking = lifting_cards(palette, own, rivals)
    answering = lifting_cards(palette, own, _one_better(rivals))

    theirs, bar = standings(state.palettes[follower]), own
    if count(state.in_round) > 2:
        bar = best_of(own, rival_standings(state, follower, 0))
    replies = lifting_cards(state.palettes[follower], theirs, bar)
    canvas_replies = cards_of_colours(rules_ahead(theirs, bar))
    one_card_replies = replies[state.rule] | canvas_replies
    no_one_card_reply = chance_of_none(state, follower, unseen, one_card_replies)
    per_unseen = 1 / max(count(unseen), 1)

    no_reply = no_one_card_reply
    pair_starters = 0
    for rule in range(COLOURS):
        colour = COLUMN << rule
        pair_reply = chance_of_pair(state, follower, unseen, one_card_replies, replies[rule], rule)
        no_reply *= 1 - pair_reply
        pair_starters |= overtaking[rule] if hand & colour else 0
        values = (
            _size(own[rule]),
            _height(own[rule]),
            _size(rivals[rule]),
            _height(rivals[rule]),
            1.0 * (own[rule] > rivals[rule]),
            _size(with_whole_hand[rule]),
            _height(with_whole_hand[rule]),
            1.0 * (with_whole_hand[rule] > rivals[rule]),
            _ROOTS[count(hand & overtaking[rule])] * 0.5,
            _ROOTS[count(hand & answering[rule])] * 0.5,
            _ROOTS[count(hand & colour)],
            count(unseen & colour) * per_unseen * COLOURS - 1,
            count(unseen & replies[rule]) * per_unseen,
            pair_reply,
        )
        _put(out, _RULES + _PER_RULE * rule, values)
        if rule == state.rule:
            _put(out, _RULE_IN_FORCE, values)
    out[_WHICH_RULE + state.rule] = 1

    ahead = rules_ahead(own, rivals)
    outlook = (
        no_reply * 2,
        no_one_card_reply * 2,
        chance_of_none(state, follower, unseen, replies[state.rule]),
        chance_of_none(state, follower, unseen, canvas_replies),
        count(ahead) * 0.5 - 1.5,
        count(hand & cards_of_colours(ahead)) * 0.5,
        1.0 * (hand & cards_of_colours(ahead) != 0),
        count(hand & pair_starters) * 0.25,
    )
    _put(out, _OUTLOOK, outlook)


@jit
def _describe_rivals(state: State, seat: int, own: ByRule, out: Floats) -> None:
    """The rivals who are still in, in the order in which they move."""
    rival = seat
    for place in range(count(state.in_round & ~(1 << seat))):
        rival = next_seat(state, rival)
        values = (
            1.0,
            (hand_size(state, rival) - hand_size(state, seat)) * 0.5,
            count(state.palettes[rival]) * 0.5 - 1,
            count(rules_ahead(standings(state.palettes[rival]), own)) * 0.25,
        )
        _put(out, _RIVALS + _PER_RIVAL * place, values)


@jit
def _describe_crowd(state: State, seat: int, follower: int, out: Floats) -> None:
    """With several rivals in: which of them stands where, and how the later ones can reply."""
    unseen, followers = unseen_cards(state), standings(state.palettes[follower])
    rival = follower
    for place in range(count(state.in_round & ~(1 << seat)) - 1):
        rival = next_seat(state, rival)
        theirs, bar = standings(state.palettes[rival]), rival_standings(state, rival, 0)
        no_reply, no_one_card_reply = chances_of_no_reply(state, rival, unseen, theirs, bar)
        # By its turn the next player will have added a card, or be out.
        raised = best_of(bar, _one_better(followers))
        outlook = (
            no_reply * 2,
            no_one_card_reply * 2,
            chances_of_no_reply(state, rival, unseen, theirs, raised)[0] * 2,
            count(rules_ahead(theirs, bar)) * 0.5 - 1,
        )
        _put(out, _LATER_RIVALS + _PER_LATER_RIVAL * place, outlook)
        if place == 0:
            lifts = lifting_cards(state.palettes[rival], theirs, bar)
            for rule in range(COLOURS):
                values = (
                    _size(followers[rule]) + _height(followers[rule]) * 0.25,
                    _size(theirs[rule]) + _height(theirs[rule]) * 0.25,
                    count(unseen & lifts[rule]) / max(count(unseen), 1),
                )
                _put(out, _CROWD_RULES + _PER_CROWD_RULE * rule, values)
                if rule == state.rule:
                    _put(out, _CROWD_RULES + _PER_CROWD_RULE * COLOURS, values)


@jit
def _describe_turn(state: State, seat: int, out: Floats) -> None:
    """The switches, what a discard would draw, and how far the turn has come."""
    hand, palette_size = state.hands[seat], count(state.palettes[seat])
    can_draw = state.draw and state.deck_size > 0
    drawing = hand >> COLOURS * min(palette_size, COLOURS) if can_draw else 0
    top_card = state.deck[state.deck_size - 1] if state.deck_size else NO_CARD
    values = (
        1.0 * state.draw,
        1.0 * state.actions,
        state.players - 3.0,
        palette_size * 0.5 - 1,
        hand_size(state, seat) * 0.5 - 2,
        count(drawing) * 0.5,
        count(drawing >> COLOURS) * 0.5,
        1.0 * state.hidden[seat],
        min(state.deck_size, 8) * 0.125,
        0.0 if top_card == NO_CARD else 0.5 + top_card / CARDS,
        1.0 * (not is_in_round(state, seat)),
    )
    _put(out, _TURN, values)
    if AFTER_FIVE <= state.phase <= FINISH:
        out[_TURN + len(values) + state.phase - AFTER_FIVE] = 1


@jit
def _share_if_won_now(state: State, seat: int, winner: int) -> tuple[float, float]:
    """The points of the winner's present group, and what scoring them would leave `seat`."""
    group = matching_group(state.palettes[winner], state.rule)
    points = face_value(group)
    return points * 0.1, share_if_won(state, seat, winner, points, count(group))


@jit
def _log_odds(share: float) -> float:
    return math.log((share + 0.02) / (1.02 - share)) * 0.5


@jit
def _describe_match(state: State, seat: int, rivals: ByRule, out: Floats) -> None:
    """What winning or losing this round would do to the match. All zeros without `scoring`."""
    if not state.scoring:
        return
    best_rival, top_score, top_score_in_round = next_seat(state, seat), 0, 0
    for rival in range(state.players):
        if rival != seat:
            top_score = max(top_score, state.scores[rival])
            if is_in_round(state, rival):
                top_score_in_round = max(top_score_in_round, state.scores[rival])
                if standings(state.palettes[rival])[state.rule] == rivals[state.rule]:
                    best_rival = rival
    own_points, if_won = _share_if_won_now(state, seat, seat)
    rival_points, if_lost = _share_if_won_now(state, seat, best_rival)
    as_it_stands = share_if_won(state, seat, seat, 0, 0)
    spare_cards = CARDS - count(state.scored) - CARDS_DEALT * state.players
    values = (
        1.0,
        own_points,
        rival_points,
        if_won,
        if_lost,
        _log_odds(if_won),
        _log_odds(if_lost),
        _log_odds(as_it_stands),
        _points_needed(state, state.scores[seat]),
        _points_needed(state, state.scores[best_rival]),
        _points_needed(state, top_score),
        _points_needed(state, top_score_in_round),
        min(spare_cards, 16) * 0.125 - 1,
        1.0 * (spare_cards < 3),
        face_value(state.palettes[seat]) * 0.05,
        face_value(state.palettes[best_rival]) * 0.05,
    )
    _put(out, _MATCH, values)


@jit
def _points_needed(state: State, score: int) -> float:
    return float(min(state.target - score, 40) * 0.05 - 1)
