"""Trains an example of examples/ with its real library, for `results.py`.

python benchmarks/results.py 'example *'

Run that when an example or its requirements change. It fails if one wins less than it should. All
take about half an hour, and need Linux with `ip` from iproute2. Set RED7_VENVS to a folder to keep
the virtualenvs between runs.
"""

import os
import re
import subprocess
import sys
import tempfile
import venv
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
    games: int = 4000


EXAMPLES = {
    "sb3_ppo": Example("sb3-contrib's defaults, on move features", games=20_000),
    "sb3_stock": Example("sb3-contrib's stock policy, on the observation", SHARED, "random", 50),
    "torchrl_ppo": Example("TorchRL, on move features", least_share=56, games=20_000),
    "tianshou_ppo": Example("Tianshou, on move features"),
    "agilerl_ppo": Example("AgileRL, on move features", ("agilerl",)),
    "rllib_self_play": Example("RLlib, on move features", ("rllib",)),
    "openspiel_nfsp": Example("OpenSpiel, on the information state", SHARED, "random", 50),
    "ppo_from_scratch": Example("one file, on the observation", least_share=51, games=20_000),
    "history_model": Example("our trainer, reading the round's moves", least_share=56),
    "all_seeing_critic": Example("our trainer, with a critic that sees all hands"),
    "clone_pretrained": Example("a plain torch loop, imitating `pretrained`", least_share=56),
}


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


def measure(script):
    """Its share against `greedy`, in %. An illegal move raises in every example."""
    example = EXAMPLES[script]
    with tempfile.TemporaryDirectory() as scratch:
        command = [python_with(example.requirements, scratch), ROOT / "examples" / f"{script}.py"]
        output = subprocess.check_output(
            [*LOOPBACK_ONLY, "sh", *command, "--games", str(example.games)],
            cwd=scratch,
            env=os.environ | {"OMP_NUM_THREADS": "1", "RAY_USAGE_STATS_ENABLED": "0"},
            text=True,
        )
    found = re.findall(r"^against (\w+): (.+)% \((.+)% to (.+)%\)", output, re.MULTILINE)
    shares = {name: [*map(float, figures)] for name, *figures in found}
    if (share := shares[example.baseline][0]) < example.least_share:
        sys.exit(f"{script} wins {share}% against {example.baseline}, not {example.least_share}%")
    share, low, high = shares["greedy"]
    return {
        "share": share,
        "margin": round(max(share - low, high - share), 1),
        "games": example.games,
    }


def grpo():
    """Who plays, the legal replies and the loss a move. It downloads the model."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [python_with(("trl",), scratch), ROOT / "examples" / "trl_grpo.py"]
        output = subprocess.check_output(command, cwd=scratch, text=True)
    return re.findall(r"^(.+): legal replies (.+)%, loss a move (.+) points", output, re.MULTILINE)
