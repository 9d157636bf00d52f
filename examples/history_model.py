"""A model of your own in our trainer: it reads the round's moves with a small attention layer.

python examples/history_model.py
red7 eval runs/history-1 greedy --model examples.history_model:HistoryReader
"""

from itertools import count
from pathlib import Path

import torch
import tyro
from torch import nn

import red7_agents
from red7_env import INFORMATION_STATE_SLICES, MOVE_FIELDS, Rules

CARD_FIELDS = [MOVE_FIELDS.index(name) for name in ("palette", "canvas", "take", "draw")]
CODES = 50  # 0 for no card, and else the card's number plus 1
WIDTH = 16


class HistoryReader(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.cards = nn.EmbeddingBag(len(CARD_FIELDS) * CODES, WIDTH, mode="mean")
        self.seats = nn.Embedding(5, WIDTH)
        self.attention = nn.Linear(WIDTH + 1, 1)
        self.moves, self.memory = nn.Linear(features, 128), nn.Linear(WIDTH, 128)
        self.rest = nn.Sequential(nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, features, information_states, batch_index):
        """`information_states` has a row for each position. `batch_index` has each move's."""
        return self.rest(
            self.moves(features) + self.memory(self.read(information_states))[batch_index]
        )

    def read(self, information_states):
        """A weighted sum over each position's past moves."""
        past = information_states[:, INFORMATION_STATE_SLICES["moves"]]
        past = past.unflatten(1, (-1, len(MOVE_FIELDS)))
        seats = past[..., MOVE_FIELDS.index("seat")]
        positions, steps = seats.nonzero(as_tuple=True)  # a move not yet made has seat 0
        codes = (past[positions, steps][:, CARD_FIELDS] * (CODES - 1)).round().long()
        tokens = self.cards(codes + CODES * torch.arange(len(CARD_FIELDS), device=codes.device))
        tokens = tokens + self.seats((seats[positions, steps] * 4).round().long())
        recency = 1 / (positions.bincount()[positions] - steps)
        weights = self.attention(torch.cat([tokens, recency[:, None]], 1)).sigmoid()
        return tokens.new_zeros(len(past), WIDTH).index_add(0, positions, weights * tokens)


def main(
    players: int = 2, variant: str = "basic", steps: int = 200_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    folders = (Path("runs", f"history-{number}") for number in count(1))
    agent = red7_agents.train(
        out=next(folder for folder in folders if not folder.exists()),
        model=HistoryReader,
        players=players,
        variant=variant,
        steps=steps,
        seed=seed,
        threads=2,
        games=1024,
        eval_games=min(games, 1000),
        callback=lambda point: print(f"step {point['steps']}: {point['win_share_greedy']:.1%}"),
    )
    rules = Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {red7_agents.evaluate(agent, name, rules, games, seed)}")


if __name__ == "__main__":
    tyro.cli(main)
