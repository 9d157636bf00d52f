"""PPO's clipped objective, summed over all the judged moves of a position."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from red7_agents.network import PREFERENCE, WIN_ODDS, MoveNetwork
from red7_agents.training.worker import Experience

_CLIP = 0.3
_VALUE_WEIGHT = 0.5
# An unusual round can decide a match that a usual one would not. This bounds its advantage.
_LEAST_STAKE = 0.3
_NEVER = -1e4  # a logit with no chance; minus infinity would make the entropy NaN


class Losses(NamedTuple):
    total: Tensor
    policy: Tensor
    value: Tensor
    entropy: Tensor


def ppo_losses(network: MoveNetwork, batch: Experience, entropy_bonus: float) -> Losses:
    features, judged = batch.features.flatten(0, 1), batch.judged
    with torch.autocast("cpu", torch.bfloat16, enabled=features.dtype == torch.bfloat16):
        outputs = network(features).unflatten(0, judged.shape)

    # Both policies are renormalised over the judged moves.
    log_policy = outputs[..., PREFERENCE].where(judged, _NEVER).log_softmax(1)
    policy, old_policy = log_policy.exp(), batch.old_preferences.where(judged, _NEVER).softmax(1)

    # The moves were played out on one deal, so their mean is a baseline that holds its luck.
    baseline = (old_policy * batch.shares).sum(1, keepdim=True)
    advantages = (batch.shares - baseline) / batch.stakes.clamp(min=_LEAST_STAKE)
    clipped = policy.clamp(old_policy * (1 - _CLIP), old_policy * (1 + _CLIP))
    positions = max(len(judged), 1)
    policy_loss = -torch.minimum(policy * advantages, clipped * advantages).sum() / positions
    entropy = -(policy * log_policy).sum() / positions

    value_loss = binary_cross_entropy_with_logits(
        outputs[..., WIN_ODDS], batch.shares, weight=judged.float(), reduction="sum"
    ) / judged.sum().clamp(min=1)

    total = policy_loss - entropy_bonus * entropy + _VALUE_WEIGHT * value_loss
    return Losses(total, policy_loss, value_loss, entropy)
