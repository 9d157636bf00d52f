"""`expert`."""

import numpy as np
from torch import nn

from red7_agents.agent import Agent
from red7_agents.models.decisions import Decisions
from red7_agents.models.equity import movers_stakes
from red7_agents.models.inference import score_choices
from red7_agents.models.threads import single_threaded
from red7_agents.players.expert.belief import log_likelihoods
from red7_agents.players.expert.kernel import determinize
from red7_agents.players.expert.race import race
from red7_agents.players.network import NetworkAgent
from red7_agents.players.playouts import play_out
from red7_env import Batch, Rules, View
from red7_env.engine import SEED_MASK, STATE, Floats, Ints, States
from red7_env.errors import checked_seed

_DETERMINIZATIONS_PER_DEAL = 2
_MOVES_AS_EVIDENCE = 4


class ExpertAgent(Agent):
    """Plays the network's best few moves out on the same guessed deals, and takes the best.

    The guesses favour hands with which the network would have played as the others did. The
    effort is a number of deals, not a time, so that a seed gives the same moves on any machine.
    """

    policy_samples = 16  # each is a whole search
    may_resign = reads_seat = False

    def __init__(self, player: NetworkAgent, seed: int | None = None) -> None:
        self._player = player
        self._random = np.random.default_rng(checked_seed(seed))

    @single_threaded()
    def act(self, view: View) -> int:
        self._check_view(view)
        network = self._player.model_for(view.rules)
        decision = Decisions.of_views([view])
        at_stake = float(movers_stakes(decision.views)[0])

        def try_out(actions: Ints) -> tuple[Floats, int]:
            deals, copies = self._likely_deals(network, view, _deals_per_stage(view.rules))
            batch = Batch.from_engine_states(view.rules, deals.repeat(len(actions)))
            shares = play_out(network, batch, np.tile(actions, len(deals)))
            return copies @ shares.reshape(len(deals), -1) / at_stake, int(copies.sum())

        return race(score_choices(network, decision).settled(), try_out)

    def _likely_deals(self, network: nn.Module, view: View, count: int) -> tuple[States, Ints]:
        """A sample of `count` deals, as the different ones and how often each was drawn."""
        deals = np.empty(count * _DETERMINIZATIONS_PER_DEAL, STATE)
        determinize(view.engine_views()[-1], int(self._random.integers(SEED_MASK)), deals)
        evidence = log_likelihoods(network, view, deals, _MOVES_AS_EVIDENCE)
        cumulative = np.exp(evidence - evidence.max()).cumsum()
        # Evenly spaced picks repeat a guess no more often than its weight asks.
        picks = (np.arange(count) + self._random.random()) / count * cumulative[-1]
        drawn, copies = np.unique(cumulative.searchsorted(picks), return_counts=True)
        return deals.take(drawn, mode="clip"), copies


def _deals_per_stage(rules: Rules) -> int:
    """Fewer where a round is longer, to stay well within a second a move."""
    return 200 // rules.players // (1 + rules.draw + rules.actions)
