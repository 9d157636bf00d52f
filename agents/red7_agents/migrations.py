"""Turns whatever an earlier release stored into today's formats. No other code knows an old one."""

from pathlib import Path
from typing import Any

from red7_env import Red7Error
from red7_env.errors import quote

CHECKPOINT_FORMAT = RUN_FORMAT = 4

_AS_IT_WAS: dict[str, Any] = {
    "start_weight": 0,
    "eval_temperature": 0.0,
    "weight_decay": 0.01,
    "shortlist": 0,
}
_OLD_MODELS = {"ReadingNetwork": "BeliefNetwork"}
_TIMINGS = {"playouts": "rollouts", "seconds_playouts": "seconds_rollouts"}


def run_settings(values: dict[str, Any], version: object) -> dict[str, Any]:
    """Those of a config.json or a checkpoint. One that is missing has its default."""
    if version not in range(1, RUN_FORMAT + 1):
        raise Red7Error(
            f"it has version {quote(version)}, and this release reads 1 to {RUN_FORMAT}"
        )
    if version == RUN_FORMAT:
        return values
    # Class attributes served as settings, and may by now be fields of the algorithm's `Config`.
    attributes = values.pop("class_attributes", None)
    values = _AS_IT_WAS | (attributes if isinstance(attributes, dict) else {}) | values
    if version != 3:
        values.setdefault("eval_opponents", ["greedy", "random"])
    if "judged_moves" in values:
        values["evaluated_actions"] = values.pop("judged_moves")
    if isinstance(model := values.pop("model", None), str):
        values["model"] = _model_name(model)
    return values


def run_folder(tensorboard: Path) -> None:
    """TensorBoard reads event files in the order of their names, and new ones start with a time."""
    for file in tensorboard.glob("events.out.tfevents.red7*"):
        file.rename(file.with_name(file.name.replace(".red7", ".0.red7")))


def checkpoint(header: dict[str, Any], extras: dict[str, Any]) -> None:
    """Change both in place. A file from a later release stays as it is."""
    versions, about = header["versions"], header["about"]
    if (version := versions["format"]) not in (1, 2, 3):
        return
    if version == 1:  # it held only the built-in network, whose version stood for the features'
        versions |= {"information_state": 0, "features": versions["network"]}
        header["model"] = {"name": "red7_agents:MoveNetwork", "widths": header["widths"]}
    # A file that does not name these versions holds a model that takes no such features.
    versions |= {"format": CHECKPOINT_FORMAT, "beliefs": versions.get("readings", 1)}
    versions.setdefault("lookahead", 1)
    header["model"]["name"] = _model_name(header["model"]["name"])
    if settings := about.pop("recipe", about.get("config")):
        about["config"] = {"model": header["model"]["name"]} | run_settings(settings, version)
    if progress := about.get("progress"):
        for timings in (progress["seconds"], *progress["metrics"]):
            renamed = {_TIMINGS.get(name, name): value for name, value in timings.items()}
            timings.clear()
            timings.update(renamed)
    if extras and version < 3:
        _upgrade_extras(version, about, extras)


def _model_name(name: str) -> str:
    module, _, kind = name.partition(":")
    is_ours = module in ("red7_agents", "red7_agents.models.network")
    return f"red7_agents:{_OLD_MODELS.get(kind, kind)}" if is_ours else name


def _upgrade_extras(version: int, about: dict[str, Any], extras: dict[str, Any]) -> None:
    from red7_agents.packing import Packer, deflated, inflated  # only checkpoints need torch

    if version == 2:
        attributes = _unpacked(about.pop("state"), extras)
    else:
        attributes = {"model": {}, "optimiser": {"muon": {}, "adam": {}}}
        for key, tensor in extras.items():
            match key.split(".", 1):
                case ["weights", name]:
                    attributes["model"][name] = tensor
                case ["muon" | "adam" as optimiser, name]:
                    index, moment = name.split(".")
                    attributes["optimiser"][optimiser].setdefault(int(index), {})[moment] = tensor
                case ["games", _]:  # positions, without the moves before them
                    extras[key] = deflated([{"start": it, "moves": []} for it in inflated(tensor)])
    # Neither format marks a `state_dict`, so each value is loaded into whatever has its name.
    packer = Packer()
    tree = {name: ["state", packer.pack(value)] for name, value in attributes.items()}
    extras |= {f"state.{name}": tensor for name, tensor in packer.finish(tree).items()}


def _unpacked(tree: Any, tensors: dict[str, Any]) -> Any:
    match tree:
        case {"tensor": path}:
            return tensors[path]
        case {"array": path}:
            return tensors[path].numpy()
        case {"scalar": path}:
            return tensors[path].numpy()[()]
        case {"dict": pairs}:
            return {_unpacked(key, tensors): _unpacked(value, tensors) for key, value in pairs}
        case {"list": items}:
            return [_unpacked(item, tensors) for item in items]
        case {"tuple": items}:
            return tuple(_unpacked(item, tensors) for item in items)
    return tree
