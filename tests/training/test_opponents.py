"""Training against others, the learning curve's opponents, and learning without games."""

import json

import numpy as np
import pytest
import torch

import red7_agents
from red7_agents import Algorithm, Evaluator, Mixture, best_response, load, rollout, runs
from red7_agents.models import pretrained
from red7_agents.models.checkpoint import load_checkpoint
from red7_agents.players.seating import LEARNER, SeatedBatch
from red7_agents.training.curve import is_best
from red7_agents.training.league import League
from red7_env import Batch, Game, Red7Error, Rules
from tests.libraries.players import FOLD, Stubborn, Watcher, quitter
from tests.training import small_runs
from tests.training.research import Reinforce
from tests.training.small_runs import assert_same_run, curve, saved_steps, train_small

pytestmark = pytest.mark.usefixtures("no_pictures")

VIEW = Game(seed=1).view(Game(seed=1).to_move)


def seated(entries, rules, size):
    return SeatedBatch.of(Batch(rules, size, seed=0), League(entries, [rules], None).lineup(seed=0))


@pytest.mark.parametrize("rules", [Rules(), Rules.from_variant("full", 4)])
def test_only_the_learner_is_ever_to_move_and_only_its_moves_count(rules):
    batch = seated([("greedy", 1), ("self", 1), ("random", 1)], rules, 50)
    for _ in range(30):
        assert (batch.movers(np.arange(50)) == LEARNER).all()
        batch.step(batch.legal[:, 0])
    assert batch.steps == 1500


def test_each_game_draws_its_seat_and_its_opponents_by_weight():
    mixture = Mixture({"greedy": 1, "random": 2})
    lineup = League([("self", 1), (mixture, 3)], [Rules(3)], None).lineup(seed=0)
    seats = lineup.draw_seats(np.full(9000, 3))[:, :3]
    assert (seats == LEARNER).any(1).all()
    for seat in seats.T:
        assert np.bincount(seat + 1) / 9000 == pytest.approx([1 / 2, 1 / 6, 1 / 3], abs=0.02)
    batch = seated([("greedy", 1), ("random", 1)], Rules(), 100)
    before = batch.seats.copy()
    batch.step(np.full(100, FOLD))
    assert (batch.seats != before)[:, :2].any(1).mean() > 0.4


def test_a_step_and_a_rollout_meet_each_seats_real_policy():
    batch = seated([(quitter(), 1), ("pretrained", 1)], Rules(), 200)
    rows, actions = np.arange(200), batch.legal[:, 0].copy()
    easy = (batch.seats[rows, 1 - batch.to_move] == 0) & (actions != FOLD)
    shares = rollout(load("pretrained").model_for(Rules()), batch, actions)
    assert shares[easy].all() and shares[~easy].mean() < 0.7
    seats = batch.to_move.copy()
    payoffs, ended = batch.step(actions)
    assert ended[easy].all() and (payoffs[rows, seats][easy] == 1).all()


def test_an_opponent_sees_a_concealed_batch_that_it_may_search():
    class Searching(Watcher):
        def act_batch(self, batch):
            assert batch.concealed
            trial = batch.copy(autoreset=False).resample(seed=0)
            trial.step(trial.legal[:, 0])
            assert not (trial.to_move == batch.to_move)[trial.legal_count > 0].any()
            return batch.legal[:, 0]

    assert seated([(Searching(), 1)], Rules(), 20).size == 20


@pytest.mark.parametrize(
    "settings",
    [
        {
            "opponents": {"self": 3, "random": 1, "past": 2},
            "players": (2, 4),
            "variant": "advanced",
        },
        {"opponents": ["greedy", "past"], "algorithm": "ppo", "rollout_steps": 1},
        {"opponents": [Mixture(["random", Watcher()]), "ismcts:2"], "algorithm": Reinforce},
    ],
    ids=["vine-ppo", "ppo", "own"],
)
def test_a_run_against_others_resumes_exactly(settings, tmp_path):
    whole, broken, alone = (tmp_path / name for name in ("whole", "broken", "alone"))
    settings = settings | {"games": 8, "eval_opponents": "random", "eval_games": 2}
    agent = train_small(whole, 320, **settings)
    train_small(broken, 192, **settings)
    again = {
        n: settings[n] for n in ("opponents", "algorithm") if settings.get("algorithm") is Reinforce
    }
    red7_agents.train(out=broken, resume=True, steps=320, **again)
    assert_same_run(whole, broken)
    self_play = train_small(alone, 320, **settings | {"opponents": "self"})
    assert agent.win_chances(VIEW) != self_play.win_chances(VIEW)


