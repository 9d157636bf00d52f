"""`red7 tournament`: ratings from a round robin."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from red7_agents.evaluation.arena import deals_for
from red7_agents.evaluation.common import (
    MatchOptions,
    load_side,
    prepare_folder,
    progress_bar,
    user_path,
)
from red7_agents.evaluation.entrants import Entrant, entrants_from
from red7_agents.evaluation.report import print_standings
from red7_agents.evaluation.tournament import Standing, by_run, round_robin, schedule
from red7_env import Red7Error
from red7_env.errors import quote

_JSON, _HEAT_MAP, _CURVE = _FILES = "tournament.json", "heatmap.png", "strength.png"


@dataclass
class Options(MatchOptions):
    """Rate agents in a round robin. A run folder enters its numbered checkpoints."""

    agents: Annotated[Positional[list[str]], arg(metavar="AGENT [AGENT ...]")]
    """Names such as greedy or pimc:128, checkpoints and run folders."""
    games: int = 2000
    """How many games in each match, rounded up to whole deals."""
    checkpoints: int = 8
    """The most checkpoints to enter from each run, evenly spaced and ending with its last."""
    anchor: Annotated[str | None, arg(metavar="AGENT")] = None
    """The agent to rate 0. Without one, the ratings average 0."""
    out: Annotated[Path | None, arg(metavar="DIR")] = None
    """The folder for the JSON and the pictures. Without one, a new runs/tournament-NNN."""


def run(options: Options) -> None:
    rules = options.rules()
    deals = deals_for(options.games, rules)
    entrants = entrants_from(options.agents, options.checkpoints)
    anchor = None if options.anchor is None else _place_of(options.anchor, entrants)
    sides = {
        entrant: load_side(entrant.source, entrant.name, rules, options.seed, index)
        for index, entrant in enumerate(entrants)
    }
    folder = user_path(options.out) if options.out else _new_folder()
    prepare_folder(folder, _FILES, "--out")

    matches = len(schedule(len(entrants), rules.players))
    with progress_bar(matches * deals * rules.players) as advance:
        standings = round_robin(sides, rules, deals, options.seed, anchor, advance)

    report = _as_json(options, standings, None if anchor is None else entrants[anchor].name)
    caption = f"Each match: {options.describe(deals)}"
    try:
        saved = _save(folder, report, standings, rules.players, caption)
    finally:  # a full disk must not lose the results
        if options.json:
            print(report)
        else:
            print_standings(standings, caption, rules.players)
    sys.stdout.flush()
    print(f"\nSaved {', '.join(saved)} in {folder}", file=sys.stderr)


def _place_of(anchor: str, entrants: Sequence[Entrant]) -> int:
    names = [entrant.name for entrant in entrants]
    for spelling in (str.strip, lambda name: name.strip().lower()):
        spelled = list(map(spelling, names))
        if spelling(anchor) in spelled:
            return spelled.index(spelling(anchor))
    raise Red7Error(f"the anchor {quote(anchor)} is not entered: choose from {', '.join(names)}")


def _new_folder() -> Path:
    folders = (Path("runs", f"tournament-{number:03d}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def _as_json(options: Options, standings: Sequence[Standing], anchor: str | None) -> str:
    agents = [
        {**asdict(it.entrant), **asdict(it.rating), "seconds_per_move": it.seconds_per_move}
        for it in standings
    ]
    matches = [
        {"agent": standing.entrant.name, "opponent": opponent, **asdict(result)}
        for standing in standings
        for opponent, result in standing.results.items()
    ]
    report = {**options.json_header(), "anchor": anchor, "agents": agents, "matches": matches}
    return json.dumps(report, indent=2)


def _save(
    folder: Path, report: str, standings: Sequence[Standing], players: int, caption: str
) -> list[str]:
    """Write the files, and return their names."""
    with (folder / _JSON).open("x", encoding="utf-8") as file:
        print(report, file=file)

    from red7_agents.evaluation import pictures  # matplotlib is slow to import

    figures = {_HEAT_MAP: pictures.heat_map(standings, players, caption)}
    if by_run(standings):
        figures[_CURVE] = pictures.strength_curve(standings, caption)
    for name, figure in figures.items():
        pictures.save(figure, folder / name)
    return [_JSON, *figures]
