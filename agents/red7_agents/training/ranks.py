"""The processes of a job: one, or the ranks that torchrun started."""

import os
import re
import secrets
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from red7_agents import interrupts
from red7_env import Red7Error
from red7_env.errors import quote
from red7_env.notation.cards import plain

Value = TypeVar("Value")

# A dead rank is noticed at once. This is for a frozen one, and must outlast an evaluation.
_TIMEOUT = timedelta(minutes=10)
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Ranks:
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

    def mean_unless_stopping(self, values: Tensor) -> Tensor:
        """`mean`, but if any rank has been told to stop, all give up together."""
        mean = self.mean(torch.cat([values, values.new_tensor([interrupts.stopping.is_set()])]))
        _give_up_if(bool(mean[-1]))
        return mean[:-1]

    def total(self, count: int) -> int:
        if self.size == 1:
            return count
        return round(self.size * float(self.mean(self._tensor([count], torch.float64))))

    def on_any_rank(self, *conditions: bool) -> list[bool]:
        """Clocks and signals differ between ranks, so they agree before they act."""
        return list((self.mean(self._tensor(conditions, torch.float32)) > 0).tolist())

    def together(self, task: Callable[[], Value]) -> Value:
        """Run `task` on every rank. If any gives it up, all do."""
        if self.size == 1:
            return task()
        results = []
        with suppress(KeyboardInterrupt):
            results.append(task())
        _give_up_if(*self.on_any_rank(not results))
        return results[0]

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
                outcome[1] = Red7Error(str(error))
            except KeyboardInterrupt as error:
                outcome[1] = error
        with _contact():
            dist.broadcast_object_list(outcome)
        _give_up_if(isinstance(outcome[1], KeyboardInterrupt))
        if outcome[1] is not None:
            raise outcome[1]
        result: Value = outcome[0]
        return result

    def launchers(self) -> set[str]:
        """The torchrun processes of this job, which outlive its restarts. None outside torchrun."""
        if not under_torchrun():
            return set()
        # Containers repeat host names and process ids, but each torchrun has a random log folder.
        logs = Path(os.environ.get("TORCHELASTIC_ERROR_FILE", "")).parts[:-3][-1:]
        return set(self.gather(":".join([socket.gethostname(), str(os.getppid()), *logs])))

    def _tensor(self, values: Any, dtype: torch.dtype) -> Tensor:
        return torch.tensor(values, dtype=dtype, device=self.device)


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def _give_up_if(another_did: bool) -> None:
    if another_did:
        interrupts.stopping.set()
        interrupts.check()


@contextmanager
def _contact() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise Red7Error(f"lost contact with another rank: {_first_line(error)}") from None


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def choose_device(given: object) -> torch.device:
    if not re.fullmatch("cpu|mps|cuda(:[0-9]{1,3})?", plain(str(given))):
        raise Red7Error(f"--device is one of cpu, cuda, cuda:N and mps, not {quote(given)}")
    name, _, number = plain(str(given)).partition(":")
    if name != "cpu" and not (torch.cuda if name == "cuda" else torch.backends.mps).is_available():
        raise Red7Error(f"--device {name}: this machine or this build of torch has no such device")
    if name != "cuda":
        return torch.device(name)
    index = int(number or os.environ.get("LOCAL_RANK", "0"))
    if index >= torch.cuda.device_count():
        raise Red7Error(f"there is no GPU {index}: start fewer ranks, or share --device cuda:0")
    try:
        torch.cuda.set_device(index)
        torch.ones(1, device=name).add(1).cpu()
    except RuntimeError as error:
        reason = _first_line(error)
        raise Red7Error(
            f"--device cuda: this build of torch cannot use the card: {reason}"
        ) from None
    return torch.device(name, index)


@contextmanager
def join_ranks(device_name: object) -> Iterator[Ranks]:
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Ranks(device)
        return
    if device.type == "mps":
        raise Red7Error("--device mps cannot be shared between ranks: use cpu or cuda")
    if not dist.is_available():
        raise Red7Error("this build of torch has no torch.distributed, so it runs one process only")
    from torch.distributed.distributed_c10d import PrefixStore
    from torch.distributed.rendezvous import rendezvous

    joined_before = dist.is_initialized()
    if not joined_before:
        # These calls wait where Python sees no signal, and nothing is at stake yet.
        with _contact(), interrupts.handling_signals(signal.SIG_DFL):
            store, rank, size = next(rendezvous("env://", timeout=_TIMEOUT))
            store = PrefixStore(agree_on_attempt(store, rank, size), store)
            # Also for GPUs, since NCCL refuses ranks that share one.
            dist.init_process_group("gloo", None, _TIMEOUT, size, rank, store)
    try:
        yield Ranks(device, dist.get_rank(), dist.get_world_size())
    finally:
        if not joined_before:
            dist.destroy_process_group()


def agree_on_attempt(store: Any, rank: int, size: int) -> str:
    """A name that the living ranks share, and no earlier ones did.

    torchrun's store outlives a restart, and still holds the dead ranks' addresses. Its count of
    restarts is no help, as each node keeps its own. So each rank calls with a new random word,
    and the leader answers every word that it finds, until all have heard.
    """
    word = secrets.token_hex(8)
    if rank:
        store.set(f"red7/call/{rank}", word)
        attempt: str = store.get(f"red7/answer/{word}").decode()
        store.set(f"{attempt}/heard/{rank}", "yes")
        return attempt
    deadline = time.monotonic() + _TIMEOUT.total_seconds()
    while not store.check([f"{word}/heard/{other}" for other in range(1, size)]):
        if time.monotonic() > deadline:
            raise Red7Error("lost contact with another rank: it never joined")
        for call in (f"red7/call/{other}" for other in range(1, size)):
            if store.check([call]):
                store.set(f"red7/answer/{store.get(call).decode()}", word)
        time.sleep(_POLL_SECONDS)
    return word
