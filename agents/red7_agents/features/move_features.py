"""The network's input: a description of the position that a move leaves, for the mover.

Everything is computed from a concealed state, in which a drawn card stays face down.
"""

import math
from typing import NamedTuple

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.equity import share_if_won
from red7_agents.features.names import (
    CROWD_AT,
    FEATURES,
    IN_FORCE,
    LATER_RIVALS_AT,
    MATCH_AT,
    NEXT_HAND_SIZE_AT,
    NUMBERS_AT,
    OUTLOOK_AT,
    OWN_HAND_SIZE_AT,
    PHASE_AT,
    RIVALS_AT,
    RULES_AT,
    TURN_AT,
    WHICH_RULE_AT,
    CrowdUnderRule,
    LaterRival,
    MatchStanding,
    Outlook,
    Rival,
    Turn,
    UnderRule,
    put,
)
from red7_agents.features.overtaking import one_better, overtaking_cards
from red7_agents.features.replies import chance_of_none, chance_of_pair, chances_of_no_reply
from red7_env.engine import (
    ACTION_STRIDE,
    AFTER_FIVE,
    AFTER_SEVEN,
    ALL_CARDS,
    CARDS,
    COLOURS,
    COLUMN,
    FINISH,
    FOLD,
    HAND_SIZE,
    NO_CARD,
    NO_STANDINGS,
    NUMBERS,
    ROW,
    TURN,
    ByRule,
    Floats,
    Ints,
    State,
    States,
    best_of,
    cards_of_colours,
    count,
    face_value,
    group_size,
    hand_size,
    highest,
    is_in_round,
    matching_group,
    next_seat,
    play,
    rival_standings,
    rules_ahead,
    spare_cards,
    standings,
    unseen_cards,
)

_ROOTS = np.sqrt(np.arange(HAND_SIZE + 1))


class _Palettes(NamedTuple):
    """What follows from the palettes alone, for each rule. It is most of the work."""

    own: ByRule
    rivals: ByRule  # the best of them
    overtaking: ByRule  # the cards that would put the mover ahead
    answering: ByRule  # those that would even after the rivals add one
    replies: ByRule  # those that would put the next player ahead
    canvas_replies: int


@jit
def describe_moves(
    views: States, batch_index: Ints, actions: Ints, scratch: States, out: Floats
) -> None:
    """Row i of `out` describes `actions[i]` played in `views[batch_index[i]]`."""
    palettes = _Palettes(NO_STANDINGS, NO_STANDINGS, NO_STANDINGS, NO_STANDINGS, NO_STANDINGS, 0)
    for index in range(len(actions)):
        view, row = views[batch_index[index]], out[index]
        for feature in range(FEATURES):
            row[feature] = 0
        scratch[0] = view
        after = scratch[0]
        try_move(after, actions[index])
        if not same_palettes(view, batch_index, actions, index):
            palettes = _compare_palettes(after, view.to_move)
        _describe(after, view.to_move, palettes, row)


@jit
def try_move(view: State, action: int) -> None:
    if action == FOLD:
        # Not `play`, which may score the round and clear the group that is of interest.
        view.in_round &= ~(1 << view.to_move)
        view.to_move = next_seat(view, view.to_move)
        view.phase = TURN
    else:
        play(view, action)


