"""Uniformly random legal play in each library, with observations and legal moves produced.

Each workload is a generator. It sets itself up, then plays for ever, and yields the number of
steps after each piece of work. Dealing and choosing the random moves are part of the work.
"""

import random
import warnings

import numpy as np


def _turn_by_turn(env, sample):
    """One loop for both PettingZoo environments. Steps of finished agents are not counted.

    With `sample` the action space picks the move, as in PettingZoo's tutorials and our README.
    """
    rng = random.Random(0)
    env.reset(seed=0)
    while True:
        steps = 0
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            if sample:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
            else:
                legal = observation["action_mask"].view(bool).nonzero()[0]
                env.step(legal[rng.randrange(len(legal))])
            steps += 1
        env.reset()
        yield steps


def red7_env_loop(variant, players, sample=False):
    import red7_env

    return _turn_by_turn(red7_env.env(players, variant), sample)


def red7_batch(variant, players, size, seed=0):
    import red7_env

    batch = red7_env.Batch(red7_env.Rules.from_variant(variant, players), size, seed)
    rng, rows = np.random.default_rng(seed), np.arange(size)
    while True:
        slots = (rng.random(size) * batch.legal_count).astype(np.int64)
        batch.step(batch.legal[rows, slots])
        assert len(batch.observations) == size  # a batch that is not asked for them makes none
        yield size


def pettingzoo_leduc(sample=False):
    import pettingzoo

    with warnings.catch_warnings(action="ignore"):  # pygame warns as it loads
        return _turn_by_turn(pettingzoo.make("aec", "classic/leduc_holdem-v4"), sample)


def rlcard_uno():
    import rlcard

    env, rng = rlcard.make("uno", config={"seed": 0}), random.Random(0)
    while True:
        state, _ = env.reset()
        steps = 0
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            steps += 1
        yield steps


def open_spiel_crazy_eights(in_place):
    """As in Red7, dealing a card is no step. `in_place` fills an array instead of making a list."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, rng = pyspiel.load_game("crazy_eights"), random.Random(0)
    observation = make_observation(game)
    while True:
        state, steps = game.new_initial_state(), 0
        while (player := state.current_player()) != pyspiel.PlayerId.TERMINAL:
            if player >= 0:
                steps += 1
                if in_place:
                    observation.set_from(state, player)
                else:
                    state.observation_tensor(player)
            state.apply_action(rng.choice(state.legal_actions()))
        yield steps


def pgx_leduc(size):
    """The random choice, the step and the reset are one jitted call."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    jax.config.update("jax_platforms", "cpu")
    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def step(state, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = act_randomly(choosing, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(dealing, size)), key

    key = jax.random.key(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, size))
    while True:
        for _ in range(5):
            state, key = step(state, key)
        jax.block_until_ready(state)
        yield 5 * size
