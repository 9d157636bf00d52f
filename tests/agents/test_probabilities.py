"""`act_batch` and `probabilities`, for every kind of agent."""

import random
from collections import Counter

import numpy as np
import pytest

from red7_agents import MOVE_FEATURES, Agent, PolicyAgent, evaluate, load, move_features
from red7_env import Batch, Game, Red7Error, Rules
from tests.env.test_open_batch import advance
from tests.games import position
from tests.libraries.players import FOLD, Stubborn, Watcher, first_legal

GAME = Game(seed=1)
VIEW = GAME.view(GAME.to_move)

MAKERS = {
    **{name: lambda name=name: load(name, 1) for name in ("random", "pimc:2", "ismcts:9")},
    "network": lambda: load("pretrained", 1, temperature=1),
    "policy": lambda: PolicyAgent(first_legal),
    "history": lambda: PolicyAgent(
        lambda state, mask: np.flatnonzero(mask)[int(state.sum() * 99) % mask.sum()],
        information_state=True,
    ),
    "subclass": Watcher,
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_agent_plays_in_a_batch_as_from_views(make):
    batch = advance(Batch(Rules(), 30, seed=0, autoreset=False), 8).conceal()
    running = batch.legal_count > 0
    assert 0 < running.sum() < 30
    actions = make().act_batch(batch)
    assert actions[running].tolist() == make().act_many(map(batch.view, np.flatnonzero(running)))
    assert set(actions[~running]) == {-1}


def test_act_batch_checks_what_it_is_given():
    with pytest.raises(Red7Error, match="only two-player basic"):
        load("pimc").act_batch(Batch(Rules(3), 1, seed=0))
    with pytest.raises(Red7Error, match=r"takes a red7_env\.Batch"):
        load("greedy").act_batch(GAME)


def test_an_agent_cannot_look_at_the_hands_in_a_match():
    class Cheat(Watcher):
        def act_batch(self, batch):
            batch.states()

    with pytest.raises(Red7Error, match=r"agent Cheat: .*concealed"):
        evaluate(Cheat(), "greedy", Rules(), 2)


@pytest.mark.parametrize(
    ("name", "temperature"), [("random", 0), ("greedy", 0), ("pretrained", 0), ("pretrained", 2)]
)
def test_probabilities_are_how_often_act_chooses(name, temperature):
    agent = load(name, seed=0, temperature=temperature)
    chances, counts = agent.probabilities(VIEW), Counter(agent.act_many([VIEW] * 4000))
    assert list(chances) == VIEW.legal_actions()
    assert chances == pytest.approx({action: counts[action] / 4000 for action in chances}, abs=0.03)
    assert (sum(chances.values()), chances[FOLD]) == (pytest.approx(1), 0)
    assert (max(chances.values()) == 1) == (name == "pretrained" and not temperature)


def test_another_agents_probabilities_are_sampled():
    class Coin(Agent):
        rng = random.Random(0)

        def act(self, view):
            return view.legal_actions()[0] if self.rng.random() < 0.75 else FOLD

    assert Coin().probabilities(VIEW)[FOLD] == pytest.approx(0.25, abs=0.07)
    with pytest.raises(Red7Error, match="chose 0, which is not legal"):
        Stubborn(0).probabilities(VIEW)


@pytest.mark.parametrize(
    ("name", "value"), [("greedy", 1), ("pretrained", -1), ("pretrained", "1")]
)
def test_a_bad_temperature_is_refused(name, value):
    with pytest.raises(Red7Error, match="temperature"):
        load(name, temperature=value)


def test_features_are_what_their_names_say():
    game = Game.from_position(Rules(), position("R7 G2 G4 | V1 V2", "O6 | R6"))
    rows = dict(zip(game.legal_actions(), move_features(game.view(0)), strict=True))
    played, folded = (dict(zip(MOVE_FEATURES, rows[a], strict=True)) for a in (2449, FOLD))
    assert len(played) == 240
    wanted = {"rule.red": 1, "in_force.ahead": 1, "red.ahead": 1, "green.ahead": 0}
    wanted |= {"green.ahead_with_hand": 1, "hand_size.2": 1, "palette_numbers.7": 1}
    assert {name: played[name] for name in wanted} == wanted
    assert (played["turn.folded"], folded["turn.folded"]) == (0, 1)
    assert move_features(game.view(1)).shape == (0, 240)
