"""A saved game, step by step with all hands open, and the coach's verdict on each move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from red7_agents.play.coach import Advice, Coach, shortlist
from red7_agents.play.followed import FollowedGame
from red7_agents.play.narration import LogEntry, narrate, told_apart
from red7_agents.play.picture import Picture, picture_of, round_is_over
from red7_agents.play.reasons import reasons_for
from red7_agents.play.results import RoundResult, result_of, result_seen, target_of
from red7_agents.play.table import VIEWER, winners_of
from red7_env import Rules, View, action_to_text
from red7_env.engine import FOLD
from red7_env.record import Record

MARKS_PER_SEAT = 3

# Is told how many moves are rated, and of how many. Whatever it raises cancels the review.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class RatedMove:
    move: str
    percent: int
    why: str = ""


@dataclass(frozen=True)
class Verdict:
    seat: int
    played: RatedMove
    best: list[RatedMove]  # the first says why, unless it was played
    forced: bool
    gave_up: bool  # a fold that lost the game, where a move would have stayed in
    cost: int  # percentage points below the best move
    costly: bool  # the coach is sure that it was a mistake


@dataclass(frozen=True)
class Frame:
    """The table before a move, or with no verdict at the end of a round."""

    picture: Picture
    moves: int  # of the whole game, before this frame
    log_length: int
    verdict: Verdict | None
    result: RoundResult | None = None


@dataclass(frozen=True)
class Review:
    rules: Rules
    variant: str
    points_to_win: int | None
    names: list[str]
    frames: list[Frame]
    log: list[LogEntry]
    costliest: list[list[int]]  # for each seat, indices of frames, the costliest first
    winners: list[int]  # empty if the game was not finished
    record: str  # as a file's text; empty for a game at a real table


def explained(view: View, ranking: Sequence[Advice]) -> list[RatedMove]:
    reasons = reasons_for(view, [advice.action for advice in ranking])
    return list(map(_rated, ranking, reasons))


def _rated(advice: Advice, why: str = "") -> RatedMove:
    return RatedMove(action_to_text(advice.action), advice.percent, why)


def review_of(record: Record, coach: Coach, progress: Progress | None = None) -> Review:
    game, names = record.replay(), told_apart(record.players)
    tell, total = progress or _silent, len(record.moves)
    seats = range(game.rules.players)
    frames: list[Frame] = []
    log: list[LogEntry] = []
    for index in range(game.rounds):
        last_views = [game.view(seat, index) for seat in seats]
        for count, (seat, action) in enumerate(last_views[0].history):
            tell(len(frames) - index, total)
            views = [view.rewound(count) for view in last_views]
            verdict = _verdict(coach, views[seat], action)
            frames.append(
                Frame(_open_picture(views, names), len(frames) - index, len(log), verdict)
            )
            log += narrate(last_views[seat].rewound(count + 1), names)
        picture = _open_picture(last_views, names)
        result = result_of(game, index) if round_is_over(last_views[0]) else None
        frames.append(Frame(picture, len(frames) - index, len(log), None, result))
    tell(total, total)
    return _review(game.rules, names, frames, log, winners_of(game), record.to_json())


def review_of_followed(
    game: FollowedGame, coach: Coach, progress: Progress | None = None
) -> Review:
    """Of the person's moves alone, since nobody else's hand is known."""
    tell = progress or _silent
    total = sum(seat == VIEWER for last in game.rounds for seat, _ in last.history)
    frames: list[Frame] = []
    log: list[LogEntry] = []
    for index, last in enumerate(game.rounds):
        for count, (seat, action) in enumerate(last.history):
            # A losing card of their own counts as a fold, from a position that they never had.
            if seat == VIEWER and last.rewound(count) in game.views:
                tell(len(frames) - index, total)
                view = last.rewound(count)
                verdict = _verdict(coach, view, action)
                frames.append(Frame(picture_of(view, game.names), 0, len(log), verdict))
            log += narrate(last.rewound(count + 1), game.names)
        result = result_seen(last) if round_is_over(last) else None
        frames.append(Frame(picture_of(last, game.names), 0, len(log), None, result))
    tell(total, total)
    return _review(game.rules, [*game.names], frames, log, game.winners, record="")


def _silent(done: int, total: int) -> None:
    pass


def _review(
    rules: Rules,
    names: list[str],
    frames: list[Frame],
    log: list[LogEntry],
    winners: list[int],
    record: str,
) -> Review:
    costliest = [_costliest(frames, seat) for seat in range(rules.players)]
    setting = rules, rules.variant, target_of(rules)
    return Review(*setting, names, frames, log, costliest, winners, record)


def _open_picture(views: Sequence[View], names: Sequence[str]) -> Picture:
    picture = picture_of(views[0], names)
    seats = [replace(seat, hand=view.hand) for seat, view in zip(picture.seats, views, strict=True)]
    return replace(picture, seats=seats)


def _verdict(coach: Coach, view: View, action: int) -> Verdict:
    ranking = coach.rank(view)
    played, costly = coach.judge(view, action)
    best, *others = (played if each.action == action else each for each in shortlist(ranking))
    why = "" if played == best else reasons_for(view, [best.action])[0]
    return Verdict(
        seat=view.seat,
        played=_rated(played),
        best=[_rated(best, why), *map(_rated, others)],
        forced=len(ranking) == 1,
        gave_up=played == (FOLD, 0) and played != best,
        cost=best.percent - played.percent,
        costly=costly,
    )


def _costliest(frames: Sequence[Frame], seat: int) -> list[int]:
    costs = {
        index: frame.verdict.cost
        for index, frame in enumerate(frames)
        if frame.verdict and frame.verdict.seat == seat and frame.verdict.costly
    }
    return sorted(costs, key=lambda index: -costs[index])[:MARKS_PER_SEAT]
