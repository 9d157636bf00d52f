"""A game in which each card is chosen only when it is dealt or drawn, as a game tree needs."""

import random
from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple, Self

import numpy as np

from red7_env import engine
from red7_env.engine import (
    ALL_CARDS,
    GAME_OVER,
    MAX_LEGAL,
    NO_CARD,
    ROUND_OVER,
    STATE,
    State,
)
from red7_env.errors import IllegalActionError, whole_number
from red7_env.notation.actions import action_to_text, checked_action, text_to_action
from red7_env.notation.cards import CARD_NAMES, card_id, cards_in
from red7_env.rules import Rules, blank_states
from red7_env.view import View


class Step(NamedTuple):
    """A card for a seat's hand or palette, or a move and the secret cards that it shows."""

    kind: str
    seat: int
    action: int
    shown: int = 0


class Round(NamedTuple):
    cards: int  # those still in the match
    steps: list[Step]


class LazyDeal:
    """The engine's deck holds blanks, and a blank that reaches a player waits for `step(card)`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._states = blank_states(rules, 1)
        self._rounds: list[Round] = []
        self._legal = np.empty(MAX_LEGAL, np.int64)
        engine.start_one(self._states, 0, self._legal)
        self._blank_the_deal()

    def __deepcopy__(self, _: object) -> Self:
        """OpenSpiel copies a state for each child, so this copies only what a step changes."""
        twin = object.__new__(type(self))
        cards, steps = self._rounds[-1]
        vars(twin).update(
            vars(self),
            _states=np.frombuffer(bytearray(self._states.tobytes()), STATE),
            _legal=self._legal.copy(),
            _rounds=[*self._rounds[:-1], Round(cards, steps.copy())],
            _before_moves=self._before_moves.copy(),
        )
        return twin

    def checked_seat(self, seat: int) -> int:
        return whole_number(seat, "a player", 0, self.rules.players - 1)

    @property
    def _state(self) -> State:
        return self._states[0]

    @property
    def over(self) -> bool:
        return bool(self._state["phase"] == GAME_OVER)

    @property
    def to_move(self) -> int:
        return int(self._state["to_move"])

    @property
    def payoffs(self) -> list[float]:
        payoffs = engine.payoffs_one(self._states)[: self.rules.players]
        return [payoff if self.over else 0.0 for payoff in payoffs]

    @property
    def steps(self) -> list[Step]:
        return [step for played in self._rounds for step in played.steps]

    @property
    def awaits_card(self) -> bool:
        return self._blank is not None

    def options(self) -> list[int]:
        """The cards that may come, each as likely as the next, or else the legal actions."""
        if self.awaits_card:
            return cards_in(self._undealt)
        return list(self._legal[: engine.refresh_one(self._states, self._legal)[0]].tolist())

    def step(self, action: int) -> None:
        action = checked_action(action)
        if action not in (options := self.options()):
            raise IllegalActionError(f"{action} is not legal: choose from {options}")
        if self._blank:
            self._give_card(*self._blank, action)
        else:
            self._move(action, len(options))

    def view(self, seat: int | None) -> View:
        """For None, that of a spectator who sits behind seat 0 and sees no hand."""
        states = np.frombuffer(
            bytearray().join([*self._before_moves, self._states.tobytes()]), STATE
        )
        engine.conceal_all(states, -1 if seat is None else self.checked_seat(seat))
        actions = (step.action for step in self._rounds[-1].steps if step.kind == "move")
        return View(self.rules, seat or 0, states, actions)

    def hand(self, seat: int) -> list[int]:
        return cards_in(int(self._state["hands"][seat]))

    def received(self, seat: int) -> list[int]:
        """The cards that came to this seat in secret in this round, in order."""
        return [s.action for s in self._rounds[-1].steps if (s.kind, s.seat) == ("hand", seat)]

    def memory(self, seats: Container[int], public: bool = True) -> str:
        """All that these seats have seen since the game began, or else only their own cards."""
        steps = (s for s in self.steps if public or (s.kind == "hand" and s.seat in seats))
        return "; ".join(_described(step, seats) for step in steps)

    def resample(self, seat: int, chance: random.Random) -> list[int]:
        """The actions of a random game that this seat cannot tell from this one."""
        self.checked_seat(seat)
        while True:
            actions = [act for played in self._rounds for act in _guess(played, seat, chance)]
            twin = LazyDeal(self.rules)
            try:
                for action in actions:
                    twin.step(action)
            except IllegalActionError:
                # Someone in the middle of a turn has shown that their hand can finish it.
                continue
            return actions

    def _blank_the_deal(self) -> None:
        state = self._state
        state["hands"] = state["palettes"] = 0
        state["hidden"][: self.rules.players] = self.rules.hand_size
        state["deck"] = NO_CARD
        state["to_move"] = 0
        self._undealt = ALL_CARDS & ~int(state["scored"])
        self._rounds.append(Round(self._undealt, []))
        self._before_moves: list[bytes] = []
        self._find_blank()

    def _find_blank(self) -> None:
        self._blank: tuple[str, int] | None = None
        if self.over:
            return
        hidden, palettes = self._state["hidden"].tolist(), self._state["palettes"].tolist()
        for seat in range(self.rules.players):
            if hidden[seat] or not palettes[seat]:
                self._blank = ("hand" if hidden[seat] else "palette"), seat
                return

    def _give_card(self, place: str, seat: int, card: int) -> None:
        state, steps = self._state, self._rounds[-1].steps
        # A dealt hand is kept sorted: its order says nothing, and would multiply information sets.
        first = len(steps)
        while first and steps[first - 1][:2] == (place, seat):
            first -= 1
        steps[first:] = sorted([*steps[first:], Step(place, seat, card)])
        self._undealt &= ~(1 << card)
        if place == "hand":
            state["hands"][seat] |= 1 << card
            state["hidden"][seat] -= 1
        else:
            state["palettes"][seat] = 1 << card
            state["to_move"] = engine.first_mover_one(self._states)
        self._find_blank()

    def _move(self, action: int, legal_count: int) -> None:
        state, seat = self._state, self.to_move
        secret = int(state["hands"][seat] & ~state["known"])
        self._before_moves.append(self._states.tobytes())
        engine.play_one(self._states, action, self._legal, legal_count)
        shown = secret & ~int(state["hands"][seat])
        self._rounds[-1].steps.append(Step("move", seat, action, shown))
        if state["phase"] == ROUND_OVER:
            engine.next_round_one(self._states)
            self._blank_the_deal()
        else:
            self._find_blank()


def _is_secret(step: Step, viewers: Container[int]) -> bool:
    return step.kind == "hand" and step.seat not in viewers


def _described(step: Step, viewers: Container[int]) -> str:
    if step.kind == "move":
        return f"{step.seat}: {action_to_text(step.action)}"
    card = "?" if _is_secret(step, viewers) else CARD_NAMES[step.action]
    return f"{card} to {step.kind} {step.seat}"


def actions_in(memory: str) -> list[int]:
    """The inverse of `memory` for all seats."""
    steps = filter(None, map(str.strip, memory.split(";")))
    return [
        text_to_action(s.partition(":")[2]) if ":" in s else card_id(s.split()[0]) for s in steps
    ]


def _guess(played: Round, viewer: int, chance: random.Random) -> list[int]:
    """A round's actions, with the secret ones drawn from what the viewer knows."""
    actions = [NO_CARD if _is_secret(step, [viewer]) else step.action for step in played.steps]
    unseen = played.cards
    blanks: dict[int, list[int]] = defaultdict(list)  # for each seat, places in `actions`
    for place, step in enumerate(played.steps):
        if _is_secret(step, [viewer]):
            blanks[step.seat].append(place)
        elif step.kind != "move":
            unseen &= ~(1 << step.action)
        elif step.seat != viewer:
            unseen &= ~step.shown
            held = blanks[step.seat]
            for card in cards_in(step.shown):
                actions[held.pop(chance.randrange(len(held)))] = card
    places = [place for held in blanks.values() for place in held]
    for place, card in zip(places, chance.sample(cards_in(unseen), len(places)), strict=True):
        actions[place] = card
    return actions
