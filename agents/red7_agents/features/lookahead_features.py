"""*Lookahead features*: what each rule would score, and how long the mover's hand would last.

The move features say whether a rival can reply, but not whether the mover could answer that. Here
later rivals are taken to stand still, and odd cards to have no action.
"""

from typing import NamedTuple

from red7_agents.compiled import jit
from red7_agents.features.equity import advantage_scale, share_if_won
from red7_agents.features.move_features import same_palettes, try_move
from red7_agents.features.names import IN_FORCE, RULES_AND_PRESENT, each, put
from red7_agents.features.overtaking import one_better
from red7_agents.features.threats import Threat, Threats, drawing_cards, threats_to
from red7_env.engine import (
    COLOURS,
    ByRule,
    Floats,
    Ints,
    State,
    States,
    cards_of_colours,
    colours_in,
    count,
    face_value,
    laid_out,
    lowest,
    matching_group,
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


class Ending(NamedTuple):
    """If the mover or the next player won under a rule. A swing is in the chance of the match."""

    own_points: float
    rival_points: float
    swing_if_won: float
    swing_if_lost: float


class Reserve(NamedTuple):
    """The mover's winning moves, if the rivals' palettes stayed as they are."""

    discards: float
    drawing_discards: float
    pair_discards: float
    drawing_pair_discards: float
    rules_in_reach: float
    most_rules: float  # this and the turns of discarding are after one more palette card
    most_turns: float
    mean_turns: float
    rules_with_hand: float


class Outlook(NamedTuple):
    advantage_scale: float
    score_lead: float
    spare_cards: float
    expected_win: float
    expected_loss: float
    unseen_drawing: float
    unseen_drawing_after_a_play: float
    unseen_discards: float
    colours_held: float


_BLOCKS = {
    "endings": each([f"ending_{rule}" for rule in RULES_AND_PRESENT], Ending._fields),
    "threats": each(Threats._fields, Threat._fields),
    "reserves": each(["reserve", "reserve_after_reply"], Reserve._fields),
    "outlook": each(["outlook"], Outlook._fields),
}
LOOKAHEAD_FEATURES = tuple(name for names in _BLOCKS.values() for name in names)
LOOKAHEAD_FEATURE_COUNT = len(LOOKAHEAD_FEATURES)
_PLACES = laid_out(**{block: len(names) for block, names in _BLOCKS.items()})
_ENDINGS_AT, _THREATS_AT, _RESERVES_AT, _OUTLOOK_AT = (at.start for at in _PLACES.values())
_ENDING_SIZE = len(Ending._fields)

_TURNS_A_DRAW = 0.6  # about how often a drawn card is of use
_BOUND = 4.0


@jit
def describe_lookahead(
    views: States, batch_index: Ints, actions: Ints, scratch: States, out: Floats
) -> None:
    """Row i of `out` is for `actions[i]` played in `views[batch_index[i]]`."""
    for index in range(len(actions)):
        view, row = views[batch_index[index]], out[index]
        scratch[0] = view
        after, seat = scratch[0], view.to_move
        try_move(after, actions[index])
        known = same_palettes(view, batch_index, actions, index)
        for rule in range(COLOURS):
            ending = _written(out[index - 1], rule) if known else _ending(after, seat, rule)
            put(row, _ENDINGS_AT, rule, ending)
        put(row, _ENDINGS_AT, IN_FORCE, _written(row, after.rule))

        threats, rivals = threats_to(after, seat), rival_standings(after, seat, 0)
        for kind in range(len(threats)):
            put(row, _THREATS_AT, kind, threats[kind])
        put(row, _RESERVES_AT, 0, _reserve(after, seat, rivals))
        put(row, _RESERVES_AT, 1, _reserve(after, seat, one_better(rivals)))
        put(row, _OUTLOOK_AT, 0, _outlook(after, seat, rivals, threats, _written(row, IN_FORCE)))


@jit
def _written(row: Floats, rule: int) -> Ending:
    at = _ENDINGS_AT + _ENDING_SIZE * rule
    return Ending(1.0 * row[at], 1.0 * row[at + 1], 1.0 * row[at + 2], 1.0 * row[at + 3])


@jit
def _bounded(value: float) -> float:
    return min(max(value, -_BOUND), _BOUND)


@jit
def _ending(state: State, seat: int, rule: int) -> Ending:
    """All zeros without `scoring`."""
    if not state.scoring:
        return Ending(0.0, 0.0, 0.0, 0.0)
    follower = next_seat(state, seat)
    own = matching_group(state.palettes[seat], rule)
    theirs = matching_group(state.palettes[follower], rule)
    if_won = share_if_won(state, seat, seat, face_value(own), count(own))
    if_lost = share_if_won(state, seat, follower, face_value(theirs), count(theirs))
    as_it_stands, unit = share_if_won(state, seat, seat, 0, 0), advantage_scale(state, seat) / 2
    return Ending(
        own_points=face_value(own) * 0.1 - 1,
        rival_points=face_value(theirs) * 0.1 - 1,
        swing_if_won=_bounded((if_won - as_it_stands) / unit - 1),
        swing_if_lost=_bounded((if_lost - as_it_stands) / unit + 1),
    )


@jit
def _reserve(state: State, seat: int, rivals: ByRule) -> Reserve:
    palette, hand = state.palettes[seat], state.hands[seat]
    own, drawing_later = standings(palette), drawing_cards(state, seat, 1)
    in_reach = pair_discards = most_rules = 0
    most_turns = all_turns = 0.0
    untried = hand
    while untried:
        card, untried = lowest(untried), without_lowest(untried)
        rules = rules_ahead(standings_with(palette, own, card), rivals)
        discards = hand & ~(1 << card) & cards_of_colours(rules)
        turns = count(discards) + _TURNS_A_DRAW * count(discards & drawing_later)
        in_reach, pair_discards = in_reach | rules, pair_discards | discards
        most_rules, most_turns = max(most_rules, count(rules)), max(most_turns, turns)
        all_turns += turns
    discards = hand & cards_of_colours(rules_ahead(own, rivals))
    return Reserve(
        discards=count(discards) * 0.6,
        drawing_discards=count(discards & drawing_cards(state, seat, 0)) * 0.8,
        pair_discards=count(pair_discards) * 0.45,
        drawing_pair_discards=count(pair_discards & drawing_later) * 0.7,
        rules_in_reach=count(in_reach) * 0.4 - 1,
        most_rules=most_rules * 0.4 - 1,
        most_turns=most_turns * 0.5 - 1,
        mean_turns=all_turns / max(count(hand), 1) * 0.5,
        rules_with_hand=count(rules_ahead(standings(palette | hand), rivals)) * 0.4 - 1,
    )


@jit
def _outlook(state: State, seat: int, rivals: ByRule, threats: Threats, now: Ending) -> Outlook:
    follower, unseen = next_seat(state, seat), unseen_cards(state)
    discards = cards_of_colours(rules_ahead(standings(state.palettes[seat]), rivals))
    per_unseen = 2 / max(count(unseen), 1)
    return Outlook(
        advantage_scale=advantage_scale(state, seat) * 2 - 1,
        score_lead=_bounded((state.scores[seat] - state.scores[follower]) * 0.1),
        spare_cards=min(spare_cards(state), 6) * 0.4 - 1.5,
        expected_win=(2 - threats.reply.at_all) * (now.swing_if_won + 1),
        expected_loss=threats.deadly_reply.at_all * (now.swing_if_lost - 1),
        unseen_drawing=count(unseen & drawing_cards(state, follower, 0)) * per_unseen,
        unseen_drawing_after_a_play=count(unseen & drawing_cards(state, follower, 1)) * per_unseen,
        unseen_discards=count(unseen & discards) * per_unseen,
        colours_held=count(colours_in(state.hands[seat])) * 0.5 - 1,
    )
