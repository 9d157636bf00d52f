"""Compiles code by using it, on two cores. Whatever is left out compiles at its first use."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

import red7_env
from red7_agents import compiled
from red7_agents.features.equity import advantage_scales
from red7_agents.features.information_states import InformationStates
from red7_agents.registry import load
from red7_agents.small_games.exact import exploitability
from red7_env import Batch, Game, Record, Red7Error, Rules, engine
from red7_env.adapters.lazy_deal import LazyDeal
from red7_env.files import write_atomically

_FULL = Rules.from_variant("full", 3, target=1)


def _games() -> None:
    env = red7_env.env(_FULL.players, _FULL.variant, information_state=True)
    env.reset(seed=1)
    for agent in env.agent_iter():
        seen, _, ended, _, _ = env.last()
        env.step(None if ended else env.action_space(agent).sample(seen["action_mask"]))
    red7_env.matching(["R7"], "red")
    env.state()
    Record.from_json(Record.from_game(env.unwrapped.game).to_json())
    view = Game(_FULL, seed=1).view(0)
    view.observation()
    view.resample(seed=1)
    engine.would_act_one(view.engine_views(), 0)
    engine.takeable_one(view.engine_views())
    deal = LazyDeal(_FULL)
    while deal.awaits_card:
        deal.step(deal.options()[0])


def _batches() -> None:
    batch = Batch(_FULL, 2)
    for look in (batch.states, batch.information_states, batch.action_masks, batch.logs):
        look()
    assert len(batch.observations)
    batch.step(batch.legal[:, 0])
    batch.resample(seed=1).view(0)
    batch.engine_views()


def _playing(*names: str) -> Callable[[], None]:
    def play() -> None:
        game = Game(seed=1)
        game.step(game.legal_actions()[0])
        for name in names:
            agent = load(name, seed=1)
            agent.policy_samples = 1
            agent.probabilities(game.view(game.to_move))
            agent.act(game.view(game.to_move))
            if hasattr(agent, "win_chances"):
                agent.win_chances(game.view(game.to_move))

    return play


def _features(*blocks: str) -> Callable[[], None]:
    def describe() -> None:
        nobody = InformationStates.of_views([])  # so that no game needs compiling
        advantage_scales(nobody.views)
        for block in blocks:
            getattr(nobody, block)(*nobody.moves()[1:])

    return describe


def _self_play() -> None:
    batch = Batch(Rules(), 2, seed=0)
    batch.step(load("greedy").act_batch(batch), [0, 1])
    batch.logs()
    Game(seed=0).view(0)


def _beliefs() -> None:
    states = InformationStates.of_batch(Batch(Rules(), 1, seed=0), np.arange(1))
    states.belief_features(*states.moves()[1:])


def _solving() -> None:
    for name in ("greedy", "nash"):
        exploitability(name, Rules(colours=2, numbers=3, hand_size=2))


def _observations() -> None:
    InformationStates.of_views([]).observations(np.arange(0))


_ALL_FEATURES = _features("features", "belief_features", "lookahead_features")
# For each need: what a second process compiles, what this one does meanwhile, and what follows.
_PLANS: dict[str, tuple[list[Callable[[], None]], ...]] = {
    "training": ([_features("features")], [_self_play], []),
    "training with lookahead": (
        [_features("features", "lookahead_features")],
        [_self_play, _beliefs],
        [],
    ),
    "everything": (
        [_ALL_FEATURES, _observations, _playing("pimc:1", "ismcts:1")],
        [_games, _batches, _self_play, _solving],
        [_playing("greedy", "pretrained", "expert")],
    ),
}


def compile_for(need: str, again: bool = False) -> bool:
    """Returns False at once if that has been done, or if there is no cache to keep it in."""
    cache = compiled.jit.cache
    if cache is None or (not again and any((cache / it).exists() for it in (need, "everything"))):
        return False
    print(f"red7: compiling for {need}, which takes up to a minute, once", file=sys.stderr)
    _, own, last = _PLANS[need]
    # If that process fails, its part is compiled at its first use, which reports the cause.
    quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with engine.jit.quietly(), compiled.jit.quietly():
        with subprocess.Popen([sys.executable, "-P", "-m", __name__, need], **quiet):
            for use in own:
                use()
        for use in last:
            use()
    with suppress(Red7Error):
        write_atomically(cache / need, b"")
    return True


if __name__ == "__main__":
    for use in _PLANS[sys.argv[1]][0]:
        use()
