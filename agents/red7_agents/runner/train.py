"""`red7_agents.train`: joins a model, an algorithm and opponents to the loop."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from signal import raise_signal
from typing import Any

from torch import nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.interrupts import Stop, deferring_signals
from red7_agents.models.building import Model, model_in, new_model
from red7_agents.models.threads import single_threaded
from red7_agents.players.network import NetworkAgent
from red7_agents.runner.folder import RunFolder
from red7_agents.runner.league import League, entries_of
from red7_agents.runner.loop import Callback, Loop, Recorder
from red7_agents.runner.metrics import curve_opponents
from red7_agents.runner.options import as_recorded, given_settings, run_config, warn_of_ignored
from red7_agents.runner.plan import Plan, Request, algorithm_of, claim, make_plan
from red7_agents.runner.trainer import Trainer
from red7_agents.runner.world import join_world
from red7_agents.warm_up import compile_everything
from red7_env import Red7Error
from red7_env.errors import quote


@dataclass
class Run:
    path: Path
    loop: Loop


def train(
    *,
    model: Model | None = None,
    algorithm: type[Algorithm] | str | None = None,
    callback: Callback | None = None,
    **settings: Any,
) -> NetworkAgent:
    """Train an agent, and return it. Every flag of `red7 train` is a keyword: `steps=300_000`.

    `callback(point)` or `callback(point, agent)` gets each point of the learning curve, and stops
    the run by returning False. A run that is stopped, by that or by a signal, is saved first.
    """
    if callback is not None and not callable(callback):
        raise Red7Error(f"callback must be a function of one point, not {quote(callback)}")
    stop = Stop()
    with open_run({"model": model, "algorithm": algorithm, **settings}, stop) as run:
        run.loop.run(callback=callback)
    if stop.signal:
        raise_signal(stop.signal)  # the program's own handler has not seen it yet
    return run.loop.trainer.agent()


@contextmanager
def open_run(keywords: Mapping[str, Any], stop: Stop) -> Iterator[Run]:
    """Make a run ready. Whatever is refused leaves the disk as it was."""
    given = given_settings(keywords)
    asked = run_config(algorithm_of(given), as_recorded(given))
    with single_threaded(), join_world(asked.device) as world, ExitStack() as cleanup:
        request = Request(given, asked, world.launchers(), world.size)
        folder: RunFolder | None = None

        def plan_on_leader() -> Plan:
            nonlocal folder
            folder, plan = make_plan(request)
            if folder:
                cleanup.callback(folder.release)
            warn_of_ignored(
                algorithm_of(given, plan.config.algorithm), plan.config.algorithm, given
            )
            return plan

        def prepare_on_leader() -> None:
            nonlocal folder
            if folder is None:
                folder = claim(request)
                cleanup.callback(folder.release)
            folder.prepare(config, request.launchers, trainer.progress.steps)

        plan = world.on_leader(plan_on_leader)
        config, model = plan.config, given.get("model")
        compile_everything()  # so that it does not count against --minutes
        entries = entries_of(given.get("opponents", config.opponents), "--opponents")
        league = League(entries, config.settings(), model)
        rivals = world.leads and curve_opponents(given.get("eval_opponents"), config, model)
        algorithm, network = algorithm_of(given, config.algorithm), _first_model(plan, model)
        resumed = plan.start if plan.resumes else None
        trainer = Trainer(algorithm, network, config, world, league, resumed)
        plan.start = resumed = None  # it may hold a large replay buffer
        cleanup.callback(trainer.workers.close)
        with deferring_signals(stop):
            world.on_leader(prepare_on_leader)
            recorder = Recorder(trainer, folder, rivals or {}) if folder else None
            yield Run(folder.path if folder else plan.path, Loop(trainer, recorder, stop))


def _first_model(plan: Plan, model: Model | None) -> nn.Module:
    if plan.start:
        return model_in(plan.start, [] if model is None else [model])
    make = str(plan.config.model) if model is None else model
    return new_model(make, plan.config.seed, plan.config.widths)
