"""Keeping torch's own threads, global random numbers and training mode out of our work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_GLOBAL_CHANCE = threading.RLock()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Small networks gain nothing from torch's threads, which also hang in a forked process."""
    usual = torch.get_num_threads()
    if usual == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed torch's generators for the CPU and this device for a while, one thread at a time."""
    others = [device] if device and device.type != "cpu" else []
    with (
        _GLOBAL_CHANCE,
        torch.random.fork_rng(others, device_type=others[0].type if others else "cuda"),
    ):
        torch.default_generator.manual_seed(seed)
        for other in others:
            getattr(torch, other.type).manual_seed(seed)
        yield


@contextmanager
def evaluating(model: torch.nn.Module) -> Iterator[None]:
    """Without dropout and the like for a while, for a model that its owner is still training."""
    learning = [module for module in model.modules() if module.training] if model.training else []
    if learning:
        model.eval()
    try:
        yield
    finally:
        for module in learning:
            module.training = True
