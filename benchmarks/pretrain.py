"""Trains the network with which `pretrained` plays every setting but basic.

python benchmarks/pretrain.py runs/pretrained --install

It starts from that of `pretrained-v2`, and goes through its stages. A stage whose result is in the
folder is passed over, and one that was stopped is resumed.
"""

import shutil
from pathlib import Path

import torch
import tyro
from shortlists import ShortlistPPO, imitation_of

import red7_agents
from red7_agents import MOVE_FEATURES, LookaheadNetwork
from red7_agents.models import pretrained
from red7_agents.models.checkpoint import load_checkpoint, save_checkpoint
from red7_agents.runs import newest_first
from red7_env import Rules

SWITCHED = ("draw", "scoring", "actions", "draw+actions", "scoring+actions")
COMMON = {"algorithm": ShortlistPPO, "eval_opponents": ["greedy"], "eval_games": 1}
# The settings that people play most are named most often, and so get the most games.
COMMON |= {"players": (2, 2, 3, 4), "variant": SWITCHED + ("advanced",) * 7 + ("full",) * 4}
COMMON |= {"threads": 2, "epochs": 1, "start_weight": 0, "checkpoint_seconds": 120}
STAGES = [
    {"seed": 22, "steps": 6_500_000, "learning_rate": 0.003, "skip_clear_choices": True},
    # Rollouts to the end of the round, from every kind of position, calibrate the chances.
    {"seed": 23, "steps": 204_800, "learning_rate": 0.0005, "horizon": 0},
]


@torch.no_grad()
def with_lookahead(old: torch.nn.Module) -> LookaheadNetwork:
    """It plays the same, since the new features have no weight yet."""
    new, weights = LookaheadNetwork(len(MOVE_FEATURES), old.widths), old.state_dict()
    more = new.hidden[0].in_features - old.hidden[0].in_features
    weights["hidden.0.weight"] = torch.nn.functional.pad(weights["hidden.0.weight"], (0, more))
    new.load_state_dict(weights)
    return new


def general_of(agent: str | Path) -> torch.nn.Module:
    return red7_agents.load(agent).model_for(Rules.from_variant("advanced"))


def report(point: dict[str, float]) -> None:
    print(f"{point['steps']:,} steps, {point['seconds'] / 3600:.2f} hours", flush=True)


def main(folder: tyro.conf.Positional[Path], install: bool = False) -> None:
    """Train in this folder. --install then puts the result in the package."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = [
        Rules.from_variant(variant, players)
        for variant in COMMON["variant"]
        for players in COMMON["players"]
    ]
    weights = folder / "stage-0.safetensors"
    red7_agents.save(with_lookahead(general_of("pretrained-v2")), weights)
    for number, stage in enumerate(STAGES, 1):
        run, start, scout = folder / f"stage-{number}", weights, folder / "scout.safetensors"
        weights = run.with_suffix(".safetensors")
        if weights.exists():
            continue
        if not scout.exists():
            red7_agents.save(imitation_of(general_of(start), settings), scout)
        flags = {**COMMON, **stage, "init": start, "out": run, "scout": str(scout)}
        red7_agents.train(**flags, resume=bool(newest_first(run)), callback=report)
        shutil.copy(run / "checkpoints" / "latest.safetensors", weights)
    if install:
        checkpoint = load_checkpoint(weights)
        del checkpoint.about["config"]  # its paths mean nothing on another machine
        save_checkpoint(pretrained.folder("pretrained") / "general.safetensors", checkpoint)


if __name__ == "__main__":
    tyro.cli(main)
