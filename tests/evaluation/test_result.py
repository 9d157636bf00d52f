import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from red7_agents.result import Result


def interval(shares):
    result = Result.from_deals(np.array(shares, float), 2)
    return result.low, result.high


@given(st.lists(st.integers(0, 12), min_size=1))
def test_the_interval_holds_the_share_has_width_and_mirrors(twelfths):
    shares = np.array(twelfths) / 12
    low, high = interval(shares)
    assert 0 <= low <= shares.mean() <= high <= 1
    assert low < high
    assert interval(1 - shares) == pytest.approx((1 - high, 1 - low))


def test_a_few_clean_wins_prove_little():
    assert interval([1]) == pytest.approx((0.167, 1), abs=1e-3)
    assert interval([0] * 10) == pytest.approx((0, 0.321), abs=1e-3)


def test_many_deals_give_the_textbook_interval():
    shares = np.tile([0, 0.5, 0.5, 1, 1], 4000)
    margin = 1.96 * shares.std() / np.sqrt(len(shares))
    assert interval(shares) == pytest.approx((0.6 - margin, 0.6 + margin), abs=5e-5)


@pytest.mark.parametrize("deals", [3, 20, 500])
@pytest.mark.parametrize("chances", [(0.1, 0.6, 0.3), (0.0, 0.04, 0.96), (0.5, 0.0, 0.5)])
def test_the_interval_covers_the_truth(deals, chances):
    outcomes = [0, 0.5, 1]
    samples = np.random.default_rng(0).choice(outcomes, (1000, deals), p=chances)
    lows, highs = np.transpose([interval(sample) for sample in samples])
    truth = np.dot(outcomes, chances)
    assert np.mean((lows <= truth) & (truth <= highs)) > 0.93
