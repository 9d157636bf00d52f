import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from red7_agents.evaluation.ratings import Tally, rate
from red7_agents.evaluation.tournament import schedule

TRUTH = np.array([-150.0, 20.0, 130.0])


def chance(gap, players):
    return 1 / (1 + (players - 1) * 10 ** (-gap / 400))


def simulate(players, deals, random):
    """Every match shares each deal's luck, as real ones do."""
    luck = random.random(deals)
    return {
        (lone, others): Tally.from_deals(
            1.0 * (luck < chance(TRUTH[lone] - TRUTH[others], players))
        )
        for lone, others in schedule(len(TRUTH), players)
    }


def test_three_wins_in_four_are_191_points():
    first, second = rate({(0, 1): Tally.from_deals(np.tile([0.5, 1], 5000))}, 2, anchor=1)
    assert first.rating == pytest.approx(190.8, abs=0.1)
    assert (second.rating, second.low, second.high) == (0, 0, 0)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_known_ratings_are_recovered(players):
    ratings = rate(simulate(players, 200_500, np.random.default_rng(0)), players)
    assert [it.rating for it in ratings] == pytest.approx(TRUTH, abs=2)
    assert 1 < ratings[0].high - ratings[0].low < 4


@pytest.mark.parametrize(("players", "deals"), [(2, 10), (2, 150), (4, 150), (2, 7500)])
def test_intervals_cover_the_truth(players, deals):
    random = np.random.default_rng(0)
    covered = [
        it.low <= truth <= it.high
        for _ in range(100)
        for it, truth in zip(rate(simulate(players, deals, random), players), TRUTH, strict=True)
    ]
    assert 0.91 < np.mean(covered) < (0.99 if deals > 100 else 1.01)


@settings(max_examples=25)
@given(st.data(), st.integers(2, 5), st.integers(2, 4), st.sampled_from([1, 7, 5_000_000]))
def test_clean_sweeps_and_cycles_give_finite_ratings(data, agents, players, deals):
    groups = min(deals, 1000)
    played = np.full(groups, deals / groups)
    tallies = {
        pair: Tally(played * data.draw(st.sampled_from([0, 0.5, 1])), played)
        for pair in schedule(agents, players)
    }
    ratings = rate(tallies, players)
    assert sum(it.rating for it in ratings) == pytest.approx(0, abs=0.01)
    assert all(-20_000 < it.low < it.rating < it.high < 20_000 for it in ratings)
