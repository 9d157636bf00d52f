"""Judges moves by playing on from them."""

import numpy as np
from torch import nn

from red7_agents.agent import Agent
from red7_agents.models.decisions import Decisions
from red7_agents.models.inference import favourites
from red7_agents.players.playouts.kernel import OPEN, SETTLED, sort_playouts
from red7_env import Batch
from red7_env.engine import MAX_LEGAL, TURN, Floats, Ints
from red7_env.errors import within


def play_out(
    model: nn.Module, games: Batch, actions: Ints, horizon: int = 0, opponent: Agent | None = None
) -> Floats:
    """The share of the win that each mover gets by playing its action. `games` stay as they are.

    Every seat then plays the model's favourite from its own view, unless `opponent` holds the
    others. Without a `horizon` the result is that of the round's end. With one, it is the mean
    over the mover's next that many turns of the model's estimate, or of the result once that
    is known: a little biased, but far less noisy, and quicker.
    """
    games = games.copy(autoreset=False)
    seats, rounds = games.to_move.copy(), games.engine_views()["round"].astype(np.int64)
    results, estimates = np.zeros((2, games.size), np.float32)
    turns = np.zeros(games.size, np.int64)
    rows, scratch = np.arange(games.size), np.empty(MAX_LEGAL, np.int64)
    while len(rows):
        games.step(actions, rows)
        decisions, actions = Decisions.of_batch(games, rows), np.empty(len(rows), np.int64)
        sort_playouts(decisions.views, rows, seats, rounds, scratch, results, actions)
        own = decisions.views["to_move"] == seats[rows]
        if opponent and (theirs := (actions != SETTLED) & ~own).any():
            actions[theirs] = opponents_actions(opponent, games, rows[theirs])
        asked = np.flatnonzero(actions == OPEN)
        actions[asked], values = favourites(model, decisions.take(asked))
        goes_on = actions != SETTLED
        if horizon:
            new_turn = own[asked] & (decisions.views["phase"][asked] == TURN)
            estimates[rows[asked[new_turn]]] += values[new_turn]
            turns[rows[asked[new_turn]]] += 1
            goes_on &= turns[rows] < horizon
        rows, actions = rows[goes_on], actions[goes_on]
    if not horizon:
        return results
    return (estimates + results * (horizon - turns).astype(np.float32)) / horizon


def opponents_actions(opponent: Agent, games: Batch, rows: Ints) -> Ints:
    """Its legal actions in these rows, chosen from its views alone."""
    with within(f"agent {type(opponent).__name__}"):
        actions = opponent.act_concealed(games, rows)
        games.copy(rows).step(actions)  # this names the reason, if one is not legal
    return actions
