"""`red7 eval`: one agent at a table of another."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from red7_agents.evaluation.arena import deals_for, play_deals
from red7_agents.evaluation.common import (
    MatchOptions,
    duration,
    load_side,
    prepare_folder,
    progress_bar,
    user_path,
)
from red7_agents.evaluation.result import Result
from red7_agents.evaluation.tables import Side
from red7_env import Game, Red7Error, Rules
from red7_env.record import Record

MAX_RECORDS = 100_000


@dataclass
class Options(MatchOptions):
    """Measure one agent against a table of another, playing each deal from every seat."""

    agent: Annotated[Positional[str], arg(metavar="AGENT")]
    """The agent to measure: a name such as greedy or pimc:128, a checkpoint or a run folder."""
    opponent: Annotated[Positional[str], arg(metavar="OPPONENT")]
    """The agent in all the other seats."""
    games: int = 2000
    """How many games to play, rounded up to whole deals."""
    records: Annotated[Path | None, arg(metavar="DIR")] = None
    """A folder to save every game in, for `red7 review`."""


def run(options: Options) -> None:
    rules = options.rules()
    deals = deals_for(options.games, rules)
    side, rival = (
        load_side(source, source.strip(), rules, options.seed, index)
        for index, source in enumerate((options.agent, options.opponent))
    )
    keep = None
    if options.records:
        keep = _record_writer(user_path(options.records), side, rival, rules, deals)
    with progress_bar(deals * rules.players) as advance:
        shares = play_deals(side, rival, rules, deals, options.seed, advance, keep)
    result = Result.from_deals(shares, rules.players)
    print((_as_json if options.json else _as_text)(options, side, rival, result))


def _record_writer(
    folder: Path, side: Side, rival: Side, rules: Rules, deals: int
) -> Callable[[int, Game], None]:
    """A function that saves a game. What would stop it is refused before any is played."""
    games = deals * rules.players
    if games > MAX_RECORDS:
        raise Red7Error(f"--records saves at most {MAX_RECORDS:,} games, not {games:,}")

    def file_name(number: int) -> str:
        deal, seat = divmod(number, rules.players)
        return f"deal-{deal:05d}-seat-{seat}.json"

    def keep(number: int, game: Game) -> None:
        names = [rival.name] * rules.players
        names[number % rules.players] = side.name
        text = Record.from_game(game, players=names).to_json()
        with (folder / file_name(number)).open("x", encoding="utf-8") as file:
            file.write(text)

    prepare_folder(folder, map(file_name, range(games)), "--records")
    return keep


def _as_json(options: Options, side: Side, rival: Side, result: Result) -> str:
    report = {
        **options.json_header(),
        "agent": side.name,
        "opponent": rival.name,
        **asdict(result),
        "agent_seconds_per_move": side.seconds_per_move,
        "opponent_seconds_per_move": rival.seconds_per_move,
    }
    return json.dumps(report, indent=2)


def _as_text(options: Options, side: Side, rival: Side, result: Result) -> str:
    table = rival.name if options.players == 2 else f"{options.players - 1} x {rival.name}"
    if result.low > result.fair_share:
        verdict = "is stronger"
    elif result.high < result.fair_share:
        verdict = "is weaker"
    else:
        verdict = "is not clearly stronger or weaker"
    lines = [
        f"{side.name} against {table}",
        f"  played       {options.describe(result.deals)}",
        f"  win share    {result.share:.1%} (95% interval {result.low:.1%} to {result.high:.1%})",
        f"  fair share   {result.fair_share:.1%}, so {side.name} {verdict}",
        f"  time a move  {side.name} {duration(side.seconds_per_move)}, "
        f"{rival.name} {duration(rival.seconds_per_move)}",
    ]
    if options.records:
        lines.append(f"  records      {options.records}")
    return "\n".join(lines)
