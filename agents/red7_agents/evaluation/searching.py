"""A search that knows its opponent, in a match against that opponent on several threads."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import torch

from red7_agents import interrupts
from red7_agents.agent import Agent
from red7_agents.evaluation.arena import Match
from red7_agents.evaluation.result import Shares
from red7_agents.evaluation.sides import Side
from red7_agents.search.agent import SearchAgent
from red7_env import Rules
from red7_env.engine import derive
from red7_env.errors import checked_seed

_DEALS_PER_PART = 4
# The network's estimates are for another opponent, so rollouts do not stop at them.
_EFFORT: dict[str, Any] = {"horizon": 0, "determinizations": 100}
# On Windows a wait without an end would hold Ctrl-C back.
_POLL_SECONDS = 0.1


def search_against(
    make_target: Callable[[int], Agent],
    network: Agent,
    rules: Rules,
    deals: int,
    seed: int,
    threads: int,
    advance: Callable[[int], None],
) -> Shares:
    """The responder's share in each deal, or in the first ones if it is stopped.

    Each part of the match has its own seed and agents, so the threads do not change the result.
    The responder's copy of the target has other random numbers than the one that it plays.
    """

    def play_part(first: int) -> Shares:
        interrupts.check()
        deal_seed, own, real, imagined = (
            derive(derive(checked_seed(seed), first), n) for n in range(4)
        )
        responder = Side(
            SearchAgent(network, seed=own, opponent=make_target(imagined), **_EFFORT),
            "the responder",
        )
        target = Side(make_target(real), "the target")
        return Match(responder, target, rules, min(_DEALS_PER_PART, deals - first), deal_seed).play(
            advance
        )

    shares, running = [np.empty(0)], deque[Future[Shares]]()
    with ThreadPoolExecutor(threads, "red7", torch.set_num_threads, (1,)) as pool:
        starts = iter(range(0, deals, _DEALS_PER_PART))
        with suppress(KeyboardInterrupt):
            while True:
                # Only a few parts wait, so that a stop or an error soon ends it all.
                for first in islice(starts, 2 * threads - len(running)):
                    running.append(pool.submit(play_part, first))
                if not running:
                    break
                if wait([running[0]], _POLL_SECONDS).done:
                    shares.append(running.popleft().result())
    return np.concatenate(shares)
