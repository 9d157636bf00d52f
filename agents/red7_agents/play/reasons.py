"""What a move would do, as one sentence of facts that are worked out from the mover's view."""

from collections.abc import Sequence

import numpy as np

from red7_agents.play.choices import CARD_ACTIONS
from red7_agents.play.narration import counted, joined
from red7_agents.play.picture import leaders_of
from red7_env import Batch, View, matching
from red7_env.engine import FOLD
from red7_env.notation.actions import action_parts
from red7_env.notation.cards import COLOUR_NAMES, colour_name
from red7_env.refusal import table_after

# The chance of a reply is then within about 3 points, and is said to the nearest 5.
_DETERMINIZATIONS = 1000
_MUST_GO_ON = ("after one", "after five", "after seven")


def reasons_for(view: View, actions: Sequence[int]) -> list[str]:
    """A sentence for each of these legal actions."""
    deals = Batch.from_view(view).copy(np.zeros(_DETERMINIZATIONS, np.int64)).resample(seed=0)
    facts = (_of_a_fold(view) if a == FOLD else _of_a_play(view, a, deals) for a in actions)
    return [f"{text[0].upper()}{text[1:]}." for text in map("; ".join, facts)]


def _of_a_fold(view: View) -> list[str]:
    facts = ["no move would leave you winning"] * (view.legal_actions() == [FOLD])
    rival, *others = {*range(view.rules.players)} - {view.seat, *view.out}
    if not view.rules.scoring:
        return [*facts, "folding loses the game"]
    if others:
        return [*facts, "you would score nothing in this round, which goes on without you"]
    group = matching(view.palettes[rival], view.rule)
    points = counted(sum(int(card[1]) for card in group), "point")
    denied = ", with no turn to add to that" * bool(view.hand_sizes[rival] and not facts)
    return [*facts, f"the round would end now, and your rival would score {points}{denied}"]


def _of_a_play(view: View, action: int, deals: Batch) -> list[str]:
    parts, after = action_parts(action), deals.copy()
    after.step(np.full(after.size, action))
    result, facts = after.game(0).view(view.seat), []
    if parts.deck:
        facts.append(f"{parts.deck} would go on top of the deck")
    if result.to_move != view.seat:
        facts.append(_reply(after, result))
    elif parts.palette:
        facts.append(f"{parts.palette} would act next: {CARD_ACTIONS[parts.palette[1]]}")
        if result.phase in _MUST_GO_ON:  # the table is about to change again
            cards = [next(filter(None, action_parts(then))) for then in result.legal_actions()]
            return [*facts, f"that card could be {joined([*dict.fromkeys(cards)], 'or')}"]
    if parts.canvas and result.deck_size < view.deck_size:
        facts.append(f"the discard would draw {next(iter(view.known_deck), 'a card')}")

    leaders = leaders_of(table_after(view, parts)[1])
    in_deck = COLOUR_NAMES[::-1][: view.rules.colours]
    led = [rule for rule in in_deck if leaders[rule] == view.seat]
    facts.append(f"you would lead under {joined(led, 'and') if led else 'no rule yet'}")
    # Not the hand of `result`, in which a drawn card is made up.
    kept = [card for card in view.hand if card not in parts]
    if handy := [card for card in kept if colour_name(card) in led]:
        facts.append(f"{joined(handy, 'or')} from your hand could later set a rule that you lead")
    elif kept or not result.hand:
        facts.append(f"you would keep {joined(kept, 'and') if kept else 'no card'}")
    return facts


def _reply(after: Batch, result: View) -> str:
    if not result.hand_sizes[result.to_move]:
        return "the next player has no card left to reply with"
    percent = 5 * round(20 * float((after.legal_count > 1).mean()))
    chance = {0: "under 5%", 100: "over 95%"}.get(percent, f"about {percent}%")
    return f"the chance that the next player has a reply is {chance}"
