import importlib
import pickle

import numpy as np
import pytest

from red7_env import OBSERVATION_SIZE, Red7Error

pyspiel = pytest.importorskip("pyspiel", reason="needs open_spiel; .ci/libraries runs it")
ismcts = importlib.import_module("open_spiel.python.algorithms.ismcts")
mcts = importlib.import_module("open_spiel.python.algorithms.mcts")
importlib.import_module("red7_env.openspiel")


def dealt(game, rng):
    return past_chance(game.new_initial_state(), rng)


def past_chance(state, rng):
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    return state


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("variant", ["basic", "draw+actions", "full"])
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
