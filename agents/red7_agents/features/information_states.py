"""Many positions in which someone is to move, as each mover sees its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from red7_agents.features.belief_features import BELIEF_SCRATCH, describe_beliefs
from red7_agents.features.belief_inference import infer_beliefs
from red7_agents.features.legal_moves import list_moves, observe_views
from red7_agents.features.lookahead_features import LOOKAHEAD_SCRATCH, describe_lookahead
from red7_agents.features.move_features import MOVE_SCRATCH, describe_moves
from red7_agents.features.names import FEATURES
from red7_env import INFORMATION_STATE_SIZE, OBSERVATION_SIZE, Batch, Red7Error, View
from red7_env.engine import MAX_LEGAL, STATE, Floats, Ints, States


class Histories(NamedTuple):
    """Each mover's views of its round, end to end: the one before each move, then the present."""

    views: States
    actions: NDArray[np.int16]
    """That played in each view, or -1 in a present one."""
    ends: Ints

    def openings(self) -> States:
        return self.views.take(self.ends - np.diff(self.ends, prepend=0))

    def paths(self) -> NDArray[np.int16]:
        """A row of moves for each history, padded with -1."""
        sizes = np.diff(self.ends, prepend=0)
        paths = np.full((len(sizes), sizes.max(initial=1)), -1, np.int16)
        paths[np.arange(paths.shape[1]) < sizes[:, None]] = self.actions
        return paths[:, :-1]


def _without_history(_: Ints) -> NoReturn:
    raise Red7Error("these positions have no history")


@dataclass(frozen=True)
class InformationStates:
    """Whether they came from views or from a batch, no hidden card can be read from these."""

    views: States
    # These two are made only for the indices that are asked for. Most agents never ask.
    tensors: Callable[[Ints], Floats] = _without_history
    histories: Callable[[Ints], Histories] = _without_history

    @classmethod
    def of_views(cls, views: Sequence[View]) -> Self:
        def recall(indices: Ints) -> Floats:
            rows = [views[index].information_state() for index in indices]
            return np.array(rows, np.float32).reshape(-1, INFORMATION_STATE_SIZE)

        def histories(indices: Ints) -> Histories:
            pasts = [[*(action for _, action in views[index].history), -1] for index in indices]
            return Histories(
                _joined(views[index].engine_views() for index in indices),
                np.fromiter(chain(*pasts), np.int16),
                np.cumsum([*map(len, pasts)], dtype=np.int64),
            )

        return cls(_joined(view.engine_views()[-1:] for view in views), recall, histories)

    @classmethod
    def of_batch(cls, batch: Batch, rows: Ints) -> Self:
        """Their past can be had only until these rows next move."""
        views = batch.engine_views(rows)

        def unmoved(indices: Ints) -> Ints:
            if batch.engine_views(rows[indices]).tobytes() != views.take(indices).tobytes():
                raise Red7Error("these games have moved on: take a model's inputs before the step")
            return rows[indices]

        return cls(
            views,
            lambda indices: batch.information_states(unmoved(indices)),
            lambda indices: Histories(*batch.engine_histories(unmoved(indices))),
        )

    def __len__(self) -> int:
        return len(self.views)

    def take(self, indices: Ints) -> "InformationStates":
        return InformationStates(
            self.views.take(indices),
            lambda some: self.tensors(indices[some]),
            lambda some: self.histories(indices[some]),
        )

    def observations(self, indices: Ints) -> Floats:
        out = np.empty((len(indices), OBSERVATION_SIZE), np.float32)
        observe_views(self.views.take(indices), out)
        return out

    def moves(self, every_legal: bool = False) -> tuple[Ints, Ints, Ints]:
        """`starts`, `batch_index` and `actions` of the sensible moves: see `legal_moves.py`."""
        starts = np.empty(len(self) + 1, np.int64)
        batch_index, actions = np.empty((2, len(self) * MAX_LEGAL), np.int64)
        count = list_moves(self.views, every_legal, starts, batch_index, actions)
        return starts, batch_index[:count], actions[:count]

    def features(self, batch_index: Ints, actions: Ints) -> Floats:
        """A row for each legal action, played in its own position."""
        return self._described(describe_moves, MOVE_SCRATCH, batch_index, actions)

    def lookahead_features(self, batch_index: Ints, actions: Ints) -> Floats:
        return self._described(describe_lookahead, LOOKAHEAD_SCRATCH, batch_index, actions)

    @cached_property
    def beliefs(self) -> Ints:
        """What each mover makes of its rivals' hands, as `belief_inference.py` lays it out."""
        return infer_beliefs(*self.histories(np.arange(len(self))))

    def belief_features(self, batch_index: Ints, actions: Ints) -> Floats:
        """As `features`, but what the rivals' moves so far say about their replies."""
        return self._described(describe_beliefs, BELIEF_SCRATCH, batch_index, actions, self.beliefs)

    def _described(
        self,
        describe: Callable[..., None],
        room: np.dtype[Any],
        batch_index: Ints,
        actions: Ints,
        *more: Ints,
    ) -> Floats:
        # NumPy is slow to allocate nested records, but quick to lay them over a buffer.
        row, scratch = room["shared"], np.frombuffer(bytearray(room.itemsize), room)
        out = np.empty((len(actions), row.itemsize // np.float32().itemsize), np.float32)
        describe(self.views, batch_index, actions, scratch, np.frombuffer(out, row), *more)
        return out

    def feature_matrices(self) -> tuple[Floats, Ints]:
        """Shape (positions, 57, FEATURES), padded with zeros, and the actions, padded with -1."""
        starts, batch_index, actions = self.moves(every_legal=True)
        places = batch_index, np.arange(len(actions)) - starts[batch_index]
        matrices = np.zeros((len(self), MAX_LEGAL, FEATURES), np.float32)
        legal = np.full((len(self), MAX_LEGAL), -1)
        matrices[places], legal[places] = self.features(batch_index, actions), actions
        return matrices, legal


def _joined(parts: Iterable[States]) -> States:
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), STATE)
