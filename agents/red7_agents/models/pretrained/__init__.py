"""The shipped networks. MODEL_CARD.md, beside this file, says how they were made."""

from pathlib import Path

import numpy as np

from red7_env import Rules
from red7_env.engine import Ints, States
from red7_env.rules import blank_states

# The numbered ones never change, so that published results stay comparable.
GENERATIONS = {"pretrained": ".", "pretrained-v1": "v1", "pretrained-v2": "v2"}
# A difference of 1 in a policy logit stands for this much advantage: each one's entropy bonus.
LOGIT_SCALES = {"pretrained": 0.025, "pretrained-v1": 0.05, "pretrained-v2": 0.025}
# Basic has networks of its own, because search is hardest to beat there.
NETWORKS = ("general", "duel", "crowd")


def folder(generation: str) -> Path:
    return Path(__file__).parent / GENERATIONS[generation]


def files(generation: str) -> list[Path]:
    """A generation that has no network of its own for some settings keeps that of v2."""
    own = (folder(generation) / f"{name}.safetensors" for name in NETWORKS)
    return [file if file.exists() else folder("pretrained-v2") / file.name for file in own]


def file_numbers(states: States) -> Ints:
    """For each game, the place in `NETWORKS` of the network that plays it."""
    switched = states["draw"] | states["scoring"] | states["actions"]
    return np.where(switched, 0, np.where(states["players"] == 2, 1, 2))


def file_number(rules: Rules) -> int:
    return int(file_numbers(blank_states(rules, 1))[0])
