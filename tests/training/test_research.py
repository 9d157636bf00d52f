"""What ordinary research needs: sampled policies, plain actor-critics and one's own metrics."""

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

import red7_agents
from red7_agents import (
    PPO,
    NetworkAgent,
    evaluate,
    exploitability,
    load,
    rollout,
    runs,
    save,
    train,
)
from red7_agents.cli import main
from red7_agents.features.information_states import InformationStates
from red7_agents.models.checkpoint import load_checkpoint
from red7_env import Batch, Game, Red7Error, Rules
from tests.training.small_runs import assert_same_run, curve, newest, same_tensors, train_small

pytestmark = pytest.mark.usefixtures("no_pictures")

VIEW = Game(seed=1).view(Game(seed=1).to_move)
PLAIN_PPO = {"algorithm": "ppo", "rollout_steps": 2, "games": 16}


class ActorCritic(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.body = nn.LazyLinear(width)
        self.actor, self.critic = nn.Linear(width, 2550), nn.Linear(width, 1)

    def forward(self, observations):
        hidden = self.body(observations).tanh()
        return self.actor(hidden), self.critic(hidden)[:, 0]


class Remembering(ActorCritic):
    def forward(self, information_states):
        logits, values = super().forward(information_states)
        return logits, values[:, None]


@pytest.mark.parametrize(("suffix", "temperature"), [("+sample", 1), (" + Sample : 0.5", 0.5)])
def test_a_name_may_ask_for_sampling(suffix, temperature):
    chances = load("pretrained-v1" + suffix).probabilities(VIEW)
    assert chances == load("pretrained-v1", temperature=temperature).probabilities(VIEW)
    assert max(chances.values()) < 1


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("greedy+sample", "needs a network"),
        ("pretrained+sample:0", "the temperature after"),
        ("pretrained+sample:hot", "the temperature after"),
        ("pretrained+sample+search", "takes one"),
        ("expert+sample", "takes one"),
    ],
)
def test_sampling_that_makes_no_sense_is_refused(name, message):
    with pytest.raises(Red7Error, match=message):
        load(name)


@pytest.mark.parametrize(
    ("temperature", "suffix", "label"),
    [(0, "", "likeliest move"), (1, "+sample", "sampled at temperature 1")],
)
def test_the_curve_is_of_the_policy_that_it_names(tmp_path, capsys, temperature, suffix, label):
    points, name = [], f"{tmp_path}{suffix}"
    train_small(tmp_path, variant="tiny", eval_temperature=temperature, callback=points.append)
    exact = exploitability(name, Rules.from_variant("tiny")).gain
    assert points[-1]["exploitability"] == pytest.approx(exact)
    assert label in red7_agents.plot_runs([tmp_path], "exploitability").axes[0].get_title()
    for command in (["eval", name, "greedy"], ["exploit", name, "--exact"]):
        assert main([*command, "--variant", "3x2x2"]) == 0
        assert label in capsys.readouterr().out


def test_curves_of_two_policies_are_no_band_over_seeds(tmp_path):
    for seed in (0, 1):
        train_small(tmp_path / str(seed), 1, seed=seed, eval_temperature=seed)
    assert "seeds" not in red7_agents.plot_runs(tmp_path.iterdir()).axes[0].get_title()


def test_sampled_rollouts_give_the_sampled_policys_value():
    rules, random = Rules.from_variant("mini"), np.random.default_rng(0)
    agent = load("pretrained-v1+sample:9", seed=0)
    games = Batch(rules, 10, seed=2, autoreset=False).copy(np.arange(10).repeat(2000))
    model, actions, seat = agent.model_for(rules), games.legal[:, 0].copy(), games.to_move.copy()
    sampled = rollout(model, games, actions, temperature=9, random=random).reshape(10, -1).mean(1)
    with pytest.raises(Red7Error, match="needs random="):
        rollout(model, games, actions, temperature=9)
    payoffs, _ = games.step(actions)
    while games.legal_count.any():
        payoffs += games.step(agent.act_batch(games))[0]
    assert ((sampled > 0.1) & (sampled < 0.9)).any()
    assert sampled == pytest.approx(
        (payoffs[np.arange(games.size), seat] > 0).reshape(10, -1).mean(1), abs=0.05
    )


@pytest.mark.parametrize("algorithm", [red7_agents.VinePPO, PPO])
@pytest.mark.parametrize("average", [False, True])
def test_the_agent_has_the_averaged_or_the_last_weights(tmp_path, algorithm, average):
    class Watched(algorithm):
        def update(self, workers):
            super().update(workers)
            last.update(self.model.state_dict())

    last = {}
    train_small(tmp_path, 3000 if algorithm is PPO else 256, algorithm=Watched, average=average)
    assert same_tensors(newest(tmp_path).weights, last) != average


