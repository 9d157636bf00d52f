"""PPO from AgileRL, against random opponents.

pip install -r examples/requirements/agilerl.txt
python examples/agilerl_ppo.py
"""

import gymnasium
import numpy as np
import torch
import tyro
from agilerl.algorithms import PPO
from agilerl.rollouts import collect_rollouts

import red7_env
from red7_agents import PolicyAgent, evaluate, load
from red7_env.wrappers import CardByCard

ENVS = 32
ROLLOUT = 2048


def main(
    players: int = 2, variant: str = "basic", steps: int = 100_000, games: int = 4000, seed: int = 0
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline."""
    np.random.seed(seed)
    torch.manual_seed(seed)
    envs = gymnasium.make_vec(
        "red7/Red7-v0",
        ENVS,
        vectorization_mode="sync",
        # In Gymnasium's usual mode, the step that resets a game would be learned from as a move.
        vector_kwargs={"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP},
        wrappers=[CardByCard],
        players=players,
        variant=variant,
        illegal="raise",
    )
    learner = PPO(
        envs.single_observation_space,
        envs.single_action_space,
        num_envs=ENVS,
        learn_step=ROLLOUT,
        batch_size=256,
        update_epochs=2,
        lr=1e-3,
        gamma=1.0,
        # AgileRL's GAE ends each episode one step early, which cuts off our only reward.
        rollout_buffer_config={"use_gae": False},
    )

    observations, info = envs.reset(seed=seed)
    ended, scores = np.zeros(ENVS), np.zeros(ENVS)
    for update, step in enumerate(range(0, steps, ROLLOUT)):
        # AgileRL reads the masks from `info["action_mask"]`.
        payoffs, observations, ended, scores, info = collect_rollouts(
            learner,
            envs,
            last_obs=observations,
            last_done=ended,
            last_scores=scores,
            last_info=info,
        )
        learner.learn()
        if update % 10 == 0:
            print(f"step {step + ROLLOUT}: mean payoff {np.mean(payoffs):+.2f}")

    def policy(observations, masks):
        return learner.get_action(observations, action_mask=masks)[0]

    learner.set_training_mode(False)
    agent = PolicyAgent(policy, batched=True, card_by_card=True)
    rules = red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


if __name__ == "__main__":
    tyro.cli(main)
