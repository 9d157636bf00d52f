"""Carrying out a legal action. This works on a view too: an unseen card is drawn face down."""

from red7_env.engine.bits import (
    CARDS,
    FIVES,
    NO_CARD,
    ONES,
    THREES,
    colour_of,
    count,
    face_value,
    number_of,
)
from red7_env.engine.compiler import jit
from red7_env.engine.dealing import deal_round
from red7_env.engine.legal import can_act
from red7_env.engine.standing import matching_group
from red7_env.engine.state import (
    ACTION_STRIDE,
    AFTER_FIVE,
    AFTER_ONE,
    AFTER_SEVEN,
    AFTER_THREE,
    END_TURN,
    FINISH,
    FOLD,
    GAME_OVER,
    ROUND_LIMIT,
    ROUND_OVER,
    TAKE,
    TURN,
    State,
    next_seat,
    rival_standings,
)


@jit
def play(state: State, action: int) -> None:
    """Take one step. At the end of a round the table stays as it is until `next_round`."""
    if action == FOLD:
        _fold(state)
    elif action == END_TURN:
        _end_turn(state)
    elif action >= TAKE:
        _put_on_deck(state, action - TAKE)
        state.phase = FINISH
    elif state.phase == AFTER_SEVEN:
        _discard(state, action % ACTION_STRIDE)
        state.seven = NO_CARD
        state.phase = FINISH
    else:
        _play_from_hand(state, action // ACTION_STRIDE, action % ACTION_STRIDE)


@jit
def next_round(state: State) -> None:
    state.round = (state.round + 1) % ROUND_LIMIT
    deal_round(state)


@jit
def spare_cards(state: State) -> int:
    """How many more cards the match holds than a deal needs."""
    return CARDS - count(state.scored) - (int(state.hand_size) + 1) * int(state.players)


@jit
def ends_match(state: State, winner: int, points: int, cards: int) -> bool:
    """Whether the match is over once the round's winner has scored that much more."""
    return bool(spare_cards(state) < cards or state.scores[winner] + points >= state.target)


@jit
def win_share(state: State, seat: int) -> float:
    """Once the game is over: 1 for the winner, 1/k for each of k tied winners, else 0."""
    if not state.scoring:
        return 1.0 if seat == state.to_move else 0.0
    tied = 0
    for other in range(state.players):
        if state.scores[other] > state.scores[seat]:
            return 0.0
        tied += state.scores[other] == state.scores[seat]
    return 1.0 / tied


@jit
def payoff(state: State, seat: int) -> float:
    return float((state.players * win_share(state, seat) - 1) / (state.players - 1))


@jit
def _play_from_hand(state: State, to_palette: int, to_canvas: int) -> None:
    seat = state.to_move
    if to_palette != NO_CARD:
        state.hands[seat] &= ~(1 << to_palette)
        state.known &= ~(1 << to_palette)
        state.palettes[seat] |= 1 << to_palette
    if to_canvas != NO_CARD:
        _discard(state, to_canvas)
    elif state.actions and can_act(
        state, state.palettes[seat], state.hands[seat], to_palette, rival_standings(state, seat, 0)
    ):
        _begin_action(state, to_palette)
        return
    _end_turn(state)


@jit
def _begin_action(state: State, card: int) -> None:
    if 1 << card & ONES:
        state.phase = AFTER_ONE
    elif 1 << card & THREES:
        _draw(state)
        state.phase = AFTER_THREE
    elif 1 << card & FIVES:
        state.phase = AFTER_FIVE
    else:
        state.seven = card
        state.phase = AFTER_SEVEN


@jit
def _discard(state: State, card: int) -> None:
    """Move a card to the canvas from the mover's hand or, for a 7's action, palette."""
    seat = state.to_move
    state.hands[seat] &= ~(1 << card)
    state.palettes[seat] &= ~(1 << card)
    state.known &= ~(1 << card)
    state.canvas |= 1 << card
    state.rule = colour_of(card)
    if state.draw and state.deck_size > 0 and number_of(card) > count(state.palettes[seat]):
        _draw(state)


@jit
def _draw(state: State) -> None:
    state.deck_size -= 1
    card = state.deck[state.deck_size]
    if card == NO_CARD:
        state.hidden[state.to_move] += 1
    else:
        state.hands[state.to_move] |= 1 << card


@jit
def _put_on_deck(state: State, card: int) -> None:
    for seat in range(state.players):
        state.palettes[seat] &= ~(1 << card)
    state.deck[state.deck_size] = card
    state.deck_size += 1
    state.known |= 1 << card


@jit
def _end_turn(state: State) -> None:
    state.to_move = next_seat(state, state.to_move)
    state.phase = TURN


@jit
def _fold(state: State) -> None:
    state.in_round &= ~(1 << state.to_move)
    _end_turn(state)
    if count(state.in_round) > 1:
        return
    state.phase = GAME_OVER
    if state.scoring:
        winner = state.to_move
        group = matching_group(state.palettes[winner], state.rule)
        state.palettes[winner] &= ~group
        state.scored |= group
        state.scores[winner] += face_value(group)
        if not ends_match(state, winner, 0, 0):
            state.phase = ROUND_OVER
