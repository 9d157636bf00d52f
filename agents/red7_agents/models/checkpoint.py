"""Checkpoints: safetensors files with JSON metadata. Nothing in them is ever executed.

- Metadata `red7`: JSON with `versions`, `model` (its `name`) and `about` (such as the steps).
- Metadata `sha256`: a checksum of that JSON and of every tensor.
- Tensors `network.*`: the model's weights, stored for the CPU.
- Tensors `extra_state.*`: whatever else its `state_dict` has, as `packing.py` packs it.
- Tensors `extras.*`: what resuming needs, as `runner/trainer.py` lays it out.
"""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from red7_agents.models.beliefs.inference import BELIEF_VERSION
from red7_agents.models.features.names import FEATURE_VERSION
from red7_agents.models.lookahead.features import LOOKAHEAD_VERSION
from red7_agents.models.packing import UnpackableError, packed, unpacked
from red7_agents.models.threads import single_threaded
from red7_env import Red7Error
from red7_env.engine import INFORMATION_STATE_VERSION, OBSERVATION_VERSION
from red7_env.errors import quote
from red7_env.files import trying_to, write_atomically

VERSIONS = {
    "format": 3,
    "observation": OBSERVATION_VERSION,
    "information_state": INFORMATION_STATE_VERSION,
    "features": FEATURE_VERSION,
    "readings": BELIEF_VERSION,
    "lookahead": LOOKAHEAD_VERSION,
}
MAX_BYTES = 8 << 30
MOVE_NETWORK = "red7_agents:MoveNetwork"

# A safetensors file opens with the length of a JSON header, which the format limits.
_LENGTH_BYTES = 8
_MAX_HEADER_BYTES = 100_000_000

Tensors = dict[str, Tensor]


class DamagedCheckpointError(Red7Error):
    """A file that is cut short, altered, or not a checkpoint at all."""


@dataclass
class Checkpoint:
    model: dict[str, Any]
    """Its `name`, and for a built-in network its `widths`."""
    weights: Tensors
    about: dict[str, Any] = field(default_factory=dict)
    """JSON-able facts, such as the steps trained."""
    extras: Tensors = field(default_factory=dict)
    """What a trainer needs to carry on."""
    source: str = "the checkpoint"
    format: int = VERSIONS["format"]
    """That of the file which it came from. `extras` are laid out as that version had them."""


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def unprefixed(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}."
    return {name[len(start) :]: tensors[name] for name in tensors if name.startswith(start)}


def save_checkpoint(path: Path, checkpoint: Checkpoint, *, replace: bool = True) -> None:
    weights = {name: t for name, t in checkpoint.weights.items() if isinstance(t, Tensor)}
    # Copies, since safetensors refuses tied weights.
    tensors = {f"network.{n}": t.detach().cpu().contiguous().clone() for n, t in weights.items()}
    tensors |= prefixed("extras", checkpoint.extras)
    if others := {name: it for name, it in checkpoint.weights.items() if name not in weights}:
        try:
            tensors |= prefixed("extra_state", packed(others))
        except UnpackableError as error:
            raise Red7Error(f"cannot save the model's extra state: {error}") from None
    if sum(tensor.nbytes for tensor in tensors.values()) > MAX_BYTES - _MAX_HEADER_BYTES:
        raise Red7Error(f"cannot write {path}: a checkpoint is at most {MAX_BYTES >> 30} GiB")
    header = json.dumps(
        {"versions": VERSIONS, "model": checkpoint.model, "about": checkpoint.about}
    )
    metadata = {"red7": header, "sha256": _checksum(header, tensors)}
    write_atomically(path, safetensors.torch.save(tensors, metadata), replace=replace)


@single_threaded()
def load_checkpoint(path: Path) -> Checkpoint:
    """The checkpoint in this file, on the CPU."""
    # Not `safe_open`, which takes only UTF-8 paths and calls every unreadable file missing.
    with trying_to("read", path), path.open("rb") as file:
        if path.stat().st_size > MAX_BYTES:
            raise Red7Error(f"{path} is not a checkpoint: it is larger than {MAX_BYTES >> 30} GiB")
        length = file.read(_LENGTH_BYTES)
        index = file.read(min(int.from_bytes(length, "little"), _MAX_HEADER_BYTES))
        metadata = _metadata(path, index)
        header = _checked_header(path, metadata)
        content = length + index + file.read()
    try:
        tensors = safetensors.torch.load(content)
    except (safetensors.SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise _not_safetensors(path, error) from None
    if metadata.get("sha256") != _checksum(metadata["red7"], tensors):
        raise DamagedCheckpointError(f"{path} is damaged: its checksum does not match")
    weights, extras = unprefixed("network", tensors), unprefixed("extras", tensors)
    if extra_state := unprefixed("extra_state", tensors):
        weights |= unpacked(extra_state)
    return Checkpoint(
        header["model"], weights, header["about"], extras, str(path), header["format"]
    )


def load_first_whole(paths: Sequence[Path]) -> Checkpoint:
    """The first of these checkpoints that is not damaged, with a warning for each that is."""
    for path, fallback in pairwise(paths):
        try:
            return load_checkpoint(path)
        except DamagedCheckpointError as error:
            logging.getLogger("red7").warning("warning: %s; trying %s", error, fallback.name)
    return load_checkpoint(paths[-1])


def _not_safetensors(path: Path, reason: object) -> DamagedCheckpointError:
    return DamagedCheckpointError(
        f"{path} is truncated, or is not a safetensors checkpoint ({reason})"
    )


def _metadata(path: Path, index: bytes) -> dict[str, str]:
    try:
        return dict(json.loads(index).get("__metadata__") or {})
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise _not_safetensors(path, "it has no header") from None


def _checked_header(path: Path, metadata: dict[str, str]) -> dict[str, Any]:
    """The header as the present format has it, and under `format` the file's own version."""
    try:
        header: dict[str, Any] = json.loads(metadata["red7"])
        header["format"] = header["versions"]["format"]
        if header["format"] == 1:
            _upgrade_format_1(header)
        if header["versions"]["format"] == 2:  # only `extras` differ
            header["versions"]["format"] = 3
        # A file that does not name these versions holds a model that takes no such features.
        header["versions"].setdefault("readings", BELIEF_VERSION)
        header["versions"].setdefault("lookahead", LOOKAHEAD_VERSION)
        for name, known in VERSIONS.items():
            if (version := header["versions"][name]) != known:
                raise Red7Error(
                    f"{path} has {name} version {quote(version)}, but this release reads "
                    f"version {known}: upgrade red7-env"
                )
        if not isinstance(header["model"]["name"], str) or not isinstance(header["about"], dict):
            raise TypeError
    except Red7Error:
        raise
    except (KeyError, TypeError, ValueError, RecursionError):
        raise DamagedCheckpointError(
            f"{path} is a safetensors file, but not a Red7 checkpoint"
        ) from None
    return header


def _upgrade_format_1(header: dict[str, Any]) -> None:
    """It held only the built-in network, whose version stood for that of the features."""
    old = header["versions"]
    header["versions"] = {"format": 2, "information_state": 0, "features": old["network"]}
    header["versions"]["observation"] = old["observation"]
    header["model"] = {"name": MOVE_NETWORK, "widths": header["widths"]}


def _checksum(header: str, tensors: Tensors) -> str:
    digest = hashlib.sha256(header.encode(errors="replace"))
    for name in sorted(tensors):
        digest.update(name.encode())
        if tensors[name].numel():
            digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
