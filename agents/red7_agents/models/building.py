"""From a user's class, or from a checkpoint, to a model that is known to run."""

import copy
import logging
from collections.abc import Callable, Sequence
from functools import cache, partial

import torch
from torch import nn

from red7_agents.imports import described, imported, name_of, same_name
from red7_agents.models.checkpoint import (
    MOVE_NETWORK,
    READING_NETWORK,
    Checkpoint,
    DamagedCheckpointError,
)
from red7_agents.models.decisions import Decisions
from red7_agents.models.features.names import FEATURES
from red7_agents.models.inputs import PER_MOVE, PER_POSITION, model_inputs, run_model
from red7_agents.models.network import OUTPUTS, MoveNetwork, ReadingNetwork, is_finite
from red7_agents.models.threads import seeded, single_threaded
from red7_env import Game, Red7Error
from red7_env.errors import quote

# A class or function that takes the number of features, its import path, or a module to copy.
Model = Callable[[int], nn.Module] | nn.Module | str

MAX_LAYERS = 16

_BUILT_IN = {MOVE_NETWORK: MoveNetwork, READING_NETWORK: ReadingNetwork}


def model_name(model: Model | None) -> str | None:
    """None for the default network."""
    if model is None:
        return None
    name = model.strip() if isinstance(model, str) else _built_in_name(model) or name_of(model)
    return None if name == READING_NETWORK else name


def built_in_model(name: str | None, widths: Sequence[int]) -> Model | None:
    """None if the name is that of a user's model."""
    kind = _BUILT_IN.get(name or READING_NETWORK)
    return kind and partial(kind, widths=widths)


def _built_in_name(kind: object) -> str | None:
    return next((name for name, built_in in _BUILT_IN.items() if kind is built_in), None)


def new_model(model: Model, seed: int) -> nn.Module:
    """Build the model with seeded weights, and try it on real moves."""
    make, name = imported(model) if isinstance(model, str) else model, model_name(model)
    with seeded(seed), single_threaded():
        try:
            built = copy.deepcopy(make) if isinstance(make, nn.Module) else make(FEATURES)
        except Exception as error:
            raise Red7Error(
                f"cannot build the model {name} from the number of features: {described(error)}"
            ) from error
        if not isinstance(built, nn.Module) or next(built.parameters(), None) is None:
            raise Red7Error(f"a model is a torch.nn.Module with parameters, not {quote(built)}")
        _try_out(built.eval(), str(name))  # this also gives lazy layers their weights
    return built


def checkpoint_of(model: nn.Module, name: str | None = None) -> Checkpoint:
    """The weights alone. `name` is that of a user's model."""
    if (name is None or name in _BUILT_IN) and (built_in := _built_in_name(type(model))):
        return Checkpoint({"name": built_in, "widths": model.widths}, model.state_dict())
    return Checkpoint({"name": name or name_of(model)}, model.state_dict())


@single_threaded()
def model_in(checkpoint: Checkpoint, offered: Sequence[Model] = ()) -> nn.Module:
    """The checkpoint's model with its weights. A user's own must be among those `offered`."""
    name, source = checkpoint.model["name"], checkpoint.source
    if name in _BUILT_IN:
        model: nn.Module = _built_in(checkpoint)
    else:
        model = new_model(_chosen(name, offered, source), seed=0)
        try:
            model.load_state_dict(checkpoint.weights)
        except RuntimeError as error:
            reason = " ".join(str(error).split())
            raise Red7Error(f"the weights in {source} do not fit that model: {reason}") from None
    if not is_finite(model):
        raise DamagedCheckpointError(f"{source} is damaged: its weights are not finite")
    return model.eval()


def _built_in(checkpoint: Checkpoint) -> MoveNetwork:
    try:
        widths = checkpoint.model["widths"]
        if len(widths) > MAX_LAYERS or min(widths) < 1:
            raise ValueError
        # On the meta device, so that false widths cannot claim memory.
        with torch.device("meta"):
            network = _BUILT_IN[checkpoint.model["name"]](FEATURES, widths)
        weights = {name: tensor.float().clone() for name, tensor in checkpoint.weights.items()}
        network.load_state_dict(weights, assign=True)
    except (LookupError, TypeError, ValueError, RuntimeError):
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


def _try_out(model: nn.Module, name: str) -> None:
    decisions = _two_decisions()
    _, owners, actions = decisions.moves(every_legal=True)
    try:
        with torch.no_grad():
            shape = run_model(model, model_inputs(model, decisions, owners, actions)).shape
    except Exception as error:
        raise Red7Error(
            f"the model {name} fails on {len(actions)} moves of 2 positions: {described(error)}. "
            f"Its forward gets the features, may also name {', '.join(PER_POSITION + PER_MOVE)}, "
            "and returns one tensor"
        ) from error
    if shape != (len(actions), OUTPUTS):
        raise Red7Error(
            f"the model {name} must return a policy logit and a value logit for each move, so "
            f"shape ({len(actions)}, {OUTPUTS}) for {len(actions)} moves, not {tuple(shape)}"
        )


@cache
def _two_decisions() -> Decisions:
    games = Game(seed=0), Game(seed=1)
    return Decisions.of_views([game.view(game.to_move) for game in games])
