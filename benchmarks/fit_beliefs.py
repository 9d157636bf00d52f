"""Fit the weights of `red7_agents.models.beliefs` to the self-play of `pretrained-v1`.

Usage: python benchmarks/fit_beliefs.py OUT.npy

The loss is the cross-entropy of a rival's hidden cards, and Adagrad sees each position once. The
report is of the last tenth of the positions, each measured before it is learned from.
"""

import argparse
import math

import numba
import numpy as np

import red7_agents
from red7_agents.features.belief_clues import WEIGHTS, clue_of, is_clue, kept_share, weights_of
from red7_agents.features.belief_inference import add_clues
from red7_env import OBSERVATION_SIZE, Batch, Rules
from red7_env.engine import CARDS, Floats, Ints, States, count, is_in_round, unseen_cards

# Games kept going, by variant and players. Two-player basic has the most to gain from reading.
GAMES = {
    **{(name, count): 256 for name in ("advanced", "actions", "full") for count in (2, 3, 4)},
    **{("basic", 2): 4096, ("basic", 3): 1024, ("basic", 4): 1024},
}
STEPS = 1000
TEMPERATURE = 0.3
RATE = 0.08
FIRST_SQUARES = 0.05


@numba.njit
def learn(
    views: States, actions: Ints, seat: int, hand: int, weights: Floats, squares: Floats
) -> float:
    """One step on one hand. Returns the nats that the belief saved on each of its cards."""
    unseen, shares = unseen_cards(views[-1]), np.empty(CARDS, np.float32)
    hand &= unseen
    if not hand or not add_clues(views, actions, seat, weights, shares):
        return 0.0
    total = saved = 0.0
    for card in range(CARDS):
        saved += shares[card] * (hand >> card & 1) / count(hand)
        shares[card] = math.exp(shares[card]) * (unseen >> card & 1)
        total += shares[card]
    fade = 1.0
    for move in range(len(views) - 2, -1, -1):
        if views[move].to_move != seat:
            continue
        fade *= kept_share(views[move], views[move + 1])
        if is_clue(views[move], actions[move]):
            clue = clue_of(views[move], np.int64(actions[move]))
            for card in range(CARDS):
                slope = fade * (shares[card] / total * count(hand) - (hand >> card & 1))
                for place in weights_of(clue, card):
                    squares[place] += slope * slope
                    weights[place] -= RATE * slope / math.sqrt(squares[place])
    return saved - math.log(total / count(unseen))


@numba.njit
def learn_all(
    views: States, actions: Ints, ends: Ints, hands: Ints, weights: Floats, squares: Floats
) -> Floats:
    saved = np.zeros(len(ends))
    for index, end in enumerate(ends):
        start, present = ends[index - 1] if index else 0, views[end - 1]
        for seat in range(present.players):
            if seat != present.to_move and is_in_round(present, seat):
                past = views[start:end], actions[start:end], seat
                gain = learn(*past, hands[index, seat], weights, squares)
                saved[index] += gain / (count(present.in_round) - 1)
    return saved


def hands_in(batch: Batch) -> Ints:
    marks = batch.states()[:, OBSERVATION_SIZE:-CARDS].reshape(batch.size, -1, CARDS)
    return marks.astype(np.int64) @ (1 << np.arange(CARDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    out = parser.parse_args().out
    agent = red7_agents.load("pretrained-v1", seed=0, temperature=TEMPERATURE).quickened()
    parts = [
        Batch(Rules.from_variant(*setting), size, seed)
        for seed, (setting, size) in enumerate(GAMES.items())
    ]
    batch, settings = Batch.concatenate(parts), np.arange(len(GAMES)).repeat([*GAMES.values()])
    weights, squares = np.zeros(WEIGHTS, np.float32), np.full(WEIGHTS, FIRST_SQUARES, np.float32)
    saved = np.zeros(batch.size)
    for step in range(STEPS):
        gains = learn_all(*batch.engine_histories(), hands_in(batch), weights, squares)
        saved += gains * (step >= STEPS * 0.9) / (STEPS * 0.1)
        batch.step(agent.act_batch(batch))
    np.save(out, weights.astype(np.float16))
    for number, (variant, players) in enumerate(GAMES):
        print(f"{variant}, {players} players: {saved[settings == number].mean():.3f} nats a card")


if __name__ == "__main__":
    main()
