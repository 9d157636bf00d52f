"""What an algorithm keeps is there again after a resume."""

import random
import threading
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from red7_agents import Algorithm, Evaluator, rollout, train
from red7_agents.packing import Packer, Unpacker
from red7_env import Red7Error
from tests.training.research import Reinforce
from tests.training.small_runs import assert_same_run, curve, train_small

pytestmark = pytest.mark.usefixtures("no_pictures")

Transition = namedtuple("Transition", "action reward")


@dataclass(frozen=True)
class Note:
    update: int
    sizes: tuple


def round_trip(value):
    packer = Packer([Transition, Note])
    unpacker = Unpacker(packer.finish(packer.pack(value)), [Transition, Note])
    return unpacker.unpack(unpacker.tree)


KEYS = st.none() | st.booleans() | st.integers() | st.text() | st.tuples(st.integers(), st.text())
ARRAYS = arrays(st.sampled_from(["?", "i2", "u8", "f4"]), array_shapes(min_dims=0, min_side=0))
DATA = st.recursive(
    KEYS | st.floats() | st.binary() | ARRAYS | ARRAYS.map(np.transpose) | ARRAYS.map(np.flip),
    lambda inner: (
        st.lists(inner, max_size=3).flatmap(
            lambda items: st.sampled_from(
                [items, tuple(items), deque(items, 5), Transition(items, 1)]
            )
        )
        | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=8,
)


@given(DATA)
def test_nested_data_comes_back_as_it_was(data):
    assert repr(round_trip(data)) == repr(data)


def test_what_shared_memory_still_does():
    array, pool = np.zeros((4, 3), np.float32), []
    halves = torch.ones(2, dtype=torch.bfloat16)
    column, array, tensor, *pools, again = round_trip(
        [array[::-1, 1], array, torch.from_numpy(array)[2], pool, pool, halves]
    )
    array[2, 1] = 7
    assert (column[1], tensor[1], pools[0] is pools[1]) == (7, 7, True)
    assert again.equal(halves)


def test_views_on_an_accelerator_still_share_memory(monkeypatch):
    class Elsewhere(torch.Tensor):
        is_cpu = False

        def cpu(self):
            return self.as_subclass(torch.Tensor).clone()

    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, _: tensor.clone())
    table = torch.arange(12.0).view(4, 3).as_subclass(Elsewhere)
    empty = torch.zeros(0, 3).as_subclass(Elsewhere)
    column, table, empty = round_trip([table[1:, 1], table, empty])
    table[2, 1] = -1
    assert column.tolist() == [4, -1, 10]
    assert (empty.shape, empty.dtype) == ((0, 3), torch.float32)


class Hoarder(Algorithm):
    """Off-policy, with everything that people keep. Each part sways the weights."""

    def __init__(self, model, settings):
        super().__init__(model, settings)
        self.log_temperature = torch.zeros(1, requires_grad=True)
        self.critics = [torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)]
        weights = [*model.parameters(), *self.critics[1].parameters()]
        self.optimisers = {
            "all": torch.optim.Adam(weights),
            1: torch.optim.SGD([self.log_temperature], 0.1),
        }
        self.replay, self.recent = [], deque(maxlen=3)
        self.counts = [defaultdict(int), Counter(), defaultdict(lambda: 0.5)]
        self.buffer = np.zeros((9, 2))
        self.rewards = self.buffer[:, 0]
        self.by_key = {1: torch.zeros(1), "1": torch.ones(1)}
        self.chances = np.random.default_rng(0), random.Random(0)

    def collect(self, worker):
        scores = Evaluator(self.model)(worker.batch)
        drawn = scores.sample(worker.random)
        actions = scores.actions[drawn[:, 0]]
        returns = rollout(self.model, worker.batch, actions)
        experience = {"moves": scores.inputs(drawn), "returns": returns}
        worker.batch.step(actions)
        return experience

    def loss(self, batch):
        logits, values = batch["moves"].scored_by(self.model)
        errors = self.critics[1](values[:, :1])[:, 0] - batch["returns"] - self.bias
        return {"loss": errors.square().mean() * self.log_temperature.exp() + logits[:, 0].mean()}

    def update(self, workers):
        number = workers.updates
        self.replay += workers.collect(self.collect)
        self.recent.append((Transition(number, np.float32(0.1)), Note(number, (1, 2))))
        for counts in self.counts:
            counts[number] += 1
        self.rewards[number] = sum(chance.random() for chance in self.chances)
        self.by_key[1] += 0.1
        self.bias = self.buffer.sum() + self.by_key[1].item() - self.by_key["1"].item()
        self.bias += sum(step.reward * note.update for step, note in self.recent)
        for minibatch in workers.minibatches(self.replay[-3:]):
            workers.backward(self.loss, minibatch)
            for optimiser in self.optimisers.values():
                optimiser.step()
        return {"temperature": self.log_temperature.exp(), "critic": self.critics[1].bias}