@jit
def same_palettes(view: State, batch_index: Ints, actions: Ints, index: int) -> bool:
    """Whether a move differs from the one before only in the card that it discards from hand."""
    if index == 0 or batch_index[index] != batch_index[index - 1]:
        return False
    action, other = actions[index], actions[index - 1]
    from_hand = view.phase != AFTER_SEVEN and max(action, other) < FOLD
    return bool(from_hand and action // ACTION_STRIDE == other // ACTION_STRIDE)


@jit
def _compare_palettes(state: State, seat: int) -> _Palettes:
    follower, palette = next_seat(state, seat), state.palettes[seat]
    own, theirs = standings(palette), standings(state.palettes[follower])
    rivals, bar = theirs, own
    if count(state.in_round & ~(1 << seat)) > 1:
        rivals = rival_standings(state, seat, 0)
    if count(state.in_round) > 2:
        bar = best_of(own, rival_standings(state, follower, 0))
    return _Palettes(
        own,
        rivals,
        overtaking_cards(palette, own, rivals),
        overtaking_cards(palette, own, one_better(rivals)),
        overtaking_cards(state.palettes[follower], theirs, bar),
        cards_of_colours(rules_ahead(theirs, bar)),
    )


@jit
def _describe(state: State, seat: int, palettes: _Palettes, out: Floats) -> None:
    follower, own, rivals = next_seat(state, seat), palettes.own, palettes.rivals
    _describe_rules(state, seat, follower, palettes, out)
    for row in range(NUMBERS):
        number = ROW << COLOURS * row
        held = (state.hands[seat], state.palettes[seat], state.palettes[follower])
        for kind in range(len(held)):
            out[NUMBERS_AT + NUMBERS * kind + row] = count(held[kind] & number)
    out[OWN_HAND_SIZE_AT + hand_size(state, seat)] = 1
    out[NEXT_HAND_SIZE_AT + hand_size(state, follower)] = 1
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
def _describe_rules(
    state: State, seat: int, follower: int, palettes: _Palettes, out: Floats
) -> None:
    """Under each rule: where I stand, where I could get to, and how the next player can reply."""
    palette, hand, unseen = state.palettes[seat], state.hands[seat], unseen_cards(state)
    with_whole_hand = standings(palette | hand)
    own, rivals, overtaking, answering, replies, canvas_replies = palettes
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
        values = UnderRule(
            own_size=_size(own[rule]),
            own_height=_height(own[rule]),
            rival_size=_size(rivals[rule]),
            rival_height=_height(rivals[rule]),
            ahead=1.0 * (own[rule] > rivals[rule]),
            size_with_hand=_size(with_whole_hand[rule]),
            height_with_hand=_height(with_whole_hand[rule]),
            ahead_with_hand=1.0 * (with_whole_hand[rule] > rivals[rule]),
            overtaking_cards=_ROOTS[count(hand & overtaking[rule])] * 0.5,
            answering_cards=_ROOTS[count(hand & answering[rule])] * 0.5,
            cards_of_colour=_ROOTS[count(hand & colour)],
            unseen_of_colour=count(unseen & colour) * per_unseen * COLOURS - 1,
            unseen_replies=count(unseen & replies[rule]) * per_unseen,
            pair_reply=pair_reply,
        )
        put(out, RULES_AT, rule, values)
        if rule == state.rule:
            put(out, RULES_AT, IN_FORCE, values)
    out[WHICH_RULE_AT + state.rule] = 1

    ahead = rules_ahead(own, rivals)
    outlook = Outlook(
        no_reply=no_reply * 2,
        no_one_card_reply=no_one_card_reply * 2,
        no_palette_reply=chance_of_none(state, follower, unseen, replies[state.rule]),
        no_canvas_reply=chance_of_none(state, follower, unseen, canvas_replies),
        rules_ahead=count(ahead) * 0.5 - 1.5,
        winning_discards=count(hand & cards_of_colours(ahead)) * 0.5,
        has_winning_discard=1.0 * (hand & cards_of_colours(ahead) != 0),
        pair_starters=count(hand & pair_starters) * 0.25,
    )
    put(out, OUTLOOK_AT, 0, outlook)


@jit
def _describe_rivals(state: State, seat: int, own: ByRule, out: Floats) -> None:
    """The rivals who are still in, in the order in which they move."""
    rival = seat
    for place in range(count(state.in_round & ~(1 << seat))):
        rival = next_seat(state, rival)
        values = Rival(
            is_in=1.0,
            hand_lead=(hand_size(state, rival) - hand_size(state, seat)) * 0.5,
            palette_size=count(state.palettes[rival]) * 0.5 - 1,
            rules_ahead=count(rules_ahead(standings(state.palettes[rival]), own)) * 0.25,
        )
        put(out, RIVALS_AT, place, values)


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
        raised = best_of(bar, one_better(followers))
        outlook = LaterRival(
            no_reply=no_reply * 2,
            no_one_card_reply=no_one_card_reply * 2,
            no_reply_after_next=chances_of_no_reply(state, rival, unseen, theirs, raised)[0] * 2,
            rules_ahead=count(rules_ahead(theirs, bar)) * 0.5 - 1,
        )
        put(out, LATER_RIVALS_AT, place, outlook)
        if place == 0:
            overtakers = overtaking_cards(state.palettes[rival], theirs, bar)
            for rule in range(COLOURS):
                values = CrowdUnderRule(
                    first_rival=_size(followers[rule]) + _height(followers[rule]) * 0.25,
                    second_rival=_size(theirs[rule]) + _height(theirs[rule]) * 0.25,
                    second_rival_replies=count(unseen & overtakers[rule]) / max(count(unseen), 1),
                )
                put(out, CROWD_AT, rule, values)
                if rule == state.rule:
                    put(out, CROWD_AT, IN_FORCE, values)


@jit
def _describe_turn(state: State, seat: int, out: Floats) -> None:
    """The switches, what a discard would draw, and how far the turn has come."""
    hand, palette_size = state.hands[seat], count(state.palettes[seat])
    can_draw = state.draw and state.deck_size > 0
    drawing = hand >> COLOURS * min(palette_size, NUMBERS) if can_draw else 0
    top_card = state.deck[state.deck_size - 1] if state.deck_size else NO_CARD
    values = Turn(
        draw=1.0 * state.draw,
        actions=1.0 * state.actions,
        players=state.players - 3.0,
        palette_size=palette_size * 0.5 - 1,
        hand_size=hand_size(state, seat) * 0.5 - 2,
        drawing_discards=count(drawing) * 0.5,
        drawing_after_a_play=count(drawing >> COLOURS) * 0.5,
        unseen_draws=1.0 * state.hidden[seat],
        deck_size=min(state.deck_size, 8) * 0.125,
        known_top_card=0.0 if top_card == NO_CARD else 0.5 + top_card / CARDS,
        folded=1.0 * (not is_in_round(state, seat)),
    )
    put(out, TURN_AT, 0, values)
    if AFTER_FIVE <= state.phase <= FINISH:
        out[PHASE_AT + state.phase - AFTER_FIVE] = 1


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
    spare = spare_cards(state)
    values = MatchStanding(
        scoring=1.0,
        own_points=own_points,
        rival_points=rival_points,
        share_if_won=if_won,
        share_if_lost=if_lost,
        odds_if_won=_log_odds(if_won),
        odds_if_lost=_log_odds(if_lost),
        odds_now=_log_odds(as_it_stands),
        own_points_needed=_points_needed(state, state.scores[seat]),
        rival_points_needed=_points_needed(state, state.scores[best_rival]),
        leader_points_needed=_points_needed(state, top_score),
        leader_in_round_points_needed=_points_needed(state, top_score_in_round),
        spare_cards=min(spare, 16) * 0.125 - 1,
        nearly_last_round=1.0 * (spare < 3),
        own_face_value=face_value(state.palettes[seat]) * 0.05,
        rival_face_value=face_value(state.palettes[best_rival]) * 0.05,
    )
    put(out, MATCH_AT, 0, values)


@jit
def _points_needed(state: State, score: int) -> float:
    return float(min(state.target - score, 40) * 0.05 - 1)
