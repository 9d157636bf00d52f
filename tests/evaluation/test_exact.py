"""Exact exploitability, against a plain recursive best response on the reference rules."""

import itertools
import zlib
from collections import defaultdict

import numpy as np
import pytest

import red7_agents
from red7_agents import Agent, PolicyAgent, exploitability, load
from red7_agents.models.building import new_model
from red7_agents.players.network import NetworkAgent
from red7_agents.small_games.openings import dealt_openings, estimated_size
from red7_agents.small_games.tree import build_tree
from red7_env import Batch, Game, Red7Error, Rules
from tests import reference
from tests.training.research import Historian

TINY, MINI, SMALLEST = map(Rules.from_variant, ("tiny", "mini", "3x2x2"))
SEVEN_CARDS = Rules.from_variant("1x7x2")


class Quirky(Agent):
    """Its chances depend on everything that it knows, its seat and the moves' order included."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)

    def probabilities(self, view):
        knowledge = zlib.crc32(view.information_state().tobytes())
        weights = {a: 1 + (knowledge >> a % 23) % 4 * 3 for a in view.legal_actions()}
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}

    def act(self, view):
        chances = Quirky.probabilities(self, view)
        return int(self.random.choice(list(chances), p=list(chances.values())))


class Sampled(Quirky):
    probabilities = Agent.probabilities


class Stubborn(Agent):
    """It never varies, and does not say so."""

    def act(self, view):
        chances = Quirky().probabilities(view)
        return max(chances, key=chances.get)


def stubborn_with(**methods):
    return type("Stubborn", (Stubborn,), methods)()


def plain_best_response(agent, rules):
    """Every deal as a `Game`, with the responder's games grouped by its view."""

    def won(games, seat):  # of games with their weights, which the seat cannot tell apart
        game = games[0][0]
        if game.over:
            return sum(weight for _, weight in games) * (game.to_move == seat)
        if game.to_move == seat:
            return max(
                won([(after(each, action), weight) for each, weight in games], seat)
                for action in game.legal_actions()
            )
        by_action = defaultdict(list)
        for each, weight in games:
            for action, chance in agent.probabilities(each.view(1 - seat)).items():
                if chance:
                    by_action[action].append((after(each, action), weight * chance))
        return sum(won(group, seat) for group in by_action.values())

    def after(game, action):
        game = game.__copy__()
        game.step(action)
        return game

    games, total = list(every_deal(rules)), 0
    for seat in range(2):
        groups = defaultdict(list)
        for game in games:
            groups[game.view(seat)].append((game, 1 / len(games)))
        total += sum(won(group, seat) for group in groups.values())
    return total / 2 - 0.5


def every_deal(rules):
    cards = set(reference.deck_of(rules))
    for palettes in itertools.permutations(sorted(cards), 2):
        for hand in itertools.combinations(sorted(rest := cards - {*palettes}), rules.hand_size):
            for other in itertools.combinations(sorted(rest - {*hand}), rules.hand_size):
                deal = [[*hand], [*other]], [[card] for card in palettes], [*rest - {*hand, *other}]
                yield Game.from_position(rules, reference.first_round(rules, *deal).position())


def history_network():
    return NetworkAgent(new_model(Historian, seed=0), temperature=0.05)


@pytest.mark.parametrize(
    ("make", "rules"),
    [
        (Quirky, SMALLEST),
        (Quirky, SEVEN_CARDS),
        (history_network, SMALLEST),
        (lambda: load("random"), SEVEN_CARDS),
    ],
)
def test_it_agrees_with_a_plain_search(make, rules):
    result = exploitability(make(), rules)
    assert result.exact and result.low == float(result) == result.high > 0.001
    assert float(result) == pytest.approx(plain_best_response(make(), rules), abs=1e-6)
    assert result.nash_conv == 4 * float(result)


def test_the_figures_of_an_independent_solver():
    trees = [*map(build_tree, dealt_openings(TINY))]
    assert sum(len(tree.hands) for tree in trees) == 24_474
    assert sum((np.diff(tree.move_starts) > 1).sum() for tree in trees) == 5_339
    assert float(exploitability("greedy", TINY)) == pytest.approx(0.0025, abs=0.00005)
    assert estimated_size(TINY) == pytest.approx(24_474, rel=0.1)
    assert estimated_size(MINI) == pytest.approx(11.3e6, rel=0.1)


@pytest.mark.slow
def test_all_of_mini():
    assert float(exploitability("greedy", MINI)) == pytest.approx(0.035, abs=0.0005)
    assert float(exploitability("nash", MINI)) < 0.0001


@pytest.mark.parametrize("name", ["random", "greedy", "pretrained"])
def test_the_shortcuts_for_built_in_agents_change_nothing(name):
    agent = load(name)
    quick = exploitability(agent, TINY)
    agent.may_resign = agent.reads_seat = True
    assert float(exploitability(agent, TINY)) == pytest.approx(float(quick))


