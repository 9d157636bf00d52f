import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from red7_agents.players.policy import PolicyAgent
from red7_env import Game, IllegalActionError, Red7Error, Rules, text_to_action
from red7_env.adapters.split_move import SplitMove
from red7_env.notation.cards import card_id
from red7_env.wrappers import CardByCard
from tests.games import main_settings, moments, position

PLAY, SHED, OPEN, FOLD = 0, 49, 98, 147


def split(view):
    mask = np.zeros(2550, bool)
    mask[view.legal_actions()] = True
    return SplitMove(view.observation(), mask)


def reachable(move):
    for choice in np.flatnonzero(move.mask):
        branch = copy.copy(move)
        action = branch.choose(choice)
        yield from reachable(branch) if action is None else [action]


@main_settings
def test_each_legal_action_is_reached_in_exactly_one_way(rules):
    for game in moments(rules, 4):
        assert sorted(reachable(split(game.view(game.to_move)))) == game.legal_actions()


def test_two_cards_take_two_steps():
    env = CardByCard(gymnasium.make("red7/Red7-v0"))
    _, info = env.reset(seed=0, options={"position": position("B2 O1 Y1 G3 | V1", "R2 | R7")})
    offered = np.flatnonzero(info["action_mask"])
    assert {SHED + card_id("G3"), OPEN + card_id("B2"), FOLD} <= set(offered)
    assert PLAY + card_id("B2") not in offered

    observation, reward, ended, _, info = env.step(OPEN + card_id("B2"))
    assert (reward, ended) == (0, False)
    assert np.flatnonzero(info["action_mask"]).tolist() == [
        SHED + card_id(card) for card in ("O1", "G3")
    ]
    # The learner sees what the engine shows when only a discard is left of a turn.
    rules = Rules(actions=True)
    seat_0 = Game.from_position(rules, position("O1 Y1 G3 | V1", "R2 B2 | R7", phase="finish"))
    differences = np.flatnonzero(observation != seat_0.view(0).observation())
    assert len(differences) == 1  # the switch for actions

    env.step(SHED + card_id("O1"))
    assert env.unwrapped.game.view(0).history[0].action == text_to_action("palette B2, canvas O1")


@main_settings
def test_a_policy_plays_as_an_agent_as_it_did_under_the_wrapper(rules):
    def policy(observation, mask):
        choices = np.flatnonzero(mask)
        choices = choices[choices != FOLD] if len(choices) > 1 else choices
        return choices[int(observation @ np.arange(len(observation))) % len(choices)]

    agent = PolicyAgent(policy, card_by_card=True)
    plain, wrapped = (
        gymnasium.make("red7/Red7-v0", players=rules.players, variant=rules.variant)
        for _ in range(2)
    )
    wrapped = CardByCard(wrapped)
    for seed in range(5):
        (observation, _), ended = wrapped.reset(seed=seed), False
        while not ended:
            observation, _, ended, _, _ = wrapped.step(policy(observation, wrapped.action_masks()))
        plain.reset(seed=seed)
        game = plain.unwrapped.game
        while not game.over:
            plain.step(agent.act(game.view(game.to_move)))
        assert game.position() == wrapped.unwrapped.game.position()


def test_an_illegal_choice_forfeits_or_raises_as_the_environment_would():
    env = CardByCard(gymnasium.make("red7/Red7-v0"))
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="148 is not legal"):
        _, reward, ended, _, info = env.step(148)
    assert (reward, ended, info["illegal_action"]) == (-1, True, 1)

    env = CardByCard(gymnasium.make("red7/Red7-v0", illegal="raise"))
    env.reset(seed=0)
    with pytest.raises(IllegalActionError, match="148 is not legal"):
        env.step(148)
    assert env.step(FOLD)[1:3] == (-1, True)


@pytest.mark.filterwarnings("ignore:.*forfeits", "ignore:.*different from the unwrapped")
def test_gymnasiums_checker_passes():
    check_env(CardByCard(gymnasium.make("red7/Red7-v0", variant="full")), skip_render_check=True)


def test_a_wrapper_that_rescales_the_observation_must_come_later():
    env = gymnasium.wrappers.RescaleObservation(
        gymnasium.make("red7/Red7-v0"), *np.float32([-1, 1])
    )
    with pytest.raises(Red7Error, match="must come before"):
        CardByCard(env).reset(seed=0)
