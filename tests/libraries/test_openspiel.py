import importlib
import pickle

import numpy as np
import pytest

import red7_agents
from red7_env import INFORMATION_STATE_SIZE, OBSERVATION_SIZE, Red7Error, Rules
from tests.evaluation.test_exact import Quirky

pyspiel = pytest.importorskip("pyspiel", reason="needs open_spiel; .ci/libraries runs it")
ismcts = importlib.import_module("open_spiel.python.algorithms.ismcts")
mcts = importlib.import_module("open_spiel.python.algorithms.mcts")
generate_playthrough = importlib.import_module("open_spiel.python.algorithms.generate_playthrough")
make_observation = importlib.import_module("open_spiel.python.observation").make_observation
exploitability = importlib.import_module("open_spiel.python.algorithms.exploitability")
ours = importlib.import_module("red7_env.openspiel")


def dealt(game, rng):
    return past_chance(game.new_initial_state(), rng)


def past_chance(state, rng):
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    return state


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("variant", ["basic", "draw+actions", "full", "5x5x3+full"])
def test_random_sim_test_passes(players, variant):
    game = pyspiel.load_game(f"python_red7(players={players},variant={variant},target=10)")
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)


def test_a_seat_sees_its_own_cards_alone():
    game = pyspiel.load_game("python_red7")
    first, second = game.new_initial_state(), game.new_initial_state()
    for card in range(16):
        first.apply_action(card)
        second.apply_action(card + 20 if 8 <= card < 15 else card)
    assert len(first.observation_tensor(0)) == OBSERVATION_SIZE
    for look in ("information_state_string", "observation_string", "observation_tensor"):
        assert getattr(first, look)(0) == getattr(second, look)(0)
        assert getattr(first, look)(1) != getattr(second, look)(1)


def test_a_pickled_state_keeps_its_rules():
    game = pyspiel.load_game("python_red7", {"players": 3, "variant": "full"})
    state = dealt(game, np.random.default_rng(0))
    twin = pickle.loads(pickle.dumps(state))
    assert twin.history() == state.history() and twin.legal_actions() == state.legal_actions()
    assert pickle.loads(pickle.dumps(game)).new_initial_state().table.rules == state.table.rules


def test_bad_parameters_are_named():
    with pytest.raises(Red7Error, match="unknown variant"):
        pyspiel.load_game("python_red7(variant=hard)")


@pytest.mark.parametrize(("players", "variant"), [(2, "basic"), (4, "full")])
def test_ismcts_plays_a_whole_game(players, variant):
    game = pyspiel.load_game("python_red7", {"players": players, "variant": variant, "target": 1})
    rng = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 20, random_state=rng)
    state = dealt(game, rng)
    while not state.is_terminal():
        state.apply_action(bot.step(state))
        past_chance(state, rng)
    assert max(state.returns()) == 1 and sum(state.returns()) == pytest.approx(0)


def test_the_information_state_tensor_recalls_the_round():
    game = pyspiel.load_game("python_red7(variant=full)")
    state = dealt(game, rng := np.random.default_rng(1))
    for _ in range(4):
        state.apply_action(state.legal_actions()[0])
        past_chance(state, rng)
    assert game.information_state_tensor_size() == INFORMATION_STATE_SIZE
    assert len(state.table.view(1).history) == 4
    assert state.information_state_tensor(1) == state.table.view(1).information_state().tolist()


@pytest.mark.parametrize("recall", [False, True])
@pytest.mark.parametrize(
    ("public", "private", "notices"),
    [
        (True, "NONE", "palette"),
        (False, "SINGLE_PLAYER", "own"),
        (True, "SINGLE_PLAYER", "own palette"),
        (False, "ALL_PLAYERS", "own rival"),
        (True, "ALL_PLAYERS", "own rival palette"),
    ],
)
def test_each_observer_notices_its_own_kind_of_card(recall, public, private, notices):
    game = pyspiel.load_game("python_red7")
    kind = pyspiel.IIGObservationType(public, recall, getattr(pyspiel.PrivateInfoType, private))
    observer = make_observation(game, kind)

    def look(changed):
        state = game.new_initial_state()
        for card in range(16):
            state.apply_action(20 if card == changed else card)
        observer.set_from(state, 0)
        return observer.tensor.tolist(), observer.string_from(state, 0)

    for name, card in {"own": 0, "rival": 8, "palette": 15}.items():
        differ = [now != usual for now, usual in zip(look(card), look(None), strict=True)]
        assert differ == [name in notices] * 2


def test_openspiels_playthrough_tool_works():
    text = generate_playthrough.playthrough("python_red7", None, seed=0)
    for part in ("InformationStateTensor(0)", "PublicObservationString()", "PrivateObservation"):
        assert part in text


@pytest.mark.parametrize("name", ["random", "quirky"])
def test_exploitability_is_openspiels_nash_conv(name):
    sizes = {"colours": 3, "numbers": 2, "hand_size": 2}
    game = pyspiel.load_game("python_red7", sizes)
    agent = Quirky() if name == "quirky" else red7_agents.load(name)
    exact = red7_agents.exploitability(agent, Rules(**sizes)).nash_conv
    assert exact > 0.01
    assert exact == pytest.approx(exploitability.nash_conv(game, ours.AgentPolicy(game, agent)))


def test_an_agent_plays_as_a_bot():
    game = pyspiel.load_game("python_red7")
    bots = [ours.AgentBot(name, seed=0) for name in ("greedy", "random")]
    returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed) for seed in range(100)]
    assert np.mean(returns, 0)[0] > 0.3


@pytest.mark.parametrize("player", [-4, 2, 100_000])
def test_an_observer_refuses_a_player_who_is_not_there(player):
    game = pyspiel.load_game("python_red7")
    state, observer = dealt(game, np.random.default_rng(0)), make_observation(game)
    for look in (observer.set_from, observer.string_from):
        with pytest.raises(Red7Error, match="a player must be"):
            look(state, player)


def test_a_state_comes_back_from_its_text_and_a_child_leaves_it_alone():
    game, rng = pyspiel.load_game("python_red7(variant=full)"), np.random.default_rng(0)
    state = game.new_initial_state()
    for _ in range(60):
        text = str(state)
        assert game.new_initial_state(text).view(0) == state.view(0)
        parent, state = state, state.child(rng.choice(state.legal_actions()))
        assert str(parent) == text != str(state)
