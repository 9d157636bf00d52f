"""Run folders and checkpoints of formats 1 and 2, as the present format has them."""

from typing import Any

from red7_agents.models.checkpoint import Checkpoint, Tensors, unprefixed
from red7_env import Red7Error
from red7_env.aliases import SETTINGS


def upgraded_settings(values: dict[str, Any]) -> dict[str, Any]:
    """A setting that a run lacks takes its default, which is what that run did."""
    renamed = {SETTINGS.get(name, name): value for name, value in values.items()}
    return {"eval_opponents": ["greedy", "random"], **renamed}


def settings_in(checkpoint: Checkpoint) -> dict[str, Any]:
    values = checkpoint.about.get("config" if checkpoint.format > 2 else "recipe")
    if not isinstance(values, dict):
        raise Red7Error("it has no settings")
    return values if checkpoint.format > 2 else upgraded_settings(values)


def old_state(checkpoint: Checkpoint) -> Any:
    """The algorithm's attributes, with a `state_dict` in place of whatever has one."""
    if checkpoint.format == 2:
        return _unpacked(checkpoint.about["state"], checkpoint.extras)
    # Format 1 held the raw weights, and each optimiser's moments as `optimiser.index.moment`.
    optimisers: dict[str, Any] = {"muon": {}, "adam": {}}
    for name, moments in optimisers.items():
        for key, tensor in unprefixed(name, checkpoint.extras).items():
            index, moment = key.split(".")
            moments.setdefault(int(index), {})[moment] = tensor.clone()
    return {"model": unprefixed("weights", checkpoint.extras), "optimiser": optimisers}


def upgraded_logs(checkpoint: Checkpoint, logs: Any) -> Any:
    """Format 1 kept positions, without the moves before them."""
    return logs if checkpoint.format > 1 else [{"start": start, "moves": []} for start in logs]


def _unpacked(tree: Any, tensors: Tensors) -> Any:
    match tree:
        case {"tensor": path}:
            return tensors[path].clone()
        case {"array": path}:
            return tensors[path].numpy().copy()
        case {"scalar": path}:
            return tensors[path].numpy()[()]
        case {"dict": pairs}:
            return {_unpacked(key, tensors): _unpacked(value, tensors) for key, value in pairs}
        case {"list": items}:
            return [_unpacked(item, tensors) for item in items]
        case {"tuple": items}:
            return tuple(_unpacked(item, tensors) for item in items)
    return tree
