"""From a name or a path to an agent. Torch is imported only for the agents that need it."""

import os
import re
from collections.abc import Sequence
from os.path import exists, expanduser  # unlike Path's methods, these survive any name
from pathlib import Path
from typing import TYPE_CHECKING

from red7_agents import pretrained, runs
from red7_agents.agent import Agent
from red7_agents.baselines import GreedyAgent, RandomAgent
from red7_agents.policy import import_agent
from red7_agents.search.ismcts import IsmctsAgent
from red7_agents.search.pimc import PimcAgent
from red7_env import Red7Error, Rules
from red7_env.errors import checked_seed, quote, whole_number
from red7_env.rules import blank_states

if TYPE_CHECKING:
    from red7_agents.network import MoveNetwork

BUILT_IN = ("random", "greedy", "pimc", "ismcts", "pretrained", "expert")
MAX_EFFORT = 1_000_000

_IMPORT_PATH = re.compile(r"[^:]{2,}:[^:/\\]*")  # two letters or more, unlike a Windows drive


def load(name: str | os.PathLike[str], seed: int | None = None) -> Agent:
    """A built-in agent, the one in a checkpoint or run folder, or `package.module:name`.

    A built-in name wins over a file of that name, which `./name` reaches.
    """
    checked_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise Red7Error(f"an agent is given by a name or a path, not {quote(name)}")
    kind, effort = _built_in(name)
    if kind in ("random", "greedy"):
        return (RandomAgent if kind == "random" else GreedyAgent)(seed)
    if kind == "pimc":
        return PimcAgent(effort or 32, seed)
    if kind == "ismcts":
        return IsmctsAgent(effort or 1000, seed)
    if not kind and isinstance(name, str) and _IMPORT_PATH.fullmatch(name) and not exists(name):  # noqa: PTH110
        return import_agent(name, seed)
    sources = pretrained.FILES if kind else [name]
    networks = [_network_in(source) for source in sources]

    from red7_agents.network_agent import NetworkAgent, PretrainedAgent
    from red7_agents.search.expert import ExpertAgent

    if kind == "expert":
        return ExpertAgent(PretrainedAgent([network.quick_copy() for network in networks]), seed)
    return PretrainedAgent(networks) if kind else NetworkAgent(*networks)


def load_network(name: str, settings: Sequence[Rules]) -> "MoveNetwork":
    """The weights that the agent of this name would play these settings with."""
    kind, _ = _built_in(name)
    if not kind:
        return _network_in(name)
    if kind not in ("pretrained", "expert"):
        raise Red7Error(f"{kind} has no weights: name pretrained, a checkpoint or a run folder")
    numbers = {int(pretrained.file_numbers(blank_states(rules, 1))[0]) for rules in settings}
    return _network_in(pretrained.FILES[numbers.pop()] if len(numbers) == 1 else pretrained.GENERAL)


def _network_in(name: str | os.PathLike[str]) -> "MoveNetwork":
    """The network of a checkpoint, or of a run folder's newest one."""
    path = Path(expanduser(name))  # noqa: PTH111
    if not str(name).strip() or not exists(path):  # noqa: PTH110
        raise Red7Error(
            f"unknown agent {str(name)[:200]!r}: there is no such checkpoint or run folder, and "
            f"the built-in agents are {', '.join(BUILT_IN)}"
        )
    from red7_agents.checkpoint import load_checkpoint, load_first_whole

    if not path.is_dir():
        return load_checkpoint(path).network
    if not (files := runs.newest_first(path)):
        raise Red7Error(f"{path} is not a run folder: it has no checkpoints")
    return load_first_whole(files).network


def _built_in(name: str | os.PathLike[str]) -> tuple[str | None, int | None]:
    """The built-in agent that `name` stands for, if any, and the number after its colon."""
    text = name.lower() if isinstance(name, str) else ""
    kind, colon, number = (part.strip() for part in text.partition(":"))
    if kind not in BUILT_IN:
        return None, None
    if not colon:
        return kind, None
    if kind not in ("pimc", "ismcts"):
        raise Red7Error(f"{kind} takes nothing after a colon; only pimc and ismcts do")
    effort = int(number) if re.fullmatch(r"[0-9]{1,18}", number) else number
    return kind, whole_number(effort, f"the number after '{kind}:'", 1, MAX_EFFORT)
