"""*Lookahead features*: what each rule would score, and how long the mover's hand would last.

The move features say whether a rival can reply, but not whether the mover could answer that. Here
later rivals are taken to stand still, and odd cards to have no action.
"""

import numpy as np

from red7_agents.compiled import jit
from red7_agents.features.afterstates import same_palettes, same_rivals, scratch_for, try_move
from red7_agents.features.equity import advantage_scale, share_if_won
from red7_agents.features.layout import (
    BY_RULE,
    IN_FORCE,
    RULES_AND_PRESENT,
    Row,
    joined,
    keep,
    named,
    repeated,
)
from red7_agents.features.overtaking import one_better
from red7_agents.features.threats import (
    DEADLY,
    REPLY,
    THREAT,
    THREAT_SCRATCH,
    THREATS,
    compare_with_follower,
    describe_threats,
    drawing_cards,
)
from red7_env.engine import (
    CARDS,
    COLOURS,
    NO_CARD,
    ByRule,
    Ints,
    State,
    States,
    best_of,
    cards_of_colours,
    colours_in,
    count,
    face_value,
    group_in,
    lowest,
    next_seat,
    rival_standings,
    rules_ahead,
    spare_cards,
    standings,
    standings_with,
    unseen_cards,
    without_lowest,
)

LOOKAHEAD_VERSION = 1

# If the mover or the next player won under a rule. A swing is in the chance of the match.
_ENDING = ("own_points", "rival_points", "swing_if_won", "swing_if_lost")
# The mover's winning moves, if the rivals' palettes stayed as they are.
_RESERVE = (
    "discards",
    "drawing_discards",
    "pair_discards",
    "drawing_pair_discards",
    "rules_in_reach",
    "most_rules",  # this and the turns of discarding are after one more palette card
    "most_turns",
    "mean_turns",
    "rules_with_hand",
)
_OUTLOOK = (
    "advantage_scale",
    "score_lead",
    "spare_cards",
    "expected_win",
    "expected_loss",
    "unseen_drawing",
    "unseen_drawing_after_a_play",
    "unseen_discards",
    "colours_held",
)
LOOKAHEAD_FEATURES, LOOKAHEAD_ROW = joined(
    endings=repeated([f"ending_{rule}" for rule in RULES_AND_PRESENT], _ENDING),
    threats=repeated(THREATS, THREAT),
    reserves=repeated(["reserve", "reserve_after_reply"], _RESERVE),
    outlook=named("outlook", _OUTLOOK),
)
LOOKAHEAD_FEATURE_COUNT = len(LOOKAHEAD_FEATURES)
LOOKAHEAD_SCRATCH = scratch_for(
    LOOKAHEAD_ROW,
    raised=BY_RULE,  # the rivals' standings after a reply
    # Against those two, the rules that the mover leads with each card in hand, or with NO_CARD.
    leads=np.dtype((np.int64, (2, CARDS + 1))),
    tried=np.dtype(np.int64),
    share=np.dtype(np.float64),  # of the match, as it stands
    scale=np.dtype(np.float64),
    **THREAT_SCRATCH,
)
_BLANK = np.zeros(1, LOOKAHEAD_ROW)

_TURNS_A_DRAW = 0.6  # about how often a drawn card is of use
_BOUND = 4.0


@jit
def describe_lookahead(
    views: States, batch_index: Ints, actions: Ints, room: Row, out: Row
) -> None:
    """Row i of `out` is for `actions[i]` played in `views[batch_index[i]]`."""
    scratch = room[0]
    for index in range(len(actions)):
        view = views[batch_index[index]]
        seat, after = try_move(view, actions[index], scratch), scratch.after
        if not same_rivals(view, batch_index, index):
            scratch.shared = _BLANK[0]
            _compare_rivals(after, seat, scratch)
            _describe_losses(after, seat, scratch, scratch.shared)
        if not same_palettes(view, batch_index, actions, index):
            _compare_palettes(after, seat, scratch)
            _describe_wins(after, seat, scratch, scratch.shared)
        _try_cards(after, seat, scratch)
        out[index] = scratch.shared
        row = out[index]
        row.endings[IN_FORCE] = row.endings[after.rule]
        describe_threats(after, seat, scratch, row.threats)
        whole = standings(after.palettes[seat] | after.hands[seat])
        for bar, rivals in enumerate((scratch.rivals, scratch.raised)):
            with_hand = rules_ahead(whole, rivals)
            _describe_reserve(after, seat, scratch.leads[bar], with_hand, row.reserves[bar])
        _describe_outlook(after, seat, scratch.leads[0, NO_CARD], row)


@jit
def _compare_rivals(state: State, seat: int, scratch: Row) -> None:
    palette = state.palettes[next_seat(state, seat)]
    theirs, later = standings(palette), rival_standings(state, seat, palette)
    keep(theirs, scratch.theirs)
    keep(later, scratch.later)
    keep(best_of(theirs, later), scratch.rivals)
    keep(one_better(best_of(theirs, later)), scratch.raised)
    scratch.share, scratch.scale = (
        share_if_won(state, seat, seat, 0, 0),
        advantage_scale(state, seat),
    )


