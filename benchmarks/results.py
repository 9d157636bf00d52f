"""Takes the measurements of docs/results.md, and writes its tables and the README's figures.

python benchmarks/results.py              # write the pages from results.json
python benchmarks/results.py --list       # the measurements' names
python benchmarks/results.py 'match *'    # first take those with such names, again
python benchmarks/results.py --missing '*'

A page holds each table between two comments, and a test fails if it differs from results.json.
Measurements that are timed need an idle machine, `script speed` needs requirements.txt,
`script overheads` needs examples/requirements/sb3.txt, and `script devices` a GPU and 16 cores.
"""

import argparse
import json
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from filelock import FileLock

from red7_agents import Result
from red7_env.files import write_atomically

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))
import libraries  # noqa: E402
import small_games  # noqa: E402
import strength  # noqa: E402

STORE = HERE / "results.json"
MANUAL = ("results", "small-games", "libraries", "language-models")
PAGES = [HERE.parent / "README.md", *(HERE.parent / "docs" / f"{name}.md" for name in MANUAL)]
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
UNMEASURED = None

PLAYERS = (2, 3, 4)
VARIANTS = ("basic", "advanced", "full")
SWITCHES = ("draw", "scoring", "actions", "draw+actions", "scoring+actions")
TIMED = [("basic", 2), ("basic", 4), ("full", 2), ("full", 4)]

# Agent, opponent, variant, players and games.
SEARCHES = [
    ("pretrained", "pimc", "basic", 2, 8000),
    ("pretrained-v1", "pimc", "basic", 2, 8000),
    ("pimc", "greedy", "basic", 2, 4000),
    ("ismcts", "greedy", "basic", 2, 4000),
    ("pretrained", "ismcts:10000", "basic", 3, 10_200),
    ("pretrained", "ismcts:10000", "basic", 4, 10_000),
    ("expert", "pimc", "basic", 2, 1500),
    ("expert", "pretrained", "basic", 4, 1200),
    ("expert", "pretrained", "advanced", 2, 400),
    ("expert", "pretrained-v2", "advanced", 2, 400),
    ("pretrained-v2+search", "pretrained-v2", "advanced", 2, 200),
]
# Agent, opponent, variant and games, with each number of players.
TABLES = [
    ("pretrained", "pretrained-v2", "basic", 120_000),
    *(("pretrained", "pretrained-v2", variant, 4800) for variant in VARIANTS[1:]),
    *(("pretrained", "pretrained-v2", variant, 2400) for variant in SWITCHES),
    ("pretrained", "pretrained-v1", "basic", 60_000),
    ("pretrained", "greedy", "basic", 12_000),
    *(("pretrained", "greedy", variant, 2400) for variant in VARIANTS[1:]),
    ("pretrained", "ismcts", "basic", 9000),
    *(("pretrained-v2", "ismcts", variant, 960) for variant in VARIANTS[1:]),
]
# By variant and players: the games against each opponent.
FIVE_MINUTES = {
    ("basic", 2): {"greedy": 20_000, "pimc": 8000},
    ("advanced", 2): {"pretrained-v1": 8000, strength.SEARCH: 200},
}
EXPLOITS = [
    ("greedy", "--method training --steps 100000 --threads 1"),
    ("pretrained", "--method training --steps 100000 --threads 1"),
    ("pretrained", "--method search --search-games 1400"),
    ("pretrained-v1", "--method search --search-games 1400"),
]
RESPONSES = {"random": 200_000, "greedy": 200_000}  # the steps, on tiny
MOVES_TIMED = {"pretrained": 2000, "ismcts": 200, "pimc": 200, "expert": 60}
# These print their own tables.
SCRIPTS = (
    *("calibration", "coach", "fine_tuning", "grades", "methods", "rungs"),
    *("actor_critic", "overheads", "training", "devices", "vector", "speed"),
)


def key(*parts):
    return " ".join(map(str, parts))


def printed_by(script):
    return subprocess.check_output([sys.executable, HERE / f"{script}.py"], text=True).strip()


