"""The shipped networks. MODEL_CARD.md, beside this file, says how they were made."""

from pathlib import Path

import numpy as np

from red7_env import Rules
from red7_env.engine import Ints, States
from red7_env.rules import blank_states

# The networks for any setting with a switch on, for two-player basic, and for the rest of basic.
# The numbered generations never change, so that published results stay comparable.
GENERATIONS = {
    "pretrained": ("general", "basic", "basic"),
    "pretrained-v1": ("v1/general", "v1/duel", "v1/crowd"),
    "pretrained-v2": ("v2/general", "v2/duel", "v2/crowd"),
}
GENERAL, DUEL, CROWD = range(3)
# A difference of 1 in a policy logit stands for this much advantage: each one's entropy bonus.
LOGIT_SCALES = {"pretrained": 0.025, "pretrained-v1": 0.05, "pretrained-v2": 0.025}
FOLDER = Path(__file__).parent


def files(generation: str) -> list[Path]:
    return [FOLDER / f"{name}.safetensors" for name in GENERATIONS[generation]]


def file_numbers(states: States) -> Ints:
    """For each game, the place among a generation's `files` of the network that plays it."""
    switched = states["draw"] | states["scoring"] | states["actions"]
    return np.where(switched, GENERAL, np.where(states["players"] == 2, DUEL, CROWD))


def file_number(rules: Rules) -> int:
    return int(file_numbers(blank_states(rules, 1))[0])
