"""A log-linear model of which cards a player still holds, given one move of theirs.

Each move adds four weights to a card's log-odds. Three go with the cards that were played: who
discards a 5 seldom keeps a 2 of that colour. The fourth goes with what the card could have done
instead: who spends two cards seldom had one that would do alone. `benchmarks/fit_beliefs.py`
fits the weights to self-play.
"""

from typing import NamedTuple

from red7_agents.compiled import jit
from red7_agents.features.overtaking import one_better, overtaking_cards
from red7_env.engine import (
    ACTION_STRIDE,
    AFTER_SEVEN,
    ALL_CARDS,
    CARDS,
    COLOURS,
    FOLD,
    HAND_SIZE,
    NO_CARD,
    State,
    cards_of_colours,
    colour_of,
    count,
    hand_size,
    laid_out,
    rival_standings,
    rules_ahead,
    standings,
)

_STYLES = 4  # with and without `draw` and `actions`, which change what a card is good for
_KINDS = 3  # palette, canvas, both
_USES = 7
_SLOTS = CARDS + 1  # a card, or none

_PLACES = laid_out(
    played=_STYLES * 2 * _SLOTS * CARDS,
    discarded=_STYLES * 2 * _SLOTS * CARDS,
    under_rule=COLOURS * _SLOTS * CARDS,
    uses=_STYLES * 2 * _KINDS * HAND_SIZE << _USES,
)
WEIGHTS = _PLACES["uses"].stop
_PLAYED, _DISCARDED, _UNDER_RULE, _BY_USES = (place.start for place in _PLACES.values())


class Clue(NamedTuple):
    """Where one move's four rows of weights begin, and the sets of cards with each use."""

    played: int
    discarded: int
    under_rule: int
    by_uses: int
    uses: tuple[int, int, int, int, int, int, int]


@jit
def is_clue(before: State, action: int) -> bool:
    """Whether the move was a choice among the cards in hand."""
    return bool(action < FOLD and before.phase != AFTER_SEVEN)


@jit
def clue_of(before: State, action: int) -> Clue:
    seat, (played, discarded) = before.to_move, divmod(action, ACTION_STRIDE)
    has_played, has_discarded = played != NO_CARD, discarded != NO_CARD
    rule = colour_of(discarded) if has_discarded else before.rule
    palette = before.palettes[seat]
    grown = palette | (1 << played if has_played else 0)
    own, now, bar = standings(palette), standings(grown), rival_standings(before, seat, 0)
    overtakers = overtaking_cards(palette, own, bar)
    uses = (
        overtakers[before.rule],  # enough alone in the palette
        cards_of_colours(rules_ahead(own, bar)),  # enough alone on the canvas
        overtakers[rule],  # as good as the played card
        cards_of_colours(rules_ahead(now, bar)),  # as good as the discard
        overtaking_cards(grown, now, one_better(bar))[rule],  # an answer to the likely reply
        ALL_CARDS & (1 << played) - 1,
        ALL_CARDS & (1 << discarded) - 1,
    )
    style, both = before.draw + 2 * before.actions, has_played and has_discarded
    table = 2 * style + (count(before.in_round) > 2)
    occasion = (table * _KINDS + has_discarded + both) * HAND_SIZE + hand_size(before, seat) - 1
    return Clue(
        _PLAYED + ((2 * style + both) * _SLOTS + played) * CARDS,
        _DISCARDED + ((2 * style + both) * _SLOTS + discarded) * CARDS,
        _UNDER_RULE + (rule * _SLOTS + played) * CARDS,
        _BY_USES + (occasion << _USES),
        uses,
    )


@jit
def weights_of(clue: Clue, card: int) -> tuple[int, int, int, int]:
    """The places of the weights that this move adds to this card's log-odds."""
    uses = 0
    for use in range(_USES):
        uses |= (clue.uses[use] >> card & 1) << use
    return clue.played + card, clue.discarded + card, clue.under_rule + card, clue.by_uses + uses


@jit
def kept_share(before: State, after: State) -> float:
    """The share of the mover's hidden cards that it did not draw in this move."""
    if after.deck_size >= before.deck_size or before.deck[after.deck_size] != NO_CARD:
        return 1.0
    return float(1 - 1 / after.hidden[before.to_move])
