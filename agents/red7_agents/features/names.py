"""The features' names and places. Each block is a named tuple, which `describe.py` fills by name.

A change to any of them makes stored weights meaningless, so it needs a new version beside this.
"""

from collections.abc import Iterable
from typing import NamedTuple

from red7_agents.compiled import jit
from red7_env.engine import (
    AFTER_FIVE,
    FINISH,
    HAND_SIZE,
    MAX_PLAYERS,
    NUMBERS,
    Floats,
    laid_out,
)
from red7_env.notation.cards import COLOUR_NAMES
from red7_env.notation.position import PHASE_NAMES

FEATURE_VERSION = 1


class UnderRule(NamedTuple):
    """A group's *height* is its highest card. *Rival* is the best of those still in."""

    own_size: float
    own_height: float
    rival_size: float
    rival_height: float
    ahead: float
    size_with_hand: float
    height_with_hand: float
    ahead_with_hand: float
    overtaking_cards: float
    answering_cards: float  # those that would still win after the rival adds one
    cards_of_colour: float
    unseen_of_colour: float
    unseen_replies: float
    pair_reply: float


class Outlook(NamedTuple):
    no_reply: float
    no_one_card_reply: float
    no_palette_reply: float
    no_canvas_reply: float
    rules_ahead: float
    winning_discards: float
    has_winning_discard: float
    pair_starters: float


class Rival(NamedTuple):
    is_in: float
    hand_lead: float
    palette_size: float
    rules_ahead: float


class Turn(NamedTuple):
    draw: float
    actions: float
    players: float
    palette_size: float
    hand_size: float
    drawing_discards: float
    drawing_after_a_play: float
    unseen_draws: float
    deck_size: float
    known_top_card: float
    folded: float


class MatchStanding(NamedTuple):
    scoring: float
    own_points: float
    rival_points: float
    share_if_won: float
    share_if_lost: float
    odds_if_won: float
    odds_if_lost: float
    odds_now: float
    own_points_needed: float
    rival_points_needed: float
    leader_points_needed: float
    leader_in_round_points_needed: float
    spare_cards: float
    nearly_last_round: float
    own_face_value: float
    rival_face_value: float


class CrowdUnderRule(NamedTuple):
    first_rival: float
    second_rival: float
    second_rival_replies: float


class LaterRival(NamedTuple):
    no_reply: float
    no_one_card_reply: float
    no_reply_after_next: float
    rules_ahead: float


def each(prefixes: Iterable[str], fields: Iterable[object]) -> list[str]:
    return [f"{prefix}.{field}" for prefix in prefixes for field in fields]


_NUMBERS, _SIZES = range(1, NUMBERS + 1), range(HAND_SIZE + 1)
RULES_AND_PRESENT = (*COLOUR_NAMES, "in_force")
RIVALS = [f"rival{place}" for place in range(1, MAX_PLAYERS)]
_BLOCKS = {
    "rules": each(RULES_AND_PRESENT, UnderRule._fields),
    "which_rule": each(["rule"], COLOUR_NAMES),
    "outlook": each(["outlook"], Outlook._fields),
    "numbers": each(["hand_numbers", "palette_numbers", "rival1_numbers"], _NUMBERS),
    "own_hand_size": each(["hand_size"], _SIZES),
    "next_hand_size": each(["rival1_hand_size"], _SIZES),
    "rivals": each(RIVALS, Rival._fields),
    "turn": each(["turn"], Turn._fields),
    "phase": each(["phase"], [n.replace(" ", "_") for n in PHASE_NAMES[AFTER_FIVE : FINISH + 1]]),
    "match": each(["match"], MatchStanding._fields),
    "crowd": each([f"crowd_{rule}" for rule in RULES_AND_PRESENT], CrowdUnderRule._fields),
    "later_rivals": each([f"{rival}_outlook" for rival in RIVALS[1:]], LaterRival._fields),
}
MOVE_FEATURES = tuple(name for names in _BLOCKS.values() for name in names)
FEATURES = len(MOVE_FEATURES)
# No feature is ever further from zero.
FEATURE_BOUND = 32

# Compiled code can read integer constants, but not a dictionary.
_PLACES = laid_out(**{block: len(names) for block, names in _BLOCKS.items()})
RULES_AT = _PLACES["rules"].start
WHICH_RULE_AT = _PLACES["which_rule"].start
OUTLOOK_AT = _PLACES["outlook"].start
NUMBERS_AT = _PLACES["numbers"].start
OWN_HAND_SIZE_AT = _PLACES["own_hand_size"].start
NEXT_HAND_SIZE_AT = _PLACES["next_hand_size"].start
RIVALS_AT = _PLACES["rivals"].start
TURN_AT = _PLACES["turn"].start
PHASE_AT = _PLACES["phase"].start
MATCH_AT = _PLACES["match"].start
CROWD_AT = _PLACES["crowd"].start
LATER_RIVALS_AT = _PLACES["later_rivals"].start
# Among the blocks for each rule, that of the rule in force comes last.
IN_FORCE = RULES_AND_PRESENT.index("in_force")


@jit
def put(out: Floats, start: int, index: int, block: tuple[float, ...]) -> None:
    """Write the index-th of the equal blocks that begin at `start`."""
    for offset in range(len(block)):
        out[start + index * len(block) + offset] = block[offset]
