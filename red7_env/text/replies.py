"""From what a person types, or a language model replies, to a legal action."""

import re
from itertools import accumulate

from red7_env.errors import IllegalActionError, Red7Error, quote
from red7_env.notation.actions import possible_actions
from red7_env.notation.cards import plain
from red7_env.refusal import why_illegal
from red7_env.view import View

MAX_MOVE_LENGTH = 200

# By phase, where a card that is named alone goes, if not to the canvas.
_USUAL_PLACES = {"turn": ["palette", "canvas"], "after five": ["palette"], "after one": ["take"]}
_UP_TO_LAST_BOX = re.compile(r".*\\boxed *\{", re.DOTALL)
_MARKUP = re.compile(
    r"""^\s*\d+[.)]\s                       # a list's number
    | \\(begin|end)\{[\w*]+\} | \\[a-z]+    # LaTeX
    | </?\w+> | [^\w,] | _""",
    re.VERBOSE | re.IGNORECASE,
)
# As in "My final answer is". An "I" before a number is an indigo card.
_LEAD_IN = re.compile(
    r"^((so|therefore|my|the|final|best|move|answer|action|is|i(?! \d)|will|ll|choose|play),? )+"
)
_CLOSING_LINES = 8  # the most lines of bare markup, such as a code fence, after a move


def read_move(text: str, view: View) -> int:
    """The legal action that the text means. Otherwise the error says why there is none."""
    places = _USUAL_PLACES.get(view.phase, ["canvas"])
    meanings = possible_actions(text, places) if len(text) <= MAX_MOVE_LENGTH else []
    if not meanings:
        raise Red7Error(f"{quote(text.strip())} is not a move")
    legal = view.legal_actions()
    for action in meanings:
        if action in legal:
            return action
    reason = why_illegal(view, meanings[0])
    raise IllegalActionError(f"{quote(text.strip())} does not work: {reason}")


def read_reply(reply: str, view: View) -> int:
    r"""The legal action in the last `\boxed{}`, or else on the last line. Otherwise an error."""
    if not isinstance(view, View) or view.seat != view.to_move:
        raise Red7Error(f"a reply is read with game.view(game.to_move), not {quote(view)}")
    if box := _UP_TO_LAST_BOX.match(checked_reply(reply)):
        return read_move(_bare(_up_to_closing_brace(reply[box.end() :])), view)
    lines = reply.rstrip().rsplit("\n", _CLOSING_LINES + 1)[-_CLOSING_LINES - 1 :]
    return read_move(next(filter(None, map(_bare, reversed(lines))), ""), view)


def checked_reply(reply: object) -> str:
    if not isinstance(reply, str):
        raise Red7Error(f"a reply must be a string, not {quote(reply)}")
    return reply


def _up_to_closing_brace(text: str) -> str:
    steps = ((letter == "{") - (letter == "}") for letter in text[: MAX_MOVE_LENGTH + 1])
    for length, depth in enumerate(accumulate(steps)):
        if depth < 0:
            return text[:length]
    # A reply that was cut short may have lost the second half of its move.
    raise Red7Error(f"the last box does not close within {MAX_MOVE_LENGTH} characters")


def _bare(text: str) -> str:
    """Without its markup and lead-in. What is too long for a move is left, to be refused."""
    if len(text) > MAX_MOVE_LENGTH:
        return text
    return _LEAD_IN.sub("", plain(_MARKUP.sub(" ", text))).strip(" ,")
