"""Trains each example of examples/ with its real library, and prints the table of results.

python benchmarks/libraries.py [SCRIPT ...]

Run it when an example or its requirements change. It fails if one wins less than it should. It
takes about 20 minutes, needs Linux, and for RLlib `ip` from iproute2. Set RED7_VENVS to a folder to
keep the virtualenvs between runs.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import venv
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
# Ray looks for outside addresses when it starts, so every example gets loopback alone.
LOOPBACK_ONLY = [
    "unshare",
    "--net",
    "--map-root-user",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
]
SHARED = ("sb3", "torchrl", "tianshou", "openspiel")  # the others pin older packages


class Example(NamedTuple):
    learns: str
    requirements: tuple[str, ...] = SHARED
    baseline: str = "greedy"
    least_share: float = 53


EXAMPLES = {
    "sb3_ppo": Example("sb3-contrib, against `pretrained-v1`", least_share=56),
    "torchrl_ppo": Example("TorchRL, against `pretrained-v1`", least_share=56),
    "tianshou_ppo": Example("Tianshou, against `pretrained-v1`"),
    "agilerl_ppo": Example("AgileRL, against `pretrained-v1`", ("agilerl",)),
    "rllib_self_play": Example("RLlib, by self-play", ("rllib",)),
    "openspiel_nfsp": Example("OpenSpiel, by self-play", baseline="random", least_share=50),
    "history_model": Example("our trainer, reading the round's moves", least_share=56),
    "all_seeing_critic": Example("our trainer, with a critic that sees all hands"),
    "clone_pretrained": Example("a plain torch loop, imitating `pretrained`", least_share=56),
}


@cache
def python_with(requirements, scratch):
    folder = Path(os.environ.get("RED7_VENVS", scratch), "-".join(requirements))
    if not (python := folder / "bin" / "python").exists():
        venv.create(folder, with_pip=True)
    # Only these keep the project's pins: the libraries have their own for the rest.
    pins = re.findall(r"^(?:numba|torch)==.*", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    files = [f"--requirement={ROOT}/examples/requirements/{name}.txt" for name in requirements]
    subprocess.run([python, "-m", "pip", "install", "-q", *pins, *files, "-e", ROOT], check=True)
    subprocess.run([python, "-m", "red7_agents", "compile"], check=True, stdout=sys.stderr)
    return python


def run(python, script, scratch, *flags):
    """Its results by baseline, and its CPU seconds. An illegal move raises in every example."""
    command = [*LOOPBACK_ONLY, "sh", python, ROOT / "examples" / f"{script}.py", *flags]
    quiet = {"OMP_NUM_THREADS": "1", "RAY_USAGE_STATS_ENABLED": "0"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output(command, cwd=scratch, env=os.environ | quiet, text=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return dict(re.findall(r"^against (\w+): (.*)", output, re.MULTILINE)), seconds


def main(scripts):
    print("| Script | Learns with | Against `greedy` | CPU time |\n|---|---|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for script in scripts:
            example = EXAMPLES[script]
            python = python_with(example.requirements, scratch)
            if script != "all_seeing_critic":  # which is for two players
                short = "--players 4 --variant full --steps 2048 --games 40"
                run(python, script, scratch, *short.split())
            results, seconds = run(python, script, scratch)
            cells = f"`{script}.py`", example.learns, results["greedy"], f"{seconds:.0f} s"
            print(f"| {' | '.join(cells)} |", flush=True)
            if float(results[example.baseline].partition("%")[0]) < example.least_share:
                sys.exit(f"{script} must win {example.least_share}% against {example.baseline}")


if __name__ == "__main__":
    main(sys.argv[1:] or EXAMPLES)
