"""The processes of a job: one, or the ranks that torchrun started."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor
from torch.distributed.distributed_c10d import PrefixStore
from torch.distributed.rendezvous import rendezvous

from red7_env import Red7Error

Value = TypeVar("Value")
DeviceName = Literal["auto", "cpu", "cuda", "mps"]

# A dead rank is noticed at once. This is for a frozen one, and must outlast an evaluation.
_TIMEOUT = timedelta(minutes=10)


@dataclass(frozen=True)
class World:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def mean(self, values: Tensor) -> Tensor:
        """The mean over ranks, the same to the last bit on each."""
        with _contact():
            if self.size == 2:
                # The same bytes as `all_reduce`, in one exchange instead of two.
                both = [torch.empty_like(values), torch.empty_like(values)]
                dist.all_gather(both, values)
                values = both[0] + both[1]
            elif self.size > 2:
                dist.all_reduce(values)
        return values / self.size

    def gather(self, value: Value) -> list[Value]:
        values = [value] * self.size
        if self.size > 1:
            with _contact():
                dist.all_gather_object(values, value)
        return values

    def on_leader(self, task: Callable[[], Value]) -> Value:
        """Run `task` on rank 0 alone. Every rank gets its result, or raises its error."""
        if self.size == 1:
            return task()
        outcome: list[Any] = [None, None]
        if self.leads:
            try:
                outcome[0] = task()
            except (Red7Error, OSError) as error:
                outcome[1] = str(error)
        with _contact():
            dist.broadcast_object_list(outcome)
        if outcome[1] is not None:
            raise Red7Error(outcome[1])
        result: Value = outcome[0]
        return result


@contextmanager
def _contact() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise Red7Error(f"lost contact with another rank: {str(error).splitlines()[0]}") from None


def choose_device(name: DeviceName) -> torch.device:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        name = "cuda" if available["cuda"] else "cpu"
    if not available.get(name, True):
        raise Red7Error(f"--device {name}: this machine or this build of torch has no such device")
    if name != "cuda":
        return torch.device(name)
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise Red7Error(f"local rank {index} has no GPU: start fewer ranks, or use --device cpu")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


@contextmanager
def join_world(device_name: DeviceName) -> Iterator[World]:
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield World(device)
        return
    if device.type == "mps":
        raise Red7Error("--device mps cannot be shared between ranks: use cpu or cuda")
    with _contact():
        store, rank, size = next(rendezvous("env://", timeout=_TIMEOUT))
        # torchrun's store outlives a restart, and still holds the dead ranks' addresses.
        attempt = PrefixStore(os.environ.get("TORCHELASTIC_RESTART_COUNT", "0"), store)
        backend = "nccl" if device.type == "cuda" else "gloo"
        dist.init_process_group(
            backend, store=attempt, rank=rank, world_size=size, timeout=_TIMEOUT
        )
    try:
        yield World(device, rank, size)
    finally:
        dist.destroy_process_group()


def launch_id() -> str | None:
    """What the restarts of one torchrun job have in common. None outside torchrun."""
    job = os.environ.get("TORCHELASTIC_RUN_ID")
    return f"{socket.gethostname()}:{os.getppid()}" if job == "none" else job
