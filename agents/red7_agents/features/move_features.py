"""The network's input: a description of the position that a move leaves, for the mover.

Everything is computed from a concealed state, in which a drawn card stays face down.
"""

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.afterstates import (
    rival_count,
    same_palettes,
    same_rivals,
    scratch_for,
    try_move,
)
from red7_agents.features.layout import BY_RULE, IN_FORCE, Row, keep
from red7_agents.features.match_features import describe_losses, describe_win
from red7_agents.features.names import MOVE_ROW
from red7_agents.features.overtaking import one_better, overtaking_cards
from red7_agents.features.replies import (
    REPLIES,
    chance_of_none,
    chance_of_pair,
    chances_of_no_reply,
    find_replies,
    hand_of,
    single_cards,
)
from red7_env.engine import (
    AFTER_FIVE,
    ALL_CARDS,
    CARDS,
    COLOURS,
    COLUMN,
    FINISH,
    HAND_SIZE,
    MAX_PLAYERS,
    NO_CARD,
    NO_STANDINGS,
    NUMBERS,
    ROW,
    ByRule,
    Floats,
    Ints,
    State,
    States,
    best_of,
    cards_of_colours,
    count,
    group_size,
    hand_size,
    highest,
    is_in_round,
    next_seat,
    rival_standings,
    rules_ahead,
    standings,
    unseen_cards,
)

MOVE_SCRATCH = scratch_for(
    MOVE_ROW,
    own=BY_RULE,
    with_hand=BY_RULE,
    rivals=BY_RULE,  # the best of them
    overtaking=BY_RULE,  # the cards that would put the mover ahead
    answering=BY_RULE,  # those that would even after the rivals add one
    discards=np.dtype(np.int64),  # the cards whose rules the mover leads
    replies=np.dtype((REPLIES, (MAX_PLAYERS - 1,))),  # of each rival, in the order of their turns
    after_next=np.dtype((REPLIES, (MAX_PLAYERS - 1,))),  # once the next player has added a card
    matches=np.dtype((MOVE_ROW["match"], (COLOURS,))),  # under each rule
)
_BLANK = np.zeros(1, MOVE_ROW)

# Reading a table is quicker even than turning an integer into a float.
_COUNTS = np.arange(CARDS + 1, dtype=np.float32)
_SIZES = _COUNTS * 0.5 - 1
_HEIGHTS = (np.arange(-1, CARDS) * (2 / CARDS) - 1).astype(np.float32)
_ROOTS = np.sqrt(_COUNTS[: HAND_SIZE + 1])
_HALF_ROOTS = _ROOTS * 0.5


@jit
def describe_moves(views: States, batch_index: Ints, actions: Ints, room: Row, out: Row) -> None:
    """Row i of `out` describes `actions[i]` played in `views[batch_index[i]]`."""
    scratch = room[0]
    theirs = rivals = NO_STANDINGS
    for index in range(len(actions)):
        view = views[batch_index[index]]
        seat, after = try_move(view, actions[index], scratch), scratch.after
        if not same_rivals(view, batch_index, index):
            scratch.shared = _BLANK[0]
            theirs = standings(after.palettes[next_seat(after, seat)])
            rivals = rival_standings(after, seat, 0) if rival_count(after, seat) > 1 else theirs
            keep(rivals, scratch.rivals)
            _describe_rivals(after, seat, scratch.rivals, scratch.shared)
            if after.scoring:
                describe_losses(after, seat, scratch.rivals, scratch.matches)
        if not same_palettes(view, batch_index, actions, index):
            _compare_palettes(after, seat, theirs, rivals, scratch)
            _describe_palette(after, seat, scratch, scratch.shared)
            if rival_count(after, seat) > 1:
                _compare_crowd(after, seat, theirs, scratch)
        out[index] = scratch.shared
        row = out[index]
        _describe_hand(after, seat, scratch, row)
        _describe_replies(after, seat, scratch, row)
        _describe_turn(after, seat, row)
        row.rules[IN_FORCE] = row.rules[after.rule]
        if after.scoring:
            row.match = scratch.matches[after.rule]
            describe_win(after, seat, scratch.own[after.rule], row.match)


