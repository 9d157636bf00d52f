"""A tournament's heat map, and the curve of a run's strength."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib
import numpy as np
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from red7_agents.evaluation.figures import draw_seeds, label, style_steps_axes
from red7_agents.evaluation.tournament import Standing, by_run, shares_title

_CELL_INCHES = 0.62
_MIN_MAP_INCHES, _MAX_MAP_INCHES = 3.0, 12.5
# A larger map shows only colours: thousands of figures take long to draw, and nobody reads them.
_MOST_WITH_FIGURES = 20
# Level results must look pale, so the colours always span at least this many points each way.
_MIN_SPREAD = 5.0


def heat_map(standings: Sequence[Standing], players: int, caption: str) -> Figure:
    names = [standing.entrant.name for standing in standings]
    fair = 100 / players
    shares = np.full((len(names), len(names)), np.nan)
    side = min(max(_CELL_INCHES * len(names), _MIN_MAP_INCHES), _MAX_MAP_INCHES)
    figure = Figure((side, side))
    axes = figure.add_axes((0, 0, 1, 1))
    for row, standing in enumerate(standings):
        for name, result in standing.results.items():
            shares[row, names.index(name)] = 100 * result.share
    spread = max(float(np.nanmax(np.abs(shares - fair))), _MIN_SPREAD)
    colours = matplotlib.colormaps["RdBu"].with_extremes(bad="white")
    axes.imshow(shares, cmap=colours, norm=CenteredNorm(fair, 1.25 * spread))

    for row, standing in enumerate(standings if len(names) <= _MOST_WITH_FIGURES else ()):
        for name, result in standing.results.items():
            column = names.index(name)
            ink = "white" if abs(shares[row, column] - fair) > 0.7 * spread else "black"
            margin = 50 * (result.high - result.low)
            centred = {"ha": "center", "color": ink}
            axes.text(column, row + 0.04, f"{shares[row, column]:.1f}", centred, va="bottom")
            axes.text(column, row + 0.08, f"±{margin:.1f}", centred, va="top", size=7)

    places = range(len(names))
    rated = [f"{label(it.entrant.name)}  ({round(it.rating.rating)})" for it in standings]
    axes.set_yticks(places, rated)
    axes.set_xticks(places, map(label, names), rotation=35, ha="right", rotation_mode="anchor")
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


def strength_curve(
    standings: Sequence[Standing], seeds: Mapping[str, Sequence[str]], caption: str
) -> Figure:
    """Each group of runs in `seeds` as a line over its steps, and each other agent as a level."""
    figure = Figure((7, 4.2))
    axes = figure.add_subplot()
    colours = cycle(matplotlib.color_sequences["tab10"])
    lines, labels = [], []
    checkpoints_of = by_run(standings)
    for name, group in seeds.items():
        colour = next(colours)
        curves = [
            ([it.entrant.steps or 0 for it in run], [it.rating.rating for it in run])
            for run in map(checkpoints_of.__getitem__, group)
        ]
        if len(group) == 1:
            lows, highs = zip(
                *((it.rating.low, it.rating.high) for it in checkpoints_of[group[0]]), strict=True
            )
            axes.fill_between(curves[0][0], lows, highs, color=colour, alpha=0.18, linewidth=0)
            axes.vlines(curves[0][0], lows, highs, color=colour, linewidth=0.8)
        lines.append(draw_seeds(axes, curves, colour))
        labels.append(label(name))
    for standing in standings:
        if standing.entrant.run is None:
            colour, rating = next(colours), standing.rating
            axes.axhspan(rating.low, rating.high, color=colour, alpha=0.12, linewidth=0)
            lines.append(axes.axhline(rating.rating, color=colour, linestyle="--", linewidth=1))
            labels.append(label(standing.entrant.name))

    axes.use_sticky_edges = False
    axes.autoscale_view()
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    spread = "\n(for seeds: mean and range)" if len(seeds) < len(checkpoints_of) else ""
    style_steps_axes(axes, f"rating, with its 95% interval{spread}")
    axes.set_title("Strength over training", size=11, pad=22)
    axes.annotate(caption, (0.5, 1), (0, 8), "axes fraction", "offset points", ha="center", size=8)
    return figure
