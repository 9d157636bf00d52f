"""`pimc`: guesses the other hand, and solves two-player basic exactly, with both hands open.

A hand has at most seven cards, so the search works on 7-bit sets of hand slots. For each player
`held` is the slots still in the hand and `laid` the slots added to the palette. The standings of
every possible palette are worked out once, before the search.
"""

from typing import Any

import numpy as np

from red7_agents import interrupts
from red7_agents.compiled import jit
from red7_agents.features.information_states import InformationStates
from red7_agents.features.legal_moves import sensible_actions
from red7_agents.players.base import BatchedAgent
from red7_env import Red7Error, Rules
from red7_env.engine import (
    ACTION_STRIDE,
    ALL_CARDS,
    COLOURS,
    HAND_SIZE,
    MAX_LEGAL,
    STATE,
    Floats,
    Ints,
    State,
    States,
    colour_of,
    count,
    derive,
    group_size,
    highest,
    lowest,
    resample,
    standings,
    without_lowest,
)
from red7_env.rules import is_basic_duel

_SUBSETS = 1 << HAND_SIZE
_RULE_SETS = 1 << COLOURS
_MEMO_BITS = 14
_KEY_BITS = 4 * HAND_SIZE + 4
_HASH_MULTIPLIER = 0x9E3779B1
_DEPTHS = 2 * HAND_SIZE + 1

# Moves are tried in rising order of these costs, which were tuned for the shortest search.
_PER_ONE_CARD_REPLY, _PER_TWO_CARD_REPLY, _FOR_A_DISCARD, _PER_WINNING_DISCARD_KEPT = 2, 1, 3, -1
_BASE_COST = HAND_SIZE  # keeps every cost positive

# Spreads a set of rules out to a byte each, so that one addition counts for all seven.
_BYTE_PER_RULE = np.array(
    [sum((rules >> rule & 1) << 8 * rule for rule in range(COLOURS)) for rules in range(_RULE_SETS)]
)

WORKSPACE = np.dtype(
    [
        ("standings", np.int16, (2, COLOURS, _SUBSETS)),
        ("rules_won", np.uint8, (2, _SUBSETS, _SUBSETS)),  # by side, rival's laid, own laid
        ("slots_of_colours", np.uint8, (2, _RULE_SETS)),
        ("colours", np.int64, (2, HAND_SIZE)),
        ("moves", np.int64, (_DEPTHS, MAX_LEGAL)),
        ("deal", np.int64),  # part of every memo key, which saves clearing the memo
        ("memo", np.int64, 1 << _MEMO_BITS),
    ]
)
Workspace = Any


@jit
def _tabulate(work: Workspace, side: int, palette: int, hand: int) -> None:
    subset = 0
    for laid in range(1 << count(hand)):
        values = standings(palette | subset)
        for rule in range(COLOURS):
            # Sixteen bits, so that one vector instruction compares many.
            top_card = highest(values[rule] & ALL_CARDS)
            work.standings[side, rule, laid] = group_size(values[rule]) << 6 | top_card + 1
        subset = (subset - hand) & hand  # the next larger subset, in step with `laid`

    slots = work.slots_of_colours[side]
    for colour in range(COLOURS):
        slots[1 << colour] = 0
    for slot in range(count(hand)):
        colour = work.colours[side, slot] = colour_of(lowest(hand))
        slots[1 << colour] |= 1 << slot
        hand = without_lowest(hand)
    for colours in range(1, _RULE_SETS):
        slots[colours] = slots[without_lowest(colours)] | slots[colours & -colours]


@jit
def _compare_palettes(work: Workspace, side: int, rival_hand_size: int) -> None:
    own = work.standings[side]
    for rival_laid in range(1 << rival_hand_size):
        rival, won = work.standings[1 - side, :, rival_laid], work.rules_won[side, rival_laid]
        bar = (rival[0], rival[1], rival[2], rival[3], rival[4], rival[5], rival[6])
        for laid in range(_SUBSETS):
            rules = 0
            for rule in range(COLOURS):
                rules |= (own[rule, laid] > bar[rule]) << rule
            won[laid] = rules


@jit
def _reply_costs(
    work: Workspace, side: int, held: int, laid: int, rival_laid: int
) -> tuple[int, int]:
    """The cost of this side's replies: those that discard, and in a byte per rule the others."""
    won, slots = work.rules_won[side, rival_laid], work.slots_of_colours[side]
    cost = _PER_ONE_CARD_REPLY * count(held & slots[won[laid]])
    by_rule, untried = 0, held
    while untried:
        slot = untried & -untried
        untried ^= slot
        by_rule += _BYTE_PER_RULE[won[laid | slot]]
        cost += _PER_TWO_CARD_REPLY * count((held ^ slot) & slots[won[laid | slot]])
    return cost, _PER_ONE_CARD_REPLY * by_rule


@jit
def _pack(cost: int, held: int, laid: int, rule: int) -> int:
    """A move as the position that it leaves, a byte for each part, sorting by cost."""
    return cost << 24 | held << 16 | laid << 8 | rule


