"""Keeping torch's own threads and global random numbers out of our work."""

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
def seeded(seed: int) -> Iterator[None]:
    """Seed torch's global generator for a while, one thread at a time, and then put it back."""
    with _GLOBAL_CHANCE, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
