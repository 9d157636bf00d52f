"""One update of self-play, from top to bottom, and the state that carries over to the next."""

import json
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from red7_agents.agent import BatchAgent
from red7_agents.checkpoint import Checkpoint
from red7_agents.loading import load_network
from red7_agents.network import MoveNetwork
from red7_agents.training.config import Recipe
from red7_agents.training.learner import Learner
from red7_agents.training.loss import ppo_losses
from red7_agents.training.worker import Experience, Worker
from red7_agents.training.world import World
from red7_env import Red7Error
from red7_env.engine.chance import derive
from red7_env.errors import checked_seed

PHASES = ("moves", "playouts", "learning", "evaluation", "saving")
LOSS_NAMES = ("policy_loss", "value_loss", "entropy")
_MAX_GAMES_BYTES = 1 << 31


@dataclass
class Progress:
    updates: int = 0
    steps: int = 0
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PHASES, 0.0))
    metrics: list[dict[str, float]] = field(default_factory=list)

    @property
    def total_seconds(self) -> float:
        return sum(self.seconds.values())


def first_checkpoint(recipe: Recipe) -> Checkpoint:
    """Where a new run starts."""
    if recipe.init is not None:
        return Checkpoint(load_network(recipe.init, recipe.settings()))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        network = MoveNetwork(recipe.widths)
    network.head.weight.data *= 0.1  # an almost uniform first policy
    return Checkpoint(network)


class Trainer:
    """Each worker is a thread with its own games. Gradients are averaged over all workers.

    Random numbers come from (seed, update, worker), so there is no generator to save.
    """

    def __init__(
        self,
        recipe: Recipe,
        start: Checkpoint,
        world: World,
        threads: int,
        opponents: list[BatchAgent] | None = None,
    ) -> None:
        self.recipe = recipe
        self.world = world
        self.progress = Progress(**start.about.get("progress", {}))
        self.learner = Learner(start.network.to(world.device), recipe.learning_rate)
        self._numbers = range(world.rank * threads, (world.rank + 1) * threads)
        self._workers = [
            Worker(recipe, self._seed(number), opponents[index] if opponents else None)
            for index, number in enumerate(self._numbers)
        ]
        # Threads inside torch would only fight the workers for the cores.
        torch.set_num_threads(1)
        self._pool = ThreadPoolExecutor(threads, initializer=partial(torch.set_num_threads, 1))
        if start.extras:
            self._restore(start)
        # One throwaway step, so that compiling does not count against --minutes.
        trial = Worker(replace(recipe, games=len(recipe.settings())), seed=0)
        trial.collect(self.learner.average, self.learner.average, np.random.default_rng(0))

    def update(self) -> dict[str, float]:
        """Play, judge and learn once. Returns the mean losses."""
        recipe, learner, progress = self.recipe, self.learner, self.progress
        started = time.perf_counter()

        randoms = [np.random.default_rng(self._seed(number)) for number in self._numbers]
        policy, playout_policy = learner.network.quick_copy(), learner.average.quick_copy()
        experiences = list(
            self._pool.map(
                lambda worker, random: worker.collect(policy, playout_policy, random),
                self._workers,
                randoms,
            )
        )
        collected = time.perf_counter()

        losses = []
        for _ in range(recipe.epochs):
            orders = [
                np.array_split(random.permutation(len(experience.judged)), recipe.minibatches)
                for experience, random in zip(experiences, randoms, strict=True)
            ]
            for rows in zip(*orders, strict=True):
                results = list(self._pool.map(self._gradient_and_losses, experiences, rows))
                mean = self.world.mean(torch.stack(results).mean(0))
                self._require(bool(mean.isfinite().all()))
                learner.step(mean[: -len(LOSS_NAMES)], progress.updates)
                losses.append(mean[-len(LOSS_NAMES) :])
        self._require(learner.network.is_finite())
        learner.update_average(progress.updates)

        playouts = max(worker.playout_seconds for worker in self._workers)
        progress.seconds["playouts"] += playouts
        progress.seconds["moves"] += collected - started - playouts
        progress.seconds["learning"] += time.perf_counter() - collected
        progress.updates += 1
        progress.steps += recipe.games * len(self._workers) * self.world.size
        return dict(zip(LOSS_NAMES, torch.stack(losses).mean(0).tolist(), strict=True))

    def _gradient_and_losses(self, experience: Experience, rows: np.ndarray) -> Tensor:
        """Both in one flat tensor, so that one exchange between ranks carries them."""
        batch = experience.rows(torch.from_numpy(rows).to(self.world.device))
        total, *parts = ppo_losses(self.learner.network, batch, self.recipe.entropy)
        gradients = torch.autograd.grad(total, self.learner.parameters)
        return torch.cat([tensor.detach().flatten() for tensor in (*gradients, *parts)])

    def _require(self, finite: bool) -> None:
        if not finite:
            raise Red7Error(
                f"the loss is not finite after {self.progress.steps:,} steps. Nothing saved was "
                "replaced: start again with --init and a lower --learning-rate"
            )

    def _seed(self, worker_number: int) -> int:
        return derive(derive(checked_seed(self.recipe.seed), self.progress.updates), worker_number)

    def agent_checkpoint(self) -> Checkpoint:
        """The averaged weights alone."""
        about = {"steps": self.progress.steps, "recipe": self.recipe.to_json()}
        return Checkpoint(self.learner.average, about)

    def whole_checkpoint(self) -> Checkpoint:
        """All that resuming needs. Every rank must call this together."""
        checkpoint = self.agent_checkpoint()
        checkpoint.about["progress"] = asdict(self.progress)
        checkpoint.extras = self.learner.state()
        # Positions, not raw states: they are checked when read, and outlive the engine's layout.
        own = [zlib.compress(json.dumps(w.positions()).encode(), 1) for w in self._workers]
        for number, games in enumerate(sum(self.world.gather(own), [])):  # noqa: RUF017
            checkpoint.extras[f"games.{number}"] = torch.frombuffer(
                bytearray(games), dtype=torch.uint8
            )
        return checkpoint

    def _restore(self, start: Checkpoint) -> None:
        self.learner.restore(start.extras)
        # After a change in the number of workers, new ones keep their fresh games.
        for number, worker in zip(self._numbers, self._workers, strict=True):
            if (games := start.extras.get(f"games.{number}")) is not None:
                text = zlib.decompressobj().decompress(games.numpy().tobytes(), _MAX_GAMES_BYTES)
                worker.restore(json.loads(text))
