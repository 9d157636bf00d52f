"""A game at a real table, followed by what the person in seat 0 sees of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from red7_agents.play.deduction import after_draw, after_move, is_drawing, places, unseen
from red7_agents.play.narration import PERSON, LogEntry, narrate
from red7_agents.play.picture import Picture, picture_of, round_is_over
from red7_agents.play.positions import doubts_about, is_dealt, view_at_table
from red7_agents.play.results import target_of
from red7_agents.play.slips import SlipError, after_slip, is_possible, movable
from red7_agents.play.table import VIEWER, OutOfTurnError
from red7_env import IllegalActionError, Red7Error, Rules, View, engine, text_to_action
from red7_env.engine import FOLD
from red7_env.errors import quote, whole_number, within
from red7_env.notation.cards import CARD_NAMES, card_ids, card_set, split_cards
from red7_env.refusal import kinds_offered

Status = Literal["your move", "their move", "draw", "deal", "game over"]

_NAMES = (PERSON, "Player 2", "Player 3", "Player 4")
_ANYWAY = "anyway "
_CARD = re.compile(r"[A-Z][1-7]")


@dataclass(frozen=True)
class FollowedScene:
    step: int
    status: Status
    rules: Rules
    variant: str
    points_to_win: int | None
    picture: Picture
    seen: Mapping[str, Any]
    entries: list[str]
    undone: list[str]
    told: list[list[LogEntry]]  # the start, and then each entry
    winners: list[int]
    cards: list[str]  # those that the next entry could name
    places: dict[str, str]  # where the cards in sight are
    kinds: list[str]  # of move that this step of a turn takes
    advisable: bool
    doubts: list[str]


class FollowedGame:
    """A position, and the entries since: a move, `anyway MOVE`, `draw CARD` or `deal CARDS`.

    `anyway` is for a slip. A deal lists the person's hand, and then each player's palette card.
    Entries that were `undone`, or that no longer fit after a correction, wait to be redone.
    """

    def __init__(
        self, rules: Rules, seen: Mapping[str, Any], entries: Sequence[str] = (), step: int = 0
    ) -> None:
        """`seen` is as `view_at_table` takes it. Without `to_move`, a deal says who starts."""
        self.rules, self.seen = rules, seen
        self.entries: list[str] = []
        self.undone: list[str] = []
        self.views = [_start(rules, seen)]  # and then one for each entry
        self.step = 0
        for number, entry in enumerate(entries, 1):
            with within(f"entry {number}"):
                self.enter(entry)
        self.step = step  # it counts each undo too, so that no two moments share a step

    @property
    def names(self) -> Sequence[str]:
        return _NAMES[: self.rules.players]

    @property
    def view(self) -> View:
        return self.views[-1]

    @property
    def rounds(self) -> list[View]:
        """The last view of each. A slip divides a round, since a history begins anew there."""
        *earlier, last = {view.rewound(0): view for view in self.views}.values()
        return [*(view for view in earlier if view.history), last]

    @property
    def status(self) -> Status:
        return _status(self.view)

    @property
    def winners(self) -> list[int]:
        payoffs = engine.payoffs_one(self.view.engine_views()[-1:])[: self.rules.players]
        return [seat for seat, won in enumerate(payoffs) if self.view.over and won == max(payoffs)]

    def enter(self, entry: str) -> None:
        """It takes the place of the first undone entry, unless it is a draw that was missing."""
        self.views.append(_after(self.view, entry))
        self.entries.append(entry)
        self.step += 1
        if self.undone and (_is_draw(self.undone[0]) or not _is_draw(entry)):
            del self.undone[0]
        if self.undone and _is_draw(self.undone[0]) and self.status != "draw":
            del self.undone[0]

    def undo(self) -> None:
        if not self.entries:
            raise OutOfTurnError("there is nothing to undo")
        self.undone.insert(0, self.entries.pop())
        del self.views[-1]
        self.step += 1

    def redo(self) -> None:
        if not self.undone:
            raise OutOfTurnError("there is nothing to redo")
        self.enter(self.undone[0])

    def before(self, number: int) -> "FollowedGame":
        """A copy, as it stood before that entry. They count from 1."""
        whole_number(number, "the entry's number", 1, len(self.entries) + 1)
        return FollowedGame(self.rules, self.seen, self.entries[: number - 1], self.step)

    def correct(self, number: int, entry: str) -> None:
        """Replace that entry, and keep the later ones as far as they still fit."""
        whole_number(number, "the entry's number", 1, len(self.entries))
        game, old = self.before(number), self.entries[number - 1]
        later = _renamed(self.entries[number:], _CARD.findall(old), _CARD.findall(entry))
        game.undone = [old, *later]
        game.enter(entry)
        self._become(game)

    def correct_start(self, rules: Rules, seen: Mapping[str, Any]) -> None:
        game = FollowedGame(rules, seen, step=self.step + 1)
        game.undone = _renamed(self.entries, places(self.views[0]), places(game.view))
        self._become(game)

    def scene(self) -> FollowedScene:
        view, status = self.view, self.status
        steps = zip(self.views, self.entries, self.views[1:], strict=False)
        return FollowedScene(
            step=self.step,
            status=status,
            rules=self.rules,
            variant=self.rules.variant,
            points_to_win=target_of(self.rules),
            picture=picture_of(view, self.names),
            seen=self.seen,
            entries=self.entries.copy(),
            undone=self.undone.copy(),
            told=[_opening(self.views[0]), *(_told(*step, self.names) for step in steps)],
            winners=self.winners,
            cards=self._nameable(),
            places=places(view),
            kinds=sorted({"fold", *kinds_offered(view.phase)}) if status.endswith("move") else [],
            advisable=status == "your move" and bool(view.legal_actions()),
            doubts=[] if self.entries else doubts_about(view),
        )

    def _become(self, game: "FollowedGame") -> None:
        """Its undone entries are the last of ours. One fits only if the same player makes it."""
        movers = [view.to_move for view in self.views[:-1]]
        with suppress(Red7Error):
            while game.undone and game.view.to_move == movers[-len(game.undone)]:
                game.redo()
        game.undone += self.undone
        vars(self).update(vars(game))

    def _nameable(self) -> list[str]:
        if self.status == "deal":
            return [card for card in CARD_NAMES if card not in self.view.scored]
        return unseen(self.view) if self.status == "draw" else movable(self.view)


def _status(view: View) -> Status:
    if is_drawing(view):
        return "draw"
    if round_is_over(view):
        return "game over" if view.over else "deal"
    return "your move" if view.to_move == VIEWER else "their move"


def _is_draw(entry: str) -> bool:
    return entry.startswith("draw ")


def _after(view: View, entry: str) -> View:
    if (status := _status(view)) == "game over":
        raise OutOfTurnError("the game is over")
    if status not in ("draw", "deal"):
        return _after_step(view, entry)
    verb, _, names = entry.partition(" ")
    count = 1 if status == "draw" else view.rules.hand_size + view.rules.players
    if verb != status or len(split_cards(names)) != count:
        raise Red7Error(f"expected '{status}' and {count} of the cards, not {quote(entry)}")
    cards = [CARD_NAMES[card] for card in card_ids(split_cards(names))]
    return after_draw(view, *cards) if status == "draw" else _next_round(view, cards)


def _after_step(view: View, entry: str) -> View:
    action = text_to_action(entry.removeprefix(_ANYWAY))
    gives_up = action == FOLD and "fold" not in kinds_offered(view.phase)
    if (gives_up or entry.startswith(_ANYWAY)) and is_possible(view, action):
        return after_slip(view, action)
    try:
        return after_move(view, action)
    except IllegalActionError as refusal:
        raise (SlipError(refusal) if is_possible(view, action) else refusal) from None


def _renamed(entries: Sequence[str], old: Iterable[str], new: Iterable[str]) -> list[str]:
    """If one card was taken for another, the rest of the round has it by the wrong name too."""
    wrong, right = {*old} - {*new}, {*new} - {*old}
    if len(wrong) != 1 or len(right) != 1:
        return [*entries]
    end = next((n for n, entry in enumerate(entries) if entry.startswith("deal ")), len(entries))
    return [*(entry.replace(min(wrong), min(right)) for entry in entries[:end]), *entries[end:]]


def _told(before: View, entry: str, after: View, names: Sequence[str]) -> list[LogEntry]:
    if _status(before) == "deal":
        return _opening(after)
    if _status(before) == "draw":
        return [LogEntry(after.round + 1, VIEWER, f"drew {entry.removeprefix('draw ')}")]
    action = text_to_action(entry.removeprefix(_ANYWAY))
    if after.history and after.history[-1].action == action:
        return narrate(after, names)
    states = np.append(before.engine_views()[-1:], after.engine_views()[:1])
    (slip,) = narrate(View(after.rules, VIEWER, states, [action]), names)
    if not after.history:
        return [slip]
    _, *end_of_round = narrate(after, names)
    return [LogEntry(slip.round, slip.seat, f"{slip.text}, and went out"), *end_of_round]


def _opening(view: View) -> list[LogEntry]:
    hand, palettes = " ".join(view.hand) or "no card", ", ".join(map(" ".join, view.palettes))
    return [LogEntry(view.round + 1, VIEWER, f"held {hand}, and the palettes were {palettes}")]


def _start(rules: Rules, seen: Mapping[str, Any]) -> View:
    start = view_at_table(rules, seen)
    return _opened(rules, seen) if "to_move" not in seen and is_dealt(start) else start


def _opened(rules: Rules, deal: Mapping[str, Any]) -> View:
    seen = {**deal, "seat": VIEWER, "to_move": VIEWER}
    first = engine.first_mover_one(View.from_position(rules, seen).engine_views())
    return View.from_position(rules, {**seen, "to_move": first})


def _next_round(ended: View, cards: list[str]) -> View:
    rules = ended.rules
    card_set(card_ids(cards))
    for card in set(cards).intersection(ended.scored):
        raise Red7Error(f"it cannot be {card}, which is not in play")
    deal = {
        "hand": cards[: rules.hand_size],
        "palettes": [[card] for card in cards[rules.hand_size :]],
        "hand_sizes": [rules.hand_size] * rules.players,
        "rule": "red",
    }
    match = {"scored": ended.scored, "scores": ended.scores, "round": ended.round + 1}
    return _opened(rules, deal | match)
