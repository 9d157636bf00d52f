"""What a network is told about its rivals' hands."""

import math

import numpy as np
import pytest

import red7_agents
from red7_agents import BELIEF_FEATURES, BeliefNetwork, MoveNetwork, load
from red7_agents.features.belief_inference import BITS
from red7_agents.features.information_states import InformationStates
from red7_env import Batch, Game, Rules, text_to_action
from red7_env.notation.cards import CARD_NAMES
from tests.env.test_open_batch import advance
from tests.games import main_settings, position


def weights(view, seat):
    bits = InformationStates.of_views([view]).beliefs[0, seat, :BITS].tolist()
    each = {n: sum((b >> c & 1) << k for k, b in enumerate(bits)) for c, n in enumerate(CARD_NAMES)}
    return {card: weight for card, weight in each.items() if weight}


def all_belief_features(info_states):
    return info_states.belief_features(*info_states.moves(every_legal=True)[1:])


def after(*moves):
    hands, palettes = "V2 I2 B6 G1 Y3 | R6 O4 G4 B3", "I1 | Y5"
    table = position(hands, palettes, " ".join(c for c in CARD_NAMES if c not in hands + palettes))
    game = Game.from_position(Rules(), table)
    for move in moves:
        game.step(text_to_action(move))
    return game.view(game.to_move)


def test_who_spends_two_cards_seldom_had_one_that_would_do():
    believed = weights(after("palette V2, canvas I2"), seat=0)
    high = [weight for card, weight in believed.items() if card[1] in "67"]
    assert np.mean(high) < 0.7 * np.mean([w for c, w in believed.items() if c[1] in "12"])


@main_settings
def test_beliefs_favour_the_cards_that_are_held(rules):
    batch, agent, gains = Batch(rules, 300, seed=0), load("pretrained-v1"), []
    for _ in range(5 * rules.players - 5):
        batch.step(agent.act_batch(batch))
    for game in map(batch.game, range(batch.size)):
        view = game.view(game.to_move)
        for seat, hand in enumerate(game.position()["hands"]):
            believed = weights(view, seat)
            usual = np.mean([*believed.values()] or 1)
            gains += [math.log(believed[card] / usual) for card in hand if card in believed]
    # Weights that know nothing gain nothing, or lose.
    assert np.mean(gains) > 3 * np.std(gains) / math.sqrt(len(gains))


@main_settings
def test_belief_features_are_the_same_from_a_view_a_batch_and_other_hidden_cards(rules):
    batch = advance(Batch(rules, 30, seed=0), 25)
    views = InformationStates.of_views([batch.view(row) for row in range(30)])
    twins = batch.copy().resample(seed=1)
    assert np.abs(all_belief_features(views)[:, :-1]).max() > 0.3
    for games in (batch, twins):
        assert (
            all_belief_features(InformationStates.of_batch(games, np.arange(30)))
            == all_belief_features(views)
        ).all()


def test_belief_features_are_zero_before_a_rival_has_moved():
    assert not all_belief_features(InformationStates.of_views([after()])).any()


def test_belief_features_agree_with_hands_that_are_drawn_by_the_weights():
    view = after("palette B6")
    believed, action = weights(view, seat=0), text_to_action("palette R6")
    row = all_belief_features(InformationStates.of_views([view]))[
        view.legal_actions().index(action)
    ]
    belief_features = dict(zip(BELIEF_FEATURES, row, strict=True))

    def shares(chosen):
        own = [weight for card, weight in believed.items() if chosen(card)]
        return np.array([sum(own) / sum(believed.values()), len(own) / len(believed)])

    sevens, green = shares(lambda card: card[1] == "7"), shares(lambda card: card[0] == "G")
    none = (1 - sevens) ** 4  # only a 7 beats R6
    assert belief_features["outlook.no_palette_reply"] == pytest.approx(
        4 * (none[0] - none[1]), abs=1e-5
    )
    assert belief_features["green.cards_of_colour"] == pytest.approx(
        6 * (green[0] - green[1]), abs=1e-5
    )
    assert belief_features["in_force.replies"] == pytest.approx(
        6 * (sevens[0] - sevens[1]), abs=1e-5
    )


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        (None, red7_agents.LookaheadNetwork),
        (MoveNetwork, MoveNetwork),
        (BeliefNetwork, BeliefNetwork),
    ],
)
def test_the_built_in_networks_train_resume_and_load_by_themselves(tmp_path, model, kind):
    small = {"out": tmp_path, "games": 16, "threads": 1, "eval_games": 2}
    red7_agents.train(model=model, widths=4, steps=32, **small)
    red7_agents.train(resume=True, steps=64, **small)
    network = load(tmp_path).model_for(Rules())
    assert (type(network), network.widths) == (kind, (4,))


def test_pretrained_reads_the_moves_and_its_forerunner_does_not():
    view = after("palette V2, canvas I2")
    forgetful = view.resample(seed=0).view(view.seat)
    assert not forgetful.history
    for name, reads in (("pretrained", True), ("pretrained-v1", False)):
        assert (load(name).win_chances(view) != load(name).win_chances(forgetful)) == reads
