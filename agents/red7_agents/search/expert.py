"""The network, improved by search."""

import numpy as np

from red7_agents.agent import Agent
from red7_agents.kernels.equity import stake
from red7_agents.kernels.guesses import guess_deals
from red7_agents.network import PREFERENCE_SCALE, MoveNetwork
from red7_agents.network_agent import NetworkAgent
from red7_agents.playouts import play_out
from red7_agents.scoring import score_choices
from red7_agents.search.belief import log_likelihoods
from red7_env import Rules, View
from red7_env.engine.chance import SEED_MASK
from red7_env.engine.state import STATE, Ints, States
from red7_env.errors import checked_seed

_CANDIDATES = 6
_STAGES = 4
_GUESSES_PER_DEAL = 2
_MOVES_AS_EVIDENCE = 4
# The network's own opinion weighs as much as this many deals.
_PRIOR_DEALS = 50
# A move is dropped once it trails by this many standard errors.
_CONFIDENCE = 2.0
# The spread, over deals, of the difference between two moves' results.
_SPREAD = 0.5


class ExpertAgent(Agent):
    """Plays the network's best few moves out on the same guessed deals, and takes the best.

    The guesses favour hands with which the network would have played as the others did. The
    effort is a number of deals, not a time, so that a seed gives the same moves on any machine.
    """

    def __init__(self, player: NetworkAgent, seed: int | None = None) -> None:
        self._player = player
        self._random = np.random.default_rng(checked_seed(seed))

    def act(self, view: View) -> int:
        self._check_view(view)
        network = self._player._network_for(view.rules)
        choices = score_choices(network, view._states[-1:])
        top = np.argsort(-choices.preferences, kind="stable")[:_CANDIDATES]
        actions = choices.actions[top]
        # Sums over deals of each move's result, in units of the round's stake.
        totals = choices.preferences[top] * PREFERENCE_SCALE * _PRIOR_DEALS
        weight, at_stake = _PRIOR_DEALS, stake(view._state, view.seat)
        for _ in range(_STAGES):
            close = totals >= totals.max() - _CONFIDENCE * _SPREAD * np.sqrt(weight)
            actions, totals = actions[close], totals[close]
            if len(actions) == 1:
                break
            deals, copies = self._likely_deals(network, view, _deals_per_stage(view.rules))
            shares = play_out(network, deals.repeat(len(actions)), np.tile(actions, len(deals)))
            totals = totals + copies @ shares.reshape(len(deals), -1) / at_stake
            weight += copies.sum()
        return int(actions[totals.argmax()])

    def _likely_deals(self, network: MoveNetwork, view: View, count: int) -> tuple[States, Ints]:
        """A sample of `count` deals, as the different ones and how often each was drawn."""
        guesses = np.empty(count * _GUESSES_PER_DEAL, STATE)
        guess_deals(view._state, int(self._random.integers(SEED_MASK)), guesses)
        evidence = log_likelihoods(network, view, guesses, _MOVES_AS_EVIDENCE)
        cumulative = np.exp(evidence - evidence.max()).cumsum()
        # Evenly spaced picks repeat a guess no more often than its weight asks.
        picks = (np.arange(count) + self._random.random()) / count * cumulative[-1]
        drawn, copies = np.unique(cumulative.searchsorted(picks), return_counts=True)
        return guesses.take(drawn, mode="clip"), copies


def _deals_per_stage(rules: Rules) -> int:
    """Fewer where a round is longer, to stay well within a second a move."""
    return 200 // rules.players // (1 + rules.draw + rules.actions)
