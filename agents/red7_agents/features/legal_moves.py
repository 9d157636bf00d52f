"""The moves worth weighing, for many games, in flat arrays.

Game i's moves are `actions[starts[i]:starts[i + 1]]`, and `batch_index` has each move's game.
"""

import math

from red7_agents.compiled import jit
from red7_agents.features.equity import UNSETTLED, share_after_fold
from red7_env.engine import FOLD, Floats, Ints, State, States, legal_actions, observe

# A logit this far above or below the others decides the choice at any usual temperature.
_DECISIVE = 1e4


@jit
def sensible_actions(state: State, out: Ints) -> int:
    """The legal actions, less a fold that loses the game. One that wins it stands alone."""
    size = legal_actions(state, out)
    if size < 2 or (out[size - 1] != FOLD and out[size - 2] != FOLD):
        return size
    share = share_after_fold(state)
    if share == 1:
        out[0] = FOLD
        return 1
    if share != 0:
        return size
    if out[size - 2] == FOLD:  # only the end of a turn comes after it
        out[size - 2] = out[size - 1]
    return size - 1


@jit
def list_moves(
    views: States, every_legal: bool, starts: Ints, batch_index: Ints, actions: Ints
) -> int:
    """Fill the three arrays, and return the number of moves."""
    total = starts[0] = 0
    for index in range(len(views)):
        view, room = views[index], actions[total:]
        for _ in range(legal_actions(view, room) if every_legal else sensible_actions(view, room)):
            batch_index[total] = index
            total += 1
        starts[index + 1] = total
    return total


@jit
def settle_folds(
    views: States, starts: Ints, actions: Ints, logits: Floats, value_logits: Floats
) -> None:
    """Give a fold that settles the game its result as its value, and rank it first or last."""
    for index in range(len(views)):
        fold = rival = -1
        for move in range(starts[index], starts[index + 1]):
            if actions[move] == FOLD:
                fold = move
            elif rival < 0 or logits[move] > logits[rival]:
                rival = move
        share = share_after_fold(views[index]) if fold >= 0 else UNSETTLED
        if share != UNSETTLED:
            value_logits[fold] = math.log(share / (1 - share))  # infinite for 0 and 1
            if rival >= 0:
                better = value_logits[fold] > value_logits[rival]
                logits[fold] = logits[rival] + (_DECISIVE if better else -_DECISIVE)


@jit
def observe_views(views: States, out: Floats) -> None:
    for index in range(len(views)):
        observe(views[index], views[index].to_move, out[index])


@jit
def top_moves(starts: Ints, scores: Floats, out: Ints) -> None:
    """Row i of `out` gets game i's moves with the highest scores, best first, padded with -1."""
    width = out.shape[1]
    for index in range(len(out)):
        top = out[index]
        for rank in range(width):
            top[rank] = -1
        for move in range(starts[index], starts[index + 1]):
            rank = min(move - starts[index], width)
            while rank > 0 and scores[move] > scores[top[rank - 1]]:
                if rank < width:
                    top[rank] = top[rank - 1]
                rank -= 1
            if rank < width:
                top[rank] = move
