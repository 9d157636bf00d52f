"""Measures the environment beside its peers, and prints Markdown tables. Takes about 2 minutes.

    python3 -m venv .venv-speed
    .venv-speed/bin/pip install -c constraints.txt -r benchmarks/requirements.txt
    .venv-speed/bin/pip install --no-deps -e .
    .venv-speed/bin/python benchmarks/speed.py

The peers play other games, so the ratios compare what a researcher gets from each library, not
implementations of one game. `Batch` and Pgx are each compared at their best size. Every
workload runs in a process of its own.
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from importlib import metadata
from itertools import islice
from pathlib import Path

import workloads

REPEATS = 21
SIZES = (250, 1_000, 10_000, 100_000)
PACKAGES = ("numba", "numpy", "pettingzoo", "rlcard", "open-spiel", "pgx", "jax")


def play_for(work, seconds, clock):
    """Steps a second by this clock."""
    start, steps = clock(), 0
    while (elapsed := clock() - start) < seconds:
        steps += sum(islice(work, 5))  # reading the clock is a system call, so do it less often
    return steps / elapsed


def load(workload):
    """In a worker process: set the workload up, compile it and warm it."""
    global WORK
    WORK = workload()
    for _ in range(3):
        next(WORK)


def play_loaded(seconds):
    return play_for(WORK, seconds, time.process_time)


def cpu_rates(workloads, seconds):
    """Each workload's median steps a CPU second, summed over all its threads.

    They take turns, so that a slow spell of the machine falls on them all.
    """
    with ExitStack() as stack:
        pools = {name: stack.enter_context(ProcessPoolExecutor(1)) for name in workloads}
        for name, pool in pools.items():
            pool.submit(load, workloads[name]).result()
        turns = [
            {name: pool.submit(play_loaded, seconds).result() for name, pool in pools.items()}
            for _ in range(REPEATS)
        ]
    return {name: statistics.median(turn[name] for turn in turns) for name in workloads}


def wall_rate(threads, seconds):
    """The median steps a second on the clock, with one `Batch` for each thread."""
    works = [workloads.red7_batch("basic", 2, 4_000, seed) for seed in range(threads)]
    for work in works:
        next(work)
    play = partial(play_for, seconds=seconds, clock=time.perf_counter)
    with ThreadPoolExecutor(threads) as pool:
        return statistics.median(sum(pool.map(play, works)) for _ in range(REPEATS))


def peak_bytes(size):
    """The most memory that a `Batch` and one step of it hold at once."""
    next(workloads.red7_batch("basic", 2, 1))
    tracemalloc.start()
    next(workloads.red7_batch("basic", 2, size))
    return tracemalloc.get_traced_memory()[1]


def first_step_seconds(cache):
    """From launching Python to the end of the first reset, observation and step."""
    program = "import red7_env; e = red7_env.env(); e.reset(); e.last(); e.step(2499)"
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    return time.perf_counter() - start


def isolated(function, *arguments):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(function, *arguments).result()


def print_table(heading, rows):
    print()
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def processor_name():
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def compare(seconds):
    crazy_eights = "OpenSpiel crazy_eights, `observation_tensor`"
    in_place = "OpenSpiel crazy_eights, `make_observation`"
    rates = cpu_rates(
        {
            "`env()`": partial(workloads.red7_env_loop, "basic", 2),
            crazy_eights: partial(workloads.open_spiel_crazy_eights, False),
            "`env()`, with `sample(mask)`": partial(workloads.red7_env_loop, "basic", 2, True),
            "PettingZoo leduc_holdem, the same": partial(workloads.pettingzoo_leduc, True),
            "PettingZoo leduc_holdem": workloads.pettingzoo_leduc,
            "RLCard UNO": workloads.rlcard_uno,
            in_place: partial(workloads.open_spiel_crazy_eights, True),
            **{("ours", size): partial(workloads.red7_batch, "basic", 2, size) for size in SIZES},
            **{("pgx", size): partial(workloads.pgx_leduc, size) for size in SIZES},
            "full env": partial(workloads.red7_env_loop, "full", 4),
            "full batch": partial(workloads.red7_batch, "full", 4, 1000),
        },
        seconds,
    )
    batches, pgx = ({size: rates[whose, size] for size in SIZES} for whose in ("ours", "pgx"))
    batch = f"`Batch` of {max(batches, key=batches.get):,}"
    best_pgx = f"Pgx leduc_holdem, {max(pgx, key=pgx.get):,} games"
    rates |= {batch: max(batches.values()), best_pgx: max(pgx.values())}
    names = [
        *(("`env()`", peer) for peer in ("PettingZoo leduc_holdem", crazy_eights, "RLCard UNO")),
        ("`env()`, with `sample(mask)`", "PettingZoo leduc_holdem, the same"),
        *((batch, peer) for peer in (crazy_eights, in_place, best_pgx)),
    ]
    pairs = [(us, rates[us], peer, rates[peer]) for us, peer in names]
    print_table(
        ["Red7, two-player basic", "Steps a CPU second", "Peer", "Steps a CPU second", "Ratio"],
        [[us, f"{a:,.0f}", peer, f"{b:,.0f}", f"{a / b:.1f}x"] for us, a, peer, b in pairs],
    )
    print_table(
        ["Games in a `Batch`", "Steps a CPU second", "One call", "Memory", "Pgx at that size"],
        [
            [
                f"{size:,}",
                f"{batches[size]:,.0f}",
                f"{1000 * size / batches[size]:.2f} ms",
                f"{isolated(peak_bytes, size) / 1e6:.1f} MB",
                f"{pgx[size]:,.0f}",
            ]
            for size in SIZES
        ],
    )
    print_table(
        ["Red7, four-player full", "Steps a CPU second"],
        [
            ["`env()`", f"{rates['full env']:,.0f}"],
            ["`Batch` of 1,000", f"{rates['full batch']:,.0f}"],
        ],
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=0.15, help="length of each timed repeat")
    seconds = parser.parse_args().seconds
    if not 0 < seconds <= 600:
        parser.error("--seconds must be above 0 and at most 600")
    try:
        versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    except metadata.PackageNotFoundError as missing:
        sys.exit(f"{missing.name} is missing: pip install -r benchmarks/requirements.txt")
    print(f"{processor_name()}, {os.cpu_count()} cores; Python {platform.python_version()}")
    print(f"{versions}\nMedians of {REPEATS} runs of {seconds} s. The peers play other games.")

    compare(seconds)
    print_table(
        ["Threads, each with a `Batch` of 4,000", "Steps a second on the clock"],
        [[str(threads), f"{isolated(wall_rate, threads, seconds):,.0f}"] for threads in (1, 2)],
    )
    with tempfile.TemporaryDirectory() as cache:
        compiling, *compiled = (first_step_seconds(cache) for _ in range(4))
    print_table(
        ["From launch to the first step", "Seconds on the clock"],
        [["compiling", f"{compiling:.1f}"], ["compiled", f"{statistics.median(compiled):.2f}"]],
    )


if __name__ == "__main__":
    main()
