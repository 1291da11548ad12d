import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.tsa.api import VAR

import causaldash as cd
from causaldash.models.recursive.diagnostics import lag_choice
from tests.support.pairs import random_walks, wald_by_qr
from tests.support.panels import as_prices, garch_returns, with_lead

PAPER = {"lag": 4, "extra_lags": 1, "trend": True, "window": 72}
WALKS = random_walks(3, 110, 0)


@pytest.fixture(scope="module")
def money(reference):
    return pd.read_csv(reference / "money_income.csv", index_col="date", parse_dates=True)


def test_the_money_and_income_check_values(money):
    logs = np.log(money).assign(TB3MS=money["TB3MS"])
    test = cd.recursive_granger(logs, "M1SL", "INDPRO", **PAPER, transform="none")
    found = test.statistics
    assert (len(found), f"{found.index[0]:%Y-%m}") == (588, "1965-05")
    assert found.max().tolist() == pytest.approx([11.3607, 28.4339, 28.4339], abs=1e-4)
    assert [f"{date:%Y-%m}" for date in found.idxmax()] == ["2008-12", "1982-10", "1982-10"]
    assert found.iloc[-1].tolist() == pytest.approx([4.2684, 0.6946, 10.9761], abs=1e-4)
    robust = cd.recursive_granger(logs, "M1SL", "INDPRO", **PAPER, transform="none", robust=True)
    assert (test.whole_sample, robust.whole_sample) == pytest.approx((4.2684, 3.9077), abs=1e-4)
    by_levels = cd.recursive_granger(
        money, "M1SL", "INDPRO", **PAPER, levels=True, transforms={"TB3MS": "difference"}
    )
    pd.testing.assert_frame_equal(by_levels.statistics, found)


def test_holding_over_twelve_months_finds_the_early_1980s(money):
    test = cd.recursive_granger(
        money, "M1SL", "INDPRO", **PAPER, transform="log", transforms={"TB3MS": "none"}, hold=12
    )
    assert 1982 in test.episodes.query("sequence == 'rolling'")["from_date"].dt.year.tolist()


@pytest.mark.parametrize("robust", [False, True])
def test_each_sequence_equals_a_fit_of_each_stretch(robust):
    test = cd.recursive_granger(WALKS, "S1", "S0", 2, 1, True, 40, "log", robust=robust)
    logs = np.log(WALKS).to_numpy()
    rows = np.column_stack([np.ones(107), np.arange(107), logs[2:-1], logs[1:-2], logs[:-3]])
    expected = []
    for stop in range(40, 108):
        by_start = [
            wald_by_qr(rows[first:stop], logs[3:][first:stop, 0], [3, 6], robust)
            for first in range(stop - 39)
        ]
        expected.append([by_start[0], by_start[-1], max(by_start)])
    np.testing.assert_allclose(test.statistics, expected, rtol=1e-7)

    fit = sm.OLS(logs[3:, 0], rows).fit(cov_type="HC0" if robust else "nonrobust")
    theirs = fit.wald_test(np.eye(11)[[3, 6]], use_f=False, scalar=True).statistic
    assert test.whole_sample == pytest.approx(theirs * (1 if robust else 107 / 96))


def test_a_link_is_dated_and_has_a_direction():
    prices = as_prices(with_lead(garch_returns(2, 400, 1), "S0", "S1", 0.8, slice(200, 300)))
    test = cd.recursive_granger(prices, "S0", "S1", 1, window=50, draws=39)
    longest = test.episodes.query("sequence == 'rolling'").nlargest(1, "values").iloc[0]
    assert prices.index[200] < longest["from_date"] < longest["to_date"] < prices.index[350]
    assert (test.summary["passes"] == (test.summary["p"] <= 0.05)).all()
    reverse = cd.recursive_granger(prices, "S1", "S0", 1, window=50)
    assert reverse.statistics.max().max() < test.statistics["rolling"].max() / 2


def test_the_bootstrap_holds_its_level_on_random_walks():
    walks = (random_walks(2, 60, seed) for seed in range(100))
    passed = [
        cd.recursive_granger(each, "S0", "S1", 1, 1, True, 25, "log", draws=19, seed=seed).summary["passes"]
        for seed, each in enumerate(walks)
    ]
    assert np.mean(passed) <= 0.09


def test_a_later_close_is_no_link_when_the_times_are_known():
    halves = garch_returns(2, 801, 0, correlation=0.9).cumsum().to_numpy()
    prices = pd.DataFrame(
        {"East": halves[:-1:2, 0], "West": halves[1::2, 1]}, pd.bdate_range("2010", periods=400)
    )
    closes = {"East": "06:00 UTC", "West": "18:00 UTC"}
    for form in ({"transform": "difference"}, {"transform": "difference", "levels": True, "extra_lags": 1}):
        assert cd.recursive_granger(prices, "West", "East", **form).whole_sample > 40
        assert cd.recursive_granger(prices, "West", "East", **form, closes=closes).whole_sample < 8


def test_flat_stretches_have_no_statistic_and_a_flat_control_does_no_harm():
    prices = WALKS.assign(S1=WALKS["S1"].mask(np.arange(110) < 60, 100.0), S2=5.0)
    rolling = cd.recursive_granger(prices, "S1", "S0", 1, window=30, transform="none").statistics["rolling"]
    alone = cd.recursive_granger(prices, "S1", "S0", 1, window=30, transform="none", controls=False)
    assert rolling[:25].isna().all()
    np.testing.assert_allclose(rolling[35:], alone.statistics["rolling"][35:], rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"source": "S0"}, "both source and target"),
        ({"source": "X"}, 'no series "X"'),
        ({"window": 8}, "between 17 and"),
        ({"lag": 24, "extra_lags": 2}, "fewer lags"),
        ({"lag": 0}, "Lags tested"),
        ({"prices": WALKS.assign(S2=2 * WALKS["S1"])}, "made wholly of the other series"),
    ],
)
def test_bad_input_is_explained(arguments, words):
    with pytest.raises(cd.InputError, match=words):
        _ = cd.recursive_granger(**{"prices": WALKS, "source": "S1", "target": "S0", **arguments}).statistics


def test_lag_choice_is_that_of_statsmodels():
    test = cd.recursive_granger(random_walks(2, 300, 0), "S1", "S0", trend=True, transform="log")
    theirs = VAR(test.var.values).select_order(12, "ct").ics
    np.testing.assert_allclose(
        lag_choice(test.var), pd.DataFrame(theirs)[["aic", "hqic", "bic"]][1:], rtol=1e-8
    )


def test_the_referees_tables_tell_levels_from_moves_and_find_a_steady_lead():
    prices = as_prices(with_lead(garch_returns(2, 900, 0), "S0", "S1", 0.6))
    tables = cd.pair(cd.analyze(prices), "S0", "S1").tables
    assert tables["unit roots"]["adf_p"].lt(0.01).tolist() == [False, True, False, True]
    assert tables["descriptive"]["mean"]["S0", "move"] == pytest.approx(
        100 * np.log(prices["S0"]).diff().mean()
    )
    assert tables["residuals"]["arch_p"].max() < 0.05 < tables["residuals"]["ljung_box_p"].max()
    assert tables["lag choice"]["bic"].idxmin() == 1
    by_sampling = tables["grid"].groupby("sampling")["windows_on"].mean()
    assert by_sampling["as tested"] > 0.9 > by_sampling["weekly"]
