"""Which actions are legal. Nothing here reads a card that the mover has not seen."""

import numpy as np

from red7_env.engine.bits import (
    FIVES,
    NO_CARD,
    ONES,
    SEVENS,
    THREES,
    cards_of_colours,
    colour_of,
    count,
    lowest,
    without_lowest,
)
from red7_env.engine.compiler import jit
from red7_env.engine.standing import ByRule, rules_ahead, rules_won, standings, standings_with
from red7_env.engine.state import (
    AFTER_FIVE,
    AFTER_ONE,
    AFTER_SEVEN,
    AFTER_THREE,
    END_TURN,
    FOLD,
    HAND_SIZE,
    ROUND_OVER,
    TAKE,
    TURN,
    Ints,
    State,
    is_in_round,
    play_action,
    rival_standings,
)


@jit
def legal_actions(state: State, out: Ints) -> int:
    """Write the legal actions to `out` in rising order, and return how many there are.

    `out` needs room for MAX_LEGAL entries, and up to HAND_SIZE past the last are left as junk.
    """
    phase = state.phase
    if phase >= ROUND_OVER:
        return 0
    palette, hand = state.palettes[state.to_move], state.hands[state.to_move]
    if phase == AFTER_ONE:
        return _append(out, 0, TAKE, _winning_takes(state, palette, hand))
    rivals = rival_standings(state, state.to_move, 0)
    canvas_alone = play_action(NO_CARD, 0)
    if phase == AFTER_SEVEN:
        return _append(out, 0, canvas_alone, _seven_discards(palette, state.seven, rivals))

    size, own = 0, standings(palette)
    if phase in (TURN, AFTER_FIVE):
        size = _palette_plays(state, own, rivals, out)
        if phase == AFTER_FIVE:
            return size
    won = rules_ahead(own, rivals)
    size = _append(out, size, canvas_alone, hand & cards_of_colours(won))
    if phase in (TURN, AFTER_THREE):
        out[size] = FOLD
        size += 1
    if phase != TURN and won >> state.rule & 1:
        out[size] = END_TURN
        size += 1
    return size


@jit
def can_act(state: State, palette: int, hand: int, card: int, rivals: ByRule) -> bool:
    """Whether `card`, just moved from `hand` to `palette`, has an action to carry out."""
    played = 1 << card
    if played & ONES:
        return takeable_cards(state) != 0
    if played & THREES:
        return bool(state.deck_size > 0)
    if played & FIVES:
        return hand != 0
    return played & SEVENS != 0 and _seven_discards(palette, card, rivals) != 0


@jit
def takeable_cards(state: State) -> int:
    cards = 0
    for seat in range(state.players):
        if seat != state.to_move and is_in_round(state, seat) and count(state.palettes[seat]) > 1:
            cards |= state.palettes[seat]
    return cards


@jit
def _append(out: Ints, size: int, base: int, cards: int) -> int:
    """Add `base + card` for each card to the first `size` entries, and return the new size."""
    end = size + count(cards)
    # Always writing seven is quicker than a branch that no processor can predict. An unsigned
    # index spares the test for a negative one.
    while True:
        for offset in range(HAND_SIZE):
            out[np.uint64(size + offset)] = base + lowest(cards)
            cards = without_lowest(cards)
        if not cards:
            return end
        size += HAND_SIZE


@jit
def _palette_plays(state: State, own: ByRule, rivals: ByRule, out: Ints) -> int:
    palette, hand = state.palettes[state.to_move], state.hands[state.to_move]
    size = 0
    untried = hand
    while untried:
        card = lowest(untried)
        untried = without_lowest(untried)
        grown, rest = palette | 1 << card, hand & ~(1 << card)
        if state.actions and can_act(state, grown, rest, card, rivals):
            discards = 0
            if 1 << card & FIVES:
                alone = _five_can_finish(state, grown, rest, rivals)
            else:
                alone = _last_card_can_finish(state, grown, rest, card, rivals)
        else:
            won = rules_ahead(standings_with(palette, own, card), rivals)
            discards = rest & cards_of_colours(won)
            alone = won >> state.rule & 1 != 0
        # "No discard" is card 49, so it joins the set like any other.
        size = _append(out, size, play_action(card, 0), discards | alone << NO_CARD)
    return size


@jit
def _can_finish(state: State, palette: int, hand: int, rivals: ByRule) -> bool:
    """Whether this palette wins as it is, or after one discard from the hand."""
    won = rules_won(palette, rivals)
    return bool(won >> state.rule & 1 or hand & cards_of_colours(won))


@jit
def _last_card_can_finish(state: State, palette: int, hand: int, card: int, rivals: ByRule) -> bool:
    """Whether a turn whose last palette card is `card` can end winning, or reach a 3's draw."""
    if not can_act(state, palette, hand, card, rivals):
        return _can_finish(state, palette, hand, rivals)
    if 1 << card & ONES:
        return _winning_takes(state, palette, hand) != 0
    # A 3 is always a legal gamble and a 7 acts only if that wins. An acting 5 is never last.
    return not 1 << card & FIVES


@jit
def _five_can_finish(state: State, palette: int, hand: int, rivals: ByRule) -> bool:
    """A 5 leads through any set of further 5s, in any order, to one last card."""
    fives = chain = hand & FIVES
    while True:
        rest = untried = hand & ~chain
        while untried:
            card = lowest(untried)
            untried = without_lowest(untried)
            last = 1 << card
            if _last_card_can_finish(state, palette | chain | last, rest & ~last, card, rivals):
                return True
        if not chain:
            return False
        chain = (chain - 1) & fives  # the next smaller subset


@jit
def _winning_takes(state: State, palette: int, hand: int) -> int:
    takes = 0
    untried = takeable_cards(state)
    while untried:
        taken = 1 << lowest(untried)
        untried = without_lowest(untried)
        if _can_finish(state, palette, hand, rival_standings(state, state.to_move, taken)):
            takes |= taken
    return takes


@jit
def _seven_discards(palette: int, seven: int, rivals: ByRule) -> int:
    discards = 0
    untried = palette & ~(1 << seven)
    while untried:
        card = lowest(untried)
        untried = without_lowest(untried)
        if rules_won(palette & ~(1 << card), rivals) >> colour_of(card) & 1:
            discards |= 1 << card
    return discards
