"""The move features' names and places.

A change to any of them makes stored weights meaningless, so it needs a new version beside this.
"""

from red7_agents.features.layout import RIVALS, RULES_AND_PRESENT, indexed, joined, named, repeated
from red7_env.engine import AFTER_FIVE, FINISH, HAND_SIZE, NUMBERS
from red7_env.notation.cards import COLOUR_NAMES
from red7_env.notation.position import PHASE_NAMES

FEATURE_VERSION = 1

# A group's *height* is its highest card. *Rival* is the best of those still in.
_UNDER_RULE = (
    "own_size",
    "own_height",
    "rival_size",
    "rival_height",
    "ahead",
    "size_with_hand",
    "height_with_hand",
    "ahead_with_hand",
    "overtaking_cards",
    "answering_cards",  # those that would still win after the rival adds one
    "cards_of_colour",
    "unseen_of_colour",
    "unseen_replies",
    "pair_reply",
)
_OUTLOOK = (
    "no_reply",
    "no_one_card_reply",
    "no_palette_reply",
    "no_canvas_reply",
    "rules_ahead",
    "winning_discards",
    "has_winning_discard",
    "pair_starters",
)
_RIVAL = ("is_in", "hand_lead", "palette_size", "rules_ahead")
_TURN = (
    "draw",
    "actions",
    "players",
    "palette_size",
    "hand_size",
    "drawing_discards",
    "drawing_after_a_play",
    "unseen_draws",
    "deck_size",
    "known_top_card",
    "folded",
)
_MATCH = (
    "scoring",
    "own_points",
    "rival_points",
    "share_if_won",
    "share_if_lost",
    "odds_if_won",
    "odds_if_lost",
    "odds_now",
    "own_points_needed",
    "rival_points_needed",
    "leader_points_needed",
    "leader_in_round_points_needed",
    "spare_cards",
    "nearly_last_round",
    "own_face_value",
    "rival_face_value",
)
_CROWD_UNDER_RULE = ("first_rival", "second_rival", "second_rival_replies")
_LATER_RIVAL = ("no_reply", "no_one_card_reply", "no_reply_after_next", "rules_ahead")

_NUMBERS, _SIZES = range(1, NUMBERS + 1), range(HAND_SIZE + 1)
MOVE_FEATURES, MOVE_ROW = joined(
    rules=repeated(RULES_AND_PRESENT, _UNDER_RULE),
    rule=indexed("rule", COLOUR_NAMES),
    outlook=named("outlook", _OUTLOOK),
    hand_numbers=indexed("hand_numbers", _NUMBERS),
    palette_numbers=indexed("palette_numbers", _NUMBERS),
    next_numbers=indexed("rival1_numbers", _NUMBERS),
    hand_size=indexed("hand_size", _SIZES),
    next_hand_size=indexed("rival1_hand_size", _SIZES),
    rivals=repeated(RIVALS, _RIVAL),
    turn=named("turn", _TURN),
    phase=indexed("phase", [n.replace(" ", "_") for n in PHASE_NAMES[AFTER_FIVE : FINISH + 1]]),
    match=named("match", _MATCH),
    crowd=repeated([f"crowd_{rule}" for rule in RULES_AND_PRESENT], _CROWD_UNDER_RULE),
    later_rivals=repeated([f"{rival}_outlook" for rival in RIVALS[1:]], _LATER_RIVAL),
)
FEATURES = len(MOVE_FEATURES)
# No feature is ever further from zero.
FEATURE_BOUND = 32