def test_past_policies_are_frozen_and_those_in_play_outlast_the_thinning():
    league, model = League([("past", 1)], [Rules()], None), red7_agents.MoveNetwork(240, [2])
    for updates in range(0, 800, 8):
        model.head.bias.data[1] = updates
        league.add_snapshot(updates, model, seated={8})
    lineup = league.lineup(seed=0)
    drawn = {*lineup.draw_seats(np.full(999, 2)).ravel()} - {LEARNER}
    assert {0, 792} < drawn and len(drawn) <= 13 and lineup.agents.keys() - drawn == {8}
    assert lineup.agents[8].model_for(Rules()).head.bias[1] == 8


def test_the_flags_take_weights_and_a_resume_checks_them(tmp_path, capsys):
    assert small_runs.train(tmp_path, "--steps", 1, "--opponents", "self=3", "greedy") == 0
    assert json.loads((tmp_path / runs.CONFIG).read_text())["opponents"] == ["self=3", "greedy"]
    red7_agents.train(out=tmp_path, resume=True, opponents={"self": 3, "greedy": 1})
    assert small_runs.resume(tmp_path, "--opponents", "greedy") == 2
    assert "--opponents greedy contradicts" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["opponents", "eval_opponents"])
@pytest.mark.parametrize("agent", [Watcher(), "tests.libraries.players:Watcher"])
def test_a_users_own_opponent_must_be_given_again(tmp_path, name, agent):
    train_small(tmp_path, 1, **{name: [agent]})
    with pytest.raises(Red7Error, match=f"uses the {name} .*Watcher.*pass it again"):
        red7_agents.train(out=tmp_path, resume=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": ["gready"]}, "--opponents: unknown agent 'gready'"),
        ({"opponents": ["self=0", "greedy=0"]}, "are all zero"),
        ({"opponents": {"greedy": float("nan")}}, "a weight of --opponents"),
        ({"opponents": []}, "at least one"),
        ({"opponents": [3]}, "takes agents"),
        ({"opponents": "pimc", "players": (2, 3)}, "only two-player basic"),
        ({"eval_opponents": "nash"}, "--eval-opponents: nash plays small decks"),
        ({"eval_opponents": "greedy=2"}, "no weights"),
    ],
)
def test_bad_opponents_are_named_before_any_folder_is_made(tmp_path, settings, message):
    with pytest.raises(Red7Error, match=message):
        train_small(tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())


def test_an_opponents_illegal_move_names_it(tmp_path):
    with pytest.raises(Red7Error, match=r"agent Stubborn: .*not legal"):
        train_small(tmp_path, opponents=Stubborn(0))


def test_a_best_response_plays_the_given_rules_and_keeps_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target, rules = Watcher(), Rules(3, scoring=True, target=9)
    response = best_response(target, rules, steps=1, games=8, threads=1)
    assert {view.rules for view in target.views} == {rules}
    assert response.model_for(rules).widths == load("pretrained").model_for(rules).widths
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "opponents"),
    [
        ({}, ["greedy", "random", "pretrained-v1"]),
        ({"variant": "tiny", "eval_openings": 0}, ["greedy", "random"]),
        ({"eval_opponents": ["pimc:1", Watcher()], "players": 2}, ["pimc:1", "watcher"]),
    ],
)
def test_points_have_their_opponents_with_intervals_which_plots_show(tmp_path, settings, opponents):
    points = []
    train_small(tmp_path, 512, callback=points.append, **settings)
    columns = [f"win_share_{name}{end}" for name in opponents for end in ("", "_low", "_high")]
    assert [name for name in points[0] if name.startswith("win_share")] == columns
    share, low, high = (np.array([point[name] for point in points]) for name in columns[:3])
    assert (low <= share).all() and (share <= high).all() and (high - low > 0.3).all()
    (band,) = red7_agents.plot_runs([tmp_path]).axes[0].collections
    assert {*band.get_paths()[0].vertices[:, 1]} == {*low.round(6), *high.round(6)}


def test_the_strong_default_opponent_is_rationed_unless_it_is_asked_for(tmp_path):
    for name, opponents in (("default", None), ("asked", "pretrained-v1")):
        train_small(tmp_path / name, 64, eval_games=400, eval_opponents=opponents)
    default, asked = (
        float(row["win_share_pretrained-v1_high"]) - float(row["win_share_pretrained-v1_low"])
        for row in (curve(tmp_path / name)[0] for name in ("default", "asked"))
    )
    assert asked < 0.15 < 0.5 < default


def test_a_lucky_point_does_not_stay_the_best():
    def point(share, margin):
        ends = {"": 0, "_low": -margin, "_high": margin}
        return {f"win_share_greedy{end}": share + offset for end, offset in ends.items()}

    assert is_best(point(0.66, 0.2), [point(0.92, 0.2)])
    assert not is_best(point(0.66, 0.02), [point(0.5, 0.02), point(0.92, 0.02)])