def measurements():
    matches = [*SEARCHES, *((*row, players, n) for *row, n in TABLES for players in PLAYERS)]
    timed = [(name, *s) for name in MOVES_TIMED for s in TIMED if name != "pimc" or s == TIMED[0]]
    return {
        **{key("match", *row[:-1]): partial(strength.match, *row) for row in matches},
        **{
            key("train", *s): partial(strength.five_minutes, n, *s) for s, n in FIVE_MINUTES.items()
        },
        "train mini": strength.two_minutes_on_mini,
        **{
            key("response", name): partial(strength.response_on_tiny, name, steps)
            for name, steps in RESPONSES.items()
        },
        **{key("example", name): partial(libraries.measure, name) for name in libraries.EXAMPLES},
        "example trl_grpo": libraries.grpo,
        "ladder": small_games.ladder,
        **{key("exploit", *row): partial(strength.exploit, *row) for row in EXPLOITS},
        **{key("latency", *t): partial(strength.latency, *t, MOVES_TIMED[t[0]]) for t in timed},
        **{key("script", script): partial(printed_by, script) for script in SCRIPTS},
    }


def table(header, rows):
    """A row is left out until it has been measured."""
    lines = (header, ["---"] * len(header), *(row for row in rows if UNMEASURED not in row))
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def share_cells(figures):
    """The win share with its interval, and the games."""
    return [Result(**figures), f"{figures['games']:,}"] if figures else [UNMEASURED, ""]


def searches(results):
    rows = []
    for agent, opponent, variant, players, _ in SEARCHES:
        figures = results.get(key("match", agent, opponent, variant, players))
        names = f"`{agent}`", f"`{opponent}`", f"`{variant}`, {players}"
        rows.append([*names, *share_cells(figures)])
    return table(["Agent", "Against", "Setting", "Win share", "Games"], rows)


def pretrained(results):
    def cell(*match):
        if not (figures := results.get(key("match", *match))):
            return ""
        share, low, high = (100 * figures[name] for name in ("share", "low", "high"))
        return f"{share:.1f}±{max(share - low, high - share):.1f} ({figures['games']:,})"

    rows = [
        [*(f"`{name}`" for name in match), *(cell(*match, players) for players in PLAYERS)]
        for *match, _ in TABLES
    ]
    return table(["Agent", "Against", "Variant", *(f"{n} players" for n in PLAYERS)], rows)


def five_minutes(results):
    rows = []
    for (variant, players), games in FIVE_MINUTES.items():
        if run := results.get(key("train", variant, players)):
            about = f"`{variant}`, {players}", f"{run['steps'] / 1e6:.2f}M", f"{run['curve']:.0%}"
            for name in games:
                sides = (
                    f"`RUN{name}` against it" if name == strength.SEARCH else f"against `{name}`"
                )
                rows.append([*about, sides, *share_cells(run[name])])
    return table(["Setting", "Steps", "Curve", "Played", "Win share", "Games"], rows)


def responses(results):
    rows = [
        [f"`{name}`", f"{steps:,}", f"{shares['trained']:.2%}", f"{shares['best']:.2%}"]
        for name, steps in RESPONSES.items()
        if (shares := results.get(key("response", name)))
    ]
    return table(["Agent", "Steps", "The trained response wins", "The best one wins"], rows)


def examples(results):
    rows = [
        [f"`{name}.py`", example.learns, f"{run['share']}±{run['margin']}", f"{run['games']:,}"]
        for name, example in libraries.EXAMPLES.items()
        if (run := results.get(key("example", name)))
    ]
    return table(["Script", "Learns with", "Wins against `greedy`, in %", "Games"], rows)


def grpo(results):
    rows = [[name, *cells] for name, *cells in results.get("example trl_grpo", [])]
    return table(["Player", "Legal replies, in %", "Loss a move, in points"], rows)


def exploits(results):
    rows = [
        [f"`{agent}`", f"`{flags}`", *share_cells(results.get(key("exploit", agent, flags)))]
        for agent, flags in EXPLOITS
    ]
    return table(["Agent", "`red7 exploit`", "The response's share", "Games"], rows)


