"""Settings, positions and random games that many tests share."""

import itertools
import random
from dataclasses import replace

import pytest
from hypothesis import strategies as st

from red7_env import Game, Rules
from tests.reference import ALL_CARDS, FOLD, NO_CARD, RULE_OF_COLOUR, TAKE, number

ALL_RULES = [
    Rules(players, *switches)
    for players in (2, 3, 4)
    for switches in itertools.product((False, True), repeat=3)
]


@st.composite
def sized_rules(draw):
    """Any setting, on any deck that has the cards for it."""
    rules = draw(st.sampled_from(ALL_RULES))
    sizes = itertools.product(range(1, 8), repeat=3)
    possible = [(c, n, hand) for c, n, hand in sizes if c * n >= (hand + 1) * rules.players]
    colours, numbers, hand_size = draw(st.sampled_from(possible))
    return replace(rules, colours=colours, numbers=numbers, hand_size=hand_size)


def rules_id(rules):
    return f"{rules.players}p-{rules.variant}"


every_setting = pytest.mark.parametrize("rules", ALL_RULES, ids=rules_id)
main_settings = pytest.mark.parametrize(
    "rules",
    [Rules(2), Rules.from_variant("advanced", 3), Rules.from_variant("full", 4)],
    ids=rules_id,
)


def position(hands, palettes, deck="", rule="red", to_move=0, **more):
    """A position from text such as `position("R1 G1 | B4", "V6 | R7")`."""
    return {
        "hands": [cards.split() for cards in hands.split("|")],
        "palettes": [cards.split() for cards in palettes.split("|")],
        "deck": deck.split(),
        "rule": rule,
        "to_move": to_move,
        **more,
    }


def any_action(legal, rng):
    return rng.choice(legal)


def lasting_action(legal, rng):
    """Folds only when it must, and likes to spend one card, so rounds are long."""
    plays = [action for action in legal if action != FOLD] or legal
    cheap = [action for action in plays if action >= TAKE or NO_CARD in divmod(action, 50)]
    return rng.choice(cheap if cheap and rng.random() < 0.8 else plays)


def odd_action(legal, rng):
    """Likes 5s best and then the other odd cards, so turns have many steps."""
    for numbers in ((5,), (1, 3, 7)):
        odd = [a for a in legal if a // 50 < NO_CARD and number(ALL_CARDS[a // 50]) in numbers]
        if odd and rng.random() < 0.9:
            return rng.choice(odd)
    return lasting_action(legal, rng)


STYLES = (lasting_action, odd_action, any_action)


def crowded_position(rules, rng):
    """A position that fresh deals seldom reach: big palettes, hands of 5s, a deck near its end."""
    cards = rng.sample(ALL_CARDS, len(ALL_CARDS))
    favoured = rng.choice([(), (5,), (1, 5), (5, 7), (1, 7), (1, 3)])
    cards.sort(key=lambda card: number(card) in favoured and rng.random() < 0.7)

    def take(fewest, most):
        return [cards.pop() for _ in range(min(rng.randint(fewest, most), len(cards)))]

    hands = [take(2, 6) for _ in range(rules.players)]
    rng.shuffle(cards)
    palettes = [take(1, 5) for _ in range(rules.players)]
    deck = take(0, 3)
    return {
        "hands": hands,
        "palettes": palettes,
        "deck": deck,
        "rule": rng.choice(list(RULE_OF_COLOUR.values())),
        "to_move": 0,
        "known": deck[: rng.randint(0, 2)] + hands[-1][: rng.randint(0, 1)],
        "scored": take(0, 20) if rules.scoring else [],
        "scores": [rng.randint(10, 14) * rules.scoring for _ in range(rules.players)],
        "seed": rng.randrange(2**63),
    }


def play_out(game, rng, choose=odd_action):
    """Yield the game before each step, and once more when it is over."""
    while not game.over:
        yield game
        game.step(choose(game.legal_actions(), rng))
    yield game


def played_out(rules, seed=1):
    *_, game = play_out(Game(rules, seed), random.Random(seed))
    return game


def moments(rules, games=3):
    """Yield a few seeded games at every step."""
    for seed in range(games):
        yield from play_out(Game(rules, seed), random.Random(seed), STYLES[seed % 2])
