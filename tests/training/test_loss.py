import numpy as np
import pytest
import torch

from red7_agents import PPO, VinePPO
from red7_agents.algorithms.diagnostics import diagnostics
from red7_agents.algorithms.ppo import lambda_returns
from red7_agents.features.equity import advantage_scales
from red7_agents.models.move_inputs import MoveInputs
from red7_env import Game, Rules
from tests.games import position

LOG_2 = torch.tensor(2.0).log()


def losses_and_gradient(algorithm, columns, part="policy_loss", **settings):
    """For positions with two moves and an empty cell. The gradient is for each cell's logit."""
    model = torch.nn.Linear(3, 2, bias=False)
    torch.nn.init.zeros_(model.weight)
    rows = len(columns["old_logits"])
    moves = MoveInputs(torch.tensor([[0, 1, -1]] * rows), {"features": torch.eye(3)})
    batch = {"moves": moves} | {name: torch.tensor(rows) for name, rows in columns.items()}
    losses = algorithm(model, algorithm.Config(**settings)).loss(batch)
    return losses, torch.autograd.grad(losses[part], model.weight)[0][0].tolist()


def vine(returns, old=(0.0, 0.0), scale=1.0, **more):
    columns = {"old_logits": [[*old, -np.inf]], "returns": [returns], "stakes": [[scale]]}
    return losses_and_gradient(VinePPO, columns, **more)


def test_the_better_move_is_pushed_up_and_padding_is_ignored():
    losses, gradient = vine([1.0, 0.0, 1.0])
    assert gradient == [-0.25, 0.25, 0.0]
    assert torch.isclose(losses["entropy"], LOG_2)
    assert torch.isclose(losses["value_loss"], LOG_2)


def test_the_luck_of_the_deal_cancels():
    assert vine([1.0, 1.0, 0.0])[1] == [0.0, 0.0, 0.0]


def test_results_are_measured_against_the_advantage_scale():
    assert vine([0.75, 0.25, 0.0], scale=0.5)[1] == [-0.25, 0.25, 0.0]


def test_the_advantage_scale_has_a_floor():
    assert vine([0.525, 0.475, 0.0], scale=0.05)[1] == pytest.approx([-0.25, 0.25, 0.0])
    decided = position("R1 | B4", "V6 | R7", scores=[0, 900])
    view = Game.from_position(Rules(scoring=True, target=1000), decided).view(0)
    assert advantage_scales(view.engine_views()) == pytest.approx([0.05])


def test_a_policy_that_has_moved_far_enough_is_clipped():
    assert vine([1.0, 0.0, 0.0], old=(-2.0, 0.0))[1] == [0.0, 0.0, 0.0]
    assert vine([1.0, 0.0, 0.0], old=(-2.0, 0.0), clip=9.0)[1][0] < 0


def test_the_diagnostics_measure_how_far_the_policy_has_moved():
    still, moved = (vine([1.0, 0.0, 0.0], old)[0] for old in ((0.0, 0.0), (-0.6, 0.0)))
    assert [float(still[name]) for name in ("approx_kl", "clip_fraction")] == [0, 0]
    old = torch.tensor([-0.6, 0.0]).softmax(0)
    assert float(moved["approx_kl"]) == pytest.approx(float(old @ (2 * old).log()))
    assert float(moved["clip_fraction"]) == pytest.approx(float(old[0]))
    returns, nothing = torch.tensor([0.0, 1.0]), torch.zeros(2)
    assert diagnostics(nothing, nothing, 0.2, returns / 2, returns)["explained_variance"] == 0.75


def test_ppos_settings_reach_its_loss():
    assert ppo([1.0, -1.0], old=((-2.0, 0.0), (0.0, 0.0)), clip=9.0)[1][0] < 0
    light, heavy = (ppo([0.0, 0.0], value_weight=weight)[0] for weight in (0.0, 2.0))
    assert torch.isclose(heavy["loss"] - light["loss"], 2 * LOG_2)


def ppo(advantages, old=((0.0, 0.0), (0.0, 0.0)), **more):
    logits = [[*row, -1e4] for row in old]
    columns = {"old_logits": logits, "returns": [1.0, 0.0], "advantages": advantages}
    return losses_and_gradient(PPO, columns, **more)


def test_ppo_follows_the_advantage_until_it_is_clipped():
    # The first position's move was better than the second's, and has already become likelier.
    assert ppo([1.0, -1.0], old=((-0.1, 0.0), (0.0, 0.0)))[1][0] < 0
    assert ppo([1.0, -1.0], old=((-2.0, 0.0), (0.0, 0.0)))[1] == pytest.approx([0.25, -0.25, 0])


def test_ppos_kl_term_pulls_towards_the_policy_that_played():
    old = ((1.0, 0.0), (1.0, 0.0))
    assert ppo([0.0, 0.0], old, part="loss", kl=0.0)[1] == pytest.approx([0, 0, 0], abs=1e-6)
    assert ppo([0.0, 0.0], old, part="loss", kl=2.0)[1] == pytest.approx([-0.5, 0.5, 0])


def test_returns_follow_each_seats_own_turns_and_stop_at_a_games_end():
    # Seats 0, 1, 0 and 1 move, seat 0 wins, and then seat 0 opens the next game.
    movers, ended = np.array([[0, 1, 0, 1, 0]]).T, np.array([[0, 0, 0, 1, 0]], bool).T
    shares = np.tile([1.0, 0.0], (5, 1, 1))
    move_values, state_values = np.full((5, 1), 0.3), np.full((5, 1), 0.5)
    returns = lambda_returns(move_values, state_values, movers, ended, shares, gae_lambda=0.8)
    assert returns.ravel().tolist() == pytest.approx([0.9, 0.1, 1, 0, 0.3])
