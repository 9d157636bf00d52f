"""A tournament's standings as tables for the terminal."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from red7_agents.commands.common import duration
from red7_agents.evaluation.ratings import Rating
from red7_agents.evaluation.tournament import Standing, by_run, shares_title
from red7_agents.output import printable
from red7_agents.result import Result

# Rich would cut figures short to fit a narrow terminal, or 80 columns in a pipe.
_UNLIMITED_WIDTH = 100_000


def print_standings(standings: Sequence[Standing], title: str, players: int) -> None:
    console = Console(width=_UNLIMITED_WIDTH, markup=False, emoji=False, highlight=False)
    sections = {title: _ratings(standings), shares_title(players): _shares(standings)}
    for run, checkpoints in by_run(standings).items():
        sections[f"Strength over training: {run}"] = _training(checkpoints)
    for index, (heading, table) in enumerate(sections.items()):
        if index:
            console.print()
        console.print(printable(heading), style="bold")
        console.print(table)


def _ratings(standings: Sequence[Standing]) -> Table:
    table = _table("#", Column("agent"), "rating", "95% interval", "time a move")
    for rank, standing in enumerate(standings, 1):
        name, time = printable(standing.entrant.name), duration(standing.seconds_per_move)
        table.add_row(str(rank), name, *_rating_cells(standing.rating), time)
    return table


def _shares(standings: Sequence[Standing]) -> Table:
    table = _table("#", Column("agent"), *map(str, range(1, len(standings) + 1)))
    for rank, standing in enumerate(standings, 1):
        cells = (_share_cell(standing.results.get(rival.entrant.name)) for rival in standings)
        table.add_row(str(rank), printable(standing.entrant.name), *cells)
    return table


def _training(checkpoints: Sequence[Standing]) -> Table:
    table = _table("steps", "rating", "95% interval", "against the first")
    for standing in checkpoints:
        result = standing.results.get(checkpoints[0].entrant.name, "-")
        table.add_row(f"{standing.entrant.steps:,}", *_rating_cells(standing.rating), str(result))
    return table


def _table(*headers: str | Column) -> Table:
    """Plain headers are for figures, which go on the right."""
    columns = (Column(it, justify="right") if isinstance(it, str) else it for it in headers)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))


def _rating_cells(rating: Rating) -> tuple[str, str]:
    return str(round(rating.rating)), f"{round(rating.low)} to {round(rating.high)}"


def _share_cell(result: Result | None) -> Text:
    if result is None:
        return Text("-", "dim")
    clear = result.low > result.fair_share or result.high < result.fair_share
    colour = "blue" if result.share > result.fair_share else "red"
    return Text(f"{100 * result.share:.1f}", colour if clear else "")
