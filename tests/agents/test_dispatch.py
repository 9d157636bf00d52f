"""Whatever a user overrides is what plays, everywhere."""

import gymnasium
import numpy as np
import pytest

from red7_agents import Agent, Mixture, PolicyAgent, evaluate, exploitability, load
from red7_agents.play.coach import Coach
from red7_agents.play.table import Player, Table
from red7_env import Batch, Game, Red7Error, Rules
from tests.libraries.players import FOLD, Watcher, first_legal, quitter

GAME = Game(seed=1)
VIEW = GAME.view(GAME.to_move)
SMALLEST = Rules.from_variant("3x2x2")
FOLDING = {
    "act": lambda _, view: FOLD,
    "act_many": lambda _, views: [FOLD for _ in views],
    "act_batch": lambda _, batch: np.full(batch.size, FOLD),
}


class Thorough(Watcher):
    may_resign = False

    def act_batch(self, batch):
        return batch.legal[:, 0]

    def probabilities(self, view):
        return {view.legal_actions()[0]: 1}


PARENTS = {
    "policy": lambda: PolicyAgent(first_legal),
    "network": lambda: load("pretrained-v1"),
    "mixture": lambda: Mixture(["greedy", "random"]),
    "own": Thorough,
}


def overridden(agent, method, how):
    own = {method: FOLDING[method]}
    if how == "mixin":
        kind = type("Mine", (type("Folds", (), own), type(agent)), {})
    else:
        kind = type("Mine", (type(agent),), own | {"__module__": "red7_agents.mine"})
    twin = object.__new__(kind)
    vars(twin).update(vars(agent))
    return twin


@pytest.mark.parametrize("how", ["subclass", "mixin"])
@pytest.mark.parametrize("method", FOLDING)
@pytest.mark.parametrize("parent", PARENTS)
def test_the_override_plays(parent, method, how):
    agent = overridden(PARENTS[parent](), method, how)
    assert evaluate(agent, "greedy", Rules(), 20) == evaluate(quitter(), "greedy", Rules(), 20)
    assert exploitability(agent, SMALLEST) == exploitability(quitter(), SMALLEST)
    assert (agent.act(VIEW), agent.act_many([VIEW] * 2)) == (FOLD, [FOLD] * 2)
    assert agent.act_batch(Batch(Rules(), 2, seed=0)).tolist() == [FOLD] * 2
    assert agent.probabilities(VIEW)[FOLD] == 1
    assert Coach.of(agent).rank(VIEW)[0].action == FOLD

    table = Table(Game(seed=1), [Player("mine", agent)] * 2)
    table.advance()
    assert table.status == "game over"

    env = gymnasium.make("red7/Red7-v0", opponents=agent)
    _, info = env.reset(seed=1)
    assert env.step(info["action_mask"].argmax())[1:3] == (1, True)


def test_overrides_may_build_on_their_parents():
    class Chain(type(load("greedy"))):
        def act_batch(self, batch):
            return super().act_batch(batch)

    class Quicker(Watcher):
        def act_batch(self, batch):
            return super().act_batch(batch)

    assert evaluate(Chain(), "random", Rules(), 100).low > 0.6
    assert Chain().act(VIEW) in VIEW.legal_actions()
    assert Quicker().act(VIEW) == VIEW.legal_actions()[0]


def test_an_override_that_would_call_itself_is_refused():
    class Circular(Watcher):
        def act_many(self, views):
            return [self.act(view) for view in views]

    with pytest.raises(Red7Error, match=r"Circular has no act of its own.*super\(\)\.act"):
        Circular().act(VIEW)


@pytest.mark.parametrize("method", FOLDING)
def test_patching_an_instance_is_refused(method):
    with pytest.raises(Red7Error, match="override it in a subclass"):
        setattr(load("greedy"), method, FOLDING[method])


def test_either_way_to_state_chances_gives_the_other():
    class First(type(load("random"))):
        def probabilities_batch(self, batch):
            return np.eye(57)[[0] * batch.size]

    assert First().probabilities(VIEW)[VIEW.legal_actions()[0]] == 1
    assert Thorough().probabilities_batch(Batch(Rules(), 1, seed=0))[0, 0] == 1


def test_a_helper_that_is_called_choose_is_no_kernel():
    class Mine(Agent):
        def choose(self, actions):
            return actions[0]

        def act(self, view):
            return self.choose(view.legal_actions())

    batch = Batch(Rules(), 3, seed=0)
    assert Mine().act_batch(batch).tolist() == batch.legal[:, 0].tolist()


def test_a_base_class_may_state_the_chances_that_its_subclasses_play():
    class Stated(Agent):
        def probabilities(self, view):
            return load("random").probabilities(view)

    class Playing(Stated):
        def act(self, view):
            return load("random").act(view)

    assert exploitability(Playing(), SMALLEST).exact
