"""`red7_agents.train`: joins a model and an algorithm to the runner."""

import copy
import os
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from difflib import get_close_matches
from signal import raise_signal
from typing import Any

from torch import nn

from red7_agents.algorithms.base import Algorithm
from red7_agents.algorithms.ppo import PPO
from red7_agents.algorithms.recipe import DEFAULT_ALGORITHM, Recipe
from red7_agents.algorithms.vine_ppo import VinePPO
from red7_agents.imports import imported, name_of
from red7_agents.interrupts import Stop, deferring_signals
from red7_agents.models.building import Model, built_in_model, model_in, model_name, new_model
from red7_agents.models.checkpoint import Checkpoint
from red7_agents.models.threads import single_threaded
from red7_agents.players.network import NetworkAgent
from red7_agents.runner.folder import RunFolder
from red7_agents.runner.loop import Callback, Loop, Recorder
from red7_agents.runner.options import Options
from red7_agents.runner.plan import Plan, Request, claim, make_plan
from red7_agents.runner.trainer import Trainer
from red7_agents.runner.world import join_world
from red7_agents.warm_up import compile_everything
from red7_env import Red7Error
from red7_env.errors import quote
from red7_env.notation.cards import plain

ALGORITHMS: dict[str, type[Algorithm]] = {DEFAULT_ALGORITHM: VinePPO, "ppo": PPO}


@dataclass
class Run:
    plan: Plan
    loop: Loop


def train(
    *,
    model: Model | None = None,
    algorithm: type[Algorithm] | str | None = None,
    callback: Callback | None = None,
    **flags: Any,
) -> NetworkAgent:
    """Train an agent, and return it. Every flag of `red7 train` is a keyword: `steps=300_000`.

    `callback` gets each point of the learning curve as a dictionary, and stops the run by
    returning False. A run that is stopped, by that or by a signal, is saved first.
    """
    known = [field.name for field in fields(Options)]
    for name in flags.keys() - known:
        hint = "".join(f": did you mean {near}?" for near in get_close_matches(name, known, 1))
        raise Red7Error(f"train has no option {name!r}{hint}")
    if callback is not None and not callable(callback):
        raise Red7Error(f"callback must be a function of one point, not {quote(callback)}")
    if isinstance(flags.get("init"), os.PathLike):
        flags["init"] = os.path.join(os.curdir, flags["init"])  # noqa: PTH118 (never a built-in)
    named = {"model": model, "algorithm": algorithm}
    given = {name for name, value in (flags | named).items() if value is not None}
    stop = Stop()
    with open_run(Options(**flags), given, model, algorithm or DEFAULT_ALGORITHM, stop) as run:
        run.loop.run(lambda *_: None, callback)
    if stop.signal:
        raise_signal(stop.signal)  # the program's own handler has not seen it yet
    return NetworkAgent(copy.deepcopy(run.loop.trainer.algorithm.policy).cpu())


@contextmanager
def open_run(
    options: Options,
    given: Container[str],
    model: Model | None,
    algorithm: type[Algorithm] | str,
    stop: Stop,
) -> Iterator[Run]:
    """Make a run ready. Whatever is refused leaves the disk as it was."""
    make_algorithm = algorithm_class(algorithm)
    options.model, options.algorithm = model_name(model), _algorithm_name(algorithm, make_algorithm)
    for name, value in make_algorithm.defaults.items():
        if name not in options.to_json():
            raise Red7Error(f"an algorithm's defaults are for the recipe's flags, not {name!r}")
        if name not in given:
            setattr(options, name, value)
    options.check()
    with single_threaded(), join_world(options.device) as world, ExitStack() as cleanup:
        request = Request(options, given, world.launchers(), world.size)
        folder: RunFolder | None = None

        def plan_on_leader() -> Plan:
            nonlocal folder
            folder, plan = make_plan(request)
            if folder:
                cleanup.callback(folder.release)
            return plan

        def prepare_on_leader() -> None:
            nonlocal folder
            if folder is None:
                folder = claim(request)
                plan.path = folder.path
                cleanup.callback(folder.release)
            folder.prepare(plan.config, request.launchers, trainer.progress.steps)

        plan = world.on_leader(plan_on_leader)
        recipe, threads = plan.config.recipe, plan.config.threads
        if "algorithm" not in given:
            make_algorithm = algorithm_class(recipe.algorithm)  # the plan refuses an import path
        network = first_model(recipe, plan.start, model)
        resumed = plan.start if plan.resumes else None
        trainer = Trainer(make_algorithm, network, recipe, world, threads, resumed)
        cleanup.callback(trainer.workers.close)
        compile_everything()  # so that it does not count against --minutes
        with deferring_signals(stop):
            world.on_leader(prepare_on_leader)
            recorder = Recorder(trainer, folder) if folder else None
            yield Run(plan, Loop(trainer, recorder, plan.config, options.checkpoint_seconds, stop))


def first_model(recipe: Recipe, start: Checkpoint | None, model: Model | None) -> nn.Module:
    if start:
        return model_in(start, [] if model is None else [model])
    make = built_in_model(recipe.model, recipe.widths) or model
    assert make is not None  # the plan refuses a run whose own model is not given
    return new_model(make, recipe.seed)


def algorithm_class(algorithm: object) -> type[Algorithm]:
    found = algorithm
    if isinstance(algorithm, str):
        found = imported(algorithm) if ":" in algorithm else ALGORITHMS.get(plain(algorithm))
    if not (isinstance(found, type) and issubclass(found, Algorithm)):
        raise Red7Error(
            f"unknown algorithm {quote(algorithm)}: choose {' or '.join(ALGORITHMS)}, or name a "
            "subclass of red7_agents.Algorithm as package.module:Class"
        )
    if found.__abstractmethods__:
        raise Red7Error(f"the algorithm {name_of(found)} needs an update(self, workers) method")
    return found


def _algorithm_name(algorithm: object, found: type[Algorithm]) -> str:
    built_in = (name for name, kind in ALGORITHMS.items() if kind is found)
    return next(built_in, algorithm if isinstance(algorithm, str) else name_of(found))
