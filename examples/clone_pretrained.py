"""Behaviour cloning in a plain torch loop: record games of `pretrained`, then imitate its moves.

python examples/clone_pretrained.py
red7 play --opponent clone.safetensors --coach clone.safetensors+search
"""

from pathlib import Path

import numpy as np
import torch
import tyro
from torch.nn.functional import binary_cross_entropy_with_logits

import red7_agents
from red7_env import Batch, Rules

GAMES_AT_ONCE = 1000


def recorded(rules, seed):
    """Whole games: their first positions, a row of actions for each step, and the win shares."""
    teacher, starts = red7_agents.load("pretrained"), Batch(rules, GAMES_AT_ONCE, seed)
    games, actions, payoffs = starts.copy(autoreset=False), [], 0
    while games.legal_count.any():
        actions.append(teacher.act_batch(games))
        payoffs += games.step(actions[-1])[0]
    return starts, actions, (payoffs * (rules.players - 1) + 1) / rules.players


def lessons(model, starts, actions, shares):
    """For each step of the games: the moves on offer, the played one first, and how it ended."""
    games = starts.copy(autoreset=False)
    for played in actions:
        scores = red7_agents.score_actions(model, games, every_legal=True)
        moves = scores.top(57, scores.actions == played[scores.batch_index])
        rows = np.flatnonzero(games.legal_count)
        yield scores.inputs(moves[rows]), torch.from_numpy(shares[rows, games.to_move[rows]])
        games.step(played)


def main(
    players: int = 2,
    variant: str = "basic",
    steps: int = 200_000,
    games: int = 4000,
    seed: int = 0,
    out: Path = Path("clone.safetensors"),
) -> None:
    """Learn from at least `steps` recorded moves, then play `games` games against each baseline."""
    torch.manual_seed(seed)
    rules, random = Rules.from_variant(variant, players), np.random.default_rng(seed)
    model = red7_agents.MoveNetwork(len(red7_agents.MOVE_FEATURES))
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    while steps > 0:
        data = list(lessons(model, *recorded(rules, int(random.integers(2**31)))))
        for moves, shares in (data[index] for index in random.permutation(len(data))):
            logits, value_logits = moves.scored_by(model)
            value_loss = binary_cross_entropy_with_logits(
                value_logits[:, 0], shares, reduction="sum"
            )
            optimiser.zero_grad()
            ((value_loss - logits.log_softmax(1)[:, 0].sum()) / GAMES_AT_ONCE).backward()
            optimiser.step()
            steps -= len(moves)
    red7_agents.save(model, out)
    for name in ("random", "greedy", "pretrained"):
        result = red7_agents.evaluate(red7_agents.NetworkAgent(model), name, rules, games, seed)
        print(f"against {name}: {result}")


if __name__ == "__main__":
    tyro.cli(main)