@jit
def _compare_palettes(state: State, seat: int, scratch: Row) -> None:
    own, scratch.tried = standings(state.palettes[seat]), 0
    keep(own, scratch.own)
    _keep_leads(own, NO_CARD, scratch)
    compare_with_follower(state.palettes[next_seat(state, seat)], scratch)


@jit
def _try_cards(state: State, seat: int, scratch: Row) -> None:
    """Each card in hand beside this palette, unless an earlier move has tried it."""
    palette, cards = state.palettes[seat], state.hands[seat] & ~scratch.tried
    scratch.tried |= cards
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        grown = standings_with(palette, scratch.own, card)
        keep(grown, scratch.grown[card])
        _keep_leads(grown, card, scratch)


@jit
def _keep_leads(own: ByRule, card: int, scratch: Row) -> None:
    scratch.leads[0, card] = rules_ahead(own, scratch.rivals)
    scratch.leads[1, card] = rules_ahead(own, scratch.raised)


@jit
def _bounded(value: float) -> float:
    return min(max(value, -_BOUND), _BOUND)


@jit
def _swing(state: State, seat: int, winner: int, group: int, scratch: Row) -> float:
    share = share_if_won(state, seat, winner, face_value(group), count(group))
    return float((share - scratch.share) * (2 / scratch.scale))


@jit
def _describe_losses(state: State, seat: int, scratch: Row, row: Row) -> None:
    """These and the scores, which no move changes. The endings stay zero without `scoring`."""
    follower = next_seat(state, seat)
    for rule in range(COLOURS if state.scoring else 0):
        group, ending = group_in(scratch.theirs[rule], rule), row.endings[rule]
        ending.rival_points = face_value(group) * 0.1 - 1
        ending.swing_if_lost = _bounded(_swing(state, seat, follower, group, scratch) + 1)
    row.outlook.advantage_scale = scratch.scale * 2 - 1
    row.outlook.score_lead = _bounded((state.scores[seat] - state.scores[follower]) * 0.1)
    row.outlook.spare_cards = min(spare_cards(state), 6) * 0.4 - 1.5


@jit
def _describe_wins(state: State, seat: int, scratch: Row, row: Row) -> None:
    for rule in range(COLOURS if state.scoring else 0):
        group, ending = group_in(scratch.own[rule], rule), row.endings[rule]
        ending.own_points = face_value(group) * 0.1 - 1
        ending.swing_if_won = _bounded(_swing(state, seat, seat, group, scratch) - 1)


@jit
def _describe_reserve(state: State, seat: int, leads: Ints, with_hand: int, reserve: Row) -> None:
    hand, drawing_later = state.hands[seat], drawing_cards(state, seat, 1)
    in_reach = pair_discards = most_rules = 0
    most_turns = all_turns = 0.0
    untried = hand
    while untried:
        card, untried = lowest(untried), without_lowest(untried)
        rules = leads[card]
        discards = hand & ~(1 << card) & cards_of_colours(rules)
        turns = count(discards) + _TURNS_A_DRAW * count(discards & drawing_later)
        in_reach, pair_discards = in_reach | rules, pair_discards | discards
        most_rules, most_turns = max(most_rules, count(rules)), max(most_turns, turns)
        all_turns += turns
    discards = hand & cards_of_colours(leads[NO_CARD])
    reserve.discards = count(discards) * 0.6
    reserve.drawing_discards = count(discards & drawing_cards(state, seat, 0)) * 0.8
    reserve.pair_discards = count(pair_discards) * 0.45
    reserve.drawing_pair_discards = count(pair_discards & drawing_later) * 0.7
    reserve.rules_in_reach = count(in_reach) * 0.4 - 1
    reserve.most_rules = most_rules * 0.4 - 1
    reserve.most_turns = most_turns * 0.5 - 1
    reserve.mean_turns = all_turns / max(count(hand), 1) * 0.5
    reserve.rules_with_hand = count(with_hand) * 0.4 - 1


@jit
def _describe_outlook(state: State, seat: int, leads: int, row: Row) -> None:
    follower, unseen, outlook = next_seat(state, seat), unseen_cards(state), row.outlook
    now, share = row.endings[IN_FORCE], 2 / max(count(unseen), 1)
    outlook.expected_win = (2 - row.threats[REPLY].at_all) * (now.swing_if_won + 1)
    outlook.expected_loss = row.threats[DEADLY].at_all * (now.swing_if_lost - 1)
    outlook.unseen_drawing = count(unseen & drawing_cards(state, follower, 0)) * share
    outlook.unseen_drawing_after_a_play = count(unseen & drawing_cards(state, follower, 1)) * share
    outlook.unseen_discards = count(unseen & cards_of_colours(leads)) * share
    outlook.colours_held = count(colours_in(state.hands[seat])) * 0.5 - 1