def latencies(results):
    def cell(name, setting):
        times = results.get(key("latency", name, *setting), [])
        return ", ".join(f"{time:.{2 if time < 10 else 0}f}" for time in times)

    rows = [
        [f"`{name}`", f"{n:,}", *(cell(name, s) for s in TIMED)] for name, n in MOVES_TIMED.items()
    ]
    return table(["Agent", "Moves a cell", *(f"`{v}`, {players}" for v, players in TIMED)], rows)


def headline(results):
    def duel(agent, opponent):
        return results.get(key("match", agent, opponent, "basic", 2))

    rows = {
        "five minutes of `train.py` on two cores, against `greedy`": results.get(
            key("train", "basic", 2), {}
        ).get("greedy"),
        "`pretrained` against `pimc`, a search over 32 exactly solved hands": duel(
            "pretrained", "pimc"
        ),
        "`pretrained` against `pretrained-v1`": duel("pretrained", "pretrained-v1"),
        "`expert`, which adds search, against `pimc`": duel("expert", "pimc"),
        "a search that knows the policy of `pretrained`, against it": results.get(
            key("exploit", *EXPLOITS[2])
        ),
    }
    measured = [[name, *share_cells(figures)] for name, figures in rows.items()]
    return table(["Two-player basic", "Win share, with its 95% interval", "Games"], measured)


def mini(results):
    run, greedy = results["train mini"], small_games.stored()["greedy"]["mini"]["1"][-1]
    rows = {
        "`greedy`": greedy["gain"],
        f"two minutes of `train.py` on two cores, {run['steps'] / 1e6:.1f}M steps": run["gain"],
    }
    points = [[name, f"{100 * gain:.2f} points"] for name, gain in rows.items()]
    return table(["On `mini`", "An exact best response gains"], points)


def pace(results):
    """The speed table's head, and its rows against PettingZoo and the quickest peers."""
    comparison = results["script speed"].split("\n\n")[1].splitlines()
    rows = (row for row in comparison if re.search(r"`env\(\)` .*(Petting|OpenSpiel)|Pgx", row))
    return "\n".join([*comparison[:2], *rows])


BLOCKS = {
    "headline": headline,
    "mini": mini,
    "ladder": lambda results: results.get("ladder", ""),
    "libraries": examples,
    "grpo": grpo,
    "responses": responses,
    "pace": pace,
    "small_games": lambda _: small_games.table(small_games.stored()),
    "searches": searches,
    "pretrained": pretrained,
    "five_minutes": five_minutes,
    "exploits": exploits,
    "latencies": latencies,
    **{name: lambda results, name=name: results.get(key("script", name), "") for name in SCRIPTS},
    "coach": lambda results: results["script coach"].split("\n\n")[1],
    "calibration": lambda results: results["script calibration"].split("\n\n")[1],
}


def stored():
    return json.loads(STORE.read_text(encoding="utf-8")) if STORE.exists() else {}


def with_tables(page, results):
    return BLOCK.sub(lambda found: f"{found[1]}{BLOCKS[found[2]](results)}\n{found[3]}", page)


def publish(news):
    """Several of these scripts may measure at once."""
    with FileLock(STORE.with_suffix(".lock")):
        results = stored() | news
        write_atomically(STORE, f"{json.dumps(results, indent=1, sort_keys=True)}\n".encode())
        for page in PAGES:
            write_atomically(page, with_tables(page.read_text(encoding="utf-8"), results).encode())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", metavar="PATTERN")
    parser.add_argument("--missing", action="store_true", help="only those not yet in results.json")
    parser.add_argument("--list", action="store_true")
    options, known = parser.parse_args(), measurements()
    if options.list:
        print("\n".join(known))
        return
    for pattern in options.patterns:
        if not any(fnmatchcase(name, pattern) for name in known):
            parser.error(f"no measurement is called {pattern!r}: see --list")
    for name, measure in known.items():
        wanted = any(fnmatchcase(name, pattern) for pattern in options.patterns)
        if wanted and not (options.missing and name in stored()):
            print(name, file=sys.stderr, flush=True)
            publish({name: measure()})
    publish({})


if __name__ == "__main__":
    main()
