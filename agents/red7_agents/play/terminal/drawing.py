"""The table, drawn with rich. Every colour is also written as a letter or a word."""

import errno
import re
import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from red7_agents.play.choices import CARD_ACTIONS
from red7_agents.play.coach import Advice
from red7_agents.play.narration import LogEntry, counted
from red7_agents.play.results import target_of
from red7_agents.play.table import VIEWER, Scene
from red7_env import Rules, action_to_text
from red7_env.notation.cards import RULE_TEXT

_STYLES = {
    "R": "bold bright_white on red3",
    "O": "bold grey0 on dark_orange",
    "Y": "bold grey0 on gold1",
    "G": "bold bright_white on green4",
    "B": "bold grey0 on deep_sky_blue1",
    "I": "bold bright_white on blue3",
    "V": "bold bright_white on magenta3",
}
_CARD = re.compile(r"\b[ROYGBIV][1-7]\b")

_TYPING_HELP = """\
r7, red 7     one card: to your palette, or to the canvas if only that wins
canvas b2     change the rule (also: c b2)
r7 b2         R7 to your palette, then B2 to the canvas
3             the third move of the list
fold          leave the round
hint          ask the coach
save [FILE]   save the game
quit          stop playing"""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit on the spot; the command line handles this for every command.
        raise BrokenPipeError(errno.EPIPE, "the reader has left")


def new_console() -> Console:
    # Names and typos are text, never markup.
    return _Console(markup=False, highlight=False, emoji=False)


def with_cards(sentence: str, style: str = "") -> Text:
    """The sentence, with each card's name in that card's colour."""
    text = Text(sentence, style)
    for card in _CARD.finditer(sentence):
        text.stylize(_STYLES[card[0][0]], *card.span())
    return text


def cards(names: Iterable[str]) -> Text:
    return with_cards(" ".join(names))


def log_line(entry: LogEntry, names: Sequence[str]) -> Text:
    return Text.assemble("  ", (names[entry.seat], "bold"), " ", with_cards(entry.text))


def table_panel(scene: Scene) -> Panel:
    picture = scene.picture
    seats = Table(box=None, header_style="dim", pad_edge=False)
    for heading in ("", "palette", "hand", *["points"] * scene.rules.scoring, ""):
        seats.add_column(heading, overflow="fold")
    for index, seat in enumerate(picture.seats):
        hand = cards(seat.hand)
        if index != VIEWER:
            hand = Text(counted(seat.hand_size, "card")) + (Text(": ") + hand if seat.hand else "")
        standing = Text("out" if seat.out else "", "dim")
        if index == picture.leaders[picture.rule]:
            standing = with_cards(f"winning with {' '.join(seat.group)}")
        score = [str(seat.score)] * scene.rules.scoring
        seats.add_row(Text(seat.name, "bold"), cards(seat.palette), hand, *score, standing)

    notes = [f"deck {picture.deck_size}"]
    if picture.known_deck:
        notes[0] += f", {picture.known_deck[0]} on top"
    if scene.rules.scoring:
        notes += [f"round {picture.round}", _goal(scene.rules)]
    title = Text.assemble("Rule: ", _rule(picture.rule), f" {RULE_TEXT[picture.rule]} wins")
    return Panel(
        seats,
        box.ROUNDED,
        title=title,
        title_align="left",
        subtitle=with_cards(" | ".join(notes)),
        subtitle_align="right",
        expand=False,
    )


def move_list(actions: Sequence[int]) -> Columns:
    lines = (f"{number:>2}. {action_to_text(action)}" for number, action in enumerate(actions, 1))
    return Columns(map(with_cards, lines), padding=(0, 3), column_first=True)


def hint_list(
    hint: Sequence[Advice], reasons: Sequence[str], listed: Sequence[int], rules: Rules
) -> RenderableType:
    lines = [Text(f"Your estimated chance to win the {'match' if rules.scoring else 'game'}:")]
    for place, (advice, why) in enumerate(zip(hint, reasons, strict=True)):
        move = f"{listed.index(advice.action) + 1:>2}. {action_to_text(advice.action)}"
        pick = "" if place else "  coach's pick"
        lines += [with_cards(f"{move}  {advice.percent}%{pick}"), reason_lines(why)]
    return Group(*lines)


def reason_lines(why: str) -> Text:
    """Set in under the move that it is about."""
    return with_cards(textwrap.indent(textwrap.fill(why, width=72), " " * 6))


def how_to_play(rules: Rules) -> RenderableType:
    lines: list[RenderableType] = [
        "Be winning at the end of your turn, or you are out. The last player in wins.",
        "Play a card to your palette, put one on the canvas to change the rule, or both.",
        "Ties go to the highest card: first by number, then by colour in this order.",
    ]
    grid = Table.grid("", "", padding=(0, 1))
    for rule, text in RULE_TEXT.items():
        grid.add_row(Text("  ") + _rule(rule), text)
    lines.append(grid)
    if rules.draw:
        lines.append("Discard a number higher than your palette's size, and you draw a card.")
    if rules.scoring:
        lines.append(f"A round's winner scores the cards that meet the rule. Play {_goal(rules)}.")
    if rules.actions:
        lines.append("Odd cards act when you play them to your palette:")
        lines += [f"  {number}: {action}" for number, action in CARD_ACTIONS.items()]
    return Group(*lines)


def _goal(rules: Rules) -> str:
    return f"first to {target}" if (target := target_of(rules)) else "until cards run short"


def typing_help() -> RenderableType:
    return Panel(_TYPING_HELP, box.ROUNDED, title="What to type", title_align="left", expand=False)


def ending(names: Sequence[str], winners: Sequence[int], rules: Rules) -> str:
    if not winners:
        return "The game was not finished."
    verb = "won" if len(winners) == 1 else "shared"
    game = "match" if rules.scoring else "game"
    return f"{' and '.join(names[seat] for seat in winners)} {verb} the {game}."


def _rule(rule: str) -> Text:
    return Text.assemble((f" {rule} ", _STYLES[rule[0].upper()]))
