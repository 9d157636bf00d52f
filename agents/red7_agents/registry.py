"""From a name or a path to an agent. Torch is imported only for the agents that need it."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from os.path import exists, expanduser  # unlike Path's methods, these survive any name
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from red7_agents import runs
from red7_agents.agent import Agent
from red7_agents.models import pretrained
from red7_agents.players.baselines.agent import GreedyAgent, RandomAgent
from red7_agents.players.endpoint import endpoint_agent
from red7_agents.players.ismcts.agent import IsmctsAgent
from red7_agents.players.nash import NashAgent
from red7_agents.players.pimc.agent import PimcAgent
from red7_agents.players.policy import import_agent
from red7_env import Red7Error, Rules
from red7_env.errors import checked_seed, quote, whole_number, within
from red7_env.files import PathLike

if TYPE_CHECKING:
    from red7_agents.models.building import Model
    from red7_agents.models.checkpoint import Checkpoint
    from red7_agents.players.network import NetworkAgent

MAX_EFFORT = 1_000_000

_WITH_SEARCH = re.compile(r"(.+)\+ *search *(?::([^/\\]*))?", re.IGNORECASE)
_LANGUAGE_MODEL = re.compile(r"\s*llm\s*:(.*)", re.IGNORECASE | re.DOTALL)
_IMPORT_PATH = re.compile(r"[^:]{2,}:[^:/\\]*")  # two letters or more, unlike a Windows drive


def _pretrained(generation: str, seed: int | None, temperature: float = 0.0) -> "NetworkAgent":
    from red7_agents.players.network import PretrainedAgent

    agent = PretrainedAgent([*map(_model_at, pretrained.files(generation))], temperature, seed)
    agent.logit_scale = pretrained.LOGIT_SCALES[generation]
    return agent


def _searching(network: Any, rollouts: int | None = None, *, seed: int | None) -> Agent:
    from red7_agents.search.agent import SearchAgent

    return SearchAgent(network, rollouts, seed)


# Each is called with `seed=`. Those that search also take the number after a colon.
BUILT_IN: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "pimc": PimcAgent,
    "ismcts": IsmctsAgent,
    **{name: partial(_pretrained, name) for name in pretrained.GENERATIONS},
    "expert": partial(_searching, "pretrained"),
    "nash": NashAgent,
}
_WITH_EFFORT = ("pimc", "ismcts", "expert")


def load(
    name: PathLike,
    seed: int | None = None,
    *,
    model: "Model | Sequence[Model] | None" = None,
    temperature: float = 0.0,
) -> Agent:
    """A built-in agent, the one in a checkpoint or run folder, `llm:MODEL` or `module:name`.

    `+search` or `+search:ROLLOUTS` after a network's name adds search. A built-in name wins over a
    file of that name, which `./name` reaches. `model` is the class of a checkpoint's model, if that
    is your own. With a `temperature`, a network samples its moves.
    """
    checked_seed(seed)
    if not isinstance(name, str | os.PathLike):
        raise Red7Error(f"an agent is given by a name or a path, not {quote(name)}")
    network, rollouts = without_search(name)
    if network is not name:
        if temperature:
            raise Red7Error(f"{name} has no temperature: it searches")
        base = load(network, seed, model=model)
        with within(str(name)):
            return _searching(base, *rollouts, seed=seed)
    (kind, effort), is_code = _built_in(name), imports_code(name)
    if kind in pretrained.GENERATIONS:
        return _pretrained(kind, seed, temperature)
    if temperature and (kind or is_code):
        raise Red7Error(f"{name} has no temperature: only pretrained, checkpoints and runs do")
    if kind:
        return BUILT_IN[kind](*effort, seed=seed)
    if language_model := _language_model(name):
        return endpoint_agent(language_model[1].strip())
    if is_code:
        return import_agent(str(name), seed)
    offered = model if isinstance(model, list | tuple) else [] if model is None else [model]
    module = _model_at(name, offered)

    from red7_agents.players.network import NetworkAgent

    return NetworkAgent(module, temperature, seed)


def without_search(name: PathLike) -> tuple[PathLike, list[int]]:
    """The name before any `+search`, and any number after that."""
    found = _WITH_SEARCH.fullmatch(os.fspath(name).strip())
    if not found or exists(name):  # noqa: PTH110
        return name, []
    return found[1].strip(), [] if found[2] is None else [_effort(found[2].strip(), "search")]


def imports_code(name: PathLike) -> bool:
    """Whether loading this name would import a user's module, or call their endpoint."""
    name, _ = without_search(name)
    if _language_model(name):
        return True
    is_path = not isinstance(name, str) or _built_in(name)[0] or exists(name)  # noqa: PTH110
    return not is_path and bool(_IMPORT_PATH.fullmatch(str(name)))


def load_network(name: str, model: "Sequence[Model]") -> "NetworkAgent":
    """The agent of this name, less any search. It must have weights."""
    load_weights(name, [Rules()])
    name = "pretrained" if _built_in(name)[0] == "expert" else name
    return cast("NetworkAgent", load(without_search(name)[0], seed=0, model=model))


def load_weights(name: str, settings: Sequence[Rules]) -> "Checkpoint":
    """The checkpoint that the agent of this name would play these settings with."""
    name = str(without_search(name)[0])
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
        raise Red7Error(f"{kind} takes nothing after a colon; only pimc, ismcts and expert do")
    return kind, [_effort(number, kind)]


def _language_model(name: PathLike) -> re.Match[str] | None:
    return _LANGUAGE_MODEL.fullmatch(name) if isinstance(name, str) else None


def _effort(text: str, kind: str) -> int:
    number = int(text) if re.fullmatch(r"[0-9]{1,18}", text) else text
    return whole_number(number, f"the number after '{kind}:'", 1, MAX_EFFORT)