def test_an_agent_that_never_varies_is_exact_without_saying_so():
    declared = Stubborn()
    declared.policy_samples = 1
    result = exploitability(Stubborn(), SMALLEST)
    assert result.exact
    assert float(result) == pytest.approx(plain_best_response(declared, SMALLEST))
    resigning = PolicyAgent(lambda _, mask: mask.nonzero()[0][-1])
    assert float(exploitability(resigning, SMALLEST)) == pytest.approx(
        plain_best_response(resigning, SMALLEST)
    )


def test_sampling_brackets_the_truth():
    truth = float(exploitability(Quirky(), SMALLEST))
    result = exploitability(Sampled(), SMALLEST, samples=7)
    assert (result.exact, result.samples) == (False, 8)
    assert result.low < truth < float(result) < result.high < truth + 0.05


def test_the_interval_of_a_sampled_agent_holds_the_luck_of_the_samples():
    class Hidden(type(load("random"))):
        """It plays in its own way, so it is not taken at its parent's word."""

        def act_batch(self, batch):
            return super().act_batch(batch)

    truth = float(exploitability("random", SMALLEST))
    results = [exploitability(Hidden(seed), SMALLEST, samples=40) for seed in range(40)]
    assert not results[0].exact and max(r.high - r.low for r in results) < 0.02
    assert sum(result.low < truth < result.high for result in results) >= 36


@pytest.mark.parametrize("method", ["act", "act_batch", "act_many", "probabilities"])
def test_a_subclass_of_a_built_in_agent_is_measured_by_its_own_play(method):
    folding = {
        "act": lambda _, view: reference.FOLD,
        "act_batch": lambda _, batch: np.full(batch.size, reference.FOLD),
        "act_many": lambda _, views: [reference.FOLD for _ in views],
        "probabilities": lambda _, view: {reference.FOLD: 1},
    }
    agent = type("Mine", (type(load("greedy")),), {method: folding[method]})()
    resigning = PolicyAgent(lambda *_: reference.FOLD)
    assert exploitability(agent, SMALLEST) == exploitability(resigning, SMALLEST)


def test_one_coin_for_a_whole_batch_counts_as_varying():
    class Tosser(Stubborn):
        random = np.random.default_rng(0)

        def act_batch(self, batch):
            return batch.legal[
                np.arange(batch.size), (batch.legal_count - 1) * self.random.integers(2)
            ]

    assert not exploitability(Tosser(), SMALLEST, samples=2).exact


def test_a_few_openings_without_a_gain_still_leave_room_for_some():
    truth = float(exploitability("greedy", TINY))
    results = [exploitability("greedy", TINY, openings=3, seed=seed) for seed in range(60)]
    assert min(map(float, results)) < 1e-9
    assert sum(result.low <= truth <= result.high for result in results) >= 57


def test_a_sample_of_openings_covers_the_truth_about_as_often_as_it_says():
    truth, steps = float(exploitability("random", TINY)), []
    results = [exploitability("random", TINY, openings=10, seed=seed) for seed in range(60)]
    assert 51 <= sum(result.low < truth < result.high for result in results) < 60
    assert max(result.high - result.low for result in results) < 0.1
    assert exploitability("random", TINY, openings=99, progress=lambda *s: steps.append(s)).exact
    assert steps == [(done, 36) for done in range(37)]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda legal: {legal[0]: 0.5}, "add up to 1"),
        (lambda legal: {legal[0]: 2, legal[-1]: -1}, "0 or more"),
        (lambda legal: {legal[0]: float("nan")}, "add up to 1"),
        (lambda legal: {0: 1.0}, "0, which is not legal"),
        (lambda legal: None, "must map actions to chances"),
    ],
)
def test_probabilities_that_are_no_policy_are_refused(answer, message):
    agent = stubborn_with(probabilities=lambda _, view: answer(view.legal_actions()))
    with pytest.raises(Red7Error, match=f"agent Stubborn: .*{message}"):
        exploitability(agent, SMALLEST)


def test_a_batch_of_probabilities_must_be_an_array():
    agent = stubborn_with(probabilities_batch=lambda _, batch: {1: 2})
    with pytest.raises(Red7Error, match=r"an array of shape .*, not \{1: 2\}"):
        exploitability(agent, SMALLEST)


def test_an_illegal_move_is_refused():
    agent = stubborn_with(act=lambda _, view: -1)
    with pytest.raises(Red7Error, match="chose -1, which is not legal"):
        exploitability(agent, SMALLEST)


