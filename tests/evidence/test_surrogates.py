import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.ar_model import ar_select_order

import causaldash as cd
from causaldash.evidence.surrogates import Surrogates
from tests.support.panels import as_prices, garch_returns, with_lead

NULLS = ["no-lead", "joint-shuffle", "shuffle"]


def drawn(returns, null, number=0, seed=0):
    return pd.DataFrame(Surrogates.of(returns, null, seed).draw(number).T, returns.index, returns.columns)


@pytest.mark.parametrize("null", NULLS)
def test_a_draw_depends_on_the_seed_and_its_number_alone(null):
    returns = garch_returns(3, 200, 0)
    used = Surrogates.of(returns, null, 4)
    used.draw(0)
    np.testing.assert_array_equal(used.draw(1).T, drawn(returns, null, 1, seed=4))
    assert not drawn(returns, null, 1, seed=0).equals(drawn(returns, null, 0, seed=1))


def test_no_lead_removes_the_lead_and_keeps_the_rest():
    returns = with_lead(garch_returns(3, 20_000, 0, autocorrelation=0.3), "S0", "S1", 0.6)
    returns["S2"] = garch_returns(1, 20_000, 1)["S0"]
    returns["S3"] = returns["S2"].shift(fill_value=0) + garch_returns(1, 20_000, 2)["S0"]
    surrogate = drawn(returns, "no-lead")
    assert returns["S3"].corr(returns["S2"].shift()) > 0.6
    assert abs(surrogate["S3"].corr(surrogate["S2"].shift())) < 0.05
    assert surrogate["S0"].autocorr() == pytest.approx(0.3, abs=0.05)
    assert surrogate["S0"].abs().corr(returns["S0"].abs()) > 0.8


def test_no_lead_keeps_same_day_correlation():
    returns = garch_returns(2, 5000, 0, autocorrelation=0.3)
    assert drawn(returns, "no-lead").corr().iloc[0, 1] == pytest.approx(returns.corr().iloc[0, 1], abs=0.03)


@pytest.mark.parametrize("coefficients", [[], [0.4], [0.3, -0.3], [0.2, 0.0, 0.3]])
def test_the_fit_is_the_one_statsmodels_chooses(coefficients):
    series = np.random.default_rng(1).normal(size=2000)
    for day in range(3, len(series)):
        series[day] += sum(weight * series[day - lag] for lag, weight in enumerate(coefficients, 1))
    surrogates = Surrogates.of(pd.DataFrame({"a": series}), "no-lead", 0)
    expected = ar_select_order(series - series.mean(), 3, "bic", trend="n")
    assert surrogates.orders[0] == len(expected.ar_lags or []) == len(coefficients)
    if coefficients:
        assert surrogates.coefficients[0, : len(coefficients)] == pytest.approx(
            expected.model.fit().params, abs=0.005
        )


def test_shuffles_move_whole_days_or_single_values():
    returns = garch_returns(2, 2000, 0)
    joint, apart = drawn(returns, "joint-shuffle"), drawn(returns, "shuffle")
    assert not joint.equals(returns)
    np.testing.assert_array_equal(joint.sort_values("S0"), returns.sort_values("S0"))
    np.testing.assert_array_equal(np.sort(apart, axis=0), np.sort(returns, axis=0))
    assert abs(apart.corr().iloc[0, 1]) < 0.1


@pytest.mark.parametrize("null", NULLS)
@pytest.mark.parametrize("drift", [0, 0.004])
def test_price_levels_stay_levels_and_do_not_explode(null, drift):
    prices = as_prices(garch_returns(2, 3000, 0) + drift)
    surrogate = drawn(prices, null)
    assert surrogate["S0"].autocorr() > 0.95
    assert surrogate["S0"].std() < 5 * prices["S0"].std()


def test_stale_days_stay_stale():
    returns = garch_returns(3, 600, 0, autocorrelation=0.3) + 0.003
    returns.iloc[::7, 0] = returns.iloc[100:200, 0] = 0
    returns.iloc[300:400, 1] = 0.001
    returns["S2"] = as_prices(returns["S0"])
    surrogate = drawn(returns, "no-lead")
    assert ((surrogate["S0"] == 0) == (returns["S0"] == 0)).all()
    assert surrogate["S1"].iloc[300:400].nunique() == 1
    assert ((surrogate["S2"].diff() == 0) == (returns["S2"].diff() == 0)).all()


@pytest.mark.parametrize("null", NULLS)
def test_a_constant_stays_constant(null):
    assert (drawn(garch_returns(2, 100, 0).assign(S1=0.1), null)["S1"] == 0.1).all()


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_units_do_not_matter(unit):
    returns = garch_returns(2, 500, 0, autocorrelation=0.3)
    np.testing.assert_allclose(drawn(returns * unit, "no-lead") / unit, drawn(returns, "no-lead"), atol=1e-12)


def test_constant_links_keep_a_lead_and_erase_its_dates():
    returns = with_lead(garch_returns(2, 4010, 0, correlation=0), "S0", "S1", 1, slice(2000))
    real, surrogates = returns.to_numpy().T, Surrogates.with_constant_links(returns, 0)
    draws = np.array([surrogates.draw(number) for number in range(20)])
    assert sorted(map(tuple, draws[0].T)) == sorted(map(tuple, real.T))
    carried = draws[:, 0, :-1] * draws[:, 1, 1:]
    assert carried.mean() == pytest.approx((real[0, :-1] * real[1, 1:]).mean(), rel=0.01)
    assert carried[:, :2000].mean() == pytest.approx(carried[:, 2000:].mean(), rel=0.2)


@pytest.mark.parametrize("span", [(0, 500), (120, 300)])
def test_joins_worked_out_beforehand_change_nothing_that_a_surrogate_shows(span):
    clock = cd.analyze(cd.example("markets")[:600]).prepared.clock
    made_up = np.random.default_rng(0).normal(size=clock.returns.shape)
    plain, ready = (one.of_surrogate(made_up).between(*span) for one in (clock, clock.for_surrogates()))
    assert ready.alters.any()
    for target in range(len(made_up)):
        np.testing.assert_array_equal(ready.seen_by(target), plain.seen_by(target))
