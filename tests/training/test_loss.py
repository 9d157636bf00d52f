import torch

from red7_agents.kernels.features import FEATURES
from red7_agents.network import MoveNetwork
from red7_agents.training.loss import ppo_losses
from red7_agents.training.worker import Experience


def losses_and_gradient(shares, judged=(True, True, False), old=(0.0, 0.0, 0.0), stake=1.0):
    """The gradient is the policy loss's, for each move's preference. All preferences are 0."""
    network = MoveNetwork([3])
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.zero_()
        network.hidden[0].weight[:, :3] = torch.eye(3)
    features = torch.eye(3, FEATURES)
    rows = (features, *map(torch.tensor, (judged, old, shares, [stake])))
    losses = ppo_losses(network, Experience(*(row[None] for row in rows)), entropy_bonus=0.05)
    return losses, torch.autograd.grad(losses.policy, network.head.weight)[0][0].tolist()


def test_the_better_move_is_pushed_up_and_padding_is_ignored():
    losses, gradient = losses_and_gradient([1.0, 0.0, 1.0])
    assert gradient == [-0.25, 0.25, 0.0]
    assert torch.isclose(losses.entropy, torch.tensor(2.0).log())
    assert torch.isclose(losses.value, torch.tensor(2.0).log())


def test_the_luck_of_the_deal_cancels():
    assert losses_and_gradient([1.0, 1.0, 0.0])[1] == [0.0, 0.0, 0.0]


def test_results_are_measured_against_the_stake():
    assert losses_and_gradient([0.75, 0.25, 0.0], stake=0.5)[1] == [-0.25, 0.25, 0.0]


def test_a_policy_that_has_moved_far_enough_is_clipped():
    assert losses_and_gradient([1.0, 0.0, 0.0], old=(-2.0, 0.0, 0.0))[1] == [0.0, 0.0, 0.0]
