"""What all the pictures share."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from red7_env.files import write_atomically

_MAX_LABEL = 40


def save_figure(figure: Figure, path: Path, replace: bool = False) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=140, bbox_inches="tight", pad_inches=0.2)
    write_atomically(path, picture.getvalue(), replace=replace)


def label(name: str) -> str:
    """The end of a long path, which is the part that differs, as text that can be drawn."""
    name, _, settings = name.partition("\n")
    name = name if len(name) <= _MAX_LABEL else f"…{name[1 - _MAX_LABEL :]}"
    name = "\n".join([name, *textwrap.wrap(settings, _MAX_LABEL, max_lines=4)])
    # A pair of dollar signs would start a formula.
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in name).replace("$", r"\$")


def draw_seeds(axes: Axes, curves: Sequence[Sequence[ArrayLike]], colour: ColorType) -> Line2D:
    """The mean of these (steps, values), with a band from the lowest to the highest.

    A curve may go on with the two ends of its interval, which the band then covers. It spans the
    steps that all curves have, and interpolates where theirs do not line up.
    """
    arrays = [np.asarray(curve, float) for curve in curves]
    grid = np.unique(np.concatenate([steps for steps, *_ in arrays]))
    grid = grid[(grid >= max(a[0, 0] for a in arrays)) & (grid <= min(a[0, -1] for a in arrays))]
    lines = [[np.interp(grid, steps, values) for values in rest] for steps, *rest in arrays]
    every = np.concatenate(lines)
    if len(every) > 1:
        axes.fill_between(grid, every.min(0), every.max(0), color=colour, alpha=0.2, linewidth=0)
    return axes.plot(grid, np.mean([line[0] for line in lines], 0), marker=".", color=colour)[0]


def style_steps_axes(axes: Axes, subject: str) -> None:
    axes.set(xlabel="training steps", ylabel=subject)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def style_exploitability(axes: Axes) -> None:
    """In points, on a scale that is logarithmic down to a hundredth of one, and still shows 0."""
    axes.set_yscale("symlog", linthresh=1e-4, linscale=0.5, subs=range(2, 10))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}")
    axes.set_ylim(0, 0.5)
    axes.set_ylabel("exploitability, in points")
