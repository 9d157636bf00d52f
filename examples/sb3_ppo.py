"""MaskablePPO from sb3-contrib on the move features, against `pretrained-v1`.

pip install -r examples/requirements/sb3.txt
python examples/sb3_ppo.py
red7 eval examples.sb3_ppo:saved_agent greedy
"""

import gymnasium
import torch
import tyro
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecMonitor
from torch import nn

import red7_env
from red7_agents import MOVE_FEATURES, PolicyAgent, evaluate, load
from red7_agents.wrappers import VectorMoveFeatures
from red7_env.sb3 import SB3VecEnv
from red7_env.wrappers import CardByCard

MODEL_FILE = "runs/sb3_ppo.zip"
ENVS, ROWS = 128, 57


class RowScorer(nn.Module):
    """One small network scores every row. The critic sees the mean over the legal ones."""

    latent_dim_pi, latent_dim_vf = ROWS, 64

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(len(MOVE_FEATURES), 64), nn.ReLU())
        self.logit = nn.Linear(64, 1)

    def forward(self, observations):
        tables = observations.unflatten(1, (ROWS, -1))
        games, rows = tables.abs().amax(2).nonzero(as_tuple=True)  # most rows are empty
        hidden = self.hidden(tables[games, rows])
        logits = tables.new_zeros(len(tables), ROWS).index_put(
            (games, rows), self.logit(hidden)[:, 0]
        )
        sums = hidden.new_zeros(len(tables), 64).index_add(0, games, hidden)
        return logits, sums / games.bincount(minlength=len(tables)).clamp(min=1)[:, None]

    def forward_actor(self, observations):
        return self(observations)[0]

    def forward_critic(self, observations):
        return self(observations)[1]


class RowPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = RowScorer()

    def _build(self, lr_schedule) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # the scores are the logits already


def main(
    players: int = 2,
    variant: str = "basic",
    steps: int = 100_000,
    games: int = 20_000,
    seed: int = 0,
    move_features: bool = True,
    card_by_card: bool = False,
) -> None:
    """Train for `steps` moves, then play `games` games against each baseline.

    With --no-move-features, or with --card-by-card, the stock policy gets the raw observation.
    """
    move_features &= not card_by_card
    settings = {"players": players, "variant": variant, "illegal": "raise"}
    settings["opponents"] = "pretrained-v1"
    if card_by_card:  # this wraps single environments, which are much slower
        envs = make_vec_env("red7/Red7-v0", ENVS, wrapper_class=CardByCard, env_kwargs=settings)
    else:
        native = gymnasium.make_vec("red7/Red7-v0", ENVS, autoreset_mode="SameStep", **settings)
        envs = VecMonitor(SB3VecEnv(VectorMoveFeatures(native) if move_features else native))

    torch.set_num_threads(1)
    model = MaskablePPO(
        RowPolicy if move_features else "MlpPolicy",
        envs,
        n_steps=16,
        batch_size=256,
        n_epochs=3,
        learning_rate=lambda left: 3e-3 * left,
        gae_lambda=0.8,
        gamma=1.0,
        policy_kwargs={"ortho_init": False},
        seed=seed,
        device="cpu",
        verbose=1,
    )
    model.learn(steps, log_interval=10)
    model.save(MODEL_FILE)

    agent, rules = saved_agent(), red7_env.Rules.from_variant(variant, players)
    for name in ("random", "greedy"):
        print(f"against {name}: {evaluate(agent, load(name, seed), rules, games)}")


def saved_agent() -> PolicyAgent:
    model = MaskablePPO.load(MODEL_FILE, device="cpu")

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    actions = model.action_space.n
    return PolicyAgent(
        policy, batched=True, move_features=actions == ROWS, card_by_card=actions == 149
    )


if __name__ == "__main__":
    tyro.cli(main)
