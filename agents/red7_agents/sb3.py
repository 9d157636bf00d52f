"""Stable-Baselines3 on the move features. This module is public, and needs the extra `sb3`."""

from typing import Any

import gymnasium
from torch import Tensor, nn

from red7_agents.features.names import FEATURES, MOVE_FEATURES
from red7_agents.models.network import DEFAULT_WIDTHS, MoveNetwork
from red7_agents.wrappers import VectorMoveFeatures
from red7_env import Red7Error
from red7_env.engine import COLOURS, MAX_LEGAL
from red7_env.rules import payoff_of

try:
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.vec_env import VecMonitor

    from red7_env.sb3 import SB3VecEnv
except ImportError as error:
    raise ImportError("red7_agents.sb3 needs an extra: run pip install '.[sb3]'") from error

__all__ = ["MovePolicy", "make_env"]

_PLAYERS = MOVE_FEATURES.index("turn.players")  # it holds their number less 3
_RULES = MOVE_FEATURES.index("rule.violet")  # a move has a 1 for one of them
_NEVER = -1e4  # the logit of an empty row


def make_env(n: int = 4, *, opponents: Any = "pretrained-v1", **options: Any) -> Any:
    """`n` games for `MovePolicy`. The `options`, such as `players`, are those of `Red7-v0`."""
    settings = {"autoreset_mode": "SameStep", "opponents": opponents, **options}
    games = gymnasium.make_vec("red7/Red7-v0", n, **settings)
    return VecMonitor(SB3VecEnv(VectorMoveFeatures(games)))


class MovePolicy(MaskableActorCriticPolicy):  # type: ignore[misc]
    """Scores each legal move with `network`, a `MoveNetwork` whose widths `net_arch` may list."""

    def __init__(self, *spaces: Any, net_arch: Any = DEFAULT_WIDTHS, **options: Any) -> None:
        super().__init__(*spaces, net_arch=net_arch, **options)

    @property
    def network(self) -> MoveNetwork:
        return self.mlp_extractor.network

    def _build(self, lr_schedule: Any) -> None:
        if self.observation_space.shape != (MAX_LEGAL, FEATURES):
            raise Red7Error("MovePolicy needs the move features: use red7_agents.sb3.make_env()")
        if not isinstance(self.net_arch, list | tuple):
            raise Red7Error("MovePolicy has one network, so net_arch is a list of its widths")
        self.mlp_extractor = _ActorAndCritic(MoveNetwork(FEATURES, self.net_arch))
        self.action_net = self.value_net = nn.Identity()
        self.optimizer = self.optimizer_class(
            self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs
        )


class _ActorAndCritic(nn.Module):
    """A position is worth the payoff of its moves, weighted by the policy."""

    def __init__(self, network: MoveNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        moves = observations.unflatten(1, (MAX_LEGAL, FEATURES))
        legal = moves[..., _RULES : _RULES + COLOURS].any(2)  # most rows are empty
        outputs = moves.new_full((*legal.shape, 2), _NEVER)
        outputs[legal] = self.network(moves[legal])
        logits, value_logits = outputs.unbind(2)
        share = (logits.detach().softmax(1) * value_logits.sigmoid()).sum(1, keepdim=True)
        players: Any = moves[:, :1, _PLAYERS] + 3
        return logits, payoff_of(share, players)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.forward(observations)[1]