def test_nash_is_an_equilibrium_and_plays_it():
    assert float(exploitability("nash", TINY)) < 0.0001
    assert float(exploitability("nash", MINI, openings=3)) < 0.0001
    agent, batch = load("nash", seed=0), Batch(TINY, 40_000, seed=0, autoreset=False)
    first, wins = batch.to_move.copy(), 0
    while batch.legal_count.any():
        wins += (batch.step(agent.act_batch(batch))[0][np.arange(batch.size), first] > 0).sum()
    assert wins / batch.size == pytest.approx(0.3267, abs=0.007)


@pytest.mark.parametrize(("name", "temperature"), [("nash", 0), ("greedy", 0), ("pretrained", 1)])
def test_a_batch_a_view_and_the_moves_have_the_same_chances(name, temperature):
    agent, batch = (
        load(name, seed=0, temperature=temperature),
        Batch(TINY, 300, seed=0, autoreset=False),
    )
    batch.step(load("random", seed=0).act_batch(batch)[::2], np.arange(0, 300, 2))
    table = agent.probabilities_batch(batch)
    assert table == pytest.approx(Agent.probabilities_batch(agent, batch), abs=1e-4)
    assert table.sum(1) == pytest.approx(batch.legal_count.clip(max=1))
    row = np.where(batch.legal_count, table.max(1), 1).argmin()
    actions = agent.act_batch(batch.copy([row] * 4000))
    assert table[row].max() < 0.9
    assert (actions[:, None] == batch.legal[row]).mean(0) == pytest.approx(table[row], abs=0.03)


def test_nash_solves_a_game_that_begins_from_a_position():
    # Every card is placed, so the mover can name the rival's, and the exact solver must agree.
    for seed in range(30):
        game = Game(TINY, seed)
        game.step(game.legal_actions()[0])
        if not game.over:
            game = Game.from_position(TINY, game.position() | {"deck": []})
            view, seat = game.view(game.to_move), game.to_move
            games = [Game.from_position(TINY, game.position()) for _ in range(2)]
            for each, name in zip(games, ("nash", "pimc"), strict=True):
                while not each.over:
                    mover = load(name if each.to_move == seat else "pimc", seed=0)
                    each.step(mover.act(each.view(each.to_move)))
            assert not view.history and games[0].payoffs == games[1].payoffs


@pytest.mark.parametrize("name", ["random", "pimc", "ismcts", "pretrained", "expert", "nash"])
def test_every_agent_plays_a_small_deck(name):
    assert red7_agents.evaluate(name, "greedy", TINY, games=20).games == 20


def test_the_command(red7):
    report = red7.json("exploit", "greedy", "--variant", "tiny", "--exact")
    assert report["exact"] and report["nash_conv"] == 4 * report["gain"]["share"]
    text = red7.output("exploit", "greedy", "--variant", "tiny", "--exact")
    assert "0.248 points\n" in text and "50.248%" in text and "all 36" in text
    flags = "--variant", "tiny", "--exact", "--openings", 5, "--samples", 4
    text = red7.output("exploit", "pimc", *flags)
    assert "5 of 36" in text and "sampled 4 times" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("greedy --exact", "basic has about 1.3e+26 information sets"),
        ("greedy --exact --variant 4x4x3", "about 200,000,000 information sets"),
        ("greedy --exact --variant 4x4x3", "--openings 10"),
        ("greedy --exact --variant mini+draw", "no switches"),
        ("greedy --exact --variant mini --players 3", "two players"),
        ("greedy --exact --variant mini --openings 1", "openings must be"),
        ("greedy --exact --variant mini --samples 0", "samples must be"),
        ("greedy --exact --variant mini --minutes 2", "--minutes is not for --exact"),
        ("greedy --variant mini --openings 5", "--openings needs --exact"),
        ("nash", "nash plays small decks"),
    ],
)
def test_the_command_refuses(red7, flags, message):
    assert message in red7.refusal("exploit", *flags.split())


def test_training_logs_exploitability_on_small_decks_alone(tmp_path):
    def last_point(name, **flags):
        points, small = [], {"games": 64, "steps": 64, "threads": 1, "eval_games": 2}
        agent = red7_agents.train(out=tmp_path / name, callback=points.append, **small, **flags)
        return agent, points[-1]

    agent, point = last_point("tiny", variant="tiny")
    assert (
        point["exploitability"] == point["exploitability_low"] == float(exploitability(agent, TINY))
    )
    assert "exploitability" in (tmp_path / "tiny" / "metrics.csv").read_text()
    assert red7_agents.plot_runs([tmp_path / "tiny"], "exploitability").axes[0].lines
    point = last_point("sample", variant="tiny", eval_openings=4)[1]
    assert point["exploitability_low"] < point["exploitability_high"]
    assert "exploitability" not in last_point("none", variant="tiny", eval_openings=0)[1]
    assert "exploitability" not in last_point("crowd", variant="tiny", players=3)[1]
    with pytest.raises(Red7Error, match="--eval-openings: basic has about"):
        last_point("large", eval_openings=5)
