"""What seeds gave at a release, as plain data. It uses public names alone, so it runs on any."""

import hashlib
import random

import gymnasium
import numpy as np

import red7_agents
import red7_env
from red7_env import Batch, Game, Rules

SETTINGS = [("basic", 2), ("advanced", 3), ("full", 4)]


def digest(arrays):
    return hashlib.sha256(b"".join(np.asarray(a, float).tobytes() for a in arrays)).hexdigest()[:16]


def _batch(rules):
    batch = Batch(rules, 8, seed=5)
    for step in range(300):
        slots = step % np.maximum(batch.legal_count - 1, 1)
        yield from (batch.observations, batch.legal, batch.to_move)
        yield from batch.step(batch.legal[np.arange(8), slots])


def _aec(rules):
    env = red7_env.env(rules.players, rules.variant)
    env.reset(seed=5)
    for _ in range(3):
        for _ in env.agent_iter():
            seen, reward, terminated, *_ = env.last()
            yield from (seen["observation"], seen["action_mask"], reward, env.state())
            env.step(None if terminated else seen["action_mask"].argmax())
        env.reset()


def _single(rules):
    setting = {"players": rules.players, "variant": rules.variant}
    env = gymnasium.make("red7/Red7-v0", opponents=["random", "greedy"], **setting)
    _, info = env.reset(seed=5)
    for _ in range(100):
        observation, reward, terminated, _, info = env.step(info["action_mask"].argmax())
        yield from (observation, reward, info["seat"])
        if terminated:
            _, info = env.reset()


def _vector(rules):
    setting = {"players": rules.players, "variant": rules.variant}
    envs = gymnasium.make_vec("red7/Red7-v0", 8, opponents=["random", "greedy"], **setting)
    _, infos = envs.reset(seed=5)
    for _ in range(100):
        *outcome, infos = envs.step(infos["action_mask"].argmax(1))
        yield from (*outcome, infos["seat"], infos["redeals"])


def _redeals(rules):
    game, rng = Game(rules, seed=5), random.Random(0)
    while not game.over:
        guess = game.view(game.to_move).resample(seed=6)
        yield from (guess.view(seat).observation() for seat in range(rules.players))
        game.step(rng.choice(game.legal_actions()[:-1] or game.legal_actions()))


def _matches(rules):
    names = ["random", "ismcts:30", "pimc:2"] if rules == Rules() else ["random"]
    for name in names:
        agents = red7_agents.load(name, seed=1), red7_agents.load("greedy", seed=2)
        result = red7_agents.evaluate(*agents, rules, 2400 if name == "random" else 48, seed=5)
        yield [round(value, 9) for value in (result.share, result.low, result.high)]


def seeded_digests():
    return {
        f"{source.__name__[1:]}, {players}-player {variant}": digest(
            source(Rules.from_variant(variant, players))
        )
        for source in (_batch, _aec, _single, _vector, _redeals, _matches)
        for variant, players in SETTINGS
    }
