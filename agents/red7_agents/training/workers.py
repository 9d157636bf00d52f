"""The threads of one rank, and the averaging of gradients over all threads and ranks."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import cycle
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from red7_agents.algorithms.base import Experience, Loss, Worker
from red7_agents.models.network import loose_tensors
from red7_agents.models.threads import seeded
from red7_agents.training.config import RunConfig
from red7_agents.training.ranks import Ranks
from red7_env import Batch, Red7Error, Rules
from red7_env.engine import derive
from red7_env.errors import checked_seed, quote

Value = TypeVar("Value")

# On Windows a wait without an end would hold Ctrl-C back.
_POLL_SECONDS = 0.1
_LONGEST_HEAD_START = 200  # moves, or a few matches of random play


class NotFiniteError(Red7Error):
    pass


class ThreadWorkers:
    """The `Workers` that algorithms are given.

    Random numbers come from (seed, update, worker), so there is no generator to save.
    """

    def __init__(self, config: RunConfig, ranks: Ranks, updates: int) -> None:
        self._config, threads = config, config.threads or 1
        self._ranks = ranks
        self.updates = updates
        numbers = range(ranks.rank * threads, (ranks.rank + 1) * threads)
        self.members = [Worker(n, self._new_games(n), self._random(n)) for n in numbers]
        # MPS must not be used from two threads at once.
        self._pool = None
        if threads > 1 and ranks.device.type != "mps":
            self._pool = ThreadPoolExecutor(threads, "red7", _prepare_thread, (ranks.device,))
        self._takes_turns = False
        self.begin_update(updates, updates, nn.ModuleList(), [])

    def begin_update(
        self, updates: int, age: int, modules: nn.ModuleList, loose: list[Tensor]
    ) -> None:
        self.updates, self.age = updates, age
        self.random = np.random.default_rng([self._config.seed, updates])
        self._takes_turns |= any(map(Tensor.numel, [*modules.buffers(), *loose_tensors(modules)]))
        self._parameters = [w for w in (*modules.parameters(), *loose) if w.requires_grad]
        self._learners = [m for m in modules if any(w.requires_grad for w in m.parameters())]
        self.collect_seconds, self.rows_learned = 0.0, 0
        self._metrics: list[dict[str, float]] = []
        for worker in self.members:
            worker.random, worker.seconds = self._random(worker.number), {}

    def mean_metrics(self) -> dict[str, float]:
        """Over all ranks. They are summed exactly, so the layout of the workers does not show."""
        every = [metrics for own in self._ranks.gather(self._metrics) for metrics in own]
        names = dict.fromkeys(name for metrics in every for name in metrics)
        return {name: fmean(each[name] for each in every if name in each) for name in names}

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def collect(self, task: Callable[[Worker], Value]) -> list[Value]:
        started = time.perf_counter()
        results = self._ranks.together(lambda: self._map(task, self.members))
        self.collect_seconds += time.perf_counter() - started
        return results

    def minibatches(self, experiences: Sequence[Experience]) -> Iterator[list[Experience]]:
        listed = [experiences] if isinstance(experiences, Mapping) else experiences
        if not (tensors := [self._as_tensors(each) for each in listed]):
            raise Red7Error("minibatches needs at least one experience")
        device = self._ranks.device
        for _ in range(self._config.epochs):
            orders = [
                np.array_split(worker.random.permutation(_rows_in(each)), self._config.minibatches)
                for each, worker in zip(tensors, cycle(self.members))
            ]
            for shares in zip(*orders, strict=True):
                indices = (torch.from_numpy(rows).to(device) for rows in shares)
                yield [
                    {name: column[rows] for name, column in each.items()}
                    for each, rows in zip(tensors, indices, strict=True)
                ]

    def backward(self, loss: Loss, minibatch: Sequence[Experience]) -> None:
        parameters = self._parameters

        def differentiate(share: Experience) -> tuple[Tensor, dict[str, float]]:
            with torch.enable_grad():
                metrics = dict(_checked_losses(loss(share)))
                total = metrics.pop("loss")
                pieces = torch.autograd.grad(total, parameters, materialize_grads=True)
            gradient = torch.cat([piece.to_dense().flatten() for piece in pieces])
            return gradient, {name: float(value.detach()) for name, value in metrics.items()}

        # The share of a worker with few games can be empty, which most losses cannot take.
        shares = [share for share in minibatch if _rows_in(share)]
        self.rows_learned += sum(map(_rows_in, shares))
        with self._learning():
            results = self._map_in_training(differentiate, shares)
        self._metrics += [metrics for _, metrics in results]
        total = torch.zeros(sum(map(Tensor.numel, parameters)), device=self._ranks.device)
        for gradient, _ in results:
            total += gradient
        mean = self._ranks.mean_unless_stopping(total / len(minibatch))
        if not mean.isfinite().all():
            raise NotFiniteError("the loss is not finite")
        pieces = mean.split([weights.numel() for weights in parameters])
        for weights, piece in zip(parameters, pieces, strict=True):
            # A plain tensor that this loss does not use may have a gradient from its owner's own.
            if isinstance(weights, nn.Parameter) or piece.any():
                weights.grad = piece.view_as(weights).to(weights.dtype)

    def _map_in_training(self, task: Callable[[Any], Value], shares: list[Any]) -> list[Value]:
        """Dropout and batch norm share state between threads, so with them workers take turns."""
        seed = derive(self.seed_of(self.members[0].number), len(self._metrics))
        # An accelerator's generator cannot be watched without waiting for it.
        if not self._takes_turns and self._ranks.device.type == "cpu":
            with seeded(seed, self._ranks.device):
                before = torch.get_rng_state()
                results = self._map(task, shares)
                self._takes_turns = not torch.equal(before, torch.get_rng_state())
            if not self._takes_turns:
                return results
        with seeded(seed, self._ranks.device):
            return list(map(task, shares))

    @contextmanager
    def _learning(self) -> Iterator[None]:
        for module in self._learners:
            module.train()
        try:
            yield
        finally:
            for module in self._learners:
                module.eval()

    def _map(self, task: Callable[[Any], Value], items: Sequence[Any]) -> list[Value]:
        if self._pool is None:
            return list(map(task, items))
        futures = [self._pool.submit(task, item) for item in items]
        while wait(futures, _POLL_SECONDS).not_done:
            pass
        return [future.result() for future in futures]

    def _as_tensors(self, experience: Experience) -> Experience:
        if not isinstance(experience, Mapping) or len({*map(len, experience.values())}) != 1:
            raise Red7Error("an experience is a dictionary of arrays with equally many rows")
        return {name: _on(self._ranks.device, column) for name, column in experience.items()}

    def _new_games(self, number: int) -> Batch:
        rule_sets, seed = self._config.rule_sets(), self.seed_of(number)
        sizes = map(len, np.array_split(np.arange(self._config.games or 1), len(rule_sets)))
        parts = enumerate(zip(rule_sets, sizes, strict=True))
        return Batch.concatenate(
            [_staggered(rules, size, derive(seed, n)) for n, (rules, size) in parts]
        )

    def seed_of(self, number: int) -> int:
        """That of one worker in this update."""
        return derive(derive(checked_seed(self._config.seed), self.updates), number)

    def _random(self, number: int) -> np.random.Generator:
        return np.random.default_rng(self.seed_of(number))


def _prepare_thread(device: torch.device) -> None:
    """Both of these hold only for the thread that sets them."""
    torch.set_num_threads(1)
    if device.type == "cuda":
        torch.cuda.set_device(device)


def _staggered(rules: Rules, size: int, seed: int) -> Batch:
    """New games. Matches begin at all stages, reached by random play.

    Matches that began together would stay in step. A network would then see one round alone for
    many updates, and get worse at the others.
    """
    batch, random = Batch(rules, size, seed), np.random.default_rng(seed)
    head_starts = random.integers(_LONGEST_HEAD_START if rules.scoring else 1, size=size)
    for step in range(head_starts.max()):
        rows = np.flatnonzero(head_starts > step)
        # The last legal action is mostly the fold.
        places = random.integers(np.maximum(batch.legal_count[rows] - 1, 1))
        batch.step(batch.legal[rows, places], rows)
    return batch


def _on(device: torch.device, column: Any) -> Any:
    if type(column) is np.ndarray:
        kind = np.float32 if column.dtype.kind == "f" else column.dtype
        column = torch.from_numpy(column.astype(kind))
    return column.to(device) if hasattr(column, "to") else column


def _rows_in(experience: Experience) -> int:
    return len(next(iter(experience.values())))


def _checked_losses(losses: Any) -> Mapping[str, Tensor]:
    if not isinstance(losses, Mapping) or not isinstance(losses.get("loss"), Tensor):
        raise Red7Error(
            f"a loss function returns tensors by name, with 'loss', not {quote(losses)}"
        )
    tensors = {name: torch.as_tensor(value) for name, value in losses.items()}
    for name in (name for name, value in tensors.items() if value.numel() != 1):
        raise Red7Error(f"the loss's {name!r} must be one number, not {tuple(tensors[name].shape)}")
    return tensors
