"""Every move that a player might try at this step, with what would come of it."""

from dataclasses import dataclass
from itertools import product

from red7_agents.play.picture import leaders_of, tie_among
from red7_env import View, action_to_text, matching, text_to_action
from red7_env.engine import END_TURN, FOLD
from red7_env.notation.actions import action_parts
from red7_env.notation.cards import colour_name
from red7_env.refusal import table_after, why_illegal, would_act

CARD_ACTIONS = {
    "1": "put a card from a rival's palette on top of the deck",
    "3": "draw a card",
    "5": "play another card to your palette",
    "7": "move another card of your palette to the canvas",
}
_INSTRUCTIONS = {
    "turn": "Play a card to your palette, change the rule, or both. You must end up winning.",
    "after one": "Your 1 acts: choose a card in a rival's palette to put on top of the deck.",
    "after five": "Your 5 acts: play another card to your palette.",
    "after seven": "Your 7 acts: choose another card of your palette to become the rule.",
}


@dataclass(frozen=True)
class Choice:
    move: str
    palette: str | None
    canvas: str | None
    take: str | None
    legal: bool
    acts: bool  # the palette card would have its action
    draws: bool  # the discard would draw a card
    outcome: str  # why it is refused, or what it leads to
    # The table afterwards, as in a `Picture`.
    rule: str
    groups: list[list[str]]
    leaders: dict[str, int | None]
    tie: str


def must_fold(view: View) -> bool:
    return view.legal_actions() == [FOLD]


def instruction(view: View) -> str:
    """What the mover has to do now."""
    legal = view.legal_actions()
    if legal == [FOLD]:
        reason = "No move would leave you winning" if view.hand else "Your hand is empty"
        return f"{reason}, so you must fold."
    if view.phase in _INSTRUCTIONS:
        return _INSTRUCTIONS[view.phase]
    opening = "Your 3 drew a card. " if view.phase == "after three" else ""
    if END_TURN not in legal:
        return f"{opening}You are not winning yet: change the rule with a card from your hand."
    if min(legal) >= FOLD:
        return f"{opening}You are winning, so end your turn."
    return f"{opening}You are winning. End your turn, or change the rule first."


def choices_at(view: View) -> list[Choice]:
    """The legal moves, and the illegal ones that use cards from the right places."""
    legal = view.legal_actions()
    tried = {*legal, *map(text_to_action, _attempts(view))}
    return [_choice(view, action, action in legal) for action in sorted(tried, reverse=True)]


def _attempts(view: View) -> list[str]:
    palettes, hand = view.palettes, view.hand
    own = palettes.pop(view.seat)
    if view.phase == "after one":
        return [f"take {card}" for palette in palettes for card in palette]
    if view.phase == "after seven":
        return [f"canvas {card}" for card in own]
    discards = [f"canvas {card}" for card in hand]
    if view.phase in ("after three", "finish"):
        return discards
    plays = [f"palette {card}" for card in hand]
    pairs = [f"palette {a}, canvas {b}" for a, b in product(hand, hand) if a != b]
    return [*plays, *discards, *pairs]


def _choice(view: View, action: int, legal: bool) -> Choice:
    palette, canvas, take = parts = action_parts(action)
    rule, palettes = table_after(view, parts)
    groups = [matching(cards, rule) for cards in palettes]
    leaders = leaders_of(palettes)
    acts = bool(palette and would_act(view, palette))
    draws = bool(canvas and view.rules.draw and view.deck_size)
    draws = draws and int(str(canvas)[1]) > len(palettes[view.seat])
    if not legal:
        outcome = why_illegal(view, action)
    elif action == FOLD:
        outcome = "you would be out of this round"
    elif take:
        outcome = f"{take} would go on top of the deck"
    elif palette and acts:
        outcome = f"{palette} acts next: {CARD_ACTIONS[palette[1]]}"
        within_reach = [rule, *(colour_name(card) for card in view.hand if card != palette)]
        if palette[1] == "3" and all(leaders[colour] != view.seat for colour in within_reach):
            outcome += ". This is a gamble: unless that card can change the rule for you, you fold"
    else:
        outcome = f"you would be winning with {' '.join(groups[view.seat])}"
    if legal and draws:
        outcome += f", and draw {next(iter(view.known_deck), 'a card')}"
    move, table = action_to_text(action), (rule, groups, leaders, tie_among(palettes, rule))
    return Choice(move, palette, canvas, take, legal, acts, draws, outcome, *table)
