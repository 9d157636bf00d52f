"""A tournament's heat map, and the curve of a run's strength."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from red7_agents.evaluation.report import shares_title
from red7_agents.evaluation.tournament import Standing, by_run

# Names are the user's, and a pair of dollar signs in one must not start a formula.
_plain_text = matplotlib.rc_context({"text.parse_math": False})
_CELL_INCHES = 0.62
_MIN_MAP_INCHES = 3.0
_MAX_LABEL = 40
# Level results must look pale, so the colours always span at least this many points each way.
_MIN_SPREAD = 5.0


@_plain_text
def heat_map(standings: Sequence[Standing], players: int, caption: str) -> Figure:
    names = [standing.entrant.name for standing in standings]
    fair = 100 / players
    shares = np.full((len(names), len(names)), np.nan)
    side = max(_CELL_INCHES * len(names), _MIN_MAP_INCHES)
    figure = Figure((side, side))
    axes = figure.add_axes((0, 0, 1, 1))
    for row, standing in enumerate(standings):
        for name, result in standing.results.items():
            shares[row, names.index(name)] = 100 * result.share
    spread = max(float(np.nanmax(np.abs(shares - fair))), _MIN_SPREAD)
    colours = matplotlib.colormaps["RdBu"].with_extremes(bad="white")
    axes.imshow(shares, cmap=colours, norm=CenteredNorm(fair, 1.25 * spread))

    for row, standing in enumerate(standings):
        for name, result in standing.results.items():
            column = names.index(name)
            ink = "white" if abs(shares[row, column] - fair) > 0.7 * spread else "black"
            margin = 50 * (result.high - result.low)
            centred = {"ha": "center", "color": ink}
            axes.text(column, row + 0.04, f"{shares[row, column]:.1f}", centred, va="bottom")
            axes.text(column, row + 0.08, f"±{margin:.1f}", centred, va="top", size=7)

    places = range(len(names))
    rated = [f"{_label(it.entrant.name)}  ({round(it.rating.rating)})" for it in standings]
    axes.set_yticks(places, rated)
    axes.set_xticks(places, map(_label, names), rotation=35, ha="right", rotation_mode="anchor")
    axes.set_ylabel("agent (rating)")
    axes.set_xlabel("opponent")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for edge in np.arange(len(names) - 1) + 0.5:
        axes.axhline(edge, color="white", linewidth=2)
        axes.axvline(edge, color="white", linewidth=2)
    axes.set_title(shares_title(players), size=11, pad=22)
    axes.annotate(caption, (0.5, 1), (0, 8), "axes fraction", "offset points", ha="center", size=8)
    return figure


@_plain_text
def strength_curve(standings: Sequence[Standing], caption: str) -> Figure:
    """Each run as a line over its steps, and each other agent as a level."""
    figure = Figure((7, 4.2))
    axes = figure.add_subplot()
    colours = cycle(matplotlib.color_sequences["tab10"])
    lines, labels = [], []
    for run, checkpoints in by_run(standings).items():
        colour = next(colours)
        steps = [standing.entrant.steps or 0 for standing in checkpoints]
        ratings = [standing.rating for standing in checkpoints]
        lows, highs = [it.low for it in ratings], [it.high for it in ratings]
        axes.fill_between(steps, lows, highs, color=colour, alpha=0.18, linewidth=0)
        axes.vlines(steps, lows, highs, color=colour, linewidth=0.8)
        lines += axes.plot(steps, [it.rating for it in ratings], "o-", color=colour, markersize=4)
        labels.append(_label(run))
    for standing in standings:
        if standing.entrant.run is None:
            colour, rating = next(colours), standing.rating
            axes.axhspan(rating.low, rating.high, color=colour, alpha=0.12, linewidth=0)
            lines.append(axes.axhline(rating.rating, color=colour, linestyle="--", linewidth=1))
            labels.append(_label(standing.entrant.name))

    axes.use_sticky_edges = False
    axes.autoscale_view()
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("training steps")
    axes.set_ylabel("rating, with its 95% interval")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title("Strength over training", size=11, pad=22)
    axes.annotate(caption, (0.5, 1), (0, 8), "axes fraction", "offset points", ha="center", size=8)
    return figure


@_plain_text
def save(figure: Figure, path: Path) -> None:
    with path.open("xb") as file:
        figure.savefig(file, format="png", dpi=140, bbox_inches="tight", pad_inches=0.2)


def _label(name: str) -> str:
    """The end of a long path, which is the part that differs."""
    return name if len(name) <= _MAX_LABEL else f"…{name[1 - _MAX_LABEL :]}"
