"""Learning curves, with the seeds of one experiment as a mean and a band."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from red7_agents import runs
from red7_agents.evaluation.figures import draw_seeds, label, style_exploitability, style_steps_axes
from red7_agents.result import policy_label
from red7_env import Red7Error
from red7_env.errors import quote
from red7_env.files import PathLike, read_at_most, user_path
from red7_env.notation.cards import plain
from red7_env.notation.json_text import decoded

Rows = Sequence[Mapping[str, float]]

_WIN_SHARE, _USUAL_METRIC = "win_share_", "win_share_greedy"
_ENDS = ("_low", "_high")
INTERVAL = ("", *_ENDS)  # after a figure's name: its own column, and those of its interval
_EXPLOITABILITY = "exploitability"
_MAX_METRICS_BYTES = 100_000_000


def plot_runs(folders: Iterable[PathLike], metric: str | None = None) -> Figure:
    """A column of metrics.csv over the steps. Runs that differ only in seed share one line.

    The default is the win share against `greedy`, or else against the first opponent.
    """
    paths = [*map(user_path, [folders] if isinstance(folders, str | Path) else folders)]
    if not paths:
        raise Red7Error("there is nothing to draw: name at least one run folder")
    shares = [*win_shares(_read(paths[0], "steps")[-1])]
    metric = plain(metric) if metric else None
    metric = metric or (shares[0] if shares and _USUAL_METRIC not in shares else _USUAL_METRIC)
    groups = runs.group_seeds(paths, metric).items()
    points = {name: [_read(path, metric) for path in group] for name, group in groups}
    figure = Figure((9, max(4, len(points))), layout="constrained")
    _draw(figure.add_subplot(), points, [metric])
    return figure


def run_curves(rows: Rows) -> Figure:
    """One run's win shares, and beside them any exploitability."""
    panels = [[*win_shares(rows[-1])]] + [[_EXPLOITABILITY]] * all(
        _EXPLOITABILITY in row for row in rows
    )
    figure = Figure((8 * len(panels), 4), layout="constrained")
    for axes, metrics in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        _draw(axes, {"": [rows]}, metrics)
    return figure


def _draw(axes: Axes, groups: Mapping[str, Sequence[Rows]], metrics: Sequence[str]) -> None:
    colours = cycle(matplotlib.color_sequences["tab10"])
    lines, labels = [], []
    for name, seeds in groups.items():
        for metric in metrics:
            curves = [_curve(rows, metric) for rows in seeds]
            lines.append(draw_seeds(axes, curves, next(colours)))
            labels.append(label(name or metric.replace(_WIN_SHARE, "against ")))
    are_shares = all(metric.startswith(_WIN_SHARE) for metric in metrics)
    if are_shares:
        fair = {rows[0].get("fair_share") for seeds in groups.values() for rows in seeds}
        if len(fair) == 1 and (share := fair.pop()):
            lines.append(axes.axhline(share, color="grey", linestyle="--"))
            labels.append("fair share")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    subject = "win share" if len(metrics) > 1 else metrics[0].replace("share_", "share against ")
    style_steps_axes(axes, label(subject.replace("_", " ")))
    if metrics[0] in (_EXPLOITABILITY + end for end in INTERVAL):
        style_exploitability(axes)
    axes.set_xlim(left=0)
    axes.legend(lines, labels, frameon=False, loc="upper left", bbox_to_anchor=(1.02, 1))
    banded = any(len(seeds) > 1 for seeds in groups.values())
    has_intervals = any(f"{metrics[0]}_low" in seeds[0][-1] for seeds in groups.values())
    title = "Mean and range over seeds" if banded else "During training"
    title += ", with 95% intervals" * has_intervals
    if are_shares or metrics[0].startswith(_EXPLOITABILITY):
        temperatures = {seeds[0][-1].get("eval_temperature", 0) for seeds in groups.values()}
        title += f"\nPolicy: {'; '.join(map(policy_label, sorted(temperatures)))}"
    axes.set_title(title, size=11)


def win_shares(point: Mapping[str, float]) -> dict[str, str]:
    """The columns that hold one, each with its opponent."""
    whole = (name for name in point if all(name + end in point for end in _ENDS))
    ends = {name + end for name in whole for end in _ENDS}
    names = (name for name in point if name.startswith(_WIN_SHARE) and name not in ends)
    return {name: name.removeprefix(_WIN_SHARE) for name in names}


def _curve(rows: Rows, metric: str) -> list[list[float]]:
    """The steps, the values, and any interval. The points of older releases have none."""
    ends = [metric + end for end in _ENDS if any(metric + end in row for row in rows)]
    points = [row for row in rows if metric in row]
    return [[row.get(name, row[metric]) for row in points] for name in ("steps", metric, *ends)]


def _column(header: str) -> str:
    """Less the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return header.strip().lower().removeprefix("'")


def _read(folder: Path, metric: str) -> Rows:
    file = folder / runs.METRICS
    text = decoded(read_at_most(file, _MAX_METRICS_BYTES))
    try:
        rows = [
            {_column(name): float(value) for name, value in row.items() if value.strip()}
            for row in csv.DictReader(io.StringIO(text, newline=""), restval="")
        ]
    except (ValueError, AttributeError, csv.Error) as error:
        raise Red7Error(f"{file} is not comma-separated numbers under a header: {error}") from None
    if not any(rows):
        raise Red7Error(f"{file} has no points yet")
    if not (points := [row for row in rows if metric in row and "steps" in row]):
        columns = ", ".join(dict.fromkeys(name for row in rows for name in row))
        raise Red7Error(f"{file} has no {quote(metric)} by steps: its columns are {columns}")
    return sorted(points, key=lambda row: row["steps"])
