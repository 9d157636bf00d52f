"""Policy-space response oracles (Lanctot and others, 2017, arXiv:1711.00832) on a small deck.

Each iteration trains a best response to the present mixture, adds it to the population, and mixes
the population anew by an equilibrium of its exact table of results.

python examples/psro.py --variant mini
"""

from collections.abc import Iterator

import numpy as np
import tyro

import red7_agents
from red7_env import Rules


def equilibrium(gains: np.ndarray, rounds: int = 20_000) -> np.ndarray:
    """Of a symmetric zero-sum matrix game, by regret matching+ with linear averaging."""
    regrets, total = np.full(len(gains), 1e-9), np.zeros(len(gains))
    for number in range(1, rounds + 1):
        weights = regrets / regrets.sum()
        regrets = np.maximum(regrets + gains @ weights, 1e-12)
        total += number * weights
    weights = np.where(total > total.sum() / 1000, total, 0)  # a rare member only costs time
    return weights / weights.sum()


def learn(
    variant: str, seed: int, iterations: int = 6, steps: int = 131_072
) -> Iterator[tuple[int, red7_agents.Mixture]]:
    """After each iteration: the steps trained so far, and the mixture."""
    rules = Rules.from_variant(variant)
    population, gains = [red7_agents.load("greedy", seed)], np.zeros((1, 1))
    mixture = red7_agents.Mixture(population, seed)
    for iteration in range(1, iterations + 1):
        settings = {"steps": steps, "seed": 100 * seed + iteration, "init": None, "threads": 1}
        response = red7_agents.best_response(mixture, rules, **settings)
        shares = [red7_agents.evaluate(response, a, rules, exact=True).share for a in population]
        gains = np.pad(gains, (0, 1))
        gains[-1, :-1] = np.array(shares) - 0.5
        gains[:-1, -1] = -gains[-1, :-1]
        population.append(response)
        mixture = red7_agents.Mixture(dict(zip(population, equilibrium(gains), strict=True)), seed)
        yield iteration * steps, mixture


def main(variant: str = "tiny", iterations: int = 6, steps: int = 131_072, seed: int = 0) -> None:
    """Print the mixture's exact exploitability after each response of `steps` steps."""
    rules = Rules.from_variant(variant)
    print(f"greedy: {red7_agents.exploitability('greedy', rules)}")
    for iteration, (_, mixture) in enumerate(learn(variant, seed, iterations, steps), 1):
        result = red7_agents.exploitability(mixture, rules)
        print(f"iteration {iteration}: {result}, weights {np.round(mixture.weights, 2)}")


if __name__ == "__main__":
    tyro.cli(main)
