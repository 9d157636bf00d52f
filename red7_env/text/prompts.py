"""All that a seat knows, as text for a language model."""

from itertools import pairwise

from red7_env.engine import NO_CARD
from red7_env.errors import Red7Error, quote, true_or_false
from red7_env.notation.actions import action_to_text
from red7_env.notation.cards import CARD_NAMES, RULE_TEXT, card_names
from red7_env.rules import left_out
from red7_env.text.rulebook import rulebook
from red7_env.view import View

PROMPT_VERSION = 0

_STEPS = {
    "turn": "to move",
    "after five": "to play another card to the palette, after a 5",
    "after one": "to take a card, after a 1",
    "after seven": "to move a palette card to the canvas, after {seven}",
    "after three": "to discard, end the turn or fold, after a 3",
    "finish": "to discard or end the turn",
    "round over": "the last one in, and the round is over",
    "game over": "the last one in, and the game is over",
}


def prompt(view: View, legal_moves: bool = True) -> str:
    """The rules, the round so far and the table; for the mover, also how to answer.

    Views give the same text exactly when the seat cannot tell them apart.
    """
    if not isinstance(view, View):
        raise Red7Error(f"a prompt is made from game.view(seat), not {quote(view)}")
    question = _question(view, true_or_false(legal_moves, "legal_moves"))
    parts = rulebook(view.rules), _round_so_far(view), _table(view), question
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def second_prompt(first: str, reason: object) -> str:
    """It repeats the first, since the model may see nothing else."""
    return f"{first}\n\nYour reply was refused: {reason}. Another invalid reply forfeits the game."


def _round_so_far(view: View) -> list[str]:
    if not view.history:
        return []
    views = [view.rewound(moves) for moves in range(len(view.history) + 1)]
    return ["The round so far:", _opening(views[0]), *(_move(*pair) for pair in pairwise(views))]


def _opening(view: View) -> str:
    """After a usual deal, the rest follows from the moves and the present table."""
    usual = view.rule == "red" and view.phase == "turn" and not view.out
    if not usual or view.known_deck or any(view.known_hands):
        return f"It began so: {' '.join(_table(view))}"
    palettes = (f"{_name(view, seat)} {_cards(cards)}" for seat, cards in enumerate(view.palettes))
    return f"First palettes: {', '.join(palettes)}"


def _move(before: View, after: View) -> str:
    seat, action = after.history[-1]
    line = f"{_name(after, seat).capitalize()} chose {action_to_text(action)}"
    if after.deck_size >= before.deck_size:
        return line
    seen = [card for card in after.hand if card not in before.hand] or before.known_deck
    return f"{line} (drew {seen[0] if seen else 'a card'})"


def _table(view: View) -> list[str]:
    absent, seven = card_names(left_out(view.rules)), view.engine_views()[-1]["seven"]
    lines = [f"You are player {view.seat}. The rule is {view.rule}: {RULE_TEXT[view.rule]}."]
    if view.rules.scoring or view.round or any(view.scores):
        scores = (f"{score} for {_name(view, seat)}" for seat, score in enumerate(view.scores))
        lines.append(f"Round {view.round + 1}. Scores: {', '.join(scores)}.")
    if scored := [card for card in view.scored if card not in absent]:
        lines.append(f"Out of the game: {_cards(scored)}.")
    top = f", from the top {_cards(view.known_deck)}" if view.known_deck else ""
    lines.append(f"Canvas: {_cards(view.canvas)}. Deck: {view.deck_size} left{top}.")
    lines += [_seat(view, seat) for seat in range(view.rules.players)]
    step = _STEPS[view.phase].format(seven=None if seven == NO_CARD else CARD_NAMES[seven])
    mover = "You are" if view.to_move == view.seat else f"Player {view.to_move} is"
    return [*lines, f"{mover} {step}."]


def _seat(view: View, seat: int) -> str:
    hand = _cards(view.hand) if seat == view.seat else f"of {view.hand_sizes[seat]}"
    known = f" (all have seen {_cards(view.known_hands[seat])})" if view.known_hands[seat] else ""
    out = " Out of the round." if seat in view.out else ""
    name = _name(view, seat).capitalize()
    return f"{name}: palette {_cards(view.palettes[seat])}; hand {hand}{known}.{out}"


def _question(view: View, legal_moves: bool) -> list[str]:
    if view.seat != view.to_move or view.phase in ("round over", "game over"):
        return []
    if legal_moves:
        moves = ["Legal moves:", *map(action_to_text, view.legal_actions())]
    else:
        forms = ["palette CARD", "canvas CARD", "palette CARD, canvas CARD", "fold"]
        moves = ["Write a move as:", *forms, *["take CARD", "end turn"] * view.rules.actions]
    return [*moves, r"End your reply with one move in \boxed{}."]


def _name(view: View, seat: int) -> str:
    return "you" if seat == view.seat else f"player {seat}"


def _cards(cards: list[str]) -> str:
    return " ".join(cards) or "empty"
