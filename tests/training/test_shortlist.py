"""The scout of `vine-ppo`, and the settings that came with it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import red7_agents
from red7_agents import VinePPO, load, runs, score_actions
from red7_agents.algorithms.shortlist import Shortlisting
from red7_agents.models import pretrained
from red7_agents.models.checkpoint import digest_of, load_checkpoint
from red7_agents.training.train import open_run
from red7_env import Batch, Rules
from tests.training.small_runs import train_small

ADVANCED = Rules.from_variant("advanced")


def weights_after(out, **settings):
    return digest_of(train_small(out, **settings).model_for(Rules()).state_dict())


def test_a_shortlist_has_the_models_scores_of_the_scouts_favourites():
    model, scout = (load(name).model_for(ADVANCED) for name in ("pretrained", "pretrained-v1"))
    games = Batch(ADVANCED, 40, seed=1)
    for _ in range(6):
        games.step(load("greedy", seed=0).act_batch(games))
    short, whole = Shortlisting(model, scout, 3)(games), score_actions(model, games)
    favourites = score_actions(scout, games).settled().top(3)
    for game, moves in enumerate(favourites):
        kept, own = np.sort(moves[moves >= 0]), slice(*short.starts[game : game + 2])
        assert short.actions[own].tolist() == whole.actions[kept].tolist()
        assert short.logits[own] == pytest.approx(whole.logits[kept], abs=1e-3)
    assert len(short.actions) < len(whole.actions) / 2


def test_the_scout_learns_which_moves_the_agent_likes(tmp_path):
    small = {"out": tmp_path, "games": 256, "threads": 1, "eval_games": 1, "steps": 256 * 20}
    with open_run({"init": "pretrained", "variant": "advanced", "shortlist": 2, **small}) as run:
        algorithm, games = run.trainer.algorithm, Batch(ADVANCED, 400, seed=1)
        best = score_actions(algorithm.policy, games).top(1)

        def recall():
            return (score_actions(algorithm.scout, games).top(3) == best).any(1).mean()

        before = recall()
        run.train()
        assert before < 0.3 and recall() > 0.5


def test_rollouts_use_a_shortlist_of_two_by_default(tmp_path):
    default, two, three = (
        weights_after(tmp_path / str(size), shortlist=size) for size in (None, 2, 3)
    )
    assert default == two != three


def test_a_model_without_lookahead_gets_no_shortlist_unless_asked(tmp_path):
    plain = {"model": "red7_agents:MoveNetwork", "widths": 4}
    default, none, two = (
        weights_after(tmp_path / str(size), shortlist=size, **plain) for size in (None, 0, 2)
    )
    assert default == none != two


def test_fine_tuning_gets_no_shortlist_unless_asked(tmp_path):
    tuned = {"init": "pretrained", "variant": "advanced", "steps": 1, "eval_opponents": "random"}
    default, none, two = (
        weights_after(tmp_path / str(n), **tuned, **size)
        for n, size in enumerate(({}, {"shortlist": 0}, {"shortlist": 2}))
    )
    assert default == none != two


class OwnUpdate(VinePPO):
    def update(self, workers):
        played = workers.collect(lambda worker: self.collect(worker, self.policy, self.policy))
        for minibatch in workers.minibatches(played):
            workers.backward(self.loss, minibatch)
            self.optimiser.step(workers.updates)
        self.policy.load_state_dict(self.model.state_dict())


def test_a_scout_that_nobody_teaches_picks_no_moves(tmp_path):
    none, two = (weights_after(tmp_path / str(n), algorithm=OwnUpdate, shortlist=n) for n in (0, 2))
    assert none == two


@pytest.mark.parametrize("algorithm", ["vine-ppo", "ppo"])
def test_weight_decay_shrinks_the_hidden_layers(tmp_path, algorithm):
    def size(decay):
        agent = train_small(tmp_path / str(decay), 1, algorithm=algorithm, weight_decay=decay)
        return float(torch.norm(agent.model_for(Rules()).hidden[0].weight.detach()))

    assert size(10) < 0.98 * size(0)


def test_a_run_of_an_earlier_release_goes_on_as_it_began(tmp_path):
    run = Path(shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run_v3", tmp_path / "run"))
    network = red7_agents.train(out=run, resume=True).model_for(Rules())
    stored = json.loads((run / runs.CONFIG).read_text())
    assert (stored["shortlist"], stored["weight_decay"], network.uses_silu) == (0, 0.01, None)


def test_the_recipe_of_the_general_network_trains(tmp_path):
    recipe = pretrained.FOLDER / "general.toml"
    agent = red7_agents.train(config=recipe, out=tmp_path, steps=1, games=64, eval_games=1)
    assert agent.model_for(Rules()).widths == (384, 192, 96)


@pytest.mark.parametrize("name", sorted(set(pretrained.GENERATIONS["pretrained"])))
def test_a_shipped_network_was_trained_as_its_recipe_says(tmp_path, name):
    shipped = load_checkpoint(pretrained.FOLDER / f"{name}.safetensors").about
    with open_run({"config": pretrained.FOLDER / f"{name}.toml", "out": tmp_path}) as run:
        config = run.trainer.config
    assert config.to_json() == shipped["config"]
    assert 0 <= shipped["steps"] - config.steps < config.threads * config.games
