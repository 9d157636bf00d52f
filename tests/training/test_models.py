"""Ordinary torch modules: in training, as agents, and in files."""

import sys

import numpy as np
import pytest
import torch
from torch import nn

from red7_agents import Evaluator, MoveNetwork, NetworkAgent, load, save, train
from red7_env import Batch, Game, Red7Error, Rules
from tests.training.research import Dropping, Historian
from tests.training.small_runs import assert_same_run, train_small

pytestmark = [pytest.mark.usefixtures("no_pictures"), pytest.mark.filterwarnings("ignore")]

VIEW = Game(seed=1).view(Game(seed=1).to_move)


class Plain(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.hidden, self.head = nn.Linear(features, 4), nn.Linear(4, 2)

    def forward(self, features):
        return self.head(self.hidden(features).tanh())


class Seeing(Plain):
    def __init__(self, features):
        super().__init__(features)
        self.input_names = ("features", "observations", "batch_index")  # for torch's compilers

    def forward(self, features, observations, batch_index):
        return self.head(self.hidden(features + observations[batch_index, :240]).tanh())


class Wrapper(nn.Module):
    input_names = ("features", "observations", "batch_index")

    def __init__(self, features):
        super().__init__()
        self.inner = Seeing(features)

    def forward(self, *inputs):
        return self.inner(*inputs)


class Declaring(Plain):
    input_names = ("actions",)

    def forward(self, features, **inputs):
        return super().forward(features + inputs["actions"][:, None] / 2550)


class Sparse(Plain):
    def __init__(self, features):
        super().__init__(features)
        self.cards = nn.Embedding(2550, 2, sparse=True)

    def forward(self, features, actions):
        return super().forward(features) + self.cards(actions)


class WithExtraState(Plain):
    notes = None

    def get_extra_state(self):
        return {"notes": ["any", 1.5, torch.ones(2)]}

    def set_extra_state(self, state):
        assert state["notes"][:2] == ["any", 1.5]


class Squeezing(Plain):
    def forward(self, features):
        return super().forward(features)[:, None].squeeze()


class ManyHeads(Plain):
    def forward(self, features):
        logits, values = super().forward(features).unbind(1)
        return logits, values, features[:, :3]


def normed(features, norm=nn.utils.weight_norm):
    model = Plain(features)
    norm(model.hidden)
    return model


def parametrized(features):
    return normed(features, nn.utils.parametrizations.weight_norm)


def scripted(features):
    return torch.jit.script(Seeing(features))


def compiled(features):
    return torch.compile(Seeing(features), backend="eager", dynamic=True)


# Torch's compilers come late to a new Python, and `torch.jit` is being retired there.
on_tried_python = pytest.mark.skipif(sys.version_info >= (3, 14), reason="torch may lack it")


@pytest.mark.parametrize(
    "model",
    [
        *(Wrapper, Declaring, Sparse, WithExtraState, Squeezing, ManyHeads, normed, parametrized),
        pytest.param(scripted, marks=on_tried_python),
        pytest.param(compiled, marks=[on_tried_python, pytest.mark.slow]),
    ],
)
def test_it_trains_resumes_and_loads(model, tmp_path):
    agent = train_small(tmp_path / "whole", 256, model=model, games=16)
    early = train_small(tmp_path / "broken", 128, model=model, games=16)
    train(out=tmp_path / "broken", resume=True, steps=256, model=model)
    assert_same_run(tmp_path / "whole", tmp_path / "broken")
    chances = load(tmp_path / "whole", model=model).win_chances(VIEW)
    assert chances == agent.win_chances(VIEW) != early.win_chances(VIEW)


def test_an_output_that_is_squeezed_may_hold_one_move():
    batch = Batch(Rules(), 200, seed=0)
    forced = batch.copy([batch.legal_count.argmin()])
    while forced.legal_count[0] > 2:
        forced.step(forced.legal[:, 0])
    assert len(Evaluator(Squeezing(240))(forced).logits) == 1


@pytest.mark.parametrize(
    ("forward", "message"),
    [
        (lambda self, features, information_state=None: 0, "did you mean information_states"),
        (lambda self, features, observation: 0, "did you mean observations"),
        (lambda self, features, hands: 0, "no input 'hands': choose from"),
    ],
)
def test_a_mistyped_input_is_an_error_that_suggests_the_right_one(forward, message, tmp_path):
    model = type("Mine", (Plain,), {"forward": forward})
    for use in (
        lambda: train_small(tmp_path / "run", model=model),
        lambda: NetworkAgent(model(240)),
    ):
        with pytest.raises(Red7Error, match=message):
            use()
    assert not list(tmp_path.iterdir())


def test_a_model_gets_exactly_the_inputs_that_it_names():
    class Featureless(Plain):
        def forward(self, observations, batch_index, actions):
            assert observations.shape[1] == 633 and len(batch_index) == len(actions)
            return super().forward(observations[batch_index, :240] + actions[:, None] / 2550)

    scores = Evaluator(model := Featureless(240))(Batch(Rules(), 5, seed=0))
    inputs = scores.inputs(top := scores.top(1))
    assert "features" not in inputs.inputs
    assert np.allclose(inputs.scored_by(model)[0].detach(), scores.logits[top], atol=1e-6)


def test_a_forward_that_names_nothing_is_told_to_declare_its_inputs():
    with pytest.raises(Red7Error, match="list them in input_names"):
        NetworkAgent(type("Mine", (Wrapper,), {"input_names": ()})(240))


def test_weights_never_load_into_another_class_of_the_same_shapes(tmp_path):
    def stack(activation):
        return lambda features: nn.Sequential(nn.Linear(features, 4), activation(), nn.Linear(4, 2))

    namesake = type("Plain", (Plain,), {"__module__": "elsewhere"})
    for own, others in ((Plain, (Squeezing, namesake)), (stack(nn.ReLU), [stack(nn.Tanh)])):
        train_small(run := tmp_path / own.__name__.strip("<>"), 1, model=own)
        assert load(run, model=own).act(VIEW) in VIEW.legal_actions()
        for other in others:
            with pytest.raises(Red7Error, match="other layers or another class"):
                load(run, model=other)
    assert load(tmp_path / "Plain", model=lambda features: Plain(features))


def test_an_optional_parameter_may_be_the_models_own():
    class Mine(Plain):
        def forward(self, features, temperature=1.0):
            return super().forward(features) / temperature

    assert NetworkAgent(Mine(240)).act(VIEW) in VIEW.legal_actions()


def test_a_built_in_network_may_be_given_ready_made(tmp_path):
    agent = train_small(tmp_path, model=MoveNetwork(240, (3,)))
    for model in (None, MoveNetwork):
        assert load(tmp_path, model=model).win_chances(VIEW) == agent.win_chances(VIEW)
    assert train(out=tmp_path, resume=True, steps=256).model_for(Rules()).widths == (3,)


@pytest.mark.parametrize("kind", [MoveNetwork, Dropping, Historian])
def test_a_model_from_elsewhere_is_an_agent_with_or_without_a_file(kind, tmp_path):
    save(model := kind(240), file := tmp_path / "mine.safetensors")
    assert load(file, model=kind).win_chances(VIEW) == NetworkAgent(model).win_chances(VIEW)
    assert load(f"{file}+search:8", model=kind).act(VIEW) in VIEW.legal_actions()
    assert all(module.training for module in model.modules())


def test_a_loss_can_read_further_outputs():
    scores = Evaluator(model := ManyHeads(240))(Batch(Rules(), 5, seed=0))
    inputs = scores.inputs(top := scores.top(57))
    logits, _, further = inputs.scored_by(model)
    assert np.allclose(logits[inputs.valid].detach(), scores.logits[top[top >= 0]], atol=1e-6)
    assert further.shape == (5, 57, 3)
    assert torch.equal(further[inputs.valid], inputs.inputs["features"][:, :3])
