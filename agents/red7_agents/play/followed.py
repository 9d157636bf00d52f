"""A game at a real table, followed by what the person in seat 0 sees of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

from red7_agents.play.hindsight import round_is_over
from red7_agents.play.narration import PERSON, LogEntry, narrate
from red7_agents.play.onlooker import after_draw, after_move, is_drawing, unseen
from red7_agents.play.picture import Picture, picture_of
from red7_agents.play.positions import doubts_about, view_at_table
from red7_agents.play.results import target_of
from red7_agents.play.table import VIEWER, OutOfTurnError
from red7_env import Red7Error, Rules, View, engine, text_to_action
from red7_env.errors import quote, within
from red7_env.notation.cards import CARD_NAMES, card_ids, card_set, split_cards
from red7_env.refusal import kinds_offered

Status = Literal["your move", "their move", "draw", "deal", "game over"]

_NAMES = (PERSON, "Player 2", "Player 3", "Player 4")


@dataclass(frozen=True)
class FollowedScene:
    step: int
    status: Status
    rules: Rules
    variant: str
    points_to_win: int | None
    picture: Picture
    log: list[LogEntry]
    winners: list[int]
    cards: list[str]  # those that the next entry could name
    kinds: list[str]  # of move that this step of a turn takes
    doubts: list[str]
    can_undo: bool


class FollowedGame:
    """A position, and the entries since. Each is a move, `draw CARD`, or `deal CARDS`.

    A deal lists the person's hand, and then each player's palette card.
    """

    def __init__(
        self, rules: Rules, seen: Mapping[str, Any], entries: Sequence[str] = (), step: int = 0
    ) -> None:
        """`seen` is as `view_at_table` takes it. Without `to_move`, a deal says who starts."""
        self.rules, self.seen, self.names = rules, seen, _NAMES[: rules.players]
        self.entries: list[str] = []
        start = view_at_table(rules, seen)
        if "to_move" not in seen and _is_dealt(start):
            start = _opened(rules, seen)
        self._views = [start]  # and then one for each entry
        self.step = 0
        for number, entry in enumerate(entries, 1):
            with within(f"entry {number}"):
                self.enter(entry)
        self.step = step  # it counts each undo too, so that no two moments share a step

    @property
    def view(self) -> View:
        return self._views[-1]

    @property
    def rounds(self) -> list[View]:
        """The last view of each."""
        return list({view.round: view for view in self._views}.values())

    @property
    def status(self) -> Status:
        if is_drawing(self.view):
            return "draw"
        if round_is_over(self.view):
            return "game over" if self.view.over else "deal"
        return "your move" if self.view.to_move == VIEWER else "their move"

    @property
    def winners(self) -> list[int]:
        payoffs = engine.payoffs_solo(self.view.engine_views()[-1:])[: self.rules.players]
        return [seat for seat, won in enumerate(payoffs) if self.view.over and won == max(payoffs)]

    def enter(self, entry: str) -> None:
        self._views.append(self._after(entry))
        self.entries.append(entry)
        self.step += 1

    def undo(self) -> None:
        if not self.entries:
            raise OutOfTurnError("there is nothing to undo")
        del self._views[-1], self.entries[-1]
        self.step += 1

    def scene(self) -> FollowedScene:
        view, status = self.view, self.status
        moments = (v.rewound(n + 1) for v in self.rounds for n in range(len(v.history)))
        return FollowedScene(
            step=self.step,
            status=status,
            rules=self.rules,
            variant=self.rules.variant,
            points_to_win=target_of(self.rules),
            picture=picture_of(view, self.names),
            log=[entry for moment in moments for entry in narrate(moment, self.names)],
            winners=self.winners,
            cards=self._nameable(),
            kinds=sorted(kinds_offered(view.phase)) if status.endswith("move") else [],
            doubts=[] if self.entries else doubts_about(view),
            can_undo=bool(self.entries),
        )

    def _after(self, entry: str) -> View:
        view, status = self.view, self.status
        if status == "game over":
            raise OutOfTurnError("the game is over")
        if status not in ("draw", "deal"):
            return after_move(view, text_to_action(entry))
        verb, _, names = entry.partition(" ")
        count = 1 if status == "draw" else self.rules.hand_size + self.rules.players
        if verb != status or len(split_cards(names)) != count:
            raise Red7Error(f"expected '{status}' and {count} of the cards, not {quote(entry)}")
        cards = [CARD_NAMES[card] for card in card_ids(split_cards(names))]
        return after_draw(view, *cards) if status == "draw" else _next_round(view, cards)

    def _nameable(self) -> list[str]:
        view, mover = self.view, self.view.to_move
        if self.status == "deal":
            return [card for card in CARD_NAMES if card not in view.scored]
        if self.status == "draw":
            return unseen(view)
        if view.phase == "after one":
            others = (cards for seat, cards in enumerate(view.palettes) if seat != mover)
            return [*chain(*others)]
        if view.phase == "after seven":
            return view.palettes[mover]
        return view.hand if mover == VIEWER else [*view.known_hands[mover], *unseen(view)]


def _is_dealt(view: View) -> bool:
    untouched = view.rule == "red" and view.phase == "turn" and not (view.canvas or view.out)
    sizes = {*view.hand_sizes}, {*map(len, view.palettes)}
    return untouched and sizes == ({view.rules.hand_size}, {1})


def _opened(rules: Rules, deal: Mapping[str, Any]) -> View:
    seen = {**deal, "seat": VIEWER, "to_move": VIEWER}
    first = engine.first_mover_solo(View.from_position(rules, seen).engine_views())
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