@jit
def _flag(holds: bool) -> np.float32:
    return np.float32(_COUNTS[int(holds)])


@jit
def _size(standing: int) -> np.float32:
    return np.float32(_SIZES[group_size(standing)])


@jit
def _height(standing: int) -> np.float32:
    return np.float32(_HEIGHTS[highest(standing & ALL_CARDS) + 1])


@jit
def _count_numbers(cards: int, out: Floats) -> None:
    for row in range(NUMBERS):
        out[row] = _COUNTS[count(cards & ROW << COLOURS * row)]


@jit
def _describe_rivals(state: State, seat: int, rivals: Ints, row: Row) -> None:
    """What is the same after every move of a position."""
    follower, unseen = next_seat(state, seat), unseen_cards(state)
    per_unseen = 1 / max(count(unseen), 1)
    for rule in range(COLOURS):
        features = row.rules[rule]
        features.rival_size = _size(rivals[rule])
        features.rival_height = _height(rivals[rule])
        features.unseen_of_colour = count(unseen & COLUMN << rule) * per_unseen * COLOURS - 1
    _count_numbers(state.palettes[follower], row.next_numbers)
    rival = seat
    for place in range(rival_count(state, seat)):
        rival = next_seat(state, rival)
        row.rivals[place].is_in = 1
        row.rivals[place].palette_size = _SIZES[count(state.palettes[rival])]
    row.next_hand_size[hand_size(state, follower)] = 1
    row.turn.draw, row.turn.actions, row.turn.players = state.draw, state.actions, state.players - 3


@jit
def _compare_palettes(
    state: State, seat: int, theirs: ByRule, rivals: ByRule, scratch: Row
) -> None:
    follower, palette = next_seat(state, seat), state.palettes[seat]
    own = bar = standings(palette)
    if count(state.in_round) > 2:
        bar = best_of(own, rival_standings(state, follower, 0))
    keep(own, scratch.own)
    keep(overtaking_cards(palette, own, rivals), scratch.overtaking)
    keep(overtaking_cards(palette, own, one_better(rivals)), scratch.answering)
    find_replies(state.palettes[follower], theirs, bar, scratch.replies[0])
    scratch.discards = cards_of_colours(rules_ahead(own, rivals))
    scratch.shared.rivals[0].rules_ahead = count(rules_ahead(theirs, own)) * 0.25


@jit
def _compare_crowd(state: State, seat: int, followers: ByRule, scratch: Row) -> None:
    """With several rivals in: which of them stands where, and how the later ones could reply."""
    rival, unseen, row = next_seat(state, seat), unseen_cards(state), scratch.shared
    for place in range(1, rival_count(state, seat)):
        rival = next_seat(state, rival)
        palette, replies = state.palettes[rival], scratch.replies[place]
        theirs, bar = standings(palette), rival_standings(state, rival, 0)
        find_replies(palette, theirs, bar, replies)
        # By its turn the next player will have added a card, or be out.
        raised = best_of(bar, one_better(followers))
        find_replies(palette, theirs, raised, scratch.after_next[place])
        row.rivals[place].rules_ahead = count(rules_ahead(theirs, scratch.own)) * 0.25
        row.later_rivals[place - 1].rules_ahead = _SIZES[count(replies.canvas & ROW)]
        for rule in range(COLOURS if place == 1 else 0):
            crowd, first, second = row.crowd[rule], followers[rule], theirs[rule]
            crowd.first_rival = _size(first) + _height(first) * 0.25
            crowd.second_rival = _size(second) + _height(second) * 0.25
            overtakers = count(unseen & replies.palette[rule])
            crowd.second_rival_replies = overtakers / max(count(unseen), 1)


@jit
def _describe_palette(state: State, seat: int, scratch: Row, row: Row) -> None:
    """What is the same whichever card is discarded."""
    unseen = unseen_cards(state)
    per_unseen = 1 / max(count(unseen), 1)
    for rule in range(COLOURS):
        features, own = row.rules[rule], scratch.own[rule]
        features.own_size, features.own_height = _size(own), _height(own)
        features.ahead = _COUNTS[scratch.discards >> rule & 1]
        features.unseen_replies = count(unseen & scratch.replies[0].palette[rule]) * per_unseen
    row.outlook.rules_ahead = count(scratch.discards & ROW) * 0.5 - 1.5
    row.turn.palette_size = _SIZES[count(state.palettes[seat])]
    _count_numbers(state.palettes[seat], row.palette_numbers)


