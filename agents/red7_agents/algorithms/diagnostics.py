"""The measures of a PPO update that CleanRL logs, under its names or their plain forms."""

import torch
from torch import Tensor


@torch.no_grad()
def diagnostics(
    log_ratio: Tensor, weights: Tensor, clip: float, values: Tensor, returns: Tensor
) -> dict[str, Tensor]:
    """`weights` are the moves' shares of the old policy's play, and add up to 1."""
    ratio = log_ratio.clamp(max=80).exp()  # it stays finite
    unexplained = (returns - values).var(correction=0) / returns.var(correction=0).clamp(min=1e-8)
    return {
        "approx_kl": (weights * (ratio - 1 - log_ratio)).sum(),
        "clip_fraction": (weights * ((ratio - 1).abs() > clip)).sum(),
        "explained_variance": (1 - unexplained).clamp(min=-1),
    }
