"""From a name or a path to an agent. Torch is imported only for the agents that need it."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from os.path import exists, expanduser  # unlike Path's methods, these survive any name
from pathlib import Path
from typing import TYPE_CHECKING, Any

from red7_agents import runs
from red7_agents.agent import Agent
from red7_agents.models import pretrained
from red7_agents.players.baselines.agent import GreedyAgent, RandomAgent
from red7_agents.players.ismcts.agent import IsmctsAgent
from red7_agents.players.nash import NashAgent
from red7_agents.players.pimc.agent import PimcAgent
from red7_agents.players.policy import import_agent
from red7_env import Red7Error, Rules
from red7_env.errors import checked_seed, quote, whole_number
from red7_env.files import PathLike

if TYPE_CHECKING:
    from red7_agents.models.building import Model
    from red7_agents.models.checkpoint import Checkpoint
    from red7_agents.players.network import NetworkAgent

MAX_EFFORT = 1_000_000
MAX_TEMPERATURE = 100

_IMPORT_PATH = re.compile(r"[^:]{2,}:[^:/\\]*")  # two letters or more, unlike a Windows drive


def _pretrained(generation: str, seed: int | None, temperature: float = 0.0) -> "NetworkAgent":
    from red7_agents.players.network import PretrainedAgent

    return PretrainedAgent([*map(_model_at, pretrained.files(generation))], temperature, seed)


def _expert(seed: int | None) -> Agent:
    from red7_agents.players.expert.agent import ExpertAgent

    return ExpertAgent(_pretrained("pretrained", seed).quickened(), seed)


# Each is called with `seed=`. Those that search also take the number after a colon.
BUILT_IN: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "pimc": PimcAgent,
    "ismcts": IsmctsAgent,
    **{name: partial(_pretrained, name) for name in pretrained.GENERATIONS},
    "expert": _expert,
    "nash": NashAgent,
}
_WITH_EFFORT = ("pimc", "ismcts")


def load(
    name: PathLike,
    seed: int | None = None,
    *,
    model: "Model | Sequence[Model] | None" = None,
    temperature: float = 0.0,
) -> Agent:
    """A built-in agent, the one in a checkpoint or run folder, or `package.module:name`.

    A built-in name wins over a file of that name, which `./name` reaches. `model` is the class
    of a checkpoint's model, if that is your own. With a `temperature`, a network samples its moves.
    """
    checked_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise Red7Error(f"an agent is given by a name or a path, not {quote(name)}")
    if not isinstance(temperature, Real) or not 0 <= temperature <= MAX_TEMPERATURE:
        raise Red7Error(f"temperature must be 0 to {MAX_TEMPERATURE}, not {quote(temperature)}")
    kind, effort = _built_in(name)
    is_code = isinstance(name, str) and _IMPORT_PATH.fullmatch(name) and not exists(name)  # noqa: PTH110
    if kind in pretrained.GENERATIONS:
        return _pretrained(kind, seed, temperature)
    if temperature and (kind or is_code):
        raise Red7Error(f"{name} has no temperature: only pretrained, checkpoints and runs do")
    if kind:
        return BUILT_IN[kind](*effort, seed=seed)
    if is_code:
        return import_agent(str(name), seed)
    offered = model if isinstance(model, list | tuple) else [] if model is None else [model]
    network = _model_at(name, offered)

    from red7_agents.players.network import NetworkAgent

    return NetworkAgent(network, temperature, seed)


def load_weights(name: str, settings: Sequence[Rules]) -> "Checkpoint":
    """The checkpoint that the agent of this name would play these settings with."""
    kind, _ = _built_in(name)
    if not kind:
        return _checkpoint_at(name)
    if kind not in (*pretrained.GENERATIONS, "expert"):
        raise Red7Error(f"{kind} has no weights: name pretrained, a checkpoint or a run folder")
    files = pretrained.files("pretrained" if kind == "expert" else kind)
    first, *others = {pretrained.file_number(rules) for rules in settings}
    return _checkpoint_at(files[pretrained.NETWORKS.index("general") if others else first])


def _model_at(name: PathLike, offered: Sequence[Any] = ()) -> Any:
    checkpoint = _checkpoint_at(name)

    from red7_agents.models.building import model_in

    return model_in(checkpoint, offered)


def _checkpoint_at(name: PathLike) -> "Checkpoint":
    """A checkpoint, or a run folder's newest one."""
    path = Path(expanduser(name))  # noqa: PTH111
    if not str(name).strip() or not _may_exist(path):
        raise Red7Error(
            f"unknown agent {str(name)[:200]!r}: there is no such checkpoint or run folder, and "
            f"the built-in agents are {', '.join(BUILT_IN)}"
        )
    from red7_agents.models.checkpoint import load_checkpoint, load_first_whole

    if not os.path.isdir(path):  # noqa: PTH112
        return load_checkpoint(path)
    if not (files := runs.newest_first(path)):
        raise Red7Error(f"{path} is not a run folder: it has no checkpoints")
    return load_first_whole(files)


def _may_exist(path: Path) -> bool:
    try:
        path.stat()
    except PermissionError:  # reading it will say so
        return True
    except (OSError, ValueError):
        return False
    return True


def _built_in(name: PathLike) -> tuple[str | None, list[int]]:
    """The built-in agent that `name` stands for, if any, and any number after its colon."""
    text = name.lower() if isinstance(name, str) else ""
    kind, colon, number = (part.strip() for part in text.partition(":"))
    if kind not in BUILT_IN:
        return None, []
    if not colon:
        return kind, []
    if kind not in _WITH_EFFORT:
        raise Red7Error(f"{kind} takes nothing after a colon; only pimc and ismcts do")
    effort = int(number) if re.fullmatch(r"[0-9]{1,18}", number) else number
    return kind, [whole_number(effort, f"the number after '{kind}:'", 1, MAX_EFFORT)]
