"""The table as one seat sees it, ready to be drawn, also once its round is over."""

from collections.abc import Sequence
from dataclasses import dataclass

from red7_env import View, leader, matching
from red7_env.notation.actions import action_parts
from red7_env.notation.cards import RULE_TEXT
from red7_env.refusal import tie_break


@dataclass(frozen=True)
class Seat:
    name: str
    palette: list[str]
    group: list[str]  # the palette's cards that count under the rule
    hand: list[str]  # only the cards that the viewer knows
    drawn: list[str]  # those of the viewer's own that its latest turn drew
    hand_size: int
    score: int
    out: bool


@dataclass(frozen=True)
class Picture:
    seats: list[Seat]
    rule: str
    leaders: dict[str, int | None]  # who would be winning under each rule
    tie: str  # a clause on how the leader wins a tie, if it is one
    canvas_top: str | None
    deck_size: int
    known_deck: list[str]
    to_move: int | None
    phase: str
    round: int  # counted from 1


def picture_of(view: View, names: Sequence[str]) -> Picture:
    palettes, hands, out = shown_palettes(view), view.known_hands, view.out
    hands[view.seat] = view.hand
    counting = in_play(palettes, out)
    # Whoever folded last is still the one to compare with, though no longer able to win.
    compared = in_play(palettes, _last_in_play(view).out)
    winning = leader(counting, view.rule)
    seats = [
        Seat(
            name=name,
            palette=palettes[seat],
            group=matching(counting[seat], view.rule),
            hand=hands[seat],
            drawn=_drawn(view) if seat == view.seat else [],
            hand_size=view.hand_sizes[seat],
            score=view.scores[seat],
            out=seat in out,
        )
        for seat, name in enumerate(names)
    ]
    discards = (action_parts(action).canvas for _, action in reversed(view.history))
    return Picture(
        seats=seats,
        rule=view.rule,
        leaders=leaders_of(compared) | {view.rule: winning},
        tie=tie_among(compared, view.rule) if winning == leader(compared, view.rule) else "",
        canvas_top=next(filter(None, discards), None),
        deck_size=view.deck_size,
        known_deck=view.known_deck,
        to_move=None if round_is_over(view) else view.to_move,
        phase=view.phase,
        round=view.round + 1,
    )


def in_play(palettes: Sequence[list[str]], out: Sequence[int]) -> list[list[str]]:
    return [[] if seat in out else cards for seat, cards in enumerate(palettes)]


def leaders_of(palettes: Sequence[list[str]]) -> dict[str, int | None]:
    return {rule: leader(palettes, rule) for rule in RULE_TEXT}


def tie_among(palettes: Sequence[list[str]], rule: str) -> str:
    """How the leading palette beats the next best, if their groups are equally large."""
    first = leader(palettes, rule)
    second = leader(in_play(palettes, [first or 0]), rule)
    if first is None or second is None:
        return ""
    return tie_break(matching(palettes[first], rule), matching(palettes[second], rule), rule)


def shown_palettes(view: View) -> list[list[str]]:
    # The last fold takes the scored cards away at once, but people want to see them.
    return _last_in_play(view).palettes


def _last_in_play(view: View) -> View:
    return before_last_move(view) if round_is_over(view) and view.history else view


def _drawn(view: View) -> list[str]:
    seats = [seat for seat, _ in view.history]
    while seats and seats[-1] != view.seat:
        seats.pop()
    while seats and seats[-1] == view.seat:
        seats.pop()
    held_before = view.rewound(len(seats)).hand
    return [card for card in view.hand if card not in held_before]


def before_last_move(view: View) -> View:
    return view.rewound(len(view.history) - 1)


def round_is_over(view: View) -> bool:
    return len(view.out) == view.rules.players - 1
