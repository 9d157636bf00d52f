"""A search that knows whom it is playing, for measuring how far that agent can be exploited."""

import numpy as np
from torch import nn

from red7_agents.agent import Agent
from red7_agents.models.decisions import Decisions
from red7_agents.models.inference import score_choices
from red7_agents.players.expert.race import Trial, race
from red7_agents.players.network import NetworkAgent, PretrainedAgent
from red7_agents.players.playouts import opponents_actions, play_out
from red7_env import Batch, View
from red7_env.engine import SEED_MASK, Ints
from red7_env.errors import checked_seed

DEALS_PER_STAGE = 100
GUESSES_PER_DEAL = 10
_SPREAD = 0.35  # of playouts to the round's end: see `race`


class Responder(Agent):
    """Plays a network's best few moves out against the target itself, on guessed deals with which
    the target would have played as it did. It never sees the real hands."""

    def __init__(self, network: nn.Module, target: Agent, seed: int | None = None) -> None:
        self._network = network
        self._target = target
        if type(target) is NetworkAgent or type(target) is PretrainedAgent:  # not a user's subclass
            self._target = target.quickened()
        self._random = np.random.default_rng(checked_seed(seed))

    def act(self, view: View) -> int:
        self._check_view(view)
        decision, game = Decisions.of_views([view]), Batch.from_view(view)

        def try_out(actions: Ints) -> Trial:
            guesses = game.copy(np.zeros(DEALS_PER_STAGE * GUESSES_PER_DEAL, np.int64))
            guesses.redeal(int(self._random.integers(SEED_MASK)))
            deals = plausible_rows(guesses, view, self._target)[:DEALS_PER_STAGE]
            vines, moves = guesses.copy(deals.repeat(len(actions))), np.tile(actions, len(deals))
            shares = play_out(self._network, vines, moves, opponent=self._target)
            return Trial(shares.reshape(len(deals), -1).mean(0), len(deals))

        return race(score_choices(self._network, decision).settled(), try_out, _SPREAD).action


def plausible_rows(guesses: Batch, view: View, target: Agent) -> Ints:
    """Rejection sampling: the guesses in which the target repeats the others' moves.

    The latest moves come first, as they are the quickest to ask about. One that no guess
    explains is passed over.
    """
    rows = np.arange(guesses.size)
    for moves, (seat, action) in reversed(list(enumerate(view.history))):
        if seat != view.seat:
            then = guesses.rewound(moves, rows)
            repeated = opponents_actions(target, then, np.arange(len(rows))) == action
            rows = rows[repeated] if repeated.any() else rows
    return rows
