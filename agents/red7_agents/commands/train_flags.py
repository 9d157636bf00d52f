"""The flags of `red7 train`: the run's, and those of whichever algorithm is chosen."""

import argparse
import dataclasses
from typing import Annotated, Any

import tyro
from tyro.conf import OmitArgPrefixes, Suppress, arg

from red7_agents.algorithms.settings import defaults_of, flag
from red7_agents.runner.config import RunConfig
from red7_agents.runner.options import built_in_configs, config_class, given_settings
from red7_agents.runner.plan import algorithm_of
from red7_env.aliases import SETTINGS


def parse(words: list[str]) -> dict[str, Any]:
    """The settings that were typed."""
    words = [*map(_with_present_name, words)]
    early = argparse.ArgumentParser("red7 train", add_help=False, allow_abbrev=False)
    for name in ("--algorithm", "--config"):
        early.add_argument(name)
    own = config_class(algorithm_of(given_settings(vars(early.parse_known_args(words)[0]))))

    shared = defaults_of(own).keys() & defaults_of(RunConfig).keys()
    hidden = [(name, Annotated[Any, Suppress], None) for name in shared]
    run = dataclasses.make_dataclass("Run", hidden, bases=(RunConfig,), kw_only=True)
    groups = {"run": run, "algorithm": own, "other_algorithms": _flags_of_others(own)}
    flags = dataclasses.make_dataclass("Flags", groups.items())
    parsed: Any = tyro.cli(
        flags,
        prog="red7 train",
        description=RunConfig.__doc__,
        args=words,
        config=(OmitArgPrefixes,),
    )
    typed = {word.partition("=")[0].replace("_", "-") for word in words}
    return {
        name: getattr(getattr(parsed, group), name)
        for group, kind in groups.items()
        for name in defaults_of(kind)
        if typed & {flag(name), flag(f"no_{name}")}
    }


def _flags_of_others(own: type) -> type:
    """They are taken too: a resumed run may have another algorithm, and else they get a warning."""
    others = {
        field.name: (Annotated[field.type, arg(help=f"A setting of {name}.")], field.default)
        for name, kind in built_in_configs().items()
        for field in dataclasses.fields(kind)
        if field.name not in defaults_of(own)
    }
    return dataclasses.make_dataclass("Others", [(n, *spec) for n, spec in others.items()])


def _with_present_name(word: str) -> str:
    name, equals, value = word.partition("=")
    present = SETTINGS.get(name[2:].replace("-", "_")) if name.startswith("--") else None
    return flag(present) + equals + value if present else word
