"""What the text and the picture both show, and the text itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from red7_env.errors import Red7Error, quote
from red7_env.game import Game
from red7_env.notation.cards import RULE_TEXT, leader, matching
from red7_env.view import View

_STEP_TEXT = {
    "turn": "to move",
    "after five": "to play another card, after a 5",
    "after one": "to take a card, after a 1",
    "after seven": "to discard from the palette, after a 7",
    "after three": "to finish or fold, after a 3",
    "finish": "to finish the turn",
}


@dataclass(frozen=True)
class DrawnSeat:
    name: str
    group: list[str]  # the palette's cards that match the rule
    rest: list[str]  # its other cards
    hand: list[str]  # the face-up part
    face_down: int
    score: int | None  # None without scoring
    to_move: bool
    status: str  # "leading", "out", "winner" or nothing


@dataclass(frozen=True)
class Drawing:
    rule: str
    deck_size: int
    known_deck: list[str]
    setting: str
    prompt: str
    seats: list[DrawnSeat]


def scene_of(table: Game | View, names: Sequence[str] | None) -> Drawing:
    if isinstance(table, Game):
        view, hands = table.view(0), table.position()["hands"]
    elif isinstance(table, View):
        view, hands = table, table.known_hands
        hands[view.seat] = view.hand
    else:
        raise Red7Error(f"expected a Game or a View, not {quote(table)}")
    rules = view.rules
    if names is None:
        names = [f"player_{seat}" for seat in range(rules.players)]
    if isinstance(names, str) or len(names) != rules.players:
        raise Red7Error(f"names must be a list of {rules.players} names, not {quote(names)}")
    seats = [
        _seat(view, seat, " ".join(str(name).split()), hands[seat])
        for seat, name in enumerate(names)
    ]
    setting = rules.variant
    if rules.scoring:
        setting += f", round {view.round + 1}, playing to {rules.points_to_win}"
    return Drawing(view.rule, view.deck_size, view.known_deck, setting, _prompt(view, seats), seats)


def _seat(view: View, seat: int, name: str, hand: list[str]) -> DrawnSeat:
    palette = view.palettes[seat]
    # A match ends with its last group already scored, so what matches then means nothing.
    counts = seat not in view.out and not (view.over and view.rules.scoring)
    group = matching(palette, view.rule) if counts else []
    return DrawnSeat(
        name=name,
        group=group,
        rest=[card for card in palette if card not in group],
        hand=hand,
        face_down=view.hand_sizes[seat] - len(hand),
        score=view.scores[seat] if view.rules.scoring else None,
        to_move=seat == view.to_move and not view.over,
        status=_status(view, seat),
    )


def _status(view: View, seat: int) -> str:
    if view.over:
        by_points = view.scores[seat] == max(view.scores)
        if by_points if view.rules.scoring else seat == view.to_move:
            return "winner"
    elif seat not in view.out:
        palettes = [[] if other in view.out else cards for other, cards in enumerate(view.palettes)]
        return "leading" if leader(palettes, view.rule) == seat else ""
    return "out" if seat in view.out else ""


def _prompt(view: View, seats: list[DrawnSeat]) -> str:
    if not view.over:
        return f"{seats[view.to_move].name} {_STEP_TEXT[view.phase]}"
    winners = [seat.name for seat in seats if seat.status == "winner"]
    return f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'share the win'}"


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


def _cells(seat: DrawnSeat) -> list[str]:
    group = [f"[{' '.join(seat.group)}]"] if seat.group else []
    return [
        f"{'>' if seat.to_move else ' '} {seat.name}",
        "" if seat.score is None else f"score {seat.score}",
        f"palette {' '.join(group + seat.rest) or '-'}",
        f"hand {' '.join(seat.hand + ['??'] * seat.face_down) or '-'}",
        seat.status,
    ]
