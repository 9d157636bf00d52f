"""`expert`."""

import math

import numpy as np
from torch import nn

from red7_agents.agent import Agent
from red7_agents.models.decisions import Decisions
from red7_agents.models.equity import UNSETTLED, share_after_fold
from red7_agents.models.inference import score_choices
from red7_agents.models.threads import single_threaded
from red7_agents.players.expert.belief import log_likelihoods
from red7_agents.players.expert.race import Trial, Verdict, race
from red7_agents.players.network import NetworkAgent
from red7_agents.players.playouts import play_out
from red7_env import Batch, Rules, View
from red7_env.engine import FOLD, SEED_MASK, Floats, Ints
from red7_env.errors import checked_seed

_GUESSES_PER_DEAL = 2
_MOVES_AS_EVIDENCE = 4
# Playouts that stop here rank moves as whole ones do, and need under half as many deals.
_HORIZON = 3
_SPREAD = 0.22  # of those playouts: see `race`


class ExpertAgent(Agent):
    """Plays the network's best few moves out on the same guessed deals, and takes the best.

    The guesses favour hands with which the network would have played as the others did. The
    effort is a number of playouts, not a time, so that a seed gives the same moves on any machine.
    """

    policy_samples = 16  # each is a whole search
    may_resign = reads_seat = False

    def __init__(self, player: NetworkAgent, seed: int | None = None) -> None:
        self._player = player
        self._random = np.random.default_rng(checked_seed(seed))

    def act(self, view: View) -> int:
        return self._search(view, rated=False).action

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, its own pick first.

        A move that was not played out trails the pick by as much as the network has it trail its
        favourite. A fold that ends the game is worth its result.
        """
        pick, chance, gaps = self._search(view, rated=True)
        estimates = self._player.win_chances(view)
        favourite = next(iter(estimates.values()))
        chances = {
            action: max(chance - gaps.get(action, max(favourite - estimate, 0)), 0)
            for action, estimate in estimates.items()
        }
        if FOLD in chances and (share := share_after_fold(view.engine_views()[-1])) != UNSETTLED:
            chances[FOLD] = share
        order = sorted(chances, key=lambda action: (action != pick, -chances[action]))
        return {action: chances[action] for action in order}

    @single_threaded()
    def _search(self, view: View, rated: bool) -> Verdict:
        self._check_view(view)
        network, game = self._player.model_for(view.rules), Batch.from_view(view)

        def try_out(actions: Ints) -> Trial:
            count = math.ceil(_playouts_per_stage(view.rules) / max(len(actions), 2))
            deals, weights = self._likely_deals(network, view, game, count)
            vines = deals.copy(np.arange(deals.size).repeat(len(actions)))
            shares = play_out(network, vines, np.tile(actions, deals.size), _HORIZON)
            # A deal that was drawn twice weighs double, but tells no more than once.
            return Trial(weights @ shares.reshape(deals.size, -1), 1 / float(weights @ weights))

        choices = score_choices(network, Decisions.of_views([view])).settled()
        return race(choices, try_out, _SPREAD, rated)

    def _likely_deals(
        self, network: nn.Module, view: View, game: Batch, count: int
    ) -> tuple[Batch, Floats]:
        """A sample of `count` deals: the different ones, and the share of it that each is."""
        guesses = game.copy(np.zeros(count * _GUESSES_PER_DEAL, np.int64))
        guesses.redeal(int(self._random.integers(SEED_MASK)))
        evidence = log_likelihoods(network, view, guesses, _MOVES_AS_EVIDENCE)
        cumulative = np.exp(evidence - evidence.max()).cumsum()
        # Evenly spaced picks repeat a guess no more often than its weight asks.
        picks = (np.arange(count) + self._random.random()) / count * cumulative[-1]
        drawn = np.minimum(cumulative.searchsorted(picks), guesses.size - 1)
        rows, copies = np.unique(drawn, return_counts=True)
        return guesses.copy(rows), (copies / count).astype(np.float32)


def _playouts_per_stage(rules: Rules) -> int:
    """Fewer where a round is longer, so that a move takes about as long in every setting."""
    return 500 // rules.players // (1 + rules.draw + rules.actions)
