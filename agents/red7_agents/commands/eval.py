"""`red7 eval`: one agent at a table of another."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, Suppress, arg

from red7_agents.commands.common import (
    MatchOptions,
    counting,
    duration,
    prepare_folder,
)
from red7_agents.evaluation.arena import Match, deals_for
from red7_agents.output import say, tell
from red7_agents.players.contestant import Contestant
from red7_agents.players.endpoint import EndpointError
from red7_agents.result import Result
from red7_agents.small_games.exact import exact_result
from red7_agents.small_games.losses import Grader, Loss, can_grade
from red7_env import Game, Red7Error, Rules
from red7_env.files import user_path, write_atomically
from red7_env.notation.record_format import checked_names
from red7_env.record import Record

MAX_RECORDS = 100_000
MAX_GRADED_DEALS = 1000
_SMALLEST_GAP = 0.002
_TIMES = {2: "twice", 3: "three times", 4: "four times"}


@dataclass
class Options(MatchOptions):
    """Measure one agent against a table of another, playing each deal from every seat."""

    agent: Annotated[Positional[str], arg(metavar="AGENT")]
    """The agent to measure: a name such as greedy or llm:qwen3, a checkpoint or a run folder."""
    opponent: Annotated[Positional[str], arg(metavar="OPPONENT")]
    """The agent in all the other seats."""
    games: int = 2000
    """How many games to play, rounded up to whole deals."""
    records: Annotated[Path | None, arg(metavar="DIR")] = None
    """A folder to save every game in, for `red7 review`."""
    exact: bool = False
    """Work the share out over every deal: for two players, in a variant such as tiny or mini."""
    no_loss: bool = False
    """On a small deck, leave out the loss a move, for which the deck is solved first."""
    given: Suppress[frozenset[str]] = frozenset()
    """The fields that the command line set."""


def run(options: Options) -> None:
    rules = options.rules()
    deals = deals_for(options.games, rules)
    side, rival = (
        options.contestant(source, source.strip(), index)
        for index, source in enumerate((options.agent, options.opponent))
    )
    if options.exact:
        for name in sorted(options.given & {"games", "records"}):
            raise Red7Error(f"--{name} is not for --exact, which covers every deal")
        result = exact_result(side, rival, rules)
        won = f"{side.name} wins exactly {result.share:.3%} against {rival.name} in {rules.variant}"
        policies = (f"{it.name}: {it.policy}" for it in (side, rival) if it.policy)
        text = "\n".join([won, *policies, *result.notes])
        say(_as_json(options, side, rival, result, None) if options.json else text)
        return
    records = None
    if options.records:
        records = _Records(user_path(options.records), side.name, rival.name, rules, deals)
    graded = min(deals, MAX_GRADED_DEALS) if can_grade(rules) and not options.no_loss else 0
    grader, match = Grader(graded), Match(side, rival, rules, deals, options.seed)

    def keep(number: int, game: Game) -> None:
        if records:
            records.keep(number, game)
        if number // rules.players < graded:
            grader.keep(number, game)

    try:
        with counting(deals * rules.players) as advance:
            match.play(advance, keep, (deals if records else graded) * rules.players)
    except (KeyboardInterrupt, EndpointError):
        tell(f"\nStopped after {len(match.shares):,} of {deals:,} deals.")
        if len(match.shares):
            _report(options, side, rival, match, grader)
        raise
    _report(options, side, rival, match, grader)
    if records and records.all_repeated:
        tell(
            f"warning: each deal gave the same game {_TIMES[rules.players]}, as the two agents "
            f"play alike and never vary. The records hold only {deals:,} different games."
        )


def _report(
    options: Options, side: Contestant, rival: Contestant, match: Match, grader: Grader
) -> None:
    result = match.result
    write = _as_json if options.json else _as_text
    say(write(options, side, rival, result, grader.loss(result.deals)))


class _Records:
    """Saves games. What would stop that is refused before any is played."""

    def __init__(self, folder: Path, name: str, rival: str, rules: Rules, deals: int) -> None:
        self._folder, self._name, self._rival, self._players = folder, name, rival, rules.players
        self._moves_of_deal: dict[int, int] = {}
        self.all_repeated = True
        if (games := deals * rules.players) > MAX_RECORDS:
            raise Red7Error(f"--records saves at most {MAX_RECORDS:,} games, not {games:,}")
        checked_names(self._names(0), rules)
        prepare_folder(folder, map(self._file_name, range(games)), "--records")

    def keep(self, number: int, game: Game) -> None:
        record = Record.from_game(game, self._names(number))
        file = self._folder / self._file_name(number)
        write_atomically(file, record.to_json().encode(), replace=False)
        moves = hash(tuple(record.moves))
        self.all_repeated &= self._moves_of_deal.setdefault(number // self._players, moves) == moves

    def _names(self, number: int) -> list[str]:
        own = number % self._players
        return [self._name if seat == own else self._rival for seat in range(self._players)]

    def _file_name(self, number: int) -> str:
        deal, seat = divmod(number, self._players)
        return f"deal-{deal:05d}-seat-{seat}.json"


def _as_json(
    options: Options, side: Contestant, rival: Contestant, result: Result, loss: Loss | None
) -> str:
    report = {
        **options.json_header(),
        "agent": side.name,
        "opponent": rival.name,
        **result.figures(),
        "agent_seconds_per_move": side.seconds_per_move,
        "opponent_seconds_per_move": rival.seconds_per_move,
    }
    if loss:
        report["agent_loss_per_move"] = asdict(loss)
    for role, each in ("agent", side), ("opponent", rival):
        report |= {f"{role}_{key}": share for key, share in each.reply_shares.items()}
        report |= {f"{role}_policy": each.policy} if each.policy else {}
    return json.dumps(report, indent=2)


def _as_text(
    options: Options, side: Contestant, rival: Contestant, result: Result, loss: Loss | None
) -> str:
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
    if result.low <= result.fair_share <= result.high:
        gap = max(abs(result.share - result.fair_share), _SMALLEST_GAP)
        needed = f"about {result.games_to_show(gap):,} games"
        lines.insert(-1, f"  to settle it {needed}, if the true gap is {100 * gap:.1f} points")
    lines += [f"  policy       {it.name}: {it.policy}" for it in (side, rival) if it.policy]
    if loss:
        lines.append(f"  loss a move  {loss}")
    for each in (side, rival):
        for label, share in zip(("invalid", "cut off"), each.reply_shares.values(), strict=False):
            lines.append(f"  {label}      {share:.1%} of the replies of {each.name}")
    if options.records:
        lines.append(f"  records      {options.records}")
    return "\n".join(lines)
