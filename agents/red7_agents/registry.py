"""From a name or a path to an agent. Torch is imported only for the agents that need it."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from os.path import exists, expanduser  # unlike Path's methods, these survive any name
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from red7_agents import runs
from red7_agents.agent import Agent
from red7_agents.models import pretrained
from red7_agents.players.baselines import GreedyAgent, RandomAgent
from red7_agents.players.endpoint import endpoint_agent
from red7_agents.players.ismcts import IsmctsAgent
from red7_agents.players.pimc import PimcAgent
from red7_agents.players.policy import import_agent
from red7_agents.small_games.nash import NashAgent
from red7_env import Red7Error, Rules
from red7_env.errors import checked_seed, quote, real_number, whole_number, within
from red7_env.files import PathLike

if TYPE_CHECKING:
    from red7_agents.models.building import Model
    from red7_agents.models.checkpoint import Checkpoint
    from red7_agents.players.network import NetworkAgent

MAX_EFFORT = 1_000_000

_WITH_SEARCH = re.compile(r"(.+)\+ *search *(?::([^/\\]*))?", re.IGNORECASE)
_WITH_SAMPLE = re.compile(r"(.+)\+ *sample *(?::([^/\\+]*))?", re.IGNORECASE)
_IMPORT_PATH = re.compile(r"[^:]{2,}:[^:/\\]*")  # two letters or more, unlike a Windows drive
_MAX_NAME_LENGTH = 8192

FILE, IMPORT, LLM = "a file", "an import", "a language model"
# Each is called with `seed=`. Those that search also take the number after a colon.
_WITHOUT_NETWORK: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "pimc": PimcAgent,
    "ismcts": IsmctsAgent,
    "nash": NashAgent,
}
BUILT_IN = ("random", "greedy", "pimc", "ismcts", *pretrained.GENERATIONS, "expert", "nash")


class AgentName(NamedTuple):
    kind: str
    """The name of a built-in agent; or `FILE`, `IMPORT` or `LLM`."""
    source: str
    """The path, the name to import, or the language model."""
    effort: tuple[int, ...] = ()
    """The number after a colon, if there is one."""
    searches: bool = False
    temperature: float = 0.0

    @property
    def has_weights(self) -> bool:
        return self.kind == FILE or self.kind in pretrained.GENERATIONS


def parse(name: PathLike, is_suffixed: bool = False) -> AgentName:
    """A built-in name wins over a file of that name, and any other file over the other forms."""
    if not isinstance(name, str | os.PathLike):
        raise Red7Error(
            f"an agent is given by a name or a path, not {quote(name)}: wrap a function, or "
            "another library's model, in red7_agents.PolicyAgent"
        )
    text, is_there = os.fspath(name), exists(name)  # noqa: PTH110
    if len(text) > _MAX_NAME_LENGTH:
        raise Red7Error(
            f"unknown agent {quote(text)}: a name has at most {_MAX_NAME_LENGTH} letters"
        )
    searching, sampling = (form.fullmatch(text.strip()) for form in (_WITH_SEARCH, _WITH_SAMPLE))
    if not is_there and (found := sampling or searching):
        if is_suffixed or (base := parse(found[1].strip(), is_suffixed=True)).searches:
            raise Red7Error("an agent takes one +search or +sample, and expert has its +search")
        if base.effort or (sampling and not base.has_weights):
            raise Red7Error(f"{quote(text)} needs a network before its +, such as pretrained")
        if sampling:
            return base._replace(temperature=_temperature(found[2]))
        return base._replace(effort=_effort(found[2], "search"), searches=True)
    if not isinstance(name, str):
        return AgentName(FILE, text)
    kind, colon, rest = (part.strip() for part in text.partition(":"))
    if (kind := kind.lower()) == "llm" and colon:
        return AgentName(LLM, rest)
    if kind not in BUILT_IN:
        return AgentName(IMPORT if _IMPORT_PATH.fullmatch(text) and not is_there else FILE, text)
    if colon and kind not in ("pimc", "ismcts", "expert"):
        raise Red7Error(f"{kind} takes nothing after a colon; only pimc, ismcts and expert do")
    effort = _effort(rest if colon else None, kind)
    return AgentName("pretrained" if kind == "expert" else kind, kind, effort, kind == "expert")


def load(
    name: PathLike,
    seed: int | None = None,
    *,
    model: "Model | Sequence[Model] | None" = None,
    temperature: float = 0.0,
) -> Agent:
    """A built-in agent, the one in a checkpoint or run folder, `llm:MODEL` or `module:name`.

    After a network's name, `+search` or `+search:ROLLOUTS` adds search. With `+sample`,
    `+sample:TEMPERATURE` or a `temperature`, it samples its moves. A built-in name wins over a file
    of that name, which `./name` reaches. `model` is the class of your own model in a checkpoint.
    """
    checked_seed(seed)
    parsed = parse(name)
    if temperature and (parsed.searches or parsed.temperature or not parsed.has_weights):
        hint = "write +temperature:T after it" if parsed.kind == LLM else "only plain networks do"
        raise Red7Error(f"{name} has no temperature to set here: {hint}")
    agent: Agent
    if parsed.has_weights:
        agent = load_network(parsed, model, temperature or parsed.temperature, seed)
    elif parsed.kind == LLM:
        agent = endpoint_agent(parsed.source)
    elif parsed.kind == IMPORT:
        agent = import_agent(parsed.source, seed)
    else:
        agent = _WITHOUT_NETWORK[parsed.kind](*parsed.effort, seed=seed)
    if not parsed.searches:
        return agent

    from red7_agents.players.search import SearchAgent

    with within(str(name)):
        return SearchAgent(agent, parsed.effort[0] if parsed.effort else None, seed=seed)


def load_network(
    name: AgentName, model: Any, temperature: float = 0.0, seed: int | None = 0
) -> "NetworkAgent":
    """Less any search."""
    from red7_agents.models.building import model_in
    from red7_agents.players.network import NetworkAgent, PretrainedAgent

    if name.kind == FILE:
        offered = model if isinstance(model, list | tuple) else [] if model is None else [model]
        return NetworkAgent(model_in(_checkpoint_at(name.source), offered), temperature, seed)
    files = _shipped_files(name)
    models = {file: model_in(_checkpoint_at(file)) for file in set(files)}
    agent = PretrainedAgent([models[file] for file in files], temperature, seed)
    agent.logit_scale = pretrained.LOGIT_SCALES[name.kind]
    return agent


def load_weights(name: AgentName, rule_sets: Sequence[Rules]) -> "Checkpoint":
    """The checkpoint that the agent of this name would play these rules with."""
    if name.kind == FILE:
        return _checkpoint_at(name.source)
    files = _shipped_files(name)
    first, *others = {files[pretrained.file_number(rules)] for rules in rule_sets}
    return _checkpoint_at(files[pretrained.GENERAL] if others else first)


def _shipped_files(name: AgentName) -> list[Path]:
    if not name.has_weights:
        raise Red7Error(f"{name.source} has no weights: name pretrained, a checkpoint or a run")
    return pretrained.files(name.kind)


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


def _temperature(text: str | None) -> float:
    number: object = text
    with suppress(ValueError):
        number = float(text if text is not None else 1)
    return real_number(number, "the temperature after 'sample:'")


def _effort(text: str | None, kind: str) -> tuple[int, ...]:
    if text is None:
        return ()
    number = int(text) if re.fullmatch(r" *[0-9]{1,18}", text) else text.strip()
    return (whole_number(number, f"the number after '{kind}:'", 1, MAX_EFFORT),)
