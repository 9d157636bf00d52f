"""Plays any position that is accepted to its end, with every agent and every compiled look at it.

`test_safety.py` runs this under Numba's bounds checking, which needs a process of its own.
Usage: python -m tests.safety EXAMPLES
"""

import sys
from collections import Counter

import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from red7_agents import exploitability, load, move_features
from red7_agents.features.names import FEATURE_BOUND
from red7_agents.play.coach import Coach
from red7_agents.play.review import review_of
from red7_env import Batch, Game, Record, Red7Error, Rules
from red7_env.rules import is_basic_duel
from tests.games import ALL_RULES, odd_action, sized_rules
from tests.reference import ALL_CARDS, RULE_OF_COLOUR

PHASES = ["turn", "after five", "after one", "after seven", "after three", "finish", "game over"]
MOVES_WITH_AGENTS = 8


def wild_position(rules, phase, rng):
    """Anything of the right shape: full and empty hands, palettes and decks, and many odd cards."""
    cards = rng.sample(ALL_CARDS, 49)
    seven = rng.choice([card for card in cards if card[1] == "7"])
    cards.remove(seven)
    favoured = rng.choice(["", "1", "15", "357", "67"])
    cards.sort(key=lambda card: card[1] in favoured and rng.random() < 0.8)

    def take(*sizes):
        return [cards.pop() for _ in range(min(rng.choice(sizes), len(cards)))]

    seats, mover = range(rules.players), rng.randrange(rules.players)
    hands = [take(0, 1, 4, 6, 7, 7, 7) for _ in seats]
    rng.shuffle(cards)
    palettes = [take(0, 1, 2, 3, 5, 30) for _ in seats]
    palettes[mover].append(seven)
    deck, others = take(0, 1, 5, 49), [seat for seat in seats if seat != mover]
    return {
        "hands": hands,
        "palettes": palettes,
        "deck": deck,
        "scored": take(0, 10, 49),
        "known": deck[: rng.choice([0, 1, 49])] + rng.choice(hands)[: rng.choice([0, 2, 7])],
        "rule": rng.choice(list(RULE_OF_COLOUR.values())),
        "to_move": mover,
        "out": others if phase == "game over" else others[1:][: rng.randrange(3)],
        "phase": phase,
        "seven": seven,
        "scores": [rng.choice([0, rules.points_to_win - 1]) for _ in seats],
        "round": rng.choice([0, 1000, 32767]),
        "seed": rng.getrandbits(64),
    }


def play_through(rules, table, agents, rng):
    game = Game.from_position(rules, table)
    if game.over:
        return game.view(0).information_state()
    batch = Batch(rules, 1, seed=0, autoreset=False)
    batch.restart(None, [table])
    for move in range(10_000):
        view = game.view(game.to_move)
        assert Game.from_position(rules, game.position()).legal_actions() == view.legal_actions()
        assert np.array_equal(batch.information_states()[0], view.information_state())
        assert batch.copy().resample(move).view(0) == view
        if game.over:
            break
        assert np.abs(move_features(view)).max() <= FEATURE_BOUND
        for name, agent in agents.items() if move < MOVES_WITH_AGENTS else ():
            if is_basic_duel(rules) or "pimc" not in name:
                assert agent.act(view) in view.legal_actions()
        game.step(action := odd_action(view.legal_actions(), rng))
        batch.step([action])
    record = Record.from_json(Record.from_game(game).to_json())
    assert record.replay().over
    return review_of(record, Coach()) if len(record.moves) < 10 else None


def main(examples):
    names = ("random", "greedy", "pimc:2", "ismcts:150", "pretrained", "expert:32")
    agents, accepted = {name: load(name, seed=0) for name in names}, Counter()

    @seed(0)
    @settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=HealthCheck
    )
    @given(st.randoms(use_true_random=True))
    def check(rng):
        phase = rng.choice(PHASES)
        possible = [rules for rules in ALL_RULES if rules.actions or phase in ("turn", "game over")]
        rules = Rules() if phase == "turn" and rng.random() < 0.3 else rng.choice(possible)
        table = wild_position(rules, phase, rng)
        try:
            Game.from_position(rules, table)
        except Red7Error:
            return
        accepted[phase] += 1
        play_through(rules, table, agents, rng)

    @seed(0)
    @settings(max_examples=examples // 10, deadline=None, database=None)
    @given(sized_rules(), st.randoms(use_true_random=True))
    def check_sizes(rules, rng):
        play_through(rules, Game(rules, rng.getrandbits(32)).position(), agents, rng)

    check()
    check_sizes()
    for variant in ("2x2x1", "1x7x2", "2x4x3"):
        assert float(exploitability("nash", Rules.from_variant(variant))) < 1e-4
    print(dict(accepted))
    assert min(accepted[phase] for phase in PHASES) >= examples // 50


if __name__ == "__main__":
    main(int(sys.argv[1]))
