"""The moves worth weighing, for many games, in flat arrays.

Game i's moves are `actions[starts[i]:starts[i + 1]]`, and `owners` maps a move back to its game.
"""

from red7_agents.kernels import jit
from red7_env.engine.legal import legal_actions
from red7_env.engine.state import END_TURN, FOLD, Floats, Ints, State, States


@jit
def sensible_actions(state: State, out: Ints) -> int:
    """The legal actions, less a needless fold: without `scoring` nothing can be worse."""
    size = legal_actions(state, out)
    if state.scoring or size < 2:
        return size
    if out[size - 1] == FOLD:
        return size - 1
    if out[size - 2] == FOLD:
        out[size - 2] = END_TURN
        return size - 1
    return size


@jit
def list_choices(views: States, starts: Ints, owners: Ints, actions: Ints) -> int:
    """Fill the three arrays, and return the number of moves."""
    total = starts[0] = 0
    for index in range(len(views)):
        for _ in range(sensible_actions(views[index], actions[total:])):
            owners[total] = index
            total += 1
        starts[index + 1] = total
    return total


@jit
def top_choices(starts: Ints, scores: Floats, out: Ints) -> None:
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
