"""The table as a picture."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from red7_env.game import Game
from red7_env.notation.cards import RULE_TEXT
from red7_env.render.faces import (
    HEIGHT,
    INK,
    PAPER,
    WIDTH,
    card_back,
    card_face,
    font,
    rounded_box,
)
from red7_env.render.scene import Drawing, DrawnSeat, scene_of
from red7_env.view import View

# Video encoders want both sides to be multiples of 16.
_PICTURE_WIDTH, _HEADER_HEIGHT, _ROW_HEIGHT = 1072, 144, 128
_MARGIN, _GAP = 16, 5
_NAME_X, _PALETTE_X, _HAND_X, _RIGHT_X = 34, 172, 590, 1040
_TABLE, _PANEL, _MUTED, _GOLD = "#151923", "#212737", "#9aa4bd", "#ffd977"


def table_image(table: Game | View, names: Sequence[str] | None = None) -> Image.Image:
    """An RGB picture whose size depends only on the number of players."""
    scene = scene_of(table, names)
    height = _HEADER_HEIGHT + _ROW_HEIGHT * len(scene.seats)
    picture = Image.new("RGB", (_PICTURE_WIDTH, height), _TABLE)
    _draw_header(picture, scene)
    for index, seat in enumerate(scene.seats):
        _draw_seat(picture, seat, _HEADER_HEIGHT + _ROW_HEIGHT * index - 4)
    return picture


def _draw_header(picture: Image.Image, scene: Drawing) -> None:
    _paste(picture, card_face(scene.rule[0].upper()), _NAME_X, 22)
    text_x = _NAME_X + WIDTH + 18
    _write(picture, text_x, 54, f"{scene.rule.title()}: {RULE_TEXT[scene.rule]}", 30, PAPER)
    _write(picture, text_x, 80, scene.prompt, 17, _GOLD, room=680)
    _write(picture, text_x, 102, scene.setting, 14, _MUTED)

    deck_x = _RIGHT_X - WIDTH
    if scene.deck_size:
        # The top card lies furthest to the right.
        known = [card_face(card) for card in reversed(scene.known_deck)]
        pile = [card_back()] * (scene.deck_size > len(known)) + known
        room = WIDTH + min(26 * (len(pile) - 1), 130)
        deck_x = _RIGHT_X - room
        _lay_out(picture, pile, deck_x, 22, room)
    _write(picture, deck_x - 14, 64, str(scene.deck_size), 26, PAPER, anchor="rs")
    _write(picture, deck_x - 14, 84, "in the deck", 14, _MUTED, anchor="rs")

    _write(picture, _PALETTE_X, _HEADER_HEIGHT - 12, "PALETTE", 12, _MUTED)
    _write(picture, _HAND_X, _HEADER_HEIGHT - 12, "HAND", 12, _MUTED)


def _draw_seat(picture: Image.Image, seat: DrawnSeat, top: int) -> None:
    size = (_PICTURE_WIDTH - 2 * _MARGIN, _ROW_HEIGHT - 12)
    edge = _GOLD if seat.to_move else _PANEL
    _paste(picture, rounded_box(size, 12, _PANEL, edge, 2), _MARGIN, top)

    card_y = top + 14
    palette = [card_face(card) for card in seat.group + seat.rest]
    stride = _lay_out(picture, palette, _PALETTE_X, card_y, _HAND_X - _PALETTE_X - 28)
    if seat.group:
        covered = bool(seat.rest) and stride < WIDTH
        length = stride * (len(seat.group) - 1) + (stride if covered else WIDTH)
        paint = _GOLD if seat.status in ("leading", "winner") else _MUTED
        _paste(
            picture, rounded_box((length, 4), 2, paint, paint, 0), _PALETTE_X, card_y + HEIGHT + 5
        )
    hand = [card_face(card) for card in seat.hand] + [card_back()] * seat.face_down
    _lay_out(picture, hand, _HAND_X, card_y, _RIGHT_X - _HAND_X)
    if seat.status == "out":
        _paste(picture, rounded_box(size, 12, f"{_TABLE}a8", _PANEL, 2), _MARGIN, top)

    _write(picture, _NAME_X, top + 36, seat.name, 20, PAPER, room=_PALETTE_X - _NAME_X - 10)
    if seat.score is not None:
        _write(picture, _NAME_X, top + 60, f"score {seat.score}", 16, _MUTED)
    if seat.status:
        paint = _MUTED if seat.status == "out" else _GOLD
        _paste(picture, rounded_box((78, 24), 12, paint, paint, 0), _NAME_X, top + 74)
        _write(picture, _NAME_X + 39, top + 91, seat.status.upper(), 13, INK, anchor="ms")


def _lay_out(picture: Image.Image, cards: list[Image.Image], x: int, y: int, room: int) -> int:
    """Lay cards in a row, overlapping if they must. Returns the step from one to the next."""
    stride = min(WIDTH + _GAP, (room - WIDTH) // max(len(cards) - 1, 1))
    if len(cards) == 1:
        stride = WIDTH + _GAP
    for index, card in enumerate(cards):
        _paste(picture, card, x + stride * index, y)
    return stride


def _paste(picture: Image.Image, sprite: Image.Image, x: int, y: int) -> None:
    picture.paste(sprite, (x, y), sprite)


def _write(
    picture: Image.Image,
    x: int,
    baseline: int,
    text: str,
    size: int,
    ink: str,
    anchor: str = "ls",
    room: int = _PICTURE_WIDTH,
) -> None:
    shown, kept = text[:200], min(len(text), 200)
    while font(size).getlength(shown) > room:
        kept -= 1
        shown = f"{text[:kept]}..."
    ImageDraw.Draw(picture).text((x, baseline), shown, ink, font(size), anchor)
