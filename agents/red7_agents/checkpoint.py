"""Checkpoints: safetensors files with JSON metadata. Nothing in them is ever executed."""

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

from red7_agents.files import write_atomically
from red7_agents.network import NETWORK_VERSION, MoveNetwork
from red7_env import Red7Error
from red7_env.engine.encoding import OBSERVATION_VERSION

VERSIONS = {"format": 1, "observation": OBSERVATION_VERSION, "network": NETWORK_VERSION}
MAX_BYTES = 1 << 30

Tensors = dict[str, Tensor]


class DamagedCheckpointError(Red7Error):
    """A file that is cut short, altered, or not a checkpoint at all."""


@dataclass
class Checkpoint:
    network: MoveNetwork
    about: dict[str, Any] = field(default_factory=dict)
    """JSON-able facts, such as the steps trained."""
    extras: Tensors = field(default_factory=dict)
    """What a trainer needs to carry on."""


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def unprefixed(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}."
    return {name[len(start) :]: tensors[name] for name in tensors if name.startswith(start)}


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    tensors = prefixed("network", checkpoint.network.state_dict())
    tensors |= prefixed("extras", checkpoint.extras)
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    header = json.dumps(
        {"versions": VERSIONS, "widths": checkpoint.network.widths, "about": checkpoint.about}
    )
    metadata = {"red7": header, "sha256": _checksum(header, tensors)}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path) -> Checkpoint:
    """The checkpoint in this file, on the CPU."""
    header, tensors = _read(path)
    try:
        # On the meta device, so that false widths cannot claim memory.
        with torch.device("meta"):
            network = MoveNetwork(header["widths"])
        network.load_state_dict(unprefixed("network", tensors), assign=True)
        checkpoint = Checkpoint(network.float(), header["about"], unprefixed("extras", tensors))
    except (KeyError, IndexError, TypeError, RuntimeError):
        raise DamagedCheckpointError(f"{path} is damaged: its weights do not fit") from None
    if not network.is_finite():
        raise DamagedCheckpointError(f"{path} is damaged: its weights are not finite")
    return checkpoint


def load_first_whole(paths: Sequence[Path]) -> Checkpoint:
    """The first of these checkpoints that is not damaged, with a warning for each that is."""
    for path, fallback in pairwise(paths):
        try:
            return load_checkpoint(path)
        except DamagedCheckpointError as error:
            logging.getLogger("red7").warning("warning: %s; trying %s", error, fallback.name)
    return load_checkpoint(paths[-1])


def _read(path: Path) -> tuple[dict[str, Any], Tensors]:
    if path.stat().st_size > MAX_BYTES:
        raise Red7Error(f"{path} is not a Red7 checkpoint: it is larger than 1 GiB")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            header = _checked_header(path, metadata)
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise DamagedCheckpointError(
            f"{path} is truncated, or is not a safetensors checkpoint ({error})"
        ) from None
    if metadata.get("sha256") != _checksum(metadata["red7"], tensors):
        raise DamagedCheckpointError(f"{path} is damaged: its checksum does not match")
    return header, tensors


def _checked_header(path: Path, metadata: dict[str, str]) -> dict[str, Any]:
    try:
        header: dict[str, Any] = json.loads(metadata["red7"])
        versions = {name: header["versions"][name] for name in VERSIONS}
    except (KeyError, TypeError, ValueError):
        raise DamagedCheckpointError(
            f"{path} is a safetensors file, but not a Red7 checkpoint"
        ) from None
    for name, version in versions.items():
        if version != VERSIONS[name]:
            raise Red7Error(
                f"{path} has {name} version {version}, but this release reads "
                f"version {VERSIONS[name]}: upgrade red7-env"
            )
    return header


def _checksum(header: str, tensors: Tensors) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
