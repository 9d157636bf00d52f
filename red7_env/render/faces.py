"""Our own card design. A colour also shows as its letter and as a shape of its own."""

import math
from functools import cache

from PIL import Image, ImageDraw, ImageFont

CARD_SIZE = WIDTH, HEIGHT = 60, 84
PAPER, INK = "#fbf8f1", "#1b1f2a"
PAINTS = {
    "R": "#d7353f",
    "O": "#f08a24",
    "Y": "#f4cd35",
    "G": "#25935a",
    "B": "#58b4ec",
    "I": "#3c48b4",
    "V": "#9a4fc4",
}
_PALE = "OYB"  # these take dark ink
_BACK, _BACK_LINES = "#39425a", "#5b6788"

# Each shape's corners lie evenly round a circle: their radii, and the first one's angle.
_SHAPES = {
    "R": ([1.2, 0.55] * 5, 0),  # star
    "O": ([0.95] * 48, 0),  # circle
    "Y": ([1.2] * 3, 0),  # triangle
    "G": ([1.15] * 4, 45),  # square
    "B": ([1.15, 0.85] * 2, 0),  # diamond
    "I": ([1.05] * 6, 30),  # hexagon
    "V": ([1.1, 1.1, 0.5] * 4, -15),  # cross
}

# Pillow does not smooth edges, so shapes are drawn this many times too large and then reduced.
_ZOOM = 4


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def rounded_box(size: tuple[int, int], radius: int, fill: str, edge: str, line: int) -> Image.Image:
    return _box(size, radius, fill, edge, line).reduce(_ZOOM)


@cache
def card_face(card: str) -> Image.Image:
    """A card such as `R7`, or a bare colour such as `R` for the rule."""
    colour, number = card[0], card[1:]
    ink = INK if colour in _PALE else PAPER
    face = _box(CARD_SIZE, 7, PAINTS[colour], PAPER, 2)
    pen = ImageDraw.Draw(face)
    # The name sits in the top left corner, which shows when cards overlap.
    _write(pen, (7, 18), card, 13, ink, "ls")
    if number:
        _write(pen, (WIDTH / 2, 57), number, 42, ink, "ms")
        _shape(pen, colour, (WIDTH / 2, 70), 6, ink)
    else:
        _shape(pen, colour, (WIDTH / 2, 47), 16, ink)
    return face.reduce(_ZOOM)


@cache
def card_back() -> Image.Image:
    back = _box(CARD_SIZE, 7, _BACK, _BACK_LINES, 2)
    pen = ImageDraw.Draw(back)
    x, y = WIDTH / 2 * _ZOOM, (HEIGHT / 2 + 10) * _ZOOM
    for band, paint in enumerate(PAINTS.values()):
        radius = (22 - 2.5 * band) * _ZOOM
        pen.arc((x - radius, y - radius, x + radius, y + radius), 180, 360, paint, 6)
    return back.reduce(_ZOOM)


def _box(size: tuple[int, int], radius: int, fill: str, edge: str, line: int) -> Image.Image:
    width, height = size[0] * _ZOOM, size[1] * _ZOOM
    box = Image.new("RGBA", (width, height))
    ImageDraw.Draw(box).rounded_rectangle(
        (0, 0, width - 1, height - 1), radius * _ZOOM, fill, edge, line * _ZOOM
    )
    return box


def _write(
    pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int, ink: str, anchor: str
) -> None:
    # The built-in font has one weight, so an outline makes it bold.
    place = (at[0] * _ZOOM, at[1] * _ZOOM)
    pen.text(place, text, ink, font(size * _ZOOM), anchor, stroke_width=size // 10)


def _shape(
    pen: ImageDraw.ImageDraw, colour: str, centre: tuple[float, float], size: float, ink: str
) -> None:
    radii, first_angle = _SHAPES[colour]
    corners = []
    for index, radius in enumerate(radii):
        angle = math.radians(first_angle + 360 * index / len(radii))
        x, y = size * radius * math.sin(angle), -size * radius * math.cos(angle)
        corners.append(((centre[0] + x) * _ZOOM, (centre[1] + y) * _ZOOM))
    pen.polygon(corners, ink)
