"""The move log, in words. It tells only what the viewer saw."""

from collections.abc import Sequence
from dataclasses import dataclass

from red7_agents.play.picture import before_last_move, round_is_over
from red7_agents.play.results import winnings
from red7_env import View
from red7_env.engine import END_TURN, FOLD
from red7_env.notation.actions import action_parts

PERSON = "You"


@dataclass(frozen=True)
class LogEntry:
    """`text` follows the name of the player in `seat`."""

    round: int
    seat: int
    text: str


def narrate(view: View, names: Sequence[str]) -> list[LogEntry]:
    """The view's last move, and the end of the round if that move ended it."""
    entries = [LogEntry(view.round + 1, view.history[-1].seat, _last_move(view, names))]
    if round_is_over(view):
        cards, points = winnings(view)
        haul = f" and scored {' '.join(cards)} for {counted(points, 'point')}" * bool(points)
        entries.append(LogEntry(view.round + 1, view.to_move, f"won the round{haul}"))
    return entries


def told_apart(names: Sequence[str]) -> list[str]:
    return [
        f"{name} {'ABCD'[names[:seat].count(name)]}" if names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def joined(words: Sequence[str], joint: str) -> str:
    *first, last = words
    return f"{', '.join(first)} {joint} {last}" if first else last


def _last_move(view: View, names: Sequence[str]) -> str:
    before = before_last_move(view)
    seat, action = view.history[-1]
    if action == FOLD:
        return "folded" if before.hand_sizes[seat] else "ran out of cards"
    if action == END_TURN:
        return "ended the turn"
    parts = action_parts(action)
    if parts.deck:
        owner = next(
            n for n, cards in zip(names, before.palettes, strict=True) if parts.deck in cards
        )
        whose = "your" if owner == PERSON else f"{owner}'s"
        return f"used the 1 to put {whose} {parts.deck} on the deck"

    deeds = [f"played {parts.palette}"] if parts.palette else []
    if parts.canvas:
        effect = "kept the rule" if view.rule == before.rule else "changed the rule to"
        source = " from the palette" if before.phase == "after seven" else ""
        deeds.append(f"{effect} {view.rule} with {parts.canvas}{source}")
    if view.deck_size < before.deck_size:
        seen = [*before.known_deck, *(card for card in view.hand if card not in before.hand)]
        deeds.append(f"drew {next(iter(seen), 'a card')}")
    return joined(deeds, "and")
