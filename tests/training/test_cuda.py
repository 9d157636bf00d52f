"""Training on a real GPU."""

import pytest
import torch

from tests.training.small_runs import assert_same_run, newest, resume, saved_steps, train

pytestmark = [
    pytest.mark.usefixtures("no_pictures"),
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]
ON_GPU = ("--device", "cuda")


@pytest.mark.parametrize("algorithm", ["vine-ppo", "ppo"])
def test_a_resumed_run_equals_one_that_never_stopped(tmp_path, algorithm):
    flags = (*ON_GPU, "--algorithm", algorithm, "--opponents", "self", "past", "pretrained")
    flags += ("--eval-steps", 512)
    whole, halves = tmp_path / "whole", tmp_path / "halves"
    assert train(whole, "--steps", 1024, *flags) == train(halves, "--steps", 512, *flags) == 0
    assert resume(halves, "--steps", 1024, *flags) == 0
    assert_same_run(whole, halves)


def test_a_run_moves_to_the_gpu_and_back(tmp_path):
    assert train(tmp_path, "--steps", 64) == 0
    for steps, flags in ((128, ON_GPU), (192, ())):
        before = newest(tmp_path).weights["head.weight"]
        torch.cuda.init()
        torch.cuda.reset_accumulated_memory_stats()
        assert resume(tmp_path, "--steps", steps, *flags) == 0
        assert (torch.cuda.memory_stats()["allocation.all.allocated"] > 100) == bool(flags)
        assert saved_steps(tmp_path) == steps
        assert not newest(tmp_path).weights["head.weight"].equal(before)
