"""Any network, improved by search."""

import math
import sys
from typing import Any

import numpy as np
from torch import nn

from red7_agents.agent import Agent, as_agent
from red7_agents.features.equity import UNSETTLED, advantage_scales, share_after_fold
from red7_agents.features.information_states import InformationStates
from red7_agents.models.evaluator import Evaluator
from red7_agents.models.threads import single_threaded
from red7_agents.players.determinize import ImportanceSampler, RejectionSampler, Sampler
from red7_agents.players.network import NetworkAgent, for_rollouts
from red7_agents.players.racing import Pick, QEstimates, Racing
from red7_agents.players.rollout import rollout
from red7_env import Batch, Red7Error, Rules, View
from red7_env.engine import FOLD, MAX_LEGAL, Floats, Ints
from red7_env.errors import checked_seed, quote, real_number, whole_number

MAX_ROLLOUTS = 1_000_000

# As an advantage: the temperature of the rival that `ImportanceSampler` imagines.
_OPPONENT_TEMPERATURE = 0.035
# As advantages too: the noise of rollouts that stop early, and of those to the round's end.
_NOISE_WITH_HORIZON, _NOISE_TO_THE_END = 0.22, 0.35
_LEAST_LOGIT_SCALE, _USUAL_LOGIT_SCALE = 1e-4, 0.04


