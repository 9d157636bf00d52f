"""A match of the searching responder against its target, on several threads."""

import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import torch
from torch import nn

from red7_agents import interrupts
from red7_agents.agent import Agent
from red7_agents.evaluation.arena import Match, Side
from red7_agents.evaluation.result import Shares
from red7_agents.players.responder import Responder
from red7_env import Rules
from red7_env.engine import derive
from red7_env.errors import checked_seed

_DEALS_PER_PART = 4
# On Windows a wait without an end would hold Ctrl-C back.
_POLL_SECONDS = 0.1


def search_against(
    make_target: Callable[[int], Agent],
    network: nn.Module,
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
        responder = Side(Responder(network, make_target(imagined), own), "the responder")
        target = Side(make_target(real), "the target")
        return Match(responder, target, rules, min(_DEALS_PER_PART, deals - first), deal_seed).play(
            advance
        )

    shares = [np.empty(0)]
    pool = ThreadPoolExecutor(threads, "red7", torch.set_num_threads, (1,))
    try:
        starts = range(0, deals, _DEALS_PER_PART)
        for part in [pool.submit(contextvars.copy_context().run, play_part, n) for n in starts]:
            while wait([part], _POLL_SECONDS).not_done:
                pass
            shares.append(part.result())
    except interrupts.Abandoned:
        pass
    finally:
        pool.shutdown(cancel_futures=True)
    return np.concatenate(shares)
