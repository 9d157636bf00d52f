"""The conversation with a person at a terminal, or with lines from a pipe."""

import contextlib
import io
import itertools
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from red7_agents.play.choices import must_fold
from red7_agents.play.coach import Coach
from red7_agents.play.host import Host
from red7_agents.play.reasons import reasons_for
from red7_agents.play.table import Table
from red7_agents.play.terminal import drawing
from red7_agents.play.terminal.report import print_review
from red7_agents.play.terminal.typed import numbered_moves, read_move
from red7_env import Red7Error, Rules
from red7_env.engine import FOLD
from red7_env.errors import quote
from red7_env.files import user_path, write_atomically

_SECONDS_PER_MOVE = 0.8
_YES = ("y", "yes")


def play_in_terminal(host: Host, coach: Coach, rules: Rules, seats: Sequence[str | None]) -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` line editing)

    session = _Session(host.open_table(rules, seats), coach)
    session.introduce()
    try:
        while session.play():
            session = _Session(host.open_table(rules, seats), coach)
    except EOFError:
        print("\nGoodbye.")


class _Session:
    """One game. `EOFError` means that the person has left."""

    def __init__(self, table: Table, coach: Coach) -> None:
        self._table = table
        self._coach = coach
        self._rules = table.view.rules
        self._console = drawing.new_console()
        self._print = self._console.print
        self._told = 0

    def introduce(self) -> None:
        self._print(Text(f"Red7: {' vs '.join(self._table.names)} ({self._rules.variant})", "bold"))
        self._print(drawing.how_to_play(self._rules))
        self._print("Type a move or its number. 'hint' asks the coach, and 'help' lists the rest.")

    def play(self) -> bool:
        """Play the game out, and say whether another is wanted."""
        table = self._table
        watching = table.scene().watching
        while table.status != "game over":
            if table.status == "your move":
                self._take_turn()
            elif table.status == "round over":
                self._show_table()
                if sys.stdin.isatty() and not watching:
                    self._ask("Press Enter for the next round: ")
                table.advance()
            else:
                view = table.view
                if not view.history or (watching and view.phase == "turn"):
                    self._show_table()
                if self._console.is_terminal:
                    time.sleep(_SECONDS_PER_MOVE)
                table.advance()
            self._tell_news()
        self._show_table()
        self._print(Text(drawing.ending(table.names, table.scene().winners, self._rules), "bold"))
        return self._wants_another()

    def _take_turn(self) -> None:
        view = self._table.view
        self._show_table()
        self._print(Text(self._table.scene().instruction, "bold"))
        self._print(drawing.move_list(numbered_moves(view)))
        while True:
            forced = must_fold(view)
            typed = self._ask("Press Enter to fold: " if forced else "Your move: ")
            if not typed and not forced:
                continue
            try:
                action = read_move(typed or "fold", view)
            except Red7Error as error:
                self._print(drawing.with_cards(str(error)))
                continue
            if action != FOLD or forced or self._confirms_fold():
                self._table.play(action)
                return

    def _confirms_fold(self) -> bool:
        return self._ask("You could stay in. Fold anyway? (y/n) ").lower() in _YES

    def _wants_another(self) -> bool:
        while True:
            typed = self._ask("Type again, review, save or quit: ")
            if typed.lower() in ("again", "a", *_YES):
                return True
            if typed.lower() in ("n", "no"):
                return False
            if typed.lower() in ("review", "r"):
                print_review(self._console, self._table.record(), self._coach)
            elif typed:
                self._print(f"The game is over, so {quote(typed)} does nothing.")

    def _ask(self, prompt: str) -> str:
        """The next line that is not one of the commands that work at any prompt."""
        while True:
            typed = input(prompt).replace("\ufeff", "").strip()
            if not sys.stdin.isatty():
                print(typed if typed.isprintable() else quote(typed))  # a pipe does not echo
            word, _, rest = typed.partition(" ")
            try:
                match word.lower():
                    case "quit" | "q" | "exit":
                        raise EOFError
                    case "help" | "rules" | "?":
                        self._print(drawing.how_to_play(self._rules), drawing.typing_help())
                    case "hint" | "h":
                        self._show_hint()
                    case "save":
                        self._save(rest.strip().strip("'\""))
                    case _:
                        return typed
            except Red7Error as error:
                self._print(f"No {word.lower()}: {error}.")

    def _show_hint(self) -> None:
        hint, view = self._table.hint(self._coach), self._table.view
        reasons = reasons_for(view, [advice.action for advice in hint])
        self._print(drawing.hint_list(hint, reasons, numbered_moves(view), self._rules))

    def _save(self, name: str) -> None:
        numbered = (Path(f"red7-game-{number}.json") for number in itertools.count(1))
        path = user_path(name) if name else next(path for path in numbered if not path.exists())
        write_atomically(path, self._table.record().to_json().encode(), replace=False)
        self._print(f"Saved to {path}", soft_wrap=True)

    def _show_table(self) -> None:
        self._print("", drawing.table_panel(self._table.scene()))

    def _tell_news(self) -> None:
        log = self._table.scene().log
        for entry in log[self._told :]:
            self._print(drawing.log_line(entry, self._table.names))
        self._told = len(log)
