"""A review, drawn with rich."""

from collections.abc import Iterator
from itertools import groupby

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from red7_agents.output import progress_display
from red7_agents.play.coach import COSTLY, Coach
from red7_agents.play.review import Frame, Review, review_of
from red7_agents.play.terminal.drawing import cards, ending, log_line, reason_lines, with_cards
from red7_env.record import Record


def print_review(console: Console, record: Record, coach: Coach) -> None:
    with progress_display(1) as show:
        review = review_of(record, coach, lambda done, of: show(done / max(of, 1), "Reviewing"))
    console.print(review_report(review))


def review_report(review: Review) -> RenderableType:
    rules = review.rules
    parts: list[RenderableType] = [
        Text(f"{' vs '.join(review.names)} ({rules.variant})", "bold"),
        "A chance is the coach's estimate that the mover wins, from the mover's view.",
    ]
    numbered = enumerate(review.frames)
    for number, frames in groupby(numbered, key=lambda pair: pair[1].picture.round):
        parts += ["", Text(f"Round {number}", "bold"), *_round(review, dict(frames))]
    parts += ["", Text(ending(review.names, review.winners, rules), "bold")]
    if rules.scoring:
        scores = (f"{seat.name} {seat.score}" for seat in review.frames[-1].picture.seats)
        parts.append(f"Points: {', '.join(scores)}")
    return Group(*parts, "", Text("Costliest moves", "bold"), *_costliest(review))


def _round(review: Review, frames: dict[int, Frame]) -> Iterator[RenderableType]:
    first, last = frames[min(frames)], frames[max(frames)]
    deal = Table("", "palette", "hand", box=None, header_style="dim")
    for seat in first.picture.seats:
        deal.add_row(Text(seat.name), cards(seat.palette), cards(seat.hand))
    yield deal

    chance = Column("chance", justify="right")
    moves = Table("#", "player", "move", chance, "better", box=box.SIMPLE_HEAD, show_edge=False)
    for index, frame in frames.items():
        if verdict := frame.verdict:
            best = verdict.best[0]
            moves.add_row(
                _move_number(review, index),
                Text(review.names[verdict.seat]),
                with_cards(verdict.played.move + " (forced)" * verdict.forced),
                f"{verdict.played.percent}%",
                with_cards(f"{best.move} ({best.percent}%)" if verdict.costly else ""),
            )
    if moves.rows:
        yield from ("", moves)
        if last.picture.to_move is None:
            yield log_line(review.log[last.log_length - 1], review.names)


def _costliest(review: Review) -> Iterator[RenderableType]:
    for name, indices in zip(review.names, review.costliest, strict=True):
        if not indices:
            yield f"  {name}: no move clearly cost {COSTLY} points of chance or more"
        for index in indices:
            frame = review.frames[index]
            assert frame.verdict
            played, best = frame.verdict.played, frame.verdict.best[0]
            where = f"round {frame.picture.round}, " * review.rules.scoring
            where += f"move {_move_number(review, index)}"
            yield Text(f"  {name}, {where}: ") + with_cards(
                f"{played.move} ({played.percent}%) instead of {best.move} ({best.percent}%)"
            )
            yield reason_lines(f"With {best.move}: {best.why}")


def _move_number(review: Review, index: int) -> str:
    """Counted from 1 in each round, as the errors of a damaged record count."""
    round_number = review.frames[index].picture.round
    return str(sum(frame.picture.round == round_number for frame in review.frames[: index + 1]))
