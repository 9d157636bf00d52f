import sys

import numpy as np
import pytest

from red7_agents import load
from red7_agents.players.policy import PolicyAgent, import_agent
from red7_env import Game, IllegalActionError, Red7Error, Rules
from tests.libraries.players import first_legal


def views_of_play(rules, games=10):
    player = load("random", seed=0)
    for seed in range(games):
        game = Game(rules, seed)
        while not game.over:
            yield (view := game.view(game.to_move))
            game.step(player.act(view))


@pytest.mark.parametrize("rules", [Rules(), Rules.from_variant("full", 4)])
def test_a_policy_gets_the_movers_observation_and_mask(rules):
    seen = []
    agent = PolicyAgent(lambda *inputs: seen.append(inputs) or first_legal(*inputs))
    for view in views_of_play(rules, 3):
        assert agent.act(view) == view.legal_actions()[0]
        observation, mask = seen.pop()
        assert np.array_equal(observation, view.observation())
        assert mask.dtype == bool and mask.shape == (2550,)
        assert np.flatnonzero(mask).tolist() == view.legal_actions()


@pytest.mark.parametrize("card_by_card", [False, True])
def test_batched_and_single_policies_agree(card_by_card):
    def single(observation, mask):
        return np.flatnonzero(mask)[-2:][0]

    def batched(observations, masks):
        return list(map(single, observations, masks))

    views = list(views_of_play(Rules.from_variant("full", 3), 3))
    one = PolicyAgent(single, card_by_card=card_by_card)
    many = PolicyAgent(batched, batched=True, card_by_card=card_by_card)
    actions = many.act_many(views)
    assert actions == [one.act(view) for view in views]
    assert all(action in view.legal_actions() for action, view in zip(actions, views, strict=True))
    assert many.act_many([]) == []


@pytest.mark.parametrize("form", [int, np.int16, np.array, lambda action: np.array([action])])
def test_any_form_of_integer_is_an_action(form):
    game = Game(seed=1)
    action = PolicyAgent(lambda _, mask: form(mask.argmax())).act(game.view(game.to_move))
    assert type(action) is int and action == game.legal_actions()[0]


@pytest.mark.parametrize("answer", [None, 2499.0, "fold", True, (np.array(2499), None), [1, 2]])
def test_other_answers_are_refused(answer):
    game = Game(seed=1)
    with pytest.raises(Red7Error, match="must return an integer action"):
        PolicyAgent(lambda *_: answer).act(game.view(game.to_move))


@pytest.mark.parametrize("answer", [0, -51, 2550])
def test_an_illegal_answer_is_refused_even_if_the_policy_edits_its_mask(answer):
    game = Game(seed=1)
    with pytest.raises(IllegalActionError, match=f"chose {answer}, but its mask allows only"):
        PolicyAgent(lambda _, mask: mask.fill(True) or answer).act(game.view(game.to_move))


BOTS = """
import red7_agents
from red7_agents.players.policy import PolicyAgent

def policy(observation, mask):
    return mask.argmax()

agent = PolicyAgent(policy)
number = 7

class First(red7_agents.Agent):
    def act(self, view):
        return view.legal_actions()[0]

class Seeded(First):
    def __init__(self, seed):
        self.seed = seed

class Network:
    def __call__(self, *arguments):
        return self.forward(*arguments)

    def forward(self, observation, mask):
        return mask.argmax()

network = Network()

def make(path="model.zip", device="cpu"):
    return agent

def make_policy():
    return policy

def needs_path(path):
    return agent

def broken():
    return 1 / 0
"""


@pytest.fixture
def bots(tmp_path, monkeypatch):
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "mine.py").write_text(BOTS)
    (tmp_path / "bots" / "needy.py").write_text("\nimport no_such_library")
    (tmp_path / "bots" / "script.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield
    for name in [name for name in sys.modules if name.split(".")[0] == "bots"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    "name", ["policy", "agent", "First", "Seeded", "network", "Network", "make", " make_policy "]
)
def test_agents_import_from_the_current_directory(bots, name):
    game = Game(seed=1)
    agent = import_agent(f"bots.mine:{name}", None)
    assert agent.act(game.view(game.to_move)) == game.legal_actions()[0]


def test_a_maker_is_given_the_seed(bots):
    assert import_agent("bots.mine:Seeded", 5).seed == 5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bots.yours:agent", "No module named 'bots.yours'$"),
        ("bots.needy:agent", r"No module named 'no_such_library' \(.*needy.py, line 2\)"),
        ("bots.script:agent", "SystemExit: 3"),
        ("bots.mine:missing", "has no 'missing'"),
        ("bots.mine:number", "gives 7, but must be an Agent"),
        ("bots.mine:needs_path", "must be an Agent"),
        ("bots.mine:broken", r"ZeroDivisionError.*mine.py, line"),
        ("bots/mine.py:agent", "write bots.mine:agent"),
        ("mine.py:agent", "write bots.mine:agent"),
        ("bots.mine:", "not of the form"),
        (".mine:agent", "not of the form"),
    ],
)
def test_bad_names_say_what_is_wrong(bots, name, message):
    with pytest.raises(Red7Error, match=message):
        import_agent(name, None)
