"""A saved game, step by step with all hands open, and the coach's verdict on each move."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from red7_agents.play.coach import HINT_LENGTH, Advice, Coach
from red7_agents.play.narration import LogEntry, narrate
from red7_agents.play.picture import Picture, picture_of
from red7_agents.play.reasons import reasons_for
from red7_agents.play.table import winners_of
from red7_env import Rules, View, action_to_text
from red7_env.record import Record

# A smaller loss, in percentage points, is within the coach's own error.
COSTLY = 5
MARKS_PER_SEAT = 3


@dataclass(frozen=True)
class RatedMove:
    move: str
    percent: int


@dataclass(frozen=True)
class Verdict:
    seat: int
    played: RatedMove
    best: list[RatedMove]
    forced: bool
    cost: int  # percentage points below the best move
    costly: bool
    why_better: str  # what the best move would have done, if this one was costly


@dataclass(frozen=True)
class Frame:
    """The table before a move, or with no verdict at the end of a round."""

    picture: Picture
    log_length: int
    verdict: Verdict | None


@dataclass(frozen=True)
class Review:
    rules: Rules
    points_to_win: int
    names: list[str]
    frames: list[Frame]
    log: list[LogEntry]
    costliest: list[list[int]]  # for each seat, indices of frames, the costliest first
    winners: list[int]  # empty if the game was not finished
    record: str  # as a file's text


def rated(advice: Advice) -> RatedMove:
    return RatedMove(action_to_text(advice.action), advice.percent)


def review_of(record: Record, coach: Coach) -> Review:
    game, names = record.replay(), list(record.players)
    seats = range(game.rules.players)
    frames: list[Frame] = []
    log: list[LogEntry] = []
    for index in range(game.rounds):
        last_views = [game.view(seat, index) for seat in seats]
        for count, (seat, action) in enumerate(last_views[0].history):
            views = [view.rewound(count) for view in last_views]
            verdict = _verdict(coach, views[seat], action)
            frames.append(Frame(_open_picture(views, names), len(log), verdict))
            log += narrate(last_views[0].rewound(count + 1))
        frames.append(Frame(_open_picture(last_views, names), len(log), None))
    return Review(
        rules=game.rules,
        points_to_win=game.rules.points_to_win,
        names=names,
        frames=frames,
        log=log,
        costliest=[_costliest(frames, seat) for seat in seats],
        winners=winners_of(game),
        record=record.to_json(),
    )


def _open_picture(views: Sequence[View], names: Sequence[str]) -> Picture:
    picture = picture_of(views[0], names)
    seats = [replace(seat, hand=view.hand) for seat, view in zip(picture.seats, views, strict=True)]
    return replace(picture, seats=seats)


def _verdict(coach: Coach, view: View, action: int) -> Verdict:
    ranking = coach.rank(view)
    played = next(advice for advice in ranking if advice.action == action)
    cost = ranking[0].percent - played.percent
    return Verdict(
        seat=view.seat,
        played=rated(played),
        best=[rated(advice) for advice in ranking[:HINT_LENGTH]],
        forced=len(ranking) == 1,
        cost=cost,
        costly=cost >= COSTLY,
        why_better=reasons_for(view, [ranking[0].action])[0] if cost >= COSTLY else "",
    )


def _costliest(frames: Sequence[Frame], seat: int) -> list[int]:
    costs = {
        index: frame.verdict.cost
        for index, frame in enumerate(frames)
        if frame.verdict and frame.verdict.seat == seat and frame.verdict.costly
    }
    return sorted(costs, key=lambda index: -costs[index])[:MARKS_PER_SEAT]
