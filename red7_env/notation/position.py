"""Engine states to and from plain, JSON-able positions."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from red7_env.engine import (
    AFTER_SEVEN,
    ALL_CARDS,
    COLOURS,
    GAME_OVER,
    MAX_LEGAL,
    MAX_TARGET,
    NO_CARD,
    ROUND_LIMIT,
    ROUND_OVER,
    SEVENS,
    TURN,
    State,
    States,
    play_one,
    refresh_one,
)
from red7_env.errors import Red7Error, checked_seed, quote, whole_number, within
from red7_env.notation.cards import (
    CARD_NAMES,
    COLOUR_NAMES,
    card_id,
    card_ids,
    card_names,
    card_set,
    colour_id,
    plain,
)
from red7_env.notation.json_text import listed
from red7_env.rules import Rules, blank_states, left_out

Position = dict[str, Any]
Value = TypeVar("Value")

PHASE_NAMES = (
    "turn",
    "after five",
    "after one",
    "after seven",
    "after three",
    "finish",
    "round over",
    "game over",
)
_REQUIRED = ("hands", "palettes", "deck", "rule", "to_move")
_OPTIONAL = ("out", "phase", "seven", "canvas", "known", "scored", "scores", "round", "seed")
_MAX_SCORE = 2 * MAX_TARGET


def deck_top_first(state: State) -> list[int]:
    return list(reversed(state["deck"][: state["deck_size"]].tolist()))


def position_of(state: State) -> Position:
    players = int(state["players"])
    return {
        "hands": [card_names(hand) for hand in state["hands"][:players]],
        "palettes": [card_names(palette) for palette in state["palettes"][:players]],
        "deck": [CARD_NAMES[card] for card in deck_top_first(state)],
        "rule": COLOUR_NAMES[state["rule"]],
        "to_move": int(state["to_move"]),
        "out": [seat for seat in range(players) if not state["in_round"] >> seat & 1],
        "phase": PHASE_NAMES[state["phase"]],
        "seven": None if state["seven"] == NO_CARD else CARD_NAMES[state["seven"]],
        "canvas": card_names(state["canvas"]),
        "known": card_names(state["known"]),
        "scored": card_names(state["scored"]),
        "scores": state["scores"][:players].tolist(),
        "round": int(state["round"]),
        "seed": int(state["seed"]),
    }


def states_from(rules: Rules, position: Mapping[str, Any]) -> States:
    """One state that holds the engine's invariants. Unplaced cards lie on the canvas."""
    states = blank_states(rules, 1)
    fields = Fields(position, rules.players, _REQUIRED, _OPTIONAL)
    _place_cards(states[0], fields, rules)
    _set_turn(states[0], fields, rules)
    _set_match(states[0], fields, rules)
    _check_next_moves(states, rules)
    return states


def check_in_deck(cards: int, rules: Rules) -> None:
    if strangers := card_names(cards & left_out(rules)):
        colours = " ".join(name[0] for name in CARD_NAMES[:COLOURS][::-1][: rules.colours])
        raise Red7Error(
            f"{strangers[0]} is not in the deck of {rules.variant}, "
            f"which has the colours {colours} and numbers up to {rules.numbers}"
        )


class NoMoveError(Red7Error):
    """A position in the middle of a turn that cannot be finished."""


def _check_next_moves(states: States, rules: Rules) -> None:
    legal = np.empty(MAX_LEGAL, np.int64)
    legal_count, mover, phase = refresh_one(states, legal)
    if phase != GAME_OVER and not legal_count:
        raise NoMoveError(
            f"position: the mover has no legal action in phase {PHASE_NAMES[phase]!r}"
        )
    for action in legal[:legal_count].tolist() if phase == AFTER_SEVEN else ():
        after = states.copy()
        play_one(after, action, legal.copy(), legal_count)
        if int(after[0]["hands"][mover]).bit_count() > rules.hand_size:
            raise Red7Error(
                f"position, hands: the acting 7 has left the mover's hand, so that holds at most "
                f"{rules.hand_size - 1} cards"
            )


