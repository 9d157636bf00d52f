"""Steps at a real table that the rules refuse: a card that loses, or giving up within a turn."""

import numpy as np

from red7_agents.play.deduction import after_move, turned_up, unseen, with_possible_hands
from red7_env import IllegalActionError, View, action_to_text, engine, leader
from red7_env.engine import AFTER_SEVEN, FOLD, MAX_LEGAL, NO_CARD, TURN
from red7_env.notation.actions import action_parts
from red7_env.notation.cards import card_id, card_names
from red7_env.refusal import kinds_offered, table_after


class SlipError(IllegalActionError):
    """A step that is not legal, but that could have been made at a table."""


def movable(view: View) -> list[str]:
    """The cards that the mover could lay a hand on at this step."""
    mover, present = view.to_move, view.engine_views()[-1:]
    if view.phase == "after one":
        return card_names(engine.takeable_one(present))
    if view.phase == "after seven":
        return [card for card in view.palettes[mover] if card_id(card) != present[0]["seven"]]
    known = view.hand if mover == view.seat else view.known_hands[mover]
    return known + unseen(view) * (view.hand_sizes[mover] > len(known))


def is_possible(view: View, action: int) -> bool:
    cards = [*filter(None, parts := action_parts(action))]
    turned_up(view, parts)
    offered = action_to_text(action).split()[0] in {"fold", *kinds_offered(view.phase)}
    return offered and len({*cards} & {*movable(view)}) == len(cards)


def after_slip(view: View, action: int) -> View:
    """The cards stay where this possible step puts them. Whoever ends a turn losing is out.

    The history begins anew with the table as it was left, because the coach replays a history.
    """
    mover, parts = view.to_move, action_parts(action)
    states = next(with_possible_hands(view, turned_up(view, parts)))
    rule, palettes = table_after(View(view.rules, mover, states), parts)
    losing, state = leader(palettes, rule) != mover, states[0]
    if action != FOLD:
        state["draw"] = view.rules.draw and not losing  # nobody draws for a discard that loses
        engine.play_one(states, action, np.full(MAX_LEGAL, action), 1)
        state["draw"] = view.rules.draw
    out = action == FOLD or (losing and state["to_move"] != mover)
    if out:
        state["to_move"], state["phase"], state["seven"] = mover, TURN, NO_CARD
    # The engine lets a 7 act only if that wins, but a person may have moved a card with it.
    seven = parts.palette if parts.palette and parts.palette[1] == "7" else None
    if out and seven and view.rules.actions and not parts.canvas:
        out, state["phase"], state["seven"] = False, AFTER_SEVEN, card_id(seven)
    engine.conceal_all(states, view.seat)
    left = View(view.rules, view.seat, states)
    return after_move(left, FOLD) if out else left
