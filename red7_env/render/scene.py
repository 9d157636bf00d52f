"""What the text and the picture both show."""

from collections.abc import Sequence
from dataclasses import dataclass

from red7_env.errors import Red7Error, quote
from red7_env.game import Game
from red7_env.notation.winning import leader, matching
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
class Seat:
    name: str
    group: list[str]  # the palette's cards that match the rule
    rest: list[str]  # its other cards
    hand: list[str]  # the face-up part
    face_down: int
    score: int | None  # None without scoring
    to_move: bool
    status: str  # "leading", "out", "winner" or nothing


@dataclass(frozen=True)
class Scene:
    rule: str
    deck_size: int
    known_deck: list[str]
    setting: str
    prompt: str
    seats: list[Seat]


def scene_of(table: Game | View, names: Sequence[str] | None) -> Scene:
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
    return Scene(view.rule, view.deck_size, view.known_deck, setting, _prompt(view, seats), seats)


def _seat(view: View, seat: int, name: str, hand: list[str]) -> Seat:
    palette = view.palettes[seat]
    # A match ends with its last group already scored, so what matches then means nothing.
    counts = seat not in view.out and not (view.over and view.rules.scoring)
    group = matching(palette, view.rule) if counts else []
    return Seat(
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


def _prompt(view: View, seats: list[Seat]) -> str:
    if not view.over:
        return f"{seats[view.to_move].name} {_STEP_TEXT[view.phase]}"
    winners = [seat.name for seat in seats if seat.status == "winner"]
    return f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'share the win'}"
