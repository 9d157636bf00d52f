"""Values moves by playing on from them."""

import numpy as np
from torch import nn

from red7_agents.agent import Agent, legal_actions_of
from red7_agents.compiled import jit
from red7_agents.features.equity import share_after_round
from red7_agents.features.information_states import InformationStates
from red7_agents.features.legal_moves import sensible_actions
from red7_agents.models.evaluator import Evaluator
from red7_agents.players.seating import LEARNER, SeatedBatch
from red7_env import Batch
from red7_env.engine import GAME_OVER, MAX_LEGAL, TURN, Floats, Ints, States, is_in_round
from red7_env.errors import real_number


def rollout(
    model: nn.Module | Evaluator,
    games: Batch,
    actions: Ints,
    horizon: int = 0,
    opponent: Agent | None = None,
    *,
    temperature: float = 0.0,
    random: np.random.Generator | None = None,
) -> Floats:
    """The share of the win that each mover gets by playing its action. `games` stay as they are.

    Every seat then plays the model's likeliest move from its own view, or with a `temperature` one
    that `random` samples, unless `opponent` holds the others or a run's opponents sit there.

    Without a `horizon` the result is that of the round's end. With one, it is the mean over the
    mover's next that many turns of the model's estimate, or of the result once that is known: a
    little biased, but far less noisy, and quicker.
    """
    real_number(temperature, "temperature", zero_too=True)
    evaluator = model if isinstance(model, Evaluator) else Evaluator(model)
    games = games.copy(autoreset=False)
    seated, games = (games, games.unseated) if isinstance(games, SeatedBatch) else (None, games)
    seats, rounds = games.to_move.copy(), games.engine_views()["round"].astype(np.int64)
    results, estimates = np.zeros((2, games.size), np.float32)
    turns = np.zeros(games.size, np.int64)
    rows, scratch = np.arange(games.size), np.empty(MAX_LEGAL, np.int64)
    while len(rows):
        games.step(actions, rows)
        info_states, actions = InformationStates.of_batch(games, rows), np.empty_like(rows)
        sort_rollouts(info_states.views, rows, seats, rounds, scratch, results, actions)
        own, goes_on = info_states.views["to_move"] == seats[rows], actions != SETTLED
        if opponent and (theirs := goes_on & ~own).any():
            actions[theirs] = legal_actions_of(opponent, games, rows[theirs])
        elif seated:
            theirs = goes_on & ((keys := seated.movers(rows)) != LEARNER)
            actions[theirs] = seated.lineup.actions(games, rows[theirs], keys[theirs])
        asked = np.flatnonzero(actions == OPEN)
        scores = evaluator(info_states.take(asked)).settled()
        best = scores.choice(temperature, random)
        actions[asked] = scores.actions[best]
        if horizon:
            new_turn = own[asked] & (info_states.views["phase"][asked] == TURN)
            estimates[rows[asked[new_turn]]] += scores.values[best[new_turn]]
            turns[rows[asked[new_turn]]] += 1
            goes_on &= turns[rows] < horizon
        rows, actions = rows[goes_on], actions[goes_on]
    if not horizon:
        return results
    return (estimates + results * (horizon - turns).astype(np.float32)) / horizon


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