def test_ordinary_things_resume_exactly(tmp_path, caplog):
    train_small(tmp_path / "whole", 512, algorithm=Hoarder)
    train_small(tmp_path / "broken", 256, algorithm=Hoarder)
    train(out=tmp_path / "broken", resume=True, steps=512, algorithm=Hoarder)
    assert_same_run(tmp_path / "whole", tmp_path / "broken")
    first, last = curve(tmp_path / "broken")
    assert first["temperature"] != last["temperature"] and first["critic"] != last["critic"]
    assert not caplog.text


def test_another_optimiser_is_named_on_resuming(tmp_path):
    def using(kind):
        class Mine(Reinforce):
            def __init__(self, model, settings):
                super().__init__(model, settings)
                self.optimiser = kind(self.optimiser.param_groups[0]["params"], lr=0.1)

        return Mine

    with pytest.warns(UserWarning, match="lr_scheduler"):
        train_small(tmp_path, algorithm=using(torch.optim.Adam))
    with pytest.raises(Red7Error, match="another optimiser than SGD"):
        train(out=tmp_path, resume=True, steps=999, algorithm=using(torch.optim.SGD))


class Normaliser:
    mean = 0.0

    def __call__(self, value):
        self.mean += 0.1 * (value - self.mean)


def counter(count=0):
    def advance():
        nonlocal count
        count += 1

    return advance


def keeping(make, when="__init__", **body):
    class Mine(Reinforce):
        def __init__(self, model, settings):
            super().__init__(model, settings)
            self.device, self.activation = torch.device("cpu"), torch.nn.functional.relu
            self.kept = make() if when == "__init__" else None

        def update(self, workers):
            self.kept = self.kept or make()
            return super().update(workers)

    return type("Mine", (Mine,), body)


@pytest.mark.parametrize("make", [Normaliser, counter, threading.Lock, lambda: [Normaliser()]])
def test_what_cannot_be_saved_is_refused_at_the_start_unless_it_is_declared(make, tmp_path):
    with pytest.raises(Red7Error, match=r"kept cannot be saved.*unsaved = \('kept',\)"):
        train_small(tmp_path / "run", algorithm=keeping(make))
    assert not list(tmp_path.iterdir())
    train_small(tmp_path, algorithm=(declared := keeping(make, unsaved=("kept",))))
    train(out=tmp_path, resume=True, steps=256, algorithm=declared)
    assert curve(tmp_path)[-1]["count"] == "4.0"


def test_what_the_first_update_adds_is_checked_at_once(tmp_path):
    with pytest.raises(Red7Error, match="kept cannot be saved"):
        train_small(
            tmp_path, 10**9, algorithm=keeping(Normaliser, "update"), checkpoint_seconds=1e6
        )


def test_an_update_does_not_copy_the_state(tmp_path):
    class Watched:
        def state_dict(self):
            copies.append(None)
            return {}

        def load_state_dict(self, state):
            pass

    class Mine(Reinforce):
        def __init__(self, model, settings):
            super().__init__(model, settings)
            self.buffer = Watched()

    copies = []
    train_small(tmp_path, 640, algorithm=Mine, checkpoint_seconds=1e6)
    assert len(copies) == 4  # two checks at the start, the first save and the last


@pytest.mark.slow
def test_a_long_list_of_small_transitions(tmp_path):
    class Mine(Reinforce):
        def update(self, workers):
            if not workers.updates:
                self.steps = [(np.full(2, n), torch.ones(1), 0.5, False) for n in range(260_000)]
            return super().update(workers) | {"last": self.steps[-1][0][1]}

    train_small(tmp_path, 64, algorithm=Mine)
    train(out=tmp_path, resume=True, steps=128, algorithm=Mine)
    assert [row["last"] for row in curve(tmp_path)] == ["259999.0"] * 2
