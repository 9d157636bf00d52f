"""Whole steps of many games, for `Batch`. Python pays for each call into compiled code.

Row r's game began as `starts[r]`, and its moves since then are `log[r, :lengths[r]]`.
"""

import numpy as np
from numpy.typing import NDArray

from red7_env.engine.chance import derive
from red7_env.engine.compiler import jit
from red7_env.engine.dealing import conceal, start_game
from red7_env.engine.encoding import observe, observe_everything
from red7_env.engine.history import recall, resample_round, trace
from red7_env.engine.legal import legal_actions
from red7_env.engine.moves import next_round, payoff, play
from red7_env.engine.state import (
    GAME_OVER,
    HAND_SIZE,
    MAX_LEGAL,
    ROUND_OVER,
    Flags,
    Floats,
    Ints,
    States,
)

# Rounds use the streams from 0 up.
NEXT_GAME_STREAM = -1

Log = NDArray[np.int16]


@jit
def deal_games(states: States, rows: Ints, seeds: Ints) -> None:
    for index in range(len(rows)):
        start_game(states[rows[index]], seeds[index])


@jit
def copy_games(sources: States, targets: States, rows: Ints) -> None:
    """`targets[rows] = sources[rows]`, which NumPy would do field by field."""
    for row in rows:
        targets[row] = sources[row]


@jit.brief
def check_rows(rows: Ints, size: int) -> tuple[bool, bool]:
    """Whether all are rows of a batch of this size, and whether they rise."""
    inside = rising = True
    for index in range(len(rows)):
        inside &= 0 <= rows[index] < size
        rising &= index == 0 or rows[index] > rows[index - 1]
    return inside, rising


@jit
def first_illegal(rows: Ints, actions: Ints, legal: Ints, legal_count: Ints) -> int:
    """The first index whose action is not legal in its row's unfinished game, or -1."""
    for index in range(len(rows)):
        row, action = rows[index], actions[index]
        found = False
        # With a constant length LLVM unrolls this loop instead of vectorising it.
        for slot in range(legal.shape[1]):
            found |= legal[row, slot] == action
        if (action < 0 or not found) and legal_count[row]:
            return index
    return -1


@jit
def step_games(
    states: States,
    starts: States,
    log: Log,
    lengths: Ints,
    rows: Ints,
    actions: Ints,
    autoreset: bool,
    payoffs: Floats,
    ended: Flags,
    final_scores: Ints,
) -> int:
    """Play legal actions. Every log must have room for one more. Returns the longest of them."""
    longest = 0
    for index in range(len(rows)):
        row = rows[index]
        state = states[row]
        if state.phase == GAME_OVER:
            continue
        play(state, actions[index])
        log[row, lengths[row]] = actions[index]
        lengths[row] += 1
        longest = max(longest, lengths[row])
        if state.phase == ROUND_OVER:
            next_round(state)
        elif state.phase == GAME_OVER:
            ended[index] = True
            for seat in range(state.players):
                payoffs[index, seat] = payoff(state, seat)
                final_scores[row, seat] = state.scores[seat]
            if autoreset:
                start_game(state, derive(state.seed, NEXT_GAME_STREAM))
                starts[row] = state
                lengths[row] = 0
    return longest


@jit
def refresh_games(
    states: States, rows: Ints, legal: Ints, legal_count: Ints, to_move: Ints, observations: Floats
) -> None:
    """`observations` may have no rows. In one loop, its stores overlap the search for actions."""
    for row in rows:
        state, actions = states[row], legal[row]
        # Loops of fixed lengths, since the processor would mispredict where the padding starts.
        for slot in range(MAX_LEGAL):
            actions[slot] = -1
        legal_count[row] = size = legal_actions(state, actions)
        for junk in range(HAND_SIZE):
            place = np.uint64(min(size + junk, MAX_LEGAL - 1))
            actions[place] = -1 if size < MAX_LEGAL else actions[place]
        to_move[row] = state.to_move
        if len(observations):
            observe(state, state.to_move, observations[row])


@jit
def observe_games(states: States, rows: Ints, seats: Ints, out: Floats) -> None:
    for index in range(len(rows)):
        observe(states[rows[index]], seats[index], out[index])


@jit
def global_states(states: States, rows: Ints, out: Floats) -> None:
    for index in range(len(rows)):
        observe_everything(states[rows[index]], out[index])


@jit
def movers_views(states: States, rows: Ints, views: States) -> None:
    for index in range(len(rows)):
        views[index] = states[rows[index]]
        conceal(views[index], views[index].to_move)


@jit
def recall_games(
    starts: States, log: Log, lengths: Ints, rows: Ints, seats: Ints, history: States, out: Floats
) -> None:
    for index in range(len(rows)):
        row = rows[index]
        end = lengths[row]
        moves = trace(starts[row], log[row, :end], history)
        recall(history, log[row, end - moves : end], seats[index], out[index])


@jit
def movers_histories(
    starts: States, log: Log, lengths: Ints, rows: Ints, views: States, actions: Log, ends: Ints
) -> None:
    """Each mover's concealed history, end to end, and beside each view the action played in it."""
    first = 0
    for index in range(len(rows)):
        row, history = rows[index], views[first:]
        end = lengths[row]
        moves = trace(starts[row], log[row, :end], history)
        for move in range(moves + 1):
            conceal(history[move], history[moves].to_move)
            actions[first + move] = log[row, end - moves + move] if move < moves else -1
        ends[index] = first = first + moves + 1


@jit
def trace_game(starts: States, log: Log, lengths: Ints, row: int, history: States) -> int:
    return trace(starts[row], log[row, : lengths[row]], history)


@jit
def resample_games(
    states: States, starts: States, log: Log, lengths: Ints, seed: int, history: States
) -> None:
    """Deal what each mover has not seen afresh. Each game then begins with its present round."""
    for row in range(len(states)):
        end = lengths[row]
        lengths[row] = moves = trace(starts[row], log[row, :end], history)
        for move in range(moves):
            log[row, move] = log[row, end - moves + move]
        starts[row] = history[0]
        resample_round(history, moves, derive(seed, row), starts[row], states[row])


@jit
def mark_actions(legal: Ints, rows: Ints, masks: NDArray[np.int8]) -> None:
    """Put ones in zeroed masks."""
    for index in range(len(rows)):
        for action in legal[rows[index]]:
            if action < 0:
                break
            masks[index, action] = 1