class SearchAgent(Agent):
    """Rolls a network's best few moves out on the same determinizations, and takes the best.

    `agent` is a network agent, its name, a model or an `Evaluator`. The effort is not a time, so a
    seed gives the same moves however busy the machine is.

    - `rollouts`: the most for a move. By default about 1000, or fewer where rounds are longer.
    - `determinizations`: in place of that, how many each of the `stages` draws.
    - `opponent`: the agent that the others are known to be. Without one, they are the network.
    - `sampler`: see `determinize.py`. The default reads the others' moves by that opponent model.
    - `horizon`: the mover's turns after which a rollout takes the network's estimate; 0 for none.
    - `logit_scale`: the advantage that 1 in a logit stands for. By default it is fitted.
    """

    policy_samples = 16  # each is a whole search
    may_resign = reads_seat = False
    effort = 1.0
    """Scales the default number of rollouts."""

    def __init__(
        self,
        agent: Any,
        rollouts: int | None = None,
        seed: int | None = None,
        *,
        opponent: Any = None,
        sampler: Sampler | None = None,
        horizon: int = 3,
        determinizations: int | None = None,
        candidates: int = 6,
        stages: int = 4,
        logit_scale: float | None = None,
    ) -> None:
        self._random = np.random.default_rng(checked_seed(seed))
        self._network = _network_agent(agent).quickened()
        self._opponent = None if opponent is None else for_rollouts(as_agent(opponent, seed))
        if self._network.reads_seat or self._opponent or sampler:
            self.reads_seat = True
        if sampler is not None and not callable(sampler):
            raise Red7Error(f"sampler must be a function, not {quote(sampler)}")
        self._sampler = sampler
        self._rollouts, self._determinizations = (
            None if count is None else whole_number(count, name, 1, MAX_ROLLOUTS)
            for name, count in {"rollouts": rollouts, "determinizations": determinizations}.items()
        )
        self._horizon = whole_number(horizon, "horizon", 0, 100)
        self._candidates = whole_number(candidates, "candidates", 1, MAX_LEGAL)
        self._stages = whole_number(stages, "stages", 1, 100)
        scale = self._network.logit_scale if logit_scale is None else logit_scale
        self._logit_scale = None if scale is None else real_number(scale, "logit_scale")
        self._fitted_scales: dict[Rules, float] = {}

    def check_rules(self, rules: Rules) -> None:
        for agent in filter(None, (self._network, self._opponent)):
            agent.check_rules(rules)

    def act(self, view: View) -> int:
        return self._search(view, rated=False).action

    def win_chances(self, view: View) -> dict[int, float]:
        """The mover's estimated share of the win after each legal action, its own pick first.

        A move that was not rolled out trails the pick by as much as the network has it trail its
        argmax. A fold that ends the game is worth its result.
        """
        pick, chance, gaps = self._search(view, rated=True)
        estimates = self._network.win_chances(view)
        best = next(iter(estimates.values()))
        chances = {
            action: max(chance - gaps.get(action, max(best - estimate, 0)), 0)
            for action, estimate in estimates.items()
        }
        if FOLD in chances and (share := share_after_fold(view.engine_views()[-1])) != UNSETTLED:
            chances[FOLD] = share
        order = sorted(chances, key=lambda action: (action != pick, -chances[action]))
        return {action: chances[action] for action in order}

    @single_threaded()
    def roll_out(
        self, view: View, actions: Ints, count: int, horizon: int = 0
    ) -> tuple[Floats, Floats]:
        """The share of the win by determinization and action, and each determinization's weight."""
        evaluator = self._network.evaluator_for(view.rules)
        sampler = self._sampler or (
            RejectionSampler(self._opponent)
            if self._opponent
            else ImportanceSampler(evaluator, _OPPONENT_TEMPERATURE / self._scale(view.rules))
        )
        games, weights = sampler(view, count, self._random)
        vines = games.copy(np.arange(games.size).repeat(len(actions)))
        shares = rollout(evaluator, vines, np.tile(actions, games.size), horizon, self._opponent)
        return shares.reshape(games.size, -1), np.asarray(weights, np.float32)

    def _scale(self, rules: Rules) -> float:
        if not self._logit_scale and rules not in self._fitted_scales:
            evaluator = self._network.evaluator_for(rules)
            self._fitted_scales[rules] = fitted_logit_scale(evaluator, rules)
        return self._logit_scale or self._fitted_scales[rules]

    @single_threaded()
    def _search(self, view: View, rated: bool) -> Pick:
        self._check_view(view)
        rules, left = view.rules, self._rollouts or sys.maxsize
        rollouts = self._rollouts or int(self.effort * _usual_rollouts(rules))
        per_stage = max(rollouts // self._stages, 1)

        def estimate(actions: Ints) -> QEstimates:
            nonlocal left
            wanted = self._determinizations or math.ceil(per_stage / max(len(actions), 2))
            if not (count := min(wanted, left // len(actions))):
                return QEstimates(np.zeros(len(actions), np.float32), 0)
            left -= count * len(actions)
            shares, weights = self.roll_out(view, actions, count, self._horizon)
            weights = weights / weights.sum()
            # A game that was drawn twice weighs double, but tells no more than once.
            return QEstimates(weights @ shares, 1 / float(weights @ weights))

        noise = _NOISE_WITH_HORIZON if self._horizon else _NOISE_TO_THE_END
        race = Racing(min(self._candidates, left), self._stages, self._scale(rules), noise)
        scores = self._network.evaluator_for(rules)(InformationStates.of_views([view]))
        return race(scores.settled(), estimate, rated)


def fitted_logit_scale(evaluator: Evaluator, rules: Rules) -> float:
    """In some self-play: how far its next best moves trail in value, for how far in logits."""
    games, value_gaps, logit_gaps = Batch(rules, 64, seed=0), 0.0, 0.0
    for _ in range(16):
        scores = evaluator(games)
        top = scores.top(3)
        values = scores.values[top] / advantage_scales(scores.info_states.views)[:, None]
        value_gaps += (values[:, :1] - values)[top >= 0].sum()
        logit_gaps += (scores.logits[top[:, :1]] - scores.logits[top])[top >= 0].sum()
        games.step(scores.actions[top[:, 0]])
    if not value_gaps:  # it values a position, and not its moves
        return _USUAL_LOGIT_SCALE
    return max(float(value_gaps / logit_gaps) if logit_gaps else 0, _LEAST_LOGIT_SCALE)


def _network_agent(source: Any) -> NetworkAgent:
    source = source.model if isinstance(source, Evaluator) else source
    agent = NetworkAgent(source) if isinstance(source, nn.Module) else as_agent(source, 0)
    if not isinstance(agent, NetworkAgent):
        name = source if isinstance(source, str) else type(source).__name__
        raise Red7Error(f"search needs a network, such as pretrained or a run, not {quote(name)}")
    return agent


def _usual_rollouts(rules: Rules) -> int:
    """So that a move takes about as long in every setting."""
    return 2000 // rules.players // (1 + rules.draw + rules.actions)
