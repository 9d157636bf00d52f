"""Perfect-information Monte Carlo."""

import numpy as np

from red7_agents.agent import BatchAgent
from red7_agents.kernels.choices import sensible_actions
from red7_agents.kernels.solver import WORKSPACE, count_sampled_wins
from red7_env import Red7Error, Rules
from red7_env.engine.state import MAX_LEGAL, STATE, Ints, State, States


class PimcAgent(BatchAgent):
    """Guesses the other hand `samples` times, solves each guess exactly, and takes the vote."""

    def __init__(self, samples: int = 32, seed: int | None = None) -> None:
        super().__init__(seed)
        self._samples = samples

    def check_rules(self, rules: Rules) -> None:
        if (rules.players, rules.variant) != (2, "basic"):
            raise Red7Error(
                f"pimc plays only two-player basic, not {rules.players}-player {rules.variant}; "
                "ismcts plays every setting"
            )

    def _choose(self, views: States) -> Ints:
        workspace = np.zeros(1, WORKSPACE)[0]
        return np.array([self._vote(view, workspace) for view in views], np.int64)

    def _vote(self, view: State, workspace: np.void) -> int:
        legal = np.empty(MAX_LEGAL, np.int64)
        actions = legal[: sensible_actions(view, legal)]
        if len(actions) == 1:
            return int(actions[0])
        wins = np.zeros(len(actions), np.float32)
        seed, scratch = self._next_seed(), np.empty(1, STATE)
        count_sampled_wins(workspace, view, actions, self._samples, seed, scratch, wins)
        return int(self._random.choice(actions[wins == wins.max()]))
