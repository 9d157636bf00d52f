"""What one seat knows."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from red7_env import engine
from red7_env.engine import (
    GAME_OVER,
    INFORMATION_STATE_SIZE,
    MAX_LEGAL,
    NO_CARD,
    OBSERVATION_SIZE,
    STATE,
    Floats,
    State,
    States,
)
from red7_env.errors import checked_seed, whole_number
from red7_env.notation.actions import Move
from red7_env.notation.cards import CARD_NAMES, COLOUR_NAMES, card_names
from red7_env.notation.position import PHASE_NAMES, deck_top_first
from red7_env.notation.seen import seen_states_from
from red7_env.rules import Rules

if TYPE_CHECKING:
    from red7_env.game import Game

# Looking a move up is quicker than building it.
_move = cache(Move)


class View:
    """A snapshot of all that one seat has seen. Hidden cards are not stored in it at all.

    Get one from `Game.view`. Lists with an entry for each player are in seat order, and sets of
    cards are highest first. Two views are equal exactly when the seat cannot tell them apart.
    """

    def __init__(
        self, rules: Rules, seat: int, states: States, actions: Iterable[int] = ()
    ) -> None:
        self.rules = rules
        self.seat = seat
        self._actions = tuple(actions)
        # Concealed engine states: the one before each action, then the present one.
        self._states = states

    @classmethod
    def from_position(cls, rules: Rules, position: Mapping[str, Any]) -> Self:
        """A view without a history, from `hand`, `palettes`, `hand_sizes`, `rule`, `to_move` and
        any other members of a view. The seat is the mover's, and unplaced cards are unseen."""
        return cls(rules, *seen_states_from(rules, position))

    @property
    def history(self) -> tuple[Move, ...]:
        """This round's moves."""
        return tuple(map(_move, self._states["to_move"].tolist(), self._actions))

    @property
    def _state(self) -> State:
        return self._states[-1]

    @property
    def hand(self) -> list[str]:
        return card_names(self._state["hands"][self.seat])

    @property
    def palettes(self) -> list[list[str]]:
        return [card_names(cards) for cards in self._per_seat("palettes")]

    @property
    def hand_sizes(self) -> list[int]:
        hands = zip(self._per_seat("hands"), self._per_seat("hidden"), strict=True)
        return [visible.bit_count() + hidden for visible, hidden in hands]

    @property
    def known_hands(self) -> list[list[str]]:
        """The hand cards that everyone knows, because a 1 put them on the deck."""
        return [card_names(hand & self._state["known"]) for hand in self._per_seat("hands")]

    @property
    def known_deck(self) -> list[str]:
        """The cards that a 1 put on the deck, top first."""
        return [CARD_NAMES[card] for card in deck_top_first(self._state) if card != NO_CARD]

    @property
    def deck_size(self) -> int:
        return int(self._state["deck_size"])

    @property
    def canvas(self) -> list[str]:
        return card_names(self._state["canvas"])

    @property
    def scored(self) -> list[str]:
        """The cards that have left the match."""
        return card_names(self._state["scored"])

    @property
    def scores(self) -> list[int]:
        return self._per_seat("scores")

    @property
    def out(self) -> list[int]:
        """The seats that have folded in this round."""
        in_round = int(self._state["in_round"])
        return [seat for seat in range(self.rules.players) if not in_round >> seat & 1]

    @property
    def rule(self) -> str:
        return COLOUR_NAMES[int(self._state["rule"])]

    @property
    def phase(self) -> str:
        """The step within the turn: `turn`, `after five` and so on, `finish` or `game over`."""
        return PHASE_NAMES[int(self._state["phase"])]

    @property
    def round(self) -> int:
        """The number of rounds before this one."""
        return int(self._state["round"])

    @property
    def to_move(self) -> int:
        return int(self._state["to_move"])

    @property
    def over(self) -> bool:
        return bool(self._state["phase"] == GAME_OVER)

    def legal_actions(self) -> list[int]:
        """This seat's legal actions in rising order; none unless it is to move."""
        if self.seat != self.to_move:
            return []
        legal = np.empty(MAX_LEGAL, np.int64)
        count, _, _ = engine.refresh_one(self._states[-1:], legal)
        return list(legal[:count].tolist())

    def observation(self) -> Floats:
        """The vector that the environments give this seat."""
        observation = np.empty(OBSERVATION_SIZE, np.float32)
        engine.observe_one(self._states[-1:], self.seat, observation)
        return observation

    def information_state(self) -> Floats:
        """The observation, and then all that this seat has seen in this round, in order."""
        actions = np.array(self._actions, np.int16)
        out = np.empty(INFORMATION_STATE_SIZE, np.float32)
        engine.recall(self._states, actions, self.seat, out)
        return out

    def rewound(self, moves: int) -> "View":
        """This seat's view after the first `moves` moves of the round."""
        moves = whole_number(moves, "moves", 0, len(self._actions))
        states = self._states.take(np.arange(moves + 1))  # a slice would keep the later ones
        return View(self.rules, self.seat, states, self._actions[:moves])

    def engine_views(self) -> States:
        """For compiled code: the concealed engine state before each move, then the present one."""
        return np.frombuffer(bytearray(self._states.tobytes()), STATE)

    def resample(self, seed: int | None = None) -> "Game":
        """A game that looks the same from this seat, with the unseen cards dealt afresh."""
        from red7_env.game import Game  # a game makes views, so it imports this module

        seed = checked_seed(seed)
        while True:
            states = self._states[-1:].copy()
            engine.resample_one(states, seed)
            game = Game.from_engine_state(self.rules, states)
            # Someone in the middle of a turn has shown that their hand can finish it.
            if game.over or game.legal_actions():
                return game
            seed = engine.derive(seed, 0)

    def _per_seat(self, field: str) -> list[int]:
        return list(self._state[field][: self.rules.players].tolist())

    def _knowledge(self) -> tuple[int, bytes]:
        # The states hold the rules, and each move shows as the difference between two of them.
        return self.seat, self._states.tobytes()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View):
            return NotImplemented
        return self._knowledge() == other._knowledge()

    def __hash__(self) -> int:
        return hash(self._knowledge())

    def __repr__(self) -> str:
        cards = f"hand={self.hand}, palettes={self.palettes}"
        return f"View(seat={self.seat}, rule={self.rule!r}, {cards})"
