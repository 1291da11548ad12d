import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from causaldash.models.leads import residuals as parts
from causaldash.models.leads.pieces import Link, fit_size
from causaldash.models.leads.scan import as_z, random_signs, scan, stretches
from causaldash.models.leads.search import family_p
from tests.models import naive_leads


@pytest.mark.parametrize("change", [False, True])
@pytest.mark.parametrize("length", [64, 333, 2500, 20_017])
def test_the_scan_equals_the_obvious_one(length, change):
    source, target = np.random.default_rng(length).standard_t(5, (2, length))
    target[: length // 3] += 0.3 * source[: length // 3]
    signs = random_signs(19, 0)
    expected = naive_leads.scan(source, target, signs, change)
    assert as_z(scan(source, target, signs, change=change)) == pytest.approx(as_z(expected), rel=1e-4)


def test_stretches_cover_the_sample_and_stay_few():
    for length in (24, 1503, 5_000_000):
        grid = stretches(length)
        assert (grid.edges[0], grid.edges[-1]) == (0, length)
        assert (grid.stops - grid.starts).max() == len(grid.edges) - 1
        assert len(grid.starts) < 20_000


def test_a_perfect_link_in_millions_of_values_stays_finite():
    values = np.random.default_rng(0).normal(size=5_000_000)
    assert np.isfinite(scan(values, values, random_signs(0, 0))).all()


def test_volatility_is_a_weighted_mean_of_the_other_moves():
    moves = np.random.default_rng(0).normal(size=200) * (np.arange(200) % 3 > 0)
    for day in (40, 100, 160):
        weights = np.maximum(31 - np.abs(np.arange(200) - day), 0) * (moves != 0)
        weights[day] = 0
        assert parts.volatility(moves)[day] == pytest.approx(
            1.35 * np.average(np.abs(moves), weights=weights)
        )


def test_the_local_fit_equals_rolling_least_squares():
    values, regressor = np.random.default_rng(0).normal(size=(2, 400))
    products, squares = (
        pd.Series(x * regressor).rolling(101, 1, center=True).sum() for x in (values, regressor)
    )
    left = parts._less_local_fit(values[None, None], regressor[None])[0, 0]
    assert left == pytest.approx((values - products / squares * regressor).to_numpy(), abs=1e-4)


def test_one_inverse_equals_a_regression_for_each_source():
    random = np.random.default_rng(0)
    earlier, target = random.normal(size=(4, 3, 200)) + random.normal(size=(3, 200)), random.normal(size=200)
    sources, targets = parts._given_the_others(earlier, target, [2, 0])
    for row, source in enumerate([2, 0]):
        others = np.delete(earlier, source, axis=0).reshape(-1, 200).T
        assert targets[row, 0] == pytest.approx(sm.OLS(target, others).fit().resid, abs=1e-7)
        assert sources[row, 1] == pytest.approx(sm.OLS(earlier[source, 1], others).fit().resid, abs=1e-7)


def test_the_size_is_close_to_statsmodels_huber_fit():
    source, noise = np.random.default_rng(0).standard_t(5, (2, 3000))
    fit = fit_size(Link(source, source, 0.4 * source + noise))
    oracle = sm.RLM(0.4 * source + noise, source, M=sm.robust.norms.HuberT(1.5)).fit()
    assert fit.size == pytest.approx(oracle.params[0], abs=0.003)
    assert fit.error == pytest.approx(oracle.bse[0], rel=0.1)


def test_a_strong_pair_does_not_raise_the_bar_for_a_weaker_one():
    by_chance = np.random.default_rng(0).random((3, 199)) * [[100], [1], [1]]
    p, bar = family_p(np.array([1000, 2, 0.1]), by_chance)
    assert p[:2].tolist() == [0.005, 0.005]
    assert p[2] > 0.5
    assert 0.9 < bar < 1
