"""Says why an action is not legal, from the mover's view alone."""

from red7_env.engine import END_TURN, FOLD, takeable_one, would_act_one
from red7_env.notation.actions import Parts, action_parts
from red7_env.notation.cards import (
    CARD_NAMES,
    RULE_TEXT,
    card_id,
    card_names,
    colour_name,
    leader,
    matching,
)
from red7_env.view import View

_KINDS_OFFERED = {
    "turn": ({"palette", "canvas", "fold"}, "a turn starts with a card from the hand, or a fold"),
    "after five": ({"palette"}, "after a 5, another card must go to the palette"),
    "after one": ({"take"}, "after a 1, a card must be taken from another palette"),
    "after seven": ({"canvas"}, "after a 7, a card of your palette must go to the canvas"),
    "after three": ({"canvas", "end", "fold"}, "after a 3, discard, end the turn or fold"),
    "finish": ({"canvas", "end"}, "all that is left of this turn is to discard or end it"),
}


def why_illegal(view: View, action: int) -> str:
    """The reason, in words, for an action that is in range and not legal."""
    if view.over:
        return "the game is over"
    parts = action_parts(action)
    kinds, expectation = _KINDS_OFFERED[view.phase]
    if _kind(action, parts) not in kinds:
        return expectation
    return _misplaced_card(view, parts) or _action_in_the_way(view, parts) or _loss(view, parts)


def kinds_offered(phase: str) -> set[str]:
    """Which of palette, canvas, take, end and fold a move can begin with in this phase."""
    return _KINDS_OFFERED[phase][0]


def would_act(view: View, card: str) -> bool:
    """Whether this hand card would have an action, if the mover played it to the palette."""
    return would_act_one(view.engine_views()[-1:], card_id(card))


def table_after(view: View, parts: Parts) -> tuple[str, list[list[str]]]:
    """The rule and the palettes that count, were the mover to move these cards, legally or not."""
    rule = colour_name(parts.canvas) if parts.canvas else view.rule
    palettes = [[] if seat in view.out else cards for seat, cards in enumerate(view.palettes)]
    palettes[view.seat] += [parts.palette] if parts.palette else []
    gone = parts.canvas, parts.deck
    return rule, [[card for card in cards if card not in gone] for cards in palettes]


def _kind(action: int, parts: Parts) -> str:
    if action in (FOLD, END_TURN):
        return "fold" if action == FOLD else "end"
    return "take" if parts.deck else "palette" if parts.palette else "canvas"


def _misplaced_card(view: View, parts: Parts) -> str | None:
    if parts.deck:
        if parts.deck in card_names(takeable_one(view.engine_views()[-1:])):
            return None
        return f"{parts.deck} is not in the palette of a rival who is in and has two or more cards"
    if view.phase == "after seven":
        if parts.canvas == CARD_NAMES[view.engine_views()[-1]["seven"]]:
            return "a 7 cannot move itself"
        in_palette = parts.canvas in view.palettes[view.seat]
        return None if in_palette else f"{parts.canvas} is not in your palette"
    for card in (parts.palette, parts.canvas):
        if card and card not in view.hand:
            return f"{card} is not in your hand"
    if parts.palette and parts.palette == parts.canvas:
        return f"{parts.palette} cannot go to both the palette and the canvas"
    return None


def _action_in_the_way(view: View, parts: Parts) -> str | None:
    if parts.deck:
        return f"you could not end the turn winning after taking {parts.deck}"
    if not (parts.palette and would_act(view, parts.palette)):
        return None
    if parts.canvas:
        return f"{parts.palette} must act before you discard, so play it on its own"
    return f"{parts.palette} must act, and you could not end the turn winning after that"


def _loss(view: View, parts: Parts) -> str:
    rule, palettes = table_after(view, parts)
    own = matching(palettes[view.seat], rule)
    winner = leader(palettes, rule)
    opening = f"you would not be winning under {rule} ({RULE_TEXT[rule]})"
    if winner is None or not own:
        return f"{opening}: none of your cards would match"
    best = matching(palettes[winner], rule)
    return f"{opening}: {' '.join(best)} beats your {' '.join(own)}{tie_break(best, own, rule)}"


def tie_break(best: list[str], own: list[str], rule: str) -> str:
    """A clause on how `best` wins a tie, if it is one. Groups are highest card first."""
    if len(best) != len(own):
        return ""
    if best[0][1] == own[0][1]:
        return f", as {colour_name(best[0])} outranks {colour_name(own[0])} on equal numbers"
    return ", as the highest card breaks a tie" if rule != "red" else ""
