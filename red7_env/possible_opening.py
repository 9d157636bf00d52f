"""From what one seat has seen of a round to a whole opening that could have led there."""

from itertools import pairwise

from red7_env.engine import ALL_CARDS, NO_CARD, States
from red7_env.notation.cards import cards_in

# The place of a face-down card in the opening: its height in the deck, or this for the hand.
_DEALT = -1


def possible_opening(views: States, seat: int) -> States:
    """One state, from the seat's views before each move and after all. It is no random sample."""
    openings = views.take([0])
    opening, players = openings[0], int(views[0]["players"])
    face_down = [[_DEALT] * count for count in opening["hidden"][:players]]

    def turn_up(owner: int, place: int, card: int) -> None:
        if place == _DEALT:
            opening["hands"][owner] |= 1 << card
        else:
            opening["deck"][place] = card

    for before, after in pairwise(views):
        mover, height = int(before["to_move"]), int(after["deck_size"])
        in_sight = before["hands"][mover] | before["palettes"][mover] | before["canvas"]
        for card in cards_in((after["palettes"][mover] | after["canvas"]) & ~in_sight):
            turn_up(mover, face_down[mover].pop(0), card)
        if height < before["deck_size"] and before["deck"][height] == NO_CARD:
            if mover == seat:
                turn_up(mover, height, *cards_in(after["hands"][mover] & ~in_sight))
            else:
                face_down[mover].append(height)

    deck = opening["deck"][: opening["deck_size"]]
    placed = sum(1 << card for card in deck.tolist() if card != NO_CARD)
    placed += sum(int(opening[part].sum()) for part in ("hands", "palettes", "canvas", "scored"))
    unseen = cards_in(ALL_CARDS & ~placed)
    for owner, places in enumerate(face_down):
        for place in places:
            turn_up(owner, place, unseen.pop())
    deck[deck == NO_CARD] = unseen
    opening["hidden"] = 0
    return openings
