"""`red7 exploit --exact`."""

import json
import time

from red7_agents.commands.common import MatchOptions
from red7_agents.commands.output import progress_display
from red7_agents.evaluation.exact import Exploitability, exploitability
from red7_agents.solving.openings import chosen_openings


def report_exact(
    options: MatchOptions, name: str, openings: int | None, samples: int | None
) -> None:
    rules, started = options.rules(), time.perf_counter()
    count = len(chosen_openings(rules, openings, options.seed))
    side = options.load_side(name, name, 0)
    with progress_display(count) as show:
        result = exploitability(
            side,
            rules,
            openings=openings,
            samples=samples,
            seed=options.seed,
            progress=lambda done, _: show(done, f"{done:,} of {count:,} openings"),
        )
    if not options.json:
        print(f"A best response to {name} in {rules.variant}, over both seats\n{_lines(result)}")
        return
    report = {
        **options.json_header(),
        "agent": name,
        "exact": result.exact,
        "gain": {"share": result.gain, "low": result.low, "high": result.high},
        "nash_conv": result.nash_conv,
        "openings": result.openings,
        "all_openings": result.all_openings,
        "samples": result.samples,
        "seconds": time.perf_counter() - started,
        **side.reply_shares,
    }
    print(json.dumps(report, indent=2))


def _lines(result: Exploitability) -> str:
    openings = f"all {result.all_openings:,}"
    if result.openings < result.all_openings:
        openings = f"{result.openings:,} of {result.all_openings:,}, which gives a 95% interval"
    policy = "exact"
    if result.samples:
        policy = (
            f"sampled {result.samples:,} times in each information set, so the figure tends to be "
            "high, and has a 95% interval"
        )
    return (
        f"  win share       {0.5 + result.gain:.3%}\n"
        f"  exploitability  {result}\n"
        f"  NashConv        {result.nash_conv:.5f}\n"
        f"  openings        {openings}\n"
        f"  its policy      {policy}"
    )