class Fields:
    """Reads a position's keys, and names the key in any error."""

    def __init__(
        self,
        position: Mapping[str, Any],
        players: int,
        required: tuple[str, ...],
        optional: tuple[str, ...],
    ) -> None:
        if not isinstance(position, Mapping):
            raise Red7Error(f"a position must be a dictionary, not {quote(position)}")
        for key in position:
            if key not in required + optional:
                raise Red7Error(f"position: unknown key {quote(key)}")
        for key in required:
            if position.get(key) is None:
                raise Red7Error(f"position: {key!r} is missing")
        self._position = position
        self._players = players

    def read(self, key: str, parse: Callable[[Any], Value], default: Any = None) -> Value:
        value = self._position.get(key)
        with within(f"position, {key}"):
            return parse(default if value is None else value)

    def per_seat(self, key: str, parse: Callable[[Any], Value], default: Any = None) -> list[Value]:
        values = self.read(
            key, lambda items: [*map(parse, listed(items))], [default] * self._players
        )
        if len(values) != self._players:
            raise Red7Error(f"position, {key}: {len(values)} entries for {self._players} players")
        return values

    def seat(self, value: object) -> int:
        return whole_number(value, "a seat", 0, self._players - 1)


def _place_cards(state: State, fields: Fields, rules: Rules) -> None:
    hands, palettes = fields.per_seat("hands", card_ids), fields.per_seat("palettes", card_ids)
    deck, canvas, scored, known = (
        fields.read(key, card_ids, ()) for key in ("deck", "canvas", "scored", "known")
    )
    with within("position"):
        placed = card_set(chain(*hands, *palettes, deck, canvas, scored))
        check_in_deck(placed & ~card_set(scored), rules)
    if max(map(len, hands)) > rules.hand_size:
        raise Red7Error(f"position, hands: a hand holds at most {rules.hand_size} cards")
    known_in_deck = set(known).difference(*hands)
    if known_in_deck != set(deck[: len(known_in_deck)]):
        raise Red7Error("position, known: these cards must be in a hand or at the top of the deck")

    state["hands"][: len(hands)] = [card_set(hand) for hand in hands]
    state["palettes"][: len(palettes)] = [card_set(palette) for palette in palettes]
    state["deck"][: len(deck)] = deck[::-1]
    state["deck_size"] = len(deck)
    state["canvas"] = card_set(canvas) | ALL_CARDS & ~placed & ~left_out(rules)
    state["scored"] = card_set(scored) | left_out(rules)
    state["known"] = card_set(set(known))


def _phase_id(name: object) -> int:
    text = plain(name)
    allowed = [phase for phase in PHASE_NAMES if phase != PHASE_NAMES[ROUND_OVER]]
    if text not in allowed:
        raise Red7Error(f"{quote(name)} is not one of: {', '.join(allowed)}")
    return PHASE_NAMES.index(text)


def _set_turn(state: State, fields: Fields, rules: Rules) -> None:
    to_move = fields.read("to_move", fields.seat)
    out = fields.read("out", lambda seats: set(map(fields.seat, listed(seats))), ())
    seven = fields.read("seven", lambda name: NO_CARD if name is None else card_id(name))
    phase = fields.read("phase", _phase_id, "turn" if seven == NO_CARD else "after seven")
    if phase != AFTER_SEVEN:
        seven = NO_CARD
    elif seven == NO_CARD:
        raise Red7Error("position, seven: the phase 'after seven' needs the 7 that acts")
    if to_move in out:
        raise Red7Error(f"position, to_move: seat {to_move} is out of the round")
    if (rules.players - len(out) == 1) != (phase == GAME_OVER):
        raise Red7Error("position, out: one player is left when the game is over, and only then")
    if phase not in (TURN, GAME_OVER) and not rules.actions:
        raise Red7Error(f"position, phase: {PHASE_NAMES[phase]!r} needs the actions switch")
    if phase == AFTER_SEVEN and not 1 << seven & SEVENS & int(state["palettes"][to_move]):
        raise Red7Error("position, seven: this must be a 7 in the mover's palette")
    state["to_move"], state["phase"], state["seven"] = to_move, phase, seven
    state["in_round"] = sum(1 << seat for seat in range(rules.players) if seat not in out)
    state["rule"] = fields.read("rule", colour_id)


def _set_match(state: State, fields: Fields, rules: Rules) -> None:
    scores = fields.per_seat(
        "scores", lambda score: whole_number(score, "a score", 0, _MAX_SCORE), 0
    )
    if state["phase"] != GAME_OVER and max(scores) >= rules.points_to_win:
        raise Red7Error(f"position, scores: {max(scores)} points have already won the match")
    state["scores"][: rules.players] = scores
    state["round"] = fields.read("round", lambda n: whole_number(n, "it", 0, ROUND_LIMIT - 1), 0)
    state["seed"] = fields.read("seed", checked_seed, 0)
