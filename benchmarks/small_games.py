"""Exploitability on tiny and mini, as a table and a plot. docs/small-games.md says how to enter.

python benchmarks/small_games.py                    # whatever small_games.json lacks
python benchmarks/small_games.py --again            # everything; over an hour of CPU
python benchmarks/small_games.py mine:learn         # with your own learner

NFSP needs `pip install -r examples/requirements/openspiel.txt`.
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import matplotlib
import tyro
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

import red7_agents
from red7_agents.evaluation import figures
from red7_agents.imports import imported
from red7_agents.runs import LATEST
from red7_agents.small_games import cfr, nash, openings, tree, values
from red7_agents.training.launch import usable_cores
from red7_env import Red7Error, Rules
from red7_env.errors import about
from red7_env.files import write_atomically

HERE = Path(__file__).parent
VARIANTS = ("tiny", "mini")
SEEDS = (1, 2, 3)
DOUBLINGS = {"tiny": range(14, 19), "mini": range(14, 21)}


def ours(variant, seed, scale=1, temperature=0, **method):
    with tempfile.TemporaryDirectory() as out:
        config = {"variant": variant, "seed": seed, "threads": 1, **method}
        config |= {"model": red7_agents.BeliefNetwork, "eval_games": 2, "eval_openings": 0}
        for run, steps in enumerate(scale * 2**power for power in DOUBLINGS[variant]):
            red7_agents.train(out=out, steps=steps, resume=run > 0, **config)
            yield steps, red7_agents.load(Path(out, LATEST), temperature=temperature)


def nfsp(variant, seed):
    sys.path.append(str(HERE.parent))
    from examples.openspiel_nfsp import learn

    for point, (steps, agent) in enumerate(learn(2, variant, 2**17, seed, every=2**14), 1):
        if point.bit_count() == 1:
            yield steps, agent


def psro(variant, seed):
    sys.path.append(str(HERE.parent))
    from examples.psro import learn

    return learn(variant, seed)


@dataclass(frozen=True)
class Entry:
    """An agent's name, or a function of variant and seed that yields steps and agents."""

    source: object
    seeds: tuple[int, ...] = SEEDS[:1]
    effort: dict[str, dict[str, int]] = field(default_factory=dict)
    """By variant, the keywords of `exploitability` that keep a slow one affordable."""


FEW_SAMPLES = {"tiny": {"samples": 64}, "mini": {"samples": 8}}
MAGNET = {"magnet": 0.1, "magnet_updates": 8, "entropy": 0.005, "kl": 0, "gae_lambda": 0.2}
MAGNET |= {"learning_rate": 0.03, "games": 1024, "epochs": 2}
ENTRIES = {
    "random": Entry("random"),
    "greedy": Entry("greedy"),
    "pimc": Entry("pimc", effort=FEW_SAMPLES),
    "ismcts": Entry("ismcts", effort=FEW_SAMPLES),
    "nash": Entry("nash"),
    "vine-ppo": Entry(partial(ours, algorithm="vine-ppo"), SEEDS),
    "ppo": Entry(partial(ours, algorithm="ppo"), SEEDS),
    "ppo, magnet": Entry(partial(ours, algorithm="ppo", scale=4, temperature=1, **MAGNET), SEEDS),
    "PSRO": Entry(psro),
    "NFSP": Entry(nfsp, effort={"mini": {"openings": 12}}),
}


def measure(entry, variant, seed):
    """One run's curve. An agent that does not learn has one point, without steps."""
    options = {"seed": 2026, **entry.effort.get(variant, {})}
    stages = entry.source(variant, seed) if callable(entry.source) else [(None, entry.source)]
    rules = Rules.from_variant(variant)
    return [
        {"steps": steps, **asdict(red7_agents.exploitability(agent, rules, **options))}
        for steps, agent in stages
    ]


def cell(curves):
    ends = [curve[-1] for curve in curves]
    low, high = min(end["low"] for end in ends), max(end["high"] for end in ends)
    text = f"{100 * fmean(end['gain'] for end in ends):.3f}"
    text += f" ({100 * low:.3f} to {100 * high:.3f})" * (low < high)
    end = ends[0]
    notes = [f"{end['steps']:,} steps"] if end["steps"] else []
    notes += [f"{len(curves)} seeds"] * (len(curves) > 1)
    notes += [f"{end['samples']} samples"] * bool(end["samples"])
    notes += [f"{end['openings']} openings"] * (end["openings"] < end["all_openings"])
    return f"{text} | {', '.join(notes) or 'exact'}"


