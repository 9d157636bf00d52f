"""The table as plain text."""

from collections.abc import Sequence

from red7_env.game import Game
from red7_env.notation.cards import RULE_TEXT
from red7_env.render.scene import Seat, scene_of
from red7_env.view import View


def table_text(table: Game | View, names: Sequence[str] | None = None) -> str:
    """One line a player. Brackets hold the matching group, and `??` is a face-down card."""
    scene = scene_of(table, names)
    deck = f"Deck: {scene.deck_size}"
    if scene.known_deck:
        deck += f" ({' '.join(scene.known_deck)} on top)"
    rows = [_cells(seat) for seat in scene.seats]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        for row in rows
    ]
    heading = f"Rule: {scene.rule} ({RULE_TEXT[scene.rule]})   {deck}   Game: {scene.setting}"
    return "\n".join([heading, *map(str.rstrip, lines), scene.prompt])


def _cells(seat: Seat) -> list[str]:
    group = [f"[{' '.join(seat.group)}]"] if seat.group else []
    return [
        f"{'>' if seat.to_move else ' '} {seat.name}",
        "" if seat.score is None else f"score {seat.score}",
        f"palette {' '.join(group + seat.rest) or '-'}",
        f"hand {' '.join(seat.hand + ['??'] * seat.face_down) or '-'}",
        seat.status,
    ]
