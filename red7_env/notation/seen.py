"""A position as one seat sees it, from plain data to a concealed engine state."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from red7_env.engine import ALL_CARDS, States, conceal_all
from red7_env.errors import Red7Error, whole_number, within
from red7_env.notation.cards import CARD_NAMES, card_ids, card_names, card_set, plain
from red7_env.notation.position import Fields, check_in_deck, states_from
from red7_env.rules import Rules, checked_rules, left_out

_REQUIRED = ("hand", "palettes", "hand_sizes", "rule", "to_move")
_OF_A_VIEW = ("seat", "known_hands", "known_deck", "deck_size")
_AS_IN_A_POSITION = ("rule", "to_move", "out", "phase", "seven", "scores", "round")


def seen_states_from(rules: Rules, seen: Mapping[str, Any]) -> tuple[int, States]:
    """The seat, and one state. Whatever card is not placed is unseen.

    The unseen cards are laid out for a moment, so that the checks of a whole position apply.
    """
    optional = (*_OF_A_VIEW, *_AS_IN_A_POSITION, "canvas", "scored")
    fields = Fields(seen, checked_rules(rules).players, _REQUIRED, optional)
    to_move = fields.read("to_move", fields.seat)
    seat = fields.read("seat", fields.seat, to_move)
    phase = plain(seen.get("phase"))
    if seat != to_move and (phase not in ("turn", "game over") if phase else seen.get("seven")):
        raise Red7Error(
            "position, phase: in the middle of a turn, only its player's view can be made"
        )

    hands, sizes, known = _hands(fields, rules, seat)
    palettes = fields.per_seat("palettes", card_ids)
    top, canvas, scored = (
        fields.read(key, card_ids, ()) for key in ("known_deck", "canvas", "scored")
    )
    with within("position"):
        placed = card_set(chain(*hands, *palettes, top, canvas, scored))
        check_in_deck(placed & ~card_set(scored), rules)
    unseen = card_names(ALL_CARDS & ~placed & ~left_out(rules))
    face_down = [size - len(hand) for size, hand in zip(sizes, hands, strict=True)]
    if sum(face_down) > len(unseen):
        raise Red7Error(
            f"position, hand_sizes: the other hands need {sum(face_down)} cards, "
            f"but only {len(unseen)} are not in sight"
        )
    whole = {key: seen.get(key) for key in _AS_IN_A_POSITION} | {
        "hands": [
            _named(hand) + [unseen.pop() for _ in range(count)]
            for hand, count in zip(hands, face_down, strict=True)
        ],
        "deck": (deck := _named(top) + unseen),
        "palettes": [*map(_named, palettes)],
        "canvas": _named(canvas),
        "scored": _named(scored),
        "known": _named(known + top),
    }
    said = fields.read(
        "deck_size", lambda size: whole_number(size, "it", 0, len(CARD_NAMES)), len(deck)
    )
    if said != len(deck):
        raise Red7Error(
            f"position, deck_size: the other cards leave {len(deck)} for the deck, not {said}. "
            "List the whole canvas and all scored cards, or leave deck_size out"
        )
    states = states_from(rules, whole)
    conceal_all(states, seat)
    return seat, states


def _hands(fields: Fields, rules: Rules, seat: int) -> tuple[list[list[int]], list[int], list[int]]:
    """The cards that the seat can name in each hand, the hands' sizes, and those that all know."""
    sizes = fields.per_seat(
        "hand_sizes", lambda size: whole_number(size, "a hand's size", 0, rules.hand_size)
    )
    own, hands = fields.read("hand", card_ids), fields.per_seat("known_hands", card_ids, ())
    known = [*chain(*hands)]
    with within("position, hand"):
        card_set(own)
    if len(own) != sizes[seat]:
        raise Red7Error(
            f"position, hand_sizes: your own is {sizes[seat]}, but your hand has {len(own)}"
        )
    if not set(hands[seat]) <= set(own):
        raise Red7Error("position, known_hands: your own known cards must be in your hand")
    if any(len(hand) > size for hand, size in zip(hands, sizes, strict=True)):
        raise Red7Error("position, known_hands: a hand has more known cards than its size")
    hands[seat] = own
    return hands, sizes, known


def _named(cards: list[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards]
