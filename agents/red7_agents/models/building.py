"""From a user's class, or from a checkpoint, to a model that is known to run."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch
from torch import nn

from red7_agents.features.information_states import InformationStates
from red7_agents.features.names import FEATURES
from red7_agents.imports import described, imported, name_of, same_name
from red7_agents.models.checkpoint import (
    Checkpoint,
    DamagedCheckpointError,
)
from red7_agents.models.evaluator import Evaluator
from red7_agents.models.inputs import INPUTS
from red7_agents.models.network import BUILT_IN_MODELS, OUTPUTS, MoveNetwork, copy_of, is_finite
from red7_agents.models.threads import evaluating, seeded, single_threaded
from red7_env import Game, Red7Error
from red7_env.errors import within

# A class or function that may take the number of features, its import path, or a module to copy.
Model = Callable[..., nn.Module] | nn.Module | str

MAX_LAYERS = 16

_COMPILED = "_orig_mod."  # what `torch.compile` puts before the names of weights


def model_name(model: Model) -> str:
    """A built-in network has one name, however it is given. So has a model and its compiled one."""
    model = getattr(model, _COMPILED.rstrip("."), model)
    name = model.strip() if isinstance(model, str) else name_of(model)
    module, _, kind = name.partition(":")
    if module in ("red7_agents", MoveNetwork.__module__):
        return f"red7_agents:{kind}"
    return name


def new_model(model: Model, seed: int, widths: Sequence[int] | None = None) -> nn.Module:
    """Build the model with seeded weights, and try it on real moves."""
    make: Any = imported(model) if isinstance(model, str) else model
    name = model_name(model)
    if widths and make in BUILT_IN_MODELS.values():
        make = partial(make, widths=widths)
    with seeded(seed), single_threaded():
        try:
            built = copy_of(make) if isinstance(make, nn.Module) else make(*_arguments_for(make))
        except Exception as error:
            raise Red7Error(
                f"cannot build the model {name} from the number of features: {described(error)}"
            ) from error
        return checked_evaluator(built, name).model.eval()  # this also gives lazy layers weights


def _arguments_for(make: Any) -> list[int]:
    """The number of features, for a model whose first parameter needs a value or is `features`."""
    first = next(iter(inspect.signature(make).parameters.values()), None)
    is_told = first and (first.name == "features" or first.default is first.empty)
    return [FEATURES] if is_told else []


@single_threaded()
def checked_evaluator(model: nn.Module, name: str | None = None) -> Evaluator:
    """The evaluator of a model that is seen to run."""
    name = name or name_of(model)
    with within(f"the model {name}"):
        evaluator = Evaluator(model)
    info_states = _two_positions()
    _, batch_index, actions = info_states.moves(every_legal=True)
    try:
        with torch.no_grad(), evaluating(model):
            inputs = evaluator.inputs(info_states, batch_index, actions)
            shape = tuple(evaluator.signature.run(model, inputs).shape)
    except Exception as error:
        raise Red7Error(
            f"the model {name} fails on {len(actions)} moves of 2 positions: {described(error)}. "
            f"It names {', '.join(evaluator.signature.names)}, out of {', '.join(INPUTS)}"
        ) from error
    if len(shape) != 2 or shape[0] != len(actions) or shape[1] < OUTPUTS:
        raise Red7Error(
            f"the model {name} must return a policy logit and a value logit for each move, so "
            f"shape ({len(actions)}, {OUTPUTS}) or wider for {len(actions)} moves, not {shape}"
        )
    return evaluator


def checkpoint_of(model: Any, name: str | None = None) -> Checkpoint:
    """The weights alone. `name` is that of whatever made the model."""
    name = name or model_name(model)
    about = {"widths": model.widths} if name in BUILT_IN_MODELS else {"classes": _classes(model)}
    weights = {key.replace(_COMPILED, ""): it for key, it in model.state_dict().items()}
    return Checkpoint({"name": name, **about}, weights)


def load_weights_into(model: nn.Module, weights: dict[str, Any]) -> None:
    own_names = {key.replace(_COMPILED, ""): key for key in model.state_dict()}
    model.load_state_dict({own_names.get(key, key): value for key, value in weights.items()})


@single_threaded()
def model_in(checkpoint: Checkpoint, offered: Sequence[Model] = ()) -> nn.Module:
    """The checkpoint's model with its weights. A user's own must be among those `offered`."""
    name, source = checkpoint.model["name"], checkpoint.source
    if name in BUILT_IN_MODELS:
        model: nn.Module = _built_in(BUILT_IN_MODELS[name], checkpoint)
    else:
        model = _own_model(checkpoint, offered)
        try:
            load_weights_into(model, checkpoint.weights)
        except RuntimeError as error:
            reason = " ".join(str(error).split())
            raise Red7Error(f"the weights in {source} do not fit that model: {reason}") from None
    if not is_finite(model):
        raise DamagedCheckpointError(f"{source} is damaged: its weights are not finite")
    return model.eval()


def widths_in(checkpoint: Checkpoint) -> tuple[int, ...]:
    """Those of a built-in network."""
    biases = (checkpoint.weights.get(f"hidden.{layer}.bias") for layer in range(MAX_LAYERS))
    return tuple(bias.numel() for bias in biases if bias is not None)


def _built_in(kind: type[MoveNetwork], checkpoint: Checkpoint) -> MoveNetwork:
    try:
        # On the meta device, so that false widths cannot claim memory.
        with torch.device("meta"):
            network = kind(FEATURES, widths_in(checkpoint))
        weights = {name: tensor.float().clone() for name, tensor in checkpoint.weights.items()}
        network.load_state_dict(weights, assign=True)
    except (LookupError, AttributeError, RuntimeError):
        message = f"{checkpoint.source} is damaged: its weights do not fit"
        raise DamagedCheckpointError(message) from None
    return network


def _own_model(checkpoint: Checkpoint, offered: Sequence[Model]) -> nn.Module:
    """Weights that merely fit another class would play another policy."""
    name, classes = checkpoint.model["name"], checkpoint.model.get("classes")
    for make in sorted(offered, key=lambda make: model_name(make) != name):
        model = new_model(make, seed=0)
        # A function may have made it then, or may make it now.
        names = model_name(make), model_name(model)
        is_named = any(
            same_name(own, stored) for own in names for stored in (name, *(classes or ())[:1])
        )
        if is_named and (not classes or classes[1:] == _classes(model)[1:]):
            return model
    flag = name if ":" in name and "<" not in name and "__main__" not in name else None
    others = f" with other layers or another class than {', '.join(map(model_name, offered))}"
    raise Red7Error(
        f"{checkpoint.source} holds the model {name[:200]!r}{others * bool(offered)}, and a file "
        f"never imports code: pass --model {flag or 'package.module:Class'} "
        "to a command, or model= that class in Python"
    )


def _classes(model: nn.Module) -> list[str]:
    """Its own, and those of its layers."""
    inner = getattr(model, _COMPILED.rstrip("."), model)
    return [model_name(inner), *(type(layer).__name__ for layer in [*inner.modules()][1:])]


@cache
def _two_positions() -> InformationStates:
    games = Game(seed=0), Game(seed=1)
    return InformationStates.of_views([game.view(game.to_move) for game in games])
