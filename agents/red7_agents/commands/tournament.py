"""`red7 tournament`: ratings from a round robin."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from red7_agents import runs
from red7_agents.commands.common import (
    MatchOptions,
    counting,
    first_unused,
    prepare_folder,
)
from red7_agents.commands.standings import print_standings
from red7_agents.evaluation.arena import deals_for
from red7_agents.evaluation.tournament import (
    Entrant,
    Standing,
    entrants_from,
    round_robin,
    schedule,
)
from red7_agents.output import say, tell
from red7_agents.result import Result
from red7_env import Red7Error
from red7_env.errors import quote
from red7_env.files import user_path, write_atomically

_FILES = "tournament.json", "unfinished.json", "heatmap.png", "strength.png"
_JSON, _UNFINISHED, _HEAT_MAP, _CURVE = _FILES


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
        entrant: options.contestant(entrant.source, entrant.name, index)
        for index, entrant in enumerate(entrants)
    }
    seeds = _seeds_of(entrants)
    folder = user_path(options.out) if options.out else first_unused("tournament-{:03d}")
    prepare_folder(folder, _FILES, "--out")

    matches = len(schedule(len(entrants), rules.players))
    played: list[dict[str, Any]] = []

    def keep(agent: str, opponent: str, result: Result) -> None:
        played.append(_match_json(agent, opponent, result))

    try:
        with counting(matches * deals * rules.players) as advance:
            standings = round_robin(sides, rules, deals, options.seed, anchor, advance, keep)
    except BaseException:
        if played:
            text = json.dumps({**options.json_header(), "matches": played}, indent=2)
            write_atomically(folder / _UNFINISHED, f"{text}\n".encode(), replace=False)
            tell(f"Saved the {len(played)} of {matches} finished matches in {folder / _UNFINISHED}")
        raise

    report = _as_json(options, standings, None if anchor is None else entrants[anchor].name)
    caption = f"Each match: {options.describe(deals)}"
    if any(side.policy for side in sides.values()):
        caption += "\nNetworks play their likeliest move, unless their name has +sample"
    try:
        saved = _save(folder, report, standings, seeds, rules.players, caption)
    finally:  # a full disk must not lose the results
        if options.json:
            say(report)
        else:
            print_standings(standings, caption, rules.players)
            for note in (note for side in sides.values() for note in side.notes):
                say(f"\n{note}")
    sys.stdout.flush()
    tell(f"\nSaved {', '.join(saved)} in {folder}")


def _place_of(anchor: str, entrants: Sequence[Entrant]) -> int:
    names = [entrant.name for entrant in entrants]
    for spelling in (str.strip, lambda name: name.strip().lower()):
        spelled = list(map(spelling, names))
        if spelling(anchor) in spelled:
            return spelled.index(spelling(anchor))
    raise Red7Error(f"the anchor {quote(anchor)} is not entered: choose from {', '.join(names)}")


def _seeds_of(entrants: Sequence[Entrant]) -> dict[str, list[str]]:
    """The entered runs' names, with those that differ only in seed together."""
    names: dict[Path, dict[str, None]] = {}
    for entrant in entrants:
        if entrant.run is not None:
            names.setdefault(Path(entrant.source).parents[1], {})[entrant.run] = None
    groups = runs.group_seeds(list(names)).items()
    return {label: [run for folder in group for run in names[folder]] for label, group in groups}


def _match_json(agent: str, opponent: str, result: Result) -> dict[str, Any]:
    return {"agent": agent, "opponent": opponent, **result.figures()}


def _as_json(options: Options, standings: Sequence[Standing], anchor: str | None) -> str:
    agents = [
        {**asdict(it.entrant), **asdict(it.rating), "seconds_per_move": it.seconds_per_move}
        | it.reply_shares
        for it in standings
    ]
    matches = [
        _match_json(standing.entrant.name, opponent, result)
        for standing in standings
        for opponent, result in standing.results.items()
    ]
    report = {**options.json_header(), "anchor": anchor, "agents": agents, "matches": matches}
    return json.dumps(report, indent=2)


def _save(
    folder: Path,
    report: str,
    standings: Sequence[Standing],
    seeds: dict[str, list[str]],
    players: int,
    caption: str,
) -> list[str]:
    """Write the files, and return their names."""
    write_atomically(folder / _JSON, f"{report}\n".encode(), replace=False)

    from red7_agents.evaluation import pictures  # matplotlib is slow to import
    from red7_agents.evaluation.figures import save_figure

    figures = {_HEAT_MAP: pictures.heat_map(standings, players, caption)}
    if seeds:
        figures[_CURVE] = pictures.strength_curve(standings, seeds, caption)
    for name, figure in figures.items():
        save_figure(figure, folder / name)
    return [_JSON, *figures]
