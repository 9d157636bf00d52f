"""`red7_agents.train`: joins a model, an algorithm and opponents to the loop."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from red7_agents.algorithms.base import Algorithm
from red7_agents.models.building import Model, model_in, model_name, new_model
from red7_agents.models.network import LookaheadNetwork
from red7_agents.models.threads import single_threaded
from red7_agents.players.network import NetworkAgent
from red7_agents.training.config import NAMES, OPPONENTS, algorithm_of
from red7_agents.training.curve import Curve
from red7_agents.training.folder import RunFolder
from red7_agents.training.launch import Launch, check_same, claim_folder, open_folder
from red7_agents.training.league import League, entries_of, without_names
from red7_agents.training.loop import Callback, Run
from red7_agents.training.parsing import last, read_toml
from red7_agents.training.ranks import join_ranks
from red7_agents.training.trainer import Trainer
from red7_agents.warm_up import compile_for
from red7_env import Red7Error
from red7_env.errors import quote, within


def train(
    *,
    model: Model | None = None,
    algorithm: type[Algorithm] | str | None = None,
    callback: Callback | None = None,
    **settings: Any,
) -> NetworkAgent:
    """Train an agent, and return it. Every flag of `red7 train` is a keyword: `steps=300_000`.

    `callback(point)` or `callback(point, agent)` gets each point of the learning curve. A
    dictionary that it returns joins the point, and False stops the run. A run that is stopped, by
    that or by a signal, is saved first.
    """
    if callback is not None and not callable(callback):
        raise Red7Error(f"callback must be a function of one point, not {quote(callback)}")
    with open_run({"model": model, "algorithm": algorithm, **settings}) as run:
        run.train(callback=callback)
    return run.trainer.agent()


def given_settings(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords over any `config` file. A setting of the run that is None is not given."""
    given = {name: it for name, it in keywords.items() if it is not None or name not in NAMES}
    return (read_toml(given["config"], OPPONENTS) if "config" in given else {}) | given


@contextmanager
def open_run(keywords: Mapping[str, Any]) -> Iterator[Run]:
    """Make a run ready. Whatever is refused leaves the disk as it was."""
    given = given_settings(keywords)
    device, model = last(given.get("device", "cpu")), last(given.get("model"))
    with single_threaded(), join_ranks(device) as ranks, ExitStack() as cleanup:
        launchers = ranks.launchers()
        folder: RunFolder | None = None

        def open_on_leader() -> Launch:
            nonlocal folder
            folder, launch = open_folder(given, launchers, ranks.size)
            if folder:
                cleanup.callback(folder.release)
            return launch

        def prepare_on_leader() -> None:
            nonlocal folder
            if folder is None:
                folder = claim_folder(config, launchers)
                cleanup.callback(folder.release)
            folder.prepare(config, launchers, trainer.progress.steps)

        launch = ranks.on_leader(open_on_leader)
        config, resumed = launch.config, launch.start if launch.resumes else None
        # So that it does not count against --minutes.
        looks_ahead = config.model == model_name(LookaheadNetwork)
        compile_for("training with lookahead" if looks_ahead else "training")
        moved = f"the run in {launch.path} needs its opponents, so name any that have moved"
        with within(moved) if resumed else nullcontext():
            entries = entries_of(given.get("opponents", config.opponents), "--opponents")
            league = League(entries, config.rule_sets(), model)
            curve = Curve(config, given.get("eval_opponents"), model)
        identities = {"opponents": league.identities, **curve.identities}
        for name, stored in config.identities.items():
            if without_names(identities.get(name)) != without_names(stored):
                setting = name if name == "opponents" else "eval_opponents"
                check_same(setting, identities.get(name), stored, launch.path)
        config.identities = identities
        if launch.start:
            network = model_in(launch.start, [] if model is None else [model])
        else:
            make = str(config.model) if model is None else model
            network = new_model(make, config.seed, config.widths)
        _, algorithm = algorithm_of({"algorithm": config.algorithm} | given)
        trainer = Trainer(algorithm, network, config, ranks, league, resumed)
        launch.start = resumed = None  # it may hold a large replay buffer
        cleanup.callback(trainer.workers.close)
        ranks.on_leader(prepare_on_leader)
        yield Run(trainer, curve, folder)
