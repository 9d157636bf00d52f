"""From a user's class, or from a checkpoint, to a model that is known to run."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch
from torch import nn

from red7_agents.imports import described, imported, name_of, same_name
from red7_agents.models.checkpoint import (
    Checkpoint,
    DamagedCheckpointError,
    save_checkpoint,
)
from red7_agents.models.evaluator import Evaluator
from red7_agents.models.features.names import FEATURES
from red7_agents.models.information_states import InformationStates
from red7_agents.models.inputs import INPUTS
from red7_agents.models.network import BUILT_IN_MODELS, OUTPUTS, MoveNetwork, copy_of, is_finite
from red7_agents.models.threads import evaluating, seeded, single_threaded
from red7_env import Game, Red7Error
from red7_env.aliases import EXPORTS
from red7_env.errors import within
from red7_env.files import PathLike, user_path

# A class or function that takes the number of features, its import path, or a module to copy.
Model = Callable[[int], nn.Module] | nn.Module | str

MAX_LAYERS = 16

_COMPILED = "_orig_mod."  # what `torch.compile` puts before the names of weights


def model_name(model: Model) -> str:
    """A built-in network has one name, however it is given. So has a model and its compiled one."""
    if isinstance(model, nn.Module):
        model = dict(model.named_children()).get(_COMPILED.rstrip("."), model)
    name = model.strip() if isinstance(model, str) else name_of(model)
    module, _, kind = name.partition(":")
    if module in ("red7_agents", MoveNetwork.__module__):
        return f"red7_agents:{EXPORTS.get(kind, kind)}"
    return name


def new_model(model: Model, seed: int, widths: Sequence[int] | None = None) -> nn.Module:
    """Build the model with seeded weights, and try it on real moves."""
    make: Any = imported(model) if isinstance(model, str) else model
    name = model_name(model)
    if widths and make in BUILT_IN_MODELS.values():
        make = partial(make, widths=widths)
    with seeded(seed), single_threaded():
        try:
            built = copy_of(make) if isinstance(make, nn.Module) else make(FEATURES)
        except Exception as error:
            raise Red7Error(
                f"cannot build the model {name} from the number of features: {described(error)}"
            ) from error
        return checked_evaluator(built, name).model.eval()  # this also gives lazy layers weights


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
            f"Its forward gets the features, and may also name {', '.join(INPUTS)}"
        ) from error
    if len(shape) != 2 or shape[0] != len(actions) or shape[1] < OUTPUTS:
        raise Red7Error(
            f"the model {name} must return a policy logit and a value logit for each move, so "
            f"shape ({len(actions)}, {OUTPUTS}) or wider for {len(actions)} moves, not {shape}"
        )
    return evaluator


def save(module: nn.Module, path: PathLike) -> None:
    """Write any model as a checkpoint, which `load` opens. It replaces a file that is there."""
    if not is_finite(checked_evaluator(module).model):
        raise Red7Error("the model's weights are not finite")
    save_checkpoint(user_path(path), checkpoint_of(module))


def checkpoint_of(model: Any, name: str | None = None) -> Checkpoint:
    """The weights alone. `name` is that of whatever made the model."""
    name = name or model_name(model)
    about = {"name": name, **({"widths": model.widths} if name in BUILT_IN_MODELS else {})}
    return Checkpoint(about, {k.replace(_COMPILED, ""): v for k, v in model.state_dict().items()})


def load_weights_into(model: nn.Module, weights: dict[str, Any]) -> None:
    own_names = {key.replace(_COMPILED, ""): key for key in model.state_dict()}
    model.load_state_dict({own_names.get(key, key): value for key, value in weights.items()})


@single_threaded()
def model_in(checkpoint: Checkpoint, offered: Sequence[Model] = ()) -> nn.Module:
    """The checkpoint's model with its weights. A user's own must be among those `offered`."""
    name, source = model_name(checkpoint.model["name"]), checkpoint.source
    if name in BUILT_IN_MODELS:
        model: nn.Module = _built_in(BUILT_IN_MODELS[name], checkpoint)
    else:
        model = new_model(_chosen(name, offered, source), seed=0)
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


def _chosen(name: str, offered: Sequence[Model], source: str) -> Model:
    exact = [model for model in offered if model_name(model) == name]
    if matching := exact or [model for model in offered if same_name(model_name(model), name)]:
        return matching[0]
    if len(offered) != 1:
        flag = name if ":" in name and "<" not in name and "__main__" not in name else None
        raise Red7Error(
            f"{source} holds the model {name[:200]!r}, and a file never imports code: pass "
            f"--model {flag if flag and flag.isprintable() else 'package.module:Class'} "
            "to a command, or model= that class in Python"
        )
    logging.getLogger("red7").warning(
        "warning: %s was trained as %r, not %r", source, name[:200], model_name(offered[0])
    )
    return offered[0]


@cache
def _two_positions() -> InformationStates:
    games = Game(seed=0), Game(seed=1)
    return InformationStates.of_views([game.view(game.to_move) for game in games])
