"""The compiled half of playing many games on with a network."""

from red7_agents.kernels import jit
from red7_agents.kernels.choices import sensible_actions
from red7_agents.kernels.equity import share_after_round, stake
from red7_env.engine.dealing import conceal
from red7_env.engine.moves import play
from red7_env.engine.state import ROUND_OVER, Floats, Ints, States, is_in_round


@jit
def play_to_next_choice(
    states: States,
    seats: Ints,
    running: Ints,
    actions: Ints,
    legal: Ints,
    shares: Floats,
    views: States,
) -> int:
    """Play `actions` in the `running` games, and then every move that leaves no choice.

    A game whose result for its seat is now settled gets that result in `shares`. The others move
    to the front of `running`, with their movers' views in `views`. Returns how many they are.
    """
    still_running = 0
    for slot in range(len(running)):
        index = running[slot]
        state, seat = states[index], seats[index]
        play(state, actions[slot])
        while sensible_actions(state, legal) == 1:
            play(state, legal[0])
        if state.phase >= ROUND_OVER:
            shares[index] = share_after_round(state, seat)
        elif not state.scoring and not is_in_round(state, seat):
            shares[index] = 0
        else:
            running[still_running] = index
            views[still_running] = state
            conceal(views[still_running], state.to_move)
            still_running += 1
    return still_running


@jit
def movers_stakes(states: States, out: Floats) -> None:
    for index in range(len(states)):
        out[index] = stake(states[index], states[index].to_move)