def test_the_magnet_holds_the_policy_until_it_is_refreshed_and_resumes(tmp_path):
    def top_chance(name, steps=1280, **settings):
        settings |= {"entropy": 0, "learning_rate": 0.3}
        train_small(tmp_path / name, steps, **PLAIN_PPO | settings)
        return max(load(f"{tmp_path / name}+sample").probabilities(VIEW).values())

    held = top_chance("held", magnet=3, magnet_updates=1000)
    refreshed = top_chance("refreshed", magnet=3, magnet_updates=1)
    free = top_chance("free")
    assert held < refreshed < free
    top_chance("broken", 768, magnet=3, magnet_updates=1000)
    train(out=tmp_path / "broken", resume=True, steps=1280)
    assert_same_run(tmp_path / "held", tmp_path / "broken")


@pytest.mark.parametrize("model", [ActorCritic, Remembering])
def test_an_actor_critic_trains_resumes_plays_and_is_searched_with(tmp_path, model, monkeypatch):
    monkeypatch.setattr(InformationStates, "features", None)
    settings = {"model": model, "eval_opponents": "greedy", **PLAIN_PPO}
    agent = train_small(tmp_path / "whole", 512, **settings)
    train_small(tmp_path / "broken", 256, **settings)
    train(out=tmp_path / "broken", resume=True, steps=512, model=model)
    assert_same_run(tmp_path / "whole", tmp_path / "broken")
    first = load_checkpoint(runs.numbered_checkpoint(tmp_path / "whole", 0)).weights
    last = newest(tmp_path / "whole").weights
    assert last["body.bias"].shape == (4,) and not any(first[n].equal(last[n]) for n in first)

    save(agent, file := tmp_path / "mine.safetensors")
    assert load(file, model=model).win_chances(VIEW) == agent.win_chances(VIEW)
    assert load(f"{file}+search:16", model=model).act(VIEW) in VIEW.legal_actions()


def test_an_actor_critic_plays_its_own_logits_from_one_call():
    agent, batch, calls = NetworkAgent(model := ActorCritic()), Batch(Rules(), 2048, seed=0), []
    logits, values = model(torch.tensor(batch.observations))
    model.register_forward_hook(lambda _, __, outputs: calls.append(len(outputs[1])))
    playable = torch.tensor(batch.action_masks()).bool()
    playable[:, 2499] &= playable.sum(1) == 1  # it never folds the game away
    expected = logits.masked_fill(~playable, -torch.inf).argmax(1)
    assert agent.act_batch(batch).tolist() == expected.tolist() and calls == [2048]
    chance = agent.win_chances(batch.view(0))[int(expected[0])]
    assert chance == pytest.approx(values[0].sigmoid().item())


def test_an_actor_critic_of_the_wrong_shape_is_told_the_right_one():
    class Narrow(ActorCritic):
        def forward(self, observations):
            return super().forward(observations)[0][:, :149]

    with pytest.raises(Red7Error, match=r"logits of shape \(positions, 2550\)"):
        NetworkAgent(Narrow())


@pytest.mark.parametrize("name", ["pretrained", "greedy"])
def test_an_agent_that_is_not_one_network_cannot_be_saved(name, tmp_path):
    with pytest.raises(Red7Error, match="holds one network"):
        save(load(name), tmp_path / "file")


def test_a_callbacks_metrics_join_evenly_spaced_points(tmp_path):
    def own(point):
        return {"Mine": point["steps"] / 2}

    train_small(tmp_path, 384, eval_steps=128, callback=own)
    train(out=tmp_path, resume=True, steps=640, callback=own)
    steps = [128, 256, 384, 512, 640]
    assert [(int(r["steps"]), float(r["Mine"])) for r in curve(tmp_path)] == [
        (n, n / 2) for n in steps
    ]
    (line,) = red7_agents.plot_runs([tmp_path], "Mine").axes[0].lines
    assert line.get_ydata().tolist() == [n / 2 for n in steps]
    events = EventAccumulator(str(tmp_path / runs.TENSORBOARD)).Reload()
    assert [(e.step, e.value) for e in events.Scalars("Mine")] == [(n, n / 2) for n in steps]
    assert [event.step for event in events.Scalars("value_loss")] == [*range(64, 641, 64)]


@pytest.mark.parametrize(
    ("answer", "message"), [({"Entropy": 0}, "has its own"), ({"a": "b"}, "must be one number")]
)
def test_a_callbacks_bad_metric_is_named_after_a_save(tmp_path, answer, message):
    with pytest.raises(Red7Error, match=message):
        train_small(tmp_path, 10**6, callback=lambda _: answer)
    assert newest(tmp_path).about["steps"] == 256


def test_a_result_has_each_deals_outcome():
    result = evaluate("greedy", "random", Rules(3), 300)
    assert result.deal_shares.shape == (100,) and result.deal_shares.mean() == result.share


def test_a_close_match_says_how_many_games_would_settle_it(capsys):
    def printed(games):
        assert main(["eval", "pretrained-v1", "pretrained-v1+sample", "--games", str(games)]) == 0
        return capsys.readouterr().out

    assert "to settle it about" in printed(10) and "to settle it" not in printed(2000)
    result = evaluate("greedy", "random", Rules(), 2000)
    margin = (result.high - result.low) / 2
    assert result.games_to_show(margin) == 4100  # (1.96 + 0.84) ** 2 / 1.96 ** 2 times as many
