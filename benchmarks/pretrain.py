"""Train the networks of `pretrained`.

Usage: python benchmarks/pretrain.py FOLDER [NETWORK ...] [--install]

Each network starts as a widened copy of its forerunner in `pretrained-v1`, and goes through its
stages on one core. Start the script once for each network to use more. A stage whose result is in
the folder is passed over, and one that was stopped is resumed. `--install` puts the results in
the package.
"""

import argparse
import shutil
from pathlib import Path

import torch

import red7_agents
from red7_agents import MOVE_FEATURES, BeliefNetwork, MoveNetwork
from red7_agents.models import pretrained
from red7_agents.models.building import checkpoint_of
from red7_agents.models.checkpoint import load_checkpoint, save_checkpoint
from red7_agents.runs import newest_first
from red7_env import Rules

WIDTHS = (256, 128, 64)
# Those that people play most get three times the games.
SWITCHED = (
    "draw",
    "scoring",
    "actions",
    "draw+actions",
    "scoring+actions",
    *("advanced", "full") * 3,
)
SETTINGS = {
    "duel": {"players": 2, "variant": "basic"},
    "crowd": {"players": (3, 4), "variant": "basic"},
    "general": {"players": (2, 3, 4), "variant": SWITCHED},
}
COMMON = {"threads": 1, "games": 4096, "epochs": 2, "checkpoint_seconds": 300, "eval_games": 20}
# A rollout that ends on the network's estimate of its own argmax makes its chances too hopeful.
CALIBRATING = {"learning_rate": 0.0005, "horizon": 0}
STAGES = {
    "duel": [
        {"seed": 1, "steps": 2_666_496, "learning_rate": 0.008},
        {"seed": 4, "steps": 5_492_736, "learning_rate": 0.005},
        {"seed": 7, "steps": 4_186_112, "learning_rate": 0.0015},
        {"seed": 9, "steps": 299_008, **CALIBRATING},
    ],
    "crowd": [
        {"seed": 2, "steps": 4_000_000, "learning_rate": 0.004},
        {"seed": 5, "steps": 2_805_760, "learning_rate": 0.002},
        {"seed": 10, "steps": 299_008, **CALIBRATING},
    ],
    "general": [
        {"seed": 3, "steps": 880_640, "learning_rate": 0.005},
        {"seed": 6, "steps": 2_150_400, "learning_rate": 0.005},
        {"seed": 8, "steps": 3_342_336, "learning_rate": 0.0015},
        {"seed": 11, "steps": 200_704, **CALIBRATING},
    ],
}


@torch.no_grad()
def widened(narrow: MoveNetwork) -> BeliefNetwork:
    """It gives the same values, and a policy twice as sharp, as its entropy bonus is half."""
    torch.manual_seed(0)
    wide = BeliefNetwork(len(MOVE_FEATURES), WIDTHS)
    for old, new in zip([*narrow.hidden, narrow.head], [*wide.hidden, wide.head], strict=True):
        outputs, inputs = old.weight.shape
        new.weight[:outputs] = 0
        new.weight[:outputs, :inputs], new.bias[:outputs] = old.weight, old.bias
    wide.head.weight[0] *= 2
    return wide


def train(name: str, folder: Path) -> Path:
    """Returns the last stage's file."""
    weights = folder / f"{name}-0.safetensors"
    forerunner = red7_agents.load(pretrained.folder("pretrained-v1") / f"{name}.safetensors")
    save_checkpoint(weights, checkpoint_of(widened(forerunner.model_for(Rules()))))
    for number, stage in enumerate(STAGES[name], 1):
        run, start = folder / f"{name}-{number}", weights
        weights = run.with_suffix(".safetensors")
        if not weights.exists():
            flags = {**COMMON, **SETTINGS[name], **stage, "init": start, "out": run}
            red7_agents.train(**flags, resume=bool(newest_first(run)), callback=report)
            shutil.copy(run / "checkpoints" / "latest.safetensors", weights)
    return weights


def install(name: str, weights: Path) -> None:
    checkpoint = load_checkpoint(weights)
    config = checkpoint.about["config"]
    config["init"] = Path(config["init"]).name  # the folder means nothing on another machine
    save_checkpoint(pretrained.folder("pretrained") / f"{name}.safetensors", checkpoint)


def report(point: dict[str, float]) -> None:
    print(f"{point['steps']:,} steps, {point['seconds'] / 3600:.2f} hours", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("networks", nargs="*", metavar="NETWORK", help=", ".join(STAGES))
    parser.add_argument("--install", action="store_true")
    options = parser.parse_args()
    for name in set(options.networks) - set(STAGES):
        parser.error(f"unknown network {name!r}: choose from {', '.join(STAGES)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.networks or STAGES:
        weights = train(name, options.folder)
        if options.install:
            install(name, weights)


if __name__ == "__main__":
    main()
