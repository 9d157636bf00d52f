"""Learner steps a second in the native vector environment and in Gymnasium's SyncVectorEnv.

Run it with: python benchmarks/vector.py
"""

import time

import gymnasium
import numpy as np

import red7_env

ENVS = 256
SECONDS = 2
SETTINGS = [(2, "basic"), (4, "basic"), (4, "full")]


def steps_per_second(players: int, variant: str, mode: str) -> float:
    """CPU time within `step` alone, for a random learner against random opponents."""
    envs = gymnasium.make_vec("red7/Red7-v0", ENVS, mode, players=players, variant=variant)
    random = np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    envs.step(random_legal(info["action_mask"], random))  # loads the compiled code
    _, info = envs.reset(seed=0)
    steps, spent, ended = 0, 0.0, np.zeros(ENVS, bool)
    stop = time.process_time() + SECONDS
    while time.process_time() < stop:
        actions = random_legal(info["action_mask"], random)
        steps += ENVS - int(ended.sum())  # a step that only resets a game is no move
        start = time.process_time()
        _, _, ended, _, info = envs.step(actions)
        spent += time.process_time() - start
    return steps / spent


def random_legal(masks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random legal action for each row, and a fold only where there is nothing else."""
    rows, actions = np.divmod(np.flatnonzero(masks.view(bool)), masks.shape[1])
    keys = random.random(len(rows)) * (actions != red7_env.text_to_action("fold"))
    order = np.lexsort((keys, rows))
    return actions[order][np.searchsorted(rows, np.arange(len(masks)), side="right") - 1]


if __name__ == "__main__":
    print(f"| Setting, {ENVS} environments | Native, steps/s | SyncVectorEnv, steps/s | Ratio |")
    print("|---|--:|--:|--:|")
    for players, variant in SETTINGS:
        native = steps_per_second(players, variant, "vector_entry_point")
        usual = steps_per_second(players, variant, "sync")
        setting = f"{players} players, {variant}"
        print(f"| {setting} | {native:,.0f} | {usual:,.0f} | {native / usual:.0f}x |")
