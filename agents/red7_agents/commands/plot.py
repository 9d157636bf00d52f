"""`red7 plot`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from red7_agents.commands.common import first_unused, prepare_file
from red7_agents.evaluation.curves import plot_runs
from red7_agents.evaluation.figures import save_figure
from red7_agents.output import say
from red7_env.files import user_path


@dataclass
class Options:
    """Draw learning curves. Runs that differ only in seed become a mean with a band."""

    runs: Annotated[Positional[list[Path]], arg(metavar="RUN [RUN ...]")]
    """Run folders."""
    metric: str | None = None
    """A column of metrics.csv. The default is win_share_greedy, or else the first win share."""
    out: Annotated[Path | None, arg(metavar="FILE")] = None
    """A new PNG file. Without one, a new runs/curves-NNN.png."""


def run(options: Options) -> None:
    figure = plot_runs(options.runs, options.metric)
    file = user_path(options.out) if options.out else first_unused("curves-{:03d}.png")
    prepare_file(file, "--out")
    save_figure(figure, file)
    say(f"Saved {file}")