@jit
def _list_moves(
    work: Workspace,
    side: int,
    held: int,
    laid: int,
    rival_held: int,
    rival_laid: int,
    rule: int,
    moves: Ints,
) -> int:
    """Fill `moves` and return their number, or -1 if one of them leaves no reply."""
    size, untried, slot = 0, held, 0  # slot 0: no card to the palette
    while True:
        rest, grown = held ^ slot, laid | slot
        won = work.rules_won[side, rival_laid, grown]
        stands = slot != 0 and won >> rule & 1
        # A second card spent on the rule that is already won can only do harm.
        discards = rest & work.slots_of_colours[side, won & ~(stands << rule)]
        if stands or discards:
            cost, by_rule = _reply_costs(work, 1 - side, rival_held, rival_laid, grown)
            while stands or discards:
                discard = 0 if stands else discards & -discards
                new_rule = rule if stands else work.colours[side, lowest(discard)]
                replies = cost + (by_rule >> 8 * new_rule & 0xFF)
                if not replies:
                    return -1
                kept = count((rest ^ discard) & work.slots_of_colours[side, won])
                own = _FOR_A_DISCARD * (discard != 0) + _PER_WINNING_DISCARD_KEPT * kept
                moves[size] = _pack(_BASE_COST + replies + own, rest ^ discard, grown, new_rule)
                size += 1
                stands, discards = False, discards ^ discard
        if not untried:
            return size
        slot = untried & -untried
        untried ^= slot


@jit
def _mover_wins(
    work: Workspace, side: int, held: int, laid: int, rival_held: int, rival_laid: int, rule: int
) -> bool:
    key = (((held << HAND_SIZE | laid) << HAND_SIZE | rival_held) << HAND_SIZE | rival_laid) << 4
    key |= rule << 1 | side
    place = key * _HASH_MULTIPLIER >> _KEY_BITS - _MEMO_BITS & (1 << _MEMO_BITS) - 1
    key |= work.deal << _KEY_BITS
    if work.memo[place] >> 1 == key:
        return bool(work.memo[place] & 1)

    moves = work.moves[count(held) + count(rival_held)]
    size = _list_moves(work, side, held, laid, rival_held, rival_laid, rule, moves)
    wins = size < 0
    while size > 0 and not wins:
        cheapest = 0
        for index in range(1, size):
            cheapest = index if moves[index] < moves[cheapest] else cheapest
        move = moves[cheapest]
        size -= 1
        moves[cheapest] = moves[size]
        rest, grown, new_rule = move >> 16 & 0xFF, move >> 8 & 0xFF, move & 0xFF
        wins = not _mover_wins(work, 1 - side, rival_held, rival_laid, rest, grown, new_rule)

    work.memo[place] = key << 1 | wins
    return wins


@jit
def _slots(hand: int, cards: int) -> int:
    """The slots of `hand` that hold `cards`."""
    slots = 0
    for slot in range(count(hand)):
        slots |= (cards >> lowest(hand) & 1) << slot
        hand = without_lowest(hand)
    return slots


@jit
def count_wins(work: Workspace, state: State, actions: Ints, wins: Floats) -> None:
    """Add 1 to `wins` for each action, none a fold, that wins against best open-hand play."""
    seat = state.to_move
    hand, rival_hand = state.hands[seat], state.hands[1 - seat]
    _tabulate(work, 0, state.palettes[seat], hand)
    _tabulate(work, 1, state.palettes[1 - seat], rival_hand)
    _compare_palettes(work, 0, count(rival_hand))
    _compare_palettes(work, 1, count(hand))
    work.deal += 1
    rival_held = (1 << count(rival_hand)) - 1
    # Plain int64 arguments throughout: Numba would compile another search for each other type.
    rival, rival_laid, rule_now = np.int64(1), np.int64(0), np.int64(state.rule)
    for index in range(len(actions)):
        to_palette, to_canvas = 1 << actions[index] // ACTION_STRIDE, actions[index] % ACTION_STRIDE
        held = _slots(hand, ~(to_palette | 1 << to_canvas))
        rule = colour_of(to_canvas) if hand >> to_canvas & 1 else rule_now
        laid = _slots(hand, to_palette)
        lost = _mover_wins(work, int(rival), rival_held, int(rival_laid), held, laid, int(rule))
        wins[index] += not lost


@jit
def count_sampled_wins(
    work: Workspace,
    view: State,
    actions: Ints,
    first: int,
    last: int,
    seed: int,
    scratch: States,
    wins: Floats,
) -> None:
    """`count_wins` over this range of the seed's determinizations."""
    for sample in range(first, last):
        scratch[0] = view
        resample(scratch[0], derive(seed, sample))
        count_wins(work, scratch[0], actions, wins)


# Python sees a signal only between calls into compiled code.
_SAMPLES_PER_CALL = 32


class PimcAgent(BatchedAgent):
    """Deals the other hand `samples` times, solves each deal exactly, and takes the vote."""

    may_resign = reads_seat = False

    def __init__(self, samples: int = 32, seed: int | None = None) -> None:
        super().__init__(seed)
        self._samples = samples

    def check_rules(self, rules: Rules) -> None:
        if not is_basic_duel(rules):
            raise Red7Error(
                f"pimc plays only two-player basic, not {rules.players}-player {rules.variant}; "
                "ismcts plays every setting"
            )

    def _choose(self, info_states: InformationStates) -> Ints:
        workspace = np.zeros(1, WORKSPACE)[0]
        return np.array([self._vote(view, workspace) for view in info_states.views], np.int64)

    def _vote(self, view: State, workspace: np.void) -> int:
        legal = np.empty(MAX_LEGAL, np.int64)
        actions = legal[: sensible_actions(view, legal)]
        if len(actions) == 1:
            return int(actions[0])
        wins = np.zeros(len(actions), np.float32)
        seed, scratch = self._next_seed(), np.empty(1, STATE)
        for first in range(0, self._samples, _SAMPLES_PER_CALL):
            interrupts.check()
            last = min(first + _SAMPLES_PER_CALL, self._samples)
            count_sampled_wins(workspace, view, actions, first, last, seed, scratch, wins)
        return int(self._random.choice(actions[wins == wins.max()]))
