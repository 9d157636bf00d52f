"""OpenSpiel's Neural Fictitious Self-Play, on the information state tensor.

pip install -r examples/requirements/openspiel.txt
python examples/openspiel_nfsp.py
"""

import numpy as np
import pyspiel
import torch
import tyro
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp

import red7_agents
import red7_env.openspiel


class AveragePolicy(red7_agents.Agent):
    """NFSP's answer is each seat's average policy, which is a mixed one."""

    def __init__(self, learners: list[nfsp.NFSP], seed: int) -> None:
        self.learners, self.random = learners, np.random.default_rng(seed)

    def probabilities(self, view: red7_env.View) -> dict[int, float]:
        legal, learner = view.legal_actions(), self.learners[view.seat]
        seen = {
            "info_state": {view.seat: view.information_state()},
            "legal_actions": {view.seat: legal},
        }
        step = rl_environment.TimeStep(seen, None, None, rl_environment.StepType.MID)
        with learner.temp_mode_as(nfsp.MODE.AVERAGE_POLICY), torch.no_grad():
            chances = learner.step(step, is_evaluation=True).probs[legal].astype(float)
        return dict(zip(legal, chances / chances.sum(), strict=True))

    def probabilities_batch(self, batch: red7_env.Batch) -> np.ndarray:
        """The same for many games, which makes `exploitability` far quicker."""
        states, legal = torch.from_numpy(batch.information_states()), torch.tensor(batch.legal)
        logits = torch.zeros(legal.shape)
        for seat, learner in enumerate(self.learners):
            own = torch.tensor(batch.to_move == seat)
            network = learner._avg_network  # noqa: SLF001 (OpenSpiel has no public way to it)
            logits[own] = network(states[own]).detach().gather(1, legal[own].clamp(min=0))
        return logits.masked_fill(legal < 0, -torch.inf).softmax(1).nan_to_num().numpy()

    def act(self, view: red7_env.View) -> int:
        chances = self.probabilities(view)
        return int(self.random.choice(list(chances), p=list(chances.values())))


def learn(players: int, variant: str, steps: int, seed: int, every: int | None = None):
    """Yield the steps so far and the agent: at that interval, and at the end."""
    game = pyspiel.load_game("python_red7", {"players": players, "variant": variant})
    env = rl_environment.Environment(game)
    env.seed(seed)
    torch.set_num_threads(1)
    learners = [
        nfsp.NFSP(
            seat,
            game.information_state_tensor_size(),
            game.num_distinct_actions(),
            hidden_layers_sizes=[64],
            reservoir_buffer_capacity=20_000,
            anticipatory_param=0.5,
            rl_learning_rate=1e-3,
            sl_learning_rate=3e-3,
            optimizer_str="adam",
            min_buffer_size_to_learn=256,
            update_target_network_every=200,
            epsilon_start=0.2,
            epsilon_end=0.01,
            epsilon_decay_duration=steps // 8,
            seed=seed * 10 + seat,
        )
        for seat in range(players)
    ]
    taken, due = 0, every or steps
    while taken < steps:
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.observations["current_player"]].step(step).action])
            taken += 1
        for learner in learners:
            learner.step(step)
        if taken >= min(due, steps):
            due += every or steps
            yield taken, AveragePolicy(learners, seed)


def main(
    players: int = 2, variant: str = "basic", steps: int = 40_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    *_, (_, agent) = learn(players, variant, steps, seed)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {red7_agents.evaluate(agent, name, rules, games, seed)}")


if __name__ == "__main__":
    tyro.cli(main)
