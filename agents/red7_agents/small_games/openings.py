"""The parts that a game splits into, and how large they are."""

import math
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from red7_env import Batch, Red7Error, Rules
from red7_env.engine import ALL_CARDS, NO_CARD, RED, TURN, Ints, States
from red7_env.errors import about, checked_seed, whole_number
from red7_env.notation.cards import cards_in
from red7_env.rules import blank_states, checked_rules, is_basic_duel, left_out

# In information sets. The first bounds the time, and the second the memory.
MAX_SIZE = 100_000_000
MAX_OPENING_SIZE = 15_000_000
MIN_OPENINGS = 3

_PROBES = 4000


class Opening(NamedTuple):
    """All that is public before the first move. Each pair has the first mover's entry first."""

    palettes: tuple[int, int]
    hand_sizes: tuple[int, int]
    hidden: int
    """The set of cards in the hands and the deck."""
    rule: int

    @property
    def deals(self) -> int:
        cards, (first, second) = self.hidden.bit_count(), self.hand_sizes
        return math.comb(cards, first) * math.comb(cards - first, second)

    def hands(self, player: int) -> Ints:
        """Every hand that this player may hold."""
        hands = combinations(_each_of(self.hidden), self.hand_sizes[player])
        return np.array([*map(sum, hands)], np.int64)

    def view(self, rules: Rules, first_seat: int) -> States:
        """As one engine state, with both hands face down."""
        states, seats = blank_states(rules, 1), [first_seat, 1 - first_seat]
        state = states[0]
        state["palettes"][seats], state["hidden"][seats] = self.palettes, self.hand_sizes
        state["scored"] = ALL_CARDS & ~self.hidden & ~sum(self.palettes)
        state["deck"], state["deck_size"] = NO_CARD, self.hidden.bit_count() - sum(self.hand_sizes)
        state["to_move"], state["in_round"], state["rule"] = first_seat, 0b11, self.rule
        state["phase"], state["seven"] = TURN, NO_CARD
        return states


def dealt_openings(rules: Rules) -> list[Opening]:
    """One for each two palette cards. They are equally likely, and the lower card moves first."""
    deck, hand_sizes = ALL_CARDS & ~left_out(rules), (rules.hand_size, rules.hand_size)
    pairs = combinations(_each_of(deck), 2)
    return [Opening(pair, hand_sizes, deck & ~sum(pair), RED) for pair in pairs]


def chosen_openings(rules: Rules, count: int | None, seed: int) -> list[Opening]:
    """All of them or a sample, or the refusal of a game that is too large."""
    check_solvable(rules, "an exact result")
    every, random = dealt_openings(rules), np.random.default_rng(checked_seed(seed))
    size = f"{rules.variant} has {about(estimated_size(rules))} information sets"
    if opening_size(rules) > MAX_OPENING_SIZE:
        raise Red7Error(
            f"{size}, which is too many even for a sample of openings: each has "
            f"{about(opening_size(rules))}, and the limit is {MAX_OPENING_SIZE:,}. Try tiny or mini"
        )
    if count is None and estimated_size(rules) > MAX_SIZE:
        raise Red7Error(
            f"{size}, and the limit is {MAX_SIZE:,}: sample some of its {len(every):,} openings, "
            "as with --openings 10 or openings=10"
        )
    if count is None or whole_number(count, "openings", MIN_OPENINGS, 10**9) >= len(every):
        return every
    return [every[index] for index in np.sort(random.permutation(len(every))[:count])]


def openings_in(views: States) -> tuple[list[Opening], Ints]:
    """The different openings among these views of one, and each view's place among them."""
    rows, first = np.arange(len(views)), views["to_move"].astype(np.int64)
    seats = rows[:, None], np.column_stack([first, 1 - first])
    palettes = views["palettes"][seats]
    sizes = np.bitwise_count(views["hands"][seats]) + views["hidden"][seats]
    hidden = ALL_CARDS & ~(palettes.sum(1) | views["canvas"] | views["scored"])
    numbers: dict[tuple[int, ...], int] = {}
    fields = np.column_stack([palettes, sizes, hidden, views["rule"]]).tolist()
    places = [numbers.setdefault(tuple(row), len(numbers)) for row in fields]
    return [Opening((a, b), (c, d), e, f) for a, b, c, d, e, f in numbers], np.array(places, int)


def check_solvable(rules: Rules, subject: str) -> None:
    if not is_basic_duel(checked_rules(rules)):
        raise Red7Error(
            f"{subject} is for two players and a small deck with no switches, such as tiny or "
            f"mini, not {rules.players}-player {rules.variant}"
        )


@cache
def estimated_size(rules: Rules) -> float:
    """About how many information sets the game has, with the first mover in one seat.

    This is Knuth's estimate (1975): a random line of play stands for as many as the product of
    its numbers of moves, and one information set holds a line for each hand of the other player.
    """
    batch, random = Batch(rules, _PROBES, 0, autoreset=False), np.random.default_rng(0)
    deals = math.comb(rules.card_count, 2) * dealt_openings(rules)[0].deals
    lines, rows, size = np.full(_PROBES, deals / _PROBES), np.arange(_PROBES), 0.0
    undealt = rules.card_count - rules.cards_dealt
    hands = np.array([math.comb(undealt + held, held) for held in range(rules.hand_size + 1)])
    while len(rows):
        size += (lines[rows] / hands[batch.engine_views(rows)["hidden"].sum(1)]).sum()
        rows = rows[batch.legal_count[rows] > 1]
        plays = batch.legal_count[rows] - 1  # the fold comes last
        lines[rows] *= plays
        batch.step(batch.legal[rows, random.integers(plays)], rows)
    return float(size)


def opening_size(rules: Rules) -> float:
    """The same, for the mean opening."""
    return estimated_size(rules) / math.comb(rules.card_count, 2)


def _each_of(cards: int) -> list[int]:
    return [1 << card for card in cards_in(cards)]
