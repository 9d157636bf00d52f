"""Carries one seat's view through a game whose other cards nobody tells it.

A rival's move is legal if the engine allows it with any hand that the rival could be holding.
"""

import re
from collections.abc import Iterator
from itertools import chain, combinations

import numpy as np

from red7_agents.play.picture import round_is_over
from red7_env import IllegalActionError, Red7Error, View, action_to_text, engine
from red7_env.engine import ALL_CARDS, FOLD, MAX_LEGAL, States
from red7_env.notation.actions import Parts, action_parts
from red7_env.notation.cards import card_id, card_names
from red7_env.refusal import why_illegal, would_act


def after_move(view: View, action: int) -> View:
    """The view after the mover's action. A card that the viewer draws stays face down."""
    mover, parts, legal = view.to_move, action_parts(action), np.empty(MAX_LEGAL, np.int64)
    for states in with_possible_hands(view, turned_up(view, parts)):
        count, _, _ = engine.refresh_one(states, legal)
        if engine.play_one(states, action, legal, count)[0] != engine.REFUSED:
            engine.conceal_all(states, view.seat)
            actions = [*(move.action for move in view.history), action]
            return View(view.rules, view.seat, np.append(view.engine_views(), states), actions)
        guess = View(view.rules, mover, states)
        if not (parts.deck or (parts.palette and would_act(guess, parts.palette))):
            break  # the turn would end here, so the rest of the hand makes no difference
    reason = why_illegal(guess, action)
    if mover != view.seat:
        reason = re.sub(r"\byou\b", "they", re.sub(r"\byour\b", "their", reason))
    raise IllegalActionError(f"'{action_to_text(action)}' is not legal: {reason}")


def is_drawing(view: View) -> bool:
    """Whether the viewer has drawn a card that is yet to be named."""
    return view.hand_sizes[view.seat] > len(view.hand)


def after_draw(view: View, card: str) -> View:
    """The view with the viewer's face-down card turned up."""
    _check_unseen(view, card)
    states = view.engine_views()
    states[-1]["hands"][view.seat] |= 1 << card_id(card)
    states[-1]["hidden"][view.seat] -= 1
    return View(view.rules, view.seat, states, (move.action for move in view.history))


def unseen(view: View) -> list[str]:
    state = view.engine_views()[-1]
    seen = [state["canvas"], state["scored"], state["known"], *state["hands"], *state["palettes"]]
    return card_names(ALL_CARDS & ~np.bitwise_or.reduce(seen))


def places(view: View) -> dict[str, str]:
    """Where each card in sight is."""
    groups = {
        "in another hand": chain(*view.known_hands),
        "in your hand": view.hand,
        "in a palette": chain(*view.palettes),
        "on the canvas": view.canvas,
        "on the deck": view.known_deck,
        "not in play": view.scored,
    }
    return {card: place for place, cards in groups.items() for card in cards}


def wins_for_certain(view: View, action: int) -> bool:
    """Whether every rival must fold after this legal action, and that wins the game."""
    view = after_move(view, action)
    while not round_is_over(view):
        if view.to_move == view.seat or _might_stay_in(view):
            return False
        view = after_move(view, FOLD)
    return view.over and engine.payoffs_one(view.engine_views()[-1:])[view.seat] == 1


def _might_stay_in(view: View) -> bool:
    legal = np.empty(MAX_LEGAL, np.int64)
    return any(engine.refresh_one(s, legal)[0] > 1 for s in with_possible_hands(view, []))


def turned_up(view: View, parts: Parts) -> list[str]:
    """The cards of a move that must have been face down in the mover's hand."""
    mover = view.to_move
    if mover == view.seat or view.phase in ("after one", "after seven"):
        return []
    known = view.known_hands[mover]
    cards = [card for card in dict.fromkeys(parts[:2]) if card and card not in known]
    for card in cards:
        _check_unseen(view, card)
    if len(cards) > (face_down := view.hand_sizes[mover] - len(known)):
        held = [*known, *["one card that you have not seen"] * face_down]
        raise IllegalActionError(f"they hold {'only ' + ' and '.join(held) if held else 'no card'}")
    return cards


def _check_unseen(view: View, card: str) -> None:
    if place := places(view).get(card):
        raise Red7Error(f"it cannot be {card}, which is {place}")


def with_possible_hands(view: View, named: list[str]) -> Iterator[States]:
    """The present state with the mover's hand filled in, in each way that could allow a move."""
    present, mover = view.engine_views()[-1:], view.to_move
    cards = [card for card in unseen(view) if card not in named]
    size = int(present[0]["hidden"][mover]) - len(named)
    present[0]["hidden"][mover] = 0
    for usable in _usable_cards(cards, size, view.rules.actions):
        hand = [*dict.fromkeys([*usable, *cards])][:size]
        states = present.copy()
        states[0]["hands"][mover] |= sum(1 << card_id(card) for card in named + hand)
        yield states


def _usable_cards(cards: list[str], size: int, actions: bool) -> Iterator[tuple[str, ...]]:
    """One turn takes two cards from a hand at most, besides a chain of 5s."""
    fives = [card for card in cards if actions and card[1] == "5"]
    others = [card for card in cards if card not in fives]
    for length in range(min(size, len(fives)) + 1):
        for linked in combinations(fives, length):
            for last in combinations(others, min(2, size - length, len(others))):
                yield linked + last