@jit
def _describe_hand(state: State, seat: int, scratch: Row, row: Row) -> None:
    """Under each rule, where the mover could get to."""
    hand, pair_starters = state.hands[seat], 0
    keep(standings(state.palettes[seat] | hand), scratch.with_hand)
    for rule in range(COLOURS):
        features, reached = row.rules[rule], scratch.with_hand[rule]
        overtaking, of_colour = hand & scratch.overtaking[rule], hand & COLUMN << rule
        features.size_with_hand, features.height_with_hand = _size(reached), _height(reached)
        features.ahead_with_hand = _flag(reached > scratch.rivals[rule])
        features.overtaking_cards = _HALF_ROOTS[count(overtaking)]
        features.answering_cards = _HALF_ROOTS[count(hand & scratch.answering[rule])]
        features.cards_of_colour = _ROOTS[count(of_colour)]
        pair_starters |= overtaking if of_colour else 0
    row.outlook.winning_discards = count(hand & scratch.discards) * 0.5
    row.outlook.has_winning_discard = _flag(hand & scratch.discards != 0)
    row.outlook.pair_starters = count(pair_starters) * 0.25
    _count_numbers(hand, row.hand_numbers)


@jit
def _describe_replies(state: State, seat: int, scratch: Row, row: Row) -> None:
    """How likely the rivals are to hold one."""
    rival, replies = next_seat(state, seat), scratch.replies[0]
    hand, singles = hand_of(state, rival), single_cards(replies, state.rule)
    no_reply = no_single = chance_of_none(hand, singles)
    for rule in range(COLOURS):
        pair_reply = chance_of_pair(hand, singles, replies.palette[rule], rule)
        row.rules[rule].pair_reply = pair_reply
        no_reply *= 1 - pair_reply
    row.outlook.no_reply, row.outlook.no_one_card_reply = no_reply * 2, no_single * 2
    row.outlook.no_palette_reply = chance_of_none(hand, replies.palette[state.rule])
    row.outlook.no_canvas_reply = chance_of_none(hand, replies.canvas)

    for place in range(1, rival_count(state, seat)):
        rival, outlook = next_seat(state, rival), row.later_rivals[place - 1]
        hand = hand_of(state, rival)
        no_reply, no_single = chances_of_no_reply(hand, scratch.replies[place], state.rule)
        outlook.no_reply, outlook.no_one_card_reply = no_reply * 2, no_single * 2
        no_reply, _ = chances_of_no_reply(hand, scratch.after_next[place], state.rule)
        outlook.no_reply_after_next = no_reply * 2
        row.crowd[IN_FORCE] = row.crowd[state.rule]


@jit
def _describe_turn(state: State, seat: int, row: Row) -> None:
    """The sizes of the hands, what a discard would draw, and how far the turn has come."""
    size, turn, rival = hand_size(state, seat), row.turn, seat
    row.rule[state.rule] = row.hand_size[size] = 1
    for place in range(rival_count(state, seat)):
        rival = next_seat(state, rival)
        row.rivals[place].hand_lead = (hand_size(state, rival) - size) * 0.5
    if state.draw and state.deck_size > 0:
        drawing = state.hands[seat] >> COLOURS * min(count(state.palettes[seat]), NUMBERS)
        turn.drawing_discards = count(drawing) * 0.5
        turn.drawing_after_a_play = count(drawing >> COLOURS) * 0.5
    top_card = state.deck[state.deck_size - 1] if state.deck_size else NO_CARD
    turn.known_top_card = 0.0 if top_card == NO_CARD else 0.5 + top_card / CARDS
    turn.hand_size = size * 0.5 - 2
    turn.unseen_draws = state.hidden[seat]
    turn.deck_size = min(state.deck_size, 8) * 0.125
    turn.folded = not is_in_round(state, seat)
    if AFTER_FIVE <= state.phase <= FINISH:
        row.phase[state.phase - AFTER_FIVE] = 1