def test_a_callback_gets_the_agent_of_its_point(tmp_path):
    def keep(point, agent):
        agents.append(agent)
        loaded.append(load(tmp_path).win_chances(VIEW))

    agents, loaded = [], []
    train_small(tmp_path, 512, callback=keep, checkpoint_seconds=1e6)
    assert [agent.win_chances(VIEW) for agent in agents] == loaded
    assert loaded[0] != loaded[1]


@pytest.mark.parametrize(("through_the_runner", "updates"), [(True, 4), (False, 40)])
def test_an_algorithm_may_never_step_a_game(tmp_path, through_the_runner, updates):
    class Offline(Algorithm):
        def __init__(self, model, settings):
            super().__init__(model, settings)
            self.optimiser = torch.optim.SGD(model.parameters(), 0.1)
            scores = Evaluator(model)(Batch(Rules(), 10, seed=0))
            self.data = {"moves": scores.inputs(scores.top(3))}

        def loss(self, batch):
            return {"loss": -batch["moves"].scored_by(self.model)[0].log_softmax(1)[:, 0].mean()}

        def update(self, workers):
            for minibatch in workers.minibatches([self.data]) if through_the_runner else [None]:
                if minibatch:
                    workers.backward(self.loss, minibatch)
                else:
                    self.loss(self.data)["loss"].backward()
                self.optimiser.step()

    train_small(tmp_path, 40, algorithm=Offline, eval_opponents="random")
    assert saved_steps(tmp_path) == 40
    assert (
        load_checkpoint(runs.numbered_checkpoint(tmp_path, 40)).about["progress"]["updates"]
        == updates
    )


def test_runs_against_two_mixtures_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, member) in enumerate({"a": "greedy", "b": "random", "c": "greedy"}.items()):
        train_small(name, 1, seed=seed, opponents=Mixture({member: 1}, seed))
    texts = red7_agents.plot_runs(["a", "b", "c"]).axes[0].get_legend().texts
    assert [text.get_text().split("\n")[0] for text in texts[:2]] == ["a and 1 more", "b"]
    red7_agents.train(out="a", resume=True, opponents=Mixture({"greedy": 1}))
    with pytest.raises(Red7Error, match=r"RandomAgent.* contradicts .*GreedyAgent"):
        red7_agents.train(out="a", resume=True, opponents=Mixture({"random": 1}))


def test_an_own_opponent_is_known_by_its_arguments(tmp_path):
    train_small(tmp_path, 1, eval_opponents=Stubborn(FOLD))
    red7_agents.train(out=tmp_path, resume=True, eval_opponents=Stubborn(FOLD))
    with pytest.raises(Red7Error, match=r"Stubborn\(0\) contradicts"):
        red7_agents.train(out=tmp_path, resume=True, eval_opponents=Stubborn(0))


@pytest.mark.parametrize("name", ["opponents", "eval_opponents"])
def test_a_resume_needs_the_same_weights_wherever_they_are_now(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    train_small("rival", 64)
    train_small("run", 256, **{name: "rival"})
    train_small("whole", 512, **{name: "rival"})
    red7_agents.train(out="rival", resume=True, steps=128)
    with pytest.raises(Red7Error, match="contradicts the run"):
        red7_agents.train(out="run", resume=True)
    monkeypatch.chdir("run")
    with pytest.raises(Red7Error, match="needs its opponents, so name any that have moved"):
        red7_agents.train(out=".", resume=True)
    as_it_was = runs.numbered_checkpoint(tmp_path / "rival", 64)
    red7_agents.train(out=".", resume=True, steps=512, **{name: as_it_was})
    assert_same_run(tmp_path / "run", tmp_path / "whole")


@pytest.mark.parametrize("name", ["opponents", "eval_opponents"])
def test_a_run_against_pretrained_resumes_after_its_weights_have_changed(tmp_path, name):
    run, whole = tmp_path / "run", tmp_path / "whole"
    with pytest.MonkeyPatch.context() as earlier_release:
        generations = pretrained.GENERATIONS
        earlier_release.setitem(generations, "pretrained", generations["pretrained-v2"])
        train_small(run, 256, **{name: "pretrained"})
        train_small(whole, 512, **{name: "pretrained"})
    with pytest.raises(Red7Error, match=r"pretrained: .* contradicts the run"):
        red7_agents.train(out=run, resume=True)
    red7_agents.train(out=run, resume=True, **{name: "pretrained-v2"})
    checkpoint = pretrained.files("pretrained-v2")[pretrained.DUEL]
    red7_agents.train(out=run, resume=True, steps=512, **{name: checkpoint})
    assert_same_run(run, whole)
