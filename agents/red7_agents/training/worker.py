"""Self-play: a worker keeps games going, and judges moves in each position that they reach."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from red7_agents.agent import BatchAgent
from red7_agents.kernels.playouts import movers_stakes
from red7_agents.network import MoveNetwork
from red7_agents.playouts import play_out
from red7_agents.scoring import move_features, score_choices
from red7_agents.training.config import Recipe
from red7_env import Batch
from red7_env.engine.chance import derive
from red7_env.engine.dealing import movers_views
from red7_env.engine.state import STATE, Ints
from red7_env.position import Position, position_of, states_from


@dataclass
class Experience:
    """A row for each position, and a column for each move that was judged in it."""

    features: Tensor
    judged: Tensor  # False where a position had fewer moves than there are columns
    old_preferences: Tensor
    shares: Tensor  # of the win, in the move's playout
    stakes: Tensor  # one column

    def rows(self, indices: Tensor) -> "Experience":
        return Experience(**{name: table[indices] for name, table in vars(self).items()})


class Worker:
    """With an `opponent`, the network holds one seat of each game and the opponent the rest."""

    def __init__(self, recipe: Recipe, seed: int, opponent: BatchAgent | None = None) -> None:
        self.playout_seconds = 0.0
        self._recipe = recipe
        self._opponent = opponent
        settings = recipe.settings()
        sizes = map(len, np.array_split(np.arange(recipe.games), len(settings)))
        self._batches = [
            Batch(rules, size, derive(seed, index))
            for index, (rules, size) in enumerate(zip(settings, sizes, strict=True))
        ]

    def collect(
        self, policy: MoveNetwork, playout_policy: MoveNetwork, random: np.random.Generator
    ) -> Experience:
        """Judge a few moves in each game's position, and take one step in it."""
        states = np.concatenate([batch._states for batch in self._batches], dtype=STATE)
        views = np.empty_like(states)
        movers_views(states, views)
        choices = score_choices(policy, views)
        # The top k after adding Gumbel noise are k draws from the policy without replacement.
        noise = random.gumbel(size=len(choices.actions)).astype(np.float32)
        drawn = choices.top(self._recipe.judged_moves, choices.preferences + noise)
        actions = choices.actions[drawn[:, 0]]

        teaches = drawn[:, 1] >= 0  # a forced move teaches nothing
        if self._opponent:
            theirs = states["to_move"] != states["seed"] % states["players"]
            actions[theirs] = self._opponent._choose(views[theirs])
            teaches &= ~theirs
        drawn = drawn[teaches]
        judged = drawn >= 0
        owners, moves = choices.owners[drawn], choices.actions[drawn]

        started = time.perf_counter()
        shares = np.zeros(drawn.shape, np.float32)
        starts, horizon = states.take(owners[judged]), self._recipe.horizon
        shares[judged] = play_out(playout_policy, starts, moves[judged], horizon, self._opponent)
        self.playout_seconds = time.perf_counter() - started

        stakes = np.empty(len(states), np.float32)
        movers_stakes(states, stakes)
        features = move_features(views, owners.ravel(), moves.ravel())
        self._step(actions)
        weights = policy.head.weight
        return Experience(
            torch.from_numpy(features).to(weights).unflatten(0, drawn.shape),
            *(
                torch.from_numpy(table).to(weights.device)
                for table in (judged, choices.preferences[drawn], shares, stakes[teaches, None])
            ),
        )

    def _step(self, actions: Ints) -> None:
        for batch in self._batches:
            batch.step(actions[: batch.size])
            actions = actions[batch.size :]

    def positions(self) -> list[Position]:
        return [position_of(state) for batch in self._batches for state in batch._states]

    def restore(self, positions: Sequence[Position]) -> None:
        for batch in self._batches:
            for index, position in enumerate(positions[: batch.size]):
                batch._states[index] = states_from(batch.rules, position)[0]
            batch._survey()
            positions = positions[batch.size :]
