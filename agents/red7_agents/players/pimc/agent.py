"""`pimc`."""

import numpy as np

from red7_agents import interrupts
from red7_agents.models.information_states import InformationStates
from red7_agents.models.moves import sensible_actions
from red7_agents.players.base import BatchedAgent
from red7_agents.players.pimc.solver import WORKSPACE, count_sampled_wins
from red7_agents.solving.openings import is_basic_duel
from red7_env import Red7Error, Rules
from red7_env.engine import MAX_LEGAL, STATE, Ints, State

# Python sees a signal only between calls into compiled code.
_SAMPLES_PER_CALL = 32


class PimcAgent(BatchedAgent):
    """Deals the other hand `samples` times, solves each deal exactly, and takes the vote."""

    may_resign = reads_seat = False

    def __init__(self, samples: int = 32, seed: int | None = None) -> None:
        super().__init__(seed)
        self._samples = samples

    def check_rules(self, rules: Rules) -> None:
        if not is_basic_duel(rules):
            raise Red7Error(
                f"pimc plays only two-player basic, not {rules.players}-player {rules.variant}; "
                "ismcts plays every setting"
            )

    def _choose(self, info_states: InformationStates) -> Ints:
        workspace = np.zeros(1, WORKSPACE)[0]
        return np.array([self._vote(view, workspace) for view in info_states.views], np.int64)

    def _vote(self, view: State, workspace: np.void) -> int:
        legal = np.empty(MAX_LEGAL, np.int64)
        actions = legal[: sensible_actions(view, legal)]
        if len(actions) == 1:
            return int(actions[0])
        wins = np.zeros(len(actions), np.float32)
        seed, scratch = self._next_seed(), np.empty(1, STATE)
        for first in range(0, self._samples, _SAMPLES_PER_CALL):
            interrupts.check()
            last = min(first + _SAMPLES_PER_CALL, self._samples)
            count_sampled_wins(workspace, view, actions, first, last, seed, scratch, wins)
        return int(self._random.choice(actions[wins == wins.max()]))
