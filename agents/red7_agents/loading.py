"""From a name or a path to an agent. Torch is imported only for the agents that need it."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from red7_agents import pretrained, runs
from red7_agents.agent import Agent
from red7_agents.baselines import GreedyAgent, RandomAgent
from red7_agents.policy import import_agent
from red7_agents.search.ismcts import IsmctsAgent
from red7_agents.search.pimc import PimcAgent
from red7_env import Red7Error
from red7_env.errors import checked_seed, quote, whole_number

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
    if kind == "expert":
        from red7_agents.search.expert import ExpertAgent

        return ExpertAgent(load_network("pretrained"), seed)
    if isinstance(name, str) and _IMPORT_PATH.fullmatch(name) and not os.path.exists(name):  # noqa: PTH110
        return import_agent(name, seed)
    network = load_network(name)
    from red7_agents.network_agent import NetworkAgent

    return NetworkAgent(network)


def load_network(name: str | os.PathLike[str]) -> "MoveNetwork":
    """The network of `pretrained`, `expert`, a checkpoint, or a run folder's newest checkpoint."""
    kind, _ = _built_in(name)
    if kind and kind not in ("pretrained", "expert"):
        raise Red7Error(f"{kind} has no weights: name pretrained, a checkpoint or a run folder")
    path = pretrained.WEIGHTS if kind else Path(os.path.expanduser(name))  # noqa: PTH111
    if not str(name).strip() or not os.path.exists(path):  # noqa: PTH110 (survives odd names)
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
