import pytest
import torch

from red7_agents.algorithms import optimiser


def steps_taken(optimiser_class, shape):
    random = torch.Generator().manual_seed(0)
    start = torch.randn(shape, generator=random)
    matrix = torch.nn.Parameter(start.clone())
    optimiser = optimiser_class([matrix], momentum=0.9, weight_decay=0.1)
    optimiser.param_groups[0]["lr"] = 0.1
    for _ in range(4):
        matrix.grad = torch.randn(shape, generator=random)
        optimiser.step()
    return matrix.detach() - start


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this torch has no Muon")
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_agrees_with_torchs_own(shape, dtype, monkeypatch):
    monkeypatch.setattr(optimiser, "quickest_dtype", lambda _: dtype)
    ours, theirs = steps_taken(optimiser.Muon, shape), steps_taken(torch.optim.Muon, shape)
    assert (ours - theirs).norm() < 0.05 * theirs.norm()
