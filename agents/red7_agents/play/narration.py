"""The move log, in words. It tells only what the whole table saw."""

from collections.abc import Sequence
from dataclasses import dataclass

from red7_agents.play.hindsight import before_last_move, round_is_over
from red7_agents.play.picture import result_of
from red7_env import View
from red7_env.engine import END_TURN, FOLD
from red7_env.notation.actions import action_parts


@dataclass(frozen=True)
class LogEntry:
    """`text` follows the name of the player in `seat`."""

    round: int
    seat: int
    text: str


def narrate(view: View) -> list[LogEntry]:
    """The view's last move, and the end of the round if that move ended it."""
    entries = [LogEntry(view.round + 1, view.history[-1].seat, _last_move(view))]
    if round_is_over(view):
        result = result_of(view)
        text = "won the round"
        if result.points:
            text += f" and scored {' '.join(result.cards)} for {counted(result.points, 'point')}"
        entries.append(LogEntry(view.round + 1, result.winner, text))
    return entries


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def joined(words: Sequence[str], joint: str) -> str:
    *first, last = words
    return f"{', '.join(first)} {joint} {last}" if first else last


def _last_move(view: View) -> str:
    before = before_last_move(view)
    seat, action = view.history[-1]
    if action == FOLD:
        return "folded" if before.hand_sizes[seat] else "ran out of cards"
    if action == END_TURN:
        return "ended the turn"
    parts = action_parts(action)
    if parts.deck:
        return f"used the 1 to put {parts.deck} on the deck"

    deeds = [f"played {parts.palette}"] if parts.palette else []
    if parts.canvas:
        effect = "kept the rule" if view.rule == before.rule else "changed the rule to"
        source = " from the palette" if before.phase == "after seven" else ""
        deeds.append(f"{effect} {view.rule} with {parts.canvas}{source}")
    if view.deck_size < before.deck_size:
        deeds.append(f"drew {before.known_deck[0] if before.known_deck else 'a card'}")
    return joined(deeds, "and")
