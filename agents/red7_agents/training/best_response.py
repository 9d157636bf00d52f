"""Best responses by training: a run whose only opponent is one frozen agent."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from red7_agents.agent import Agent
from red7_agents.players.network import NetworkAgent
from red7_agents.training.train import train
from red7_env import Red7Error, Rules
from red7_env.files import PathLike
from red7_env.rules import checked_rules

# The response starts out strong, so a larger rate would first shake that loose. And its first
# estimates are for another opponent, so its rollouts do not stop at them.
_FROM_PRETRAINED = {"learning_rate": 0.003, "start_weight": 0, "horizon": 0}


def best_response(agent: Agent | PathLike, rules: Rules, **settings: Any) -> NetworkAgent:
    """Train an agent against a table of this one. It takes the keywords of `train`.

    It starts from `pretrained`, unless it is given a `model`, `widths` or another `init`. Without
    `out`, no run folder is kept.
    """
    with response_settings(agent, rules, settings) as keywords:
        return train(**keywords)


@contextmanager
def response_settings(
    agent: Agent | PathLike, rules: Rules, settings: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    fixed = {"players": checked_rules(rules).players, "variant": rules.variant}
    fixed |= {"target": rules.target, "opponents": [agent]}
    for name in settings.keys() & fixed.keys():
        raise Red7Error(f"best_response takes its {name} from the agent and the rules")
    given = {name for name, value in settings.items() if value is not None}
    usual: dict[str, Any] = {"eval_opponents": [agent], "eval_openings": 0}
    if not given & {"out", "callback"}:
        usual["eval_games"] = 1  # nobody would see the curve
    if not given & {"model", "widths", "resume"}:
        usual["init"] = "pretrained"
    if (usual | settings).get("init") is not None and not given & {"algorithm", "resume"}:
        usual |= _FROM_PRETRAINED
    with TemporaryDirectory() as scratch:
        yield usual | settings | fixed | {"out": settings.get("out") or scratch}
