"""From what a person types, or a language model replies, to a legal action."""

import re
from itertools import accumulate

from red7_env.errors import IllegalActionError, Red7Error, quote
from red7_env.notation.actions import action_parts, possible_actions
from red7_env.notation.cards import CARD_PATTERN, plain
from red7_env.refusal import why_illegal
from red7_env.view import View

MAX_MOVE_LENGTH = 200

# By phase, where a card that is named alone goes, if not to the canvas.
_USUAL_PLACES = {"turn": ["palette", "canvas"], "after five": ["palette"], "after one": ["take"]}
_THINKING = re.compile(
    r"""[<\[◁] (?P<end>/)? (\w+:)? (think|thinking|thought|reasoning) [>\]▷]
    | <\|channel\|> (analysis | (?P<final>final<\|message\|>))      # gpt-oss""",
    re.VERBOSE | re.IGNORECASE,
)
_SPECIAL_TOKEN = re.compile(r"<[|\uff5c][\w▁]+[|\uff5c]>|<pad>")
_BOX = re.compile(r"\\boxed *\{")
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
_REMARK = re.compile(r"\([^()]*\)\W*$")
_PART_OF_A_MOVE = re.compile(rf"\b({CARD_PATTERN}|palette|canvas|discard|take|fold|or|not?)\b")
_LOOK_BACK = 9  # lines or boxes, since the last may be bare markup, such as a code fence


def read_move(text: str, view: View) -> int:
    """The legal action that the text means. Otherwise the error says why there is none."""
    if not (meanings := _meanings(text, view)):
        raise Red7Error(f"{quote(text.strip())} is not a move")
    legal = view.legal_actions()
    for action in meanings:
        if action in legal:
            return action
    reason = why_illegal(view, meanings[0])
    raise IllegalActionError(f"{quote(text.strip())} does not work: {reason}")


def read_reply(reply: str, view: View) -> int:
    r"""The legal action in the last `\boxed{}` after any thinking, or else on the last line.

    Where the reply could mean another move too, that is an error, as is an illegal move.
    """
    if not isinstance(view, View) or view.seat != view.to_move:
        raise Red7Error(f"a reply is read with game.view(game.to_move), not {quote(view)}")
    move, wider = _move_and_wider_readings(_answer(checked_reply(reply)), view)
    meanings = set(_meanings(move, view))
    for text in wider if meanings else ():
        others = {action for action in _meanings(text, view) if not _repeats_a_card(action)}
        if others and not meanings <= others:
            raise Red7Error("it names more than one move; write the whole move in one box")
    if len(meanings.intersection(view.legal_actions())) > 1:
        raise Red7Error(f"{quote(move)} could go to the palette or to the canvas")
    return read_move(move, view)


def checked_reply(reply: object) -> str:
    if not isinstance(reply, str):
        raise Red7Error(f"a reply must be a string, not {quote(reply)}")
    return reply


def _meanings(text: str, view: View) -> list[int]:
    places = _USUAL_PLACES.get(view.phase, ["canvas"])
    return possible_actions(text, places) if len(text) <= MAX_MOVE_LENGTH else []


def _repeats_a_card(action: int) -> bool:
    palette, canvas, _ = action_parts(action)
    return palette is not None and palette == canvas


def _answer(reply: str) -> str:
    """What follows the thinking. A chat template may have opened that, so one tag is enough."""
    for tag in list(_THINKING.finditer(reply))[-1:]:
        if not tag["end"] and not tag["final"]:
            raise Red7Error("its thinking does not end")
        reply = reply[tag.end() :]
    return _SPECIAL_TOKEN.sub(" ", reply)


def _move_and_wider_readings(answer: str, view: View) -> tuple[str, list[str]]:
    """The move as written; and with what stands beside it, which may be its other half."""
    lines = answer.rstrip().rsplit("\n", _LOOK_BACK)[-_LOOK_BACK:]
    last, before, *_ = [*_last_first(lines, view), "", ""]
    if boxes := _last_first(_boxes(answer), view):
        move, *earlier = boxes
        return move, [f"{box}, {move}" for box in earlier] + ([last] if move in last else [])
    if last.startswith(("and ", "then ")):
        raise Red7Error(f"{quote(last)} is only the end of a move")
    return last, [before, f"{before}, {last}"]


def _boxes(answer: str) -> list[str]:
    boxes = []
    for text in _BOX.split(answer)[1:][-_LOOK_BACK:]:
        steps = ((letter == "{") - (letter == "}") for letter in text[: MAX_MOVE_LENGTH + 1])
        end = next((index for index, depth in enumerate(accumulate(steps)) if depth < 0), None)
        boxes.append(text[:end])
    if boxes and end is None:  # a reply that was cut short may have lost half of its move
        raise Red7Error(f"the last box does not close within {MAX_MOVE_LENGTH} characters")
    return boxes


def _last_first(texts: list[str], view: View) -> list[str]:
    """Each as a bare move. Empty ones are left out, such as the box that the prompt shows."""
    return [move for text in reversed(texts) if (move := _without_remark(text, view))]


def _without_remark(text: str, view: View) -> str:
    """As in "palette R7 (highest card)", unless the remark might change the move."""
    whole = _bare(text)
    remark = len(text) <= MAX_MOVE_LENGTH and not _meanings(whole, view) and _REMARK.search(text)
    if not remark or _PART_OF_A_MOVE.search(_bare(remark[0])):
        return whole
    rest = _bare(text[: remark.start()])
    places_its_card = "rule" in remark[0].lower() and not possible_actions(rest)
    return whole if places_its_card or not rest else rest


def _bare(text: str) -> str:
    """Without its markup and lead-in. What is too long for a move is left, to be refused."""
    if len(text) > MAX_MOVE_LENGTH:
        return text
    return _LEAD_IN.sub("", plain(_MARKUP.sub(" ", text))).strip(" ,")