def table(results):
    head = "".join(f" `{variant}`, points | How |" for variant in VARIANTS)
    rows = (
        f"| `{name}` | {' | '.join(cell([*runs[variant].values()]) for variant in VARIANTS)} |"
        for name, runs in results.items()
    )
    return "\n".join([f"| Agent |{head}", "|---" * 5 + "|", *rows])


def ladder():
    """The decks' sizes, what can be worked out on each, and the value of the solved ones."""
    rows = [
        "| Variant | Openings | Information sets | Exploitability | `nash` | First mover wins |"
    ]
    rows.append("|---|--:|--:|---|---|--:|")
    for name in (*VARIANTS, "5x5x2", "4x4x3", "5x4x3", "basic"):
        rules = Rules.from_variant(name)
        every, size = openings.dealt_openings(rules), openings.estimated_size(rules)
        method = "exact" if size <= openings.MAX_SIZE else "sampled"
        method = method if size / len(every) <= openings.MAX_OPENING_SIZE else "refused"
        solved = "yes" if size / len(every) <= nash.MAX_OPENING_SIZE else "no"
        value = f"{fmean(map(first_movers_share, every)):.1%}" if name in VARIANTS else ""
        cells = f"`{name}`", f"{len(every):,}", about(size), method, solved, value
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def first_movers_share(opening):
    policy = cfr.solve(whole := tree.build_tree(opening), nash.TOLERANCE)
    return values.share_of(whole, 0, policy, policy)


def plot(results):
    figure = Figure((11, 4.2))
    for axes, variant in zip(figure.subplots(1, 2), VARIANTS, strict=True):
        for (name, runs), colour in zip(
            results.items(), cycle(matplotlib.color_sequences["tab10"])
        ):
            curves = [
                ([p["steps"] for p in c], [p["gain"] for p in c]) for c in runs[variant].values()
            ]
            if curves[0][0] == [None]:
                line = axes.axhline(curves[0][1][0], color=colour, linestyle="--", linewidth=1)
            else:
                line = figures.draw_seeds(axes, curves, colour)
            line.set_label(figures.label(name))
        axes.set(title=variant, xscale="log")
        figures.style_steps_axes(axes, "")
        figures.style_exploitability(axes)
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def stored():
    return json.loads((HERE / "small_games.json").read_text(encoding="utf-8"))


def save(results, out):
    write_atomically(out / "small_games.json", f"{json.dumps(results)}\n".encode())


def main(
    learners: tyro.conf.Positional[tuple[str, ...]] = (),
    agents: tuple[str, ...] = (),
    again: bool = False,
    out: Path = Path("runs/small-games"),
):
    """Measure the entries, print their table, and save it with the plot.

    Args:
        learners: Your own, as package.module:function.
        agents: Agents that do not learn, by any name that `red7 eval` takes.
        again: Measure our entries too, and do not take them from small_games.json.
        out: Where small_games.json and small-games.png go. Those of an earlier run are replaced.
    """
    own = {name: Entry(imported(name), SEEDS) for name in learners}
    own |= {name: Entry(name) for name in agents}
    known = {} if again else stored()
    entries = ENTRIES | own
    due = {name: entry for name, entry in entries.items() if name in own or name not in known}
    results = {name: known[name] for name in entries if name not in due}
    unfinished = {name: {variant: {} for variant in VARIANTS} for name in due}
    out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        runs = {
            pool.submit(measure, entry, variant, seed): (name, variant, str(seed))
            for name, entry in due.items()
            for variant in reversed(VARIANTS)
            for seed in entry.seeds
        }
        for done, run in enumerate(as_completed(runs), 1):
            name, variant, seed = runs[run]
            if run.exception():
                pool.shutdown(wait=False, cancel_futures=True)
            unfinished[name][variant][seed] = run.result()
            print(f"{done} of {len(runs)}: {name} on {variant}, seed {seed}", file=sys.stderr)
            if all(len(seeds) == len(due[name].seeds) for seeds in unfinished[name].values()):
                results[name] = unfinished[name]
                save(results, out)
    results = {name: results[name] for name in entries}
    save(results, out)
    figures.save_figure(plot(results), out / "small-games.png", replace=True)
    print(f"{table(results)}\n\nSaved small_games.json and small-games.png in {out}")


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except Red7Error as error:
        sys.exit(f"small_games.py: {error}")
