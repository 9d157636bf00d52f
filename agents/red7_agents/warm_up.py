"""Compiles everything at once, by using it, so that no later command has to wait."""

import sys
from collections.abc import Callable
from contextlib import suppress

import numpy as np

import red7_env
from red7_agents import compiled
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


def _learning() -> None:
    from red7_agents.features.information_states import InformationStates
    from red7_agents.players.rollout import rollout

    batch, agent = Batch(Rules(), 2), load("pretrained")
    info_states = InformationStates.of_batch(batch, np.arange(2))
    info_states.observations(np.arange(2))
    info_states.lookahead_features(*info_states.moves()[1:])
    rollout(agent.model_for(Rules()), batch, agent.act_batch(batch))  # type: ignore[attr-defined]


def _solving() -> None:
    for name in ("greedy", "nash"):
        exploitability(name, Rules(colours=2, numbers=3, hand_size=2))


_STAGES = {
    "the rules": _games,
    "batches": _batches,
    "the baselines and pimc": _playing("greedy", "pimc:1"),
    "ismcts": _playing("ismcts:1"),
    "the move features": _playing("pretrained"),
    "rollouts": _learning,
    "expert": _playing("expert"),
    "small games": _solving,
}


def compile_everything(again: bool = False) -> bool:
    """Returns False at once if that has been done, or if there is no cache to keep it in."""
    cache = compiled.jit.cache
    if cache is None or ((cache / "complete").exists() and not again):
        return False
    print("red7: compiling, which takes a few minutes, once", file=sys.stderr, flush=True)
    with engine.jit.quietly(), compiled.jit.quietly():
        for number, (subject, use) in enumerate(_STAGES.items(), 1):
            print(f"  {number} of {len(_STAGES)}: {subject}", file=sys.stderr, flush=True)
            use()
    with suppress(Red7Error):
        write_atomically(cache / "complete", b"")
    return True
