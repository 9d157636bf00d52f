"""The compiled half of rolling many games out."""

from red7_agents.compiled import jit
from red7_agents.models.equity import share_after_round
from red7_agents.models.moves import sensible_actions
from red7_env.engine import GAME_OVER, Floats, Ints, States, is_in_round

# In place of an action: the rollout has its result, or the mover has a real choice.
SETTLED, OPEN = -1, -2


@jit
def sort_rollouts(
    views: States, rows: Ints, seats: Ints, rounds: Ints, legal: Ints, shares: Floats, out: Ints
) -> None:
    """For each view write SETTLED, with its row's share; OPEN; or the only sensible action."""
    for index, row in enumerate(rows):
        view = views[index]
        out[index] = SETTLED
        if view.phase == GAME_OVER or view.round != rounds[row]:
            shares[row] = share_after_round(view, seats[row])
        elif not view.scoring and not is_in_round(view, seats[row]):
            shares[row] = 0
        else:
            out[index] = legal[0] if sensible_actions(view, legal) == 1 else OPEN
