"""Checkpoints: safetensors files with JSON metadata. Nothing in them is ever executed.

- Metadata `red7`: JSON with `versions`, `model` (its `name`) and `about` (such as the steps).
- Metadata `sha256`: a checksum of that JSON and of every tensor.
- Tensors `network.*`: the model's weights, stored for the CPU. A built-in network has the empty
  tensor `uses_silu` among them, or else uses ReLU.
- Tensors `extra_state.*`: whatever else its `state_dict` has, as `packing.py` packs it.
- Tensors `extras.*`: what resuming needs, as `training/trainer.py` lays it out.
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

from red7_agents import migrations
from red7_agents.features.belief_inference import BELIEF_VERSION
from red7_agents.features.lookahead_features import LOOKAHEAD_VERSION
from red7_agents.features.names import FEATURE_VERSION
from red7_agents.models.threads import single_threaded
from red7_agents.packing import DAMAGE, UnpackableError, packed, unpacked
from red7_env import Red7Error
from red7_env.engine import INFORMATION_STATE_VERSION, OBSERVATION_VERSION
from red7_env.errors import quote
from red7_env.files import trying_to, write_atomically

VERSIONS = {
    "format": migrations.CHECKPOINT_FORMAT,
    "observation": OBSERVATION_VERSION,
    "information_state": INFORMATION_STATE_VERSION,
    "features": FEATURE_VERSION,
    "beliefs": BELIEF_VERSION,
    "lookahead": LOOKAHEAD_VERSION,
}
MAX_BYTES = 8 << 30

_MAX_HEADER_BYTES = 100_000_000  # the format's own limit

Tensors = dict[str, Tensor]


class DamagedCheckpointError(Red7Error):
    """A file that is cut short, altered, or not a checkpoint at all."""


@dataclass
class Checkpoint:
    model: dict[str, Any]
    """Its `name`; and the `widths` of a built-in network, or the `classes` of another's modules."""
    weights: Tensors
    about: dict[str, Any] = field(default_factory=dict)
    """JSON-able facts, such as the steps trained."""
    extras: Tensors = field(default_factory=dict)
    """What a trainer needs to carry on."""
    source: str = "the checkpoint"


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
    # `safe_open` calls every unreadable file missing, and maps only those with UTF-8 names.
    with trying_to("read", path), path.open("rb") as stream:
        if stream.read(4) == b"PK\x03\x04":
            raise Red7Error(
                f"{path} is no checkpoint but a zip file, as Stable-Baselines3 and torch.save "
                "write: load it yourself, and wrap it in red7_agents.PolicyAgent"
            )
        if path.stat().st_size > MAX_BYTES:
            raise Red7Error(f"{path} is not a checkpoint: it is larger than {MAX_BYTES >> 30} GiB")
        try:
            with safetensors.safe_open(path, "pt", backend="pread") as file:
                metadata = file.metadata() or {}
                tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
        except (safetensors.SafetensorError, KeyError, ValueError, RuntimeError) as error:
            message = f"{path} is truncated, or is not a safetensors checkpoint ({error})"
            raise DamagedCheckpointError(message) from None
    if "red7" in metadata and metadata.get("sha256") != _checksum(metadata["red7"], tensors):
        raise DamagedCheckpointError(f"{path} is damaged: its checksum does not match")
    weights, extras = unprefixed("network", tensors), unprefixed("extras", tensors)
    try:
        migrations.checkpoint(header := json.loads(metadata["red7"]), extras)
        versions = dict(header["versions"])
        if not isinstance(header["model"]["name"], str) or not isinstance(header["about"], dict):
            raise TypeError
        "".join(header["model"].get("classes", ()))  # each must be text
        if extra_state := unprefixed("extra_state", tensors):
            weights |= unpacked(extra_state)
    except DAMAGE:
        message = f"{path} is a safetensors file, but not a Red7 checkpoint"
        raise DamagedCheckpointError(message) from None
    for name in (name for name in VERSIONS if versions.get(name) != VERSIONS[name]):
        raise Red7Error(
            f"{path} has {name} version {quote(versions.get(name))}, but this release reads "
            f"version {VERSIONS[name]}: upgrade red7-env"
        )
    return Checkpoint(header["model"], weights, header["about"], extras, str(path))


def load_first_whole(paths: Sequence[Path]) -> Checkpoint:
    """The first of these checkpoints that is not damaged, with a warning for each that is."""
    for path, fallback in pairwise(paths):
        try:
            return load_checkpoint(path)
        except DamagedCheckpointError as error:
            logging.getLogger("red7").warning("warning: %s; trying %s", error, fallback.name)
    return load_checkpoint(paths[-1])


def digest_of(weights: Tensors) -> str:
    """A short name for these very weights."""
    return _checksum("", {n: t.cpu() for n, t in weights.items() if isinstance(t, Tensor)})[:8]


def _checksum(header: str, tensors: Tensors) -> str:
    digest = hashlib.sha256(header.encode(errors="replace"))
    for name in sorted(tensors):
        digest.update(name.encode())
        if tensors[name].numel():
            digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
