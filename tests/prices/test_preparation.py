import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.stattools import adfuller

import causaldash as cd
from causaldash.prices.preparation import Preparation, prepare
from causaldash.prices.stationarity import stationarity_table
from tests.support.panels import as_prices, garch_returns


@pytest.fixture
def prices():
    return as_prices(garch_returns(3, 300, seed=0))


def prepared(prices, **options):
    return prepare(prices, Preparation(**options))


def test_dates_are_joined_before_returns_are_taken(prices):
    prices.iloc[[5, 9], 0] = prices.iloc[[9, 20], 1] = np.nan
    result = prepared(prices)
    pd.testing.assert_frame_equal(result.returns, np.log(prices.dropna()).diff().dropna())
    assert result.coverage["cost"].tolist() == [1, 1, 0]
    assert result.shortened is None


def test_each_series_has_its_own_transform(prices):
    returns = prepared(prices, transform="return", transforms={"S1": "difference", "S2": "none"}).returns
    expected = pd.DataFrame({"S0": prices["S0"].pct_change(), "S1": prices["S1"].diff(), "S2": prices["S2"]})
    pd.testing.assert_frame_equal(returns, expected.iloc[1:], check_freq=False)


def test_returns_are_not_differenced_again():
    returns = (100 * garch_returns(3, 80, seed=1)).assign(risk_free=0.021)
    pd.testing.assert_frame_equal(prepared(returns).returns, returns, check_freq=False)


def test_a_cheap_price_beside_returns_is_still_a_price():
    table = (100 * garch_returns(3, 200, seed=1)).assign(
        yen=as_prices(garch_returns(1, 200, seed=2)) / 10_000
    )
    assert prepared(table).transforms["yen"] == "log-return"


def test_a_negative_price_names_series_and_date_and_each_remedy_works(prices):
    prices.loc["2000-04-20", "S1"] = -36.98
    with pytest.raises(cd.InputError, match=r'"S1" is -36.98 on 2000-04-20') as raised:
        cd.analyze(prices)
    windows = [
        len(cd.run(prices, cd.Settings().changed(remedy.changes)).dates) for remedy in raised.value.remedies
    ]
    assert windows == [270, 269]


def test_a_late_series_is_named_when_it_eats_the_sample(prices):
    prices.iloc[:200, 2] = np.nan
    with pytest.warns(UserWarning, match="Only 100 of 300 dates.*S2 has 100, from 2000-10-09"):
        result = cd.analyze(prices)
    assert result.prepared.shortened.remedies[0].changes == {"preparation": {"series": ["S0", "S1"]}}


def test_a_long_series_that_ends_early_is_named_too(prices):
    prices.iloc[160:, 0] = prices.iloc[:150, 1:] = np.nan
    assert prepared(prices).shortened.remedies[0].label == "Leave out S0"


def test_series_that_never_meet_are_refused(prices):
    prices.iloc[:150, 0] = prices.iloc[150:, 1] = np.nan
    with pytest.raises(cd.InputError, match="no dates in common"):
        prepared(prices)


def test_a_shift_counts_a_value_on_the_next_date(prices):
    returns = prepared(prices, shifts={"S0": 1}).returns
    assert returns.loc["2000-02-02", "S0"] == pytest.approx(np.log(prices["S0"]).diff()["2000-02-01"])


def test_weekly_sampling_takes_last_prices_and_sums_returns(prices):
    weekly = np.log(prices.resample("W-FRI").last()).diff().iloc[1:]
    np.testing.assert_allclose(prepared(prices, sampling="weekly").returns, weekly)
    returns = np.log(prices).diff()
    returns.iloc[7, 1] = np.nan
    np.testing.assert_allclose(prepared(returns, sampling="weekly").returns["S0"], weekly["S0"])


def test_daily_sampling_joins_series_with_different_clocks(prices):
    late = prices[["S1"]].set_axis(prices.index + pd.Timedelta(hours=16))
    mixed = pd.concat([prices[["S0"]], late], axis=1, sort=True)
    np.testing.assert_allclose(
        prepared(mixed, sampling="daily").returns, prepared(prices).returns[["S0", "S1"]]
    )


def test_a_daily_series_is_not_joined_to_the_midnights_of_an_hourly_one(prices):
    hourly = prices[["S1"]].resample("h").ffill()
    with pytest.raises(cd.InputError, match='"S1" has times of day and "S0" has only dates'):
        prepared(pd.concat([prices[["S0"]], hourly], axis=1, sort=True))


def test_months_dated_by_first_and_by_last_day_meet(prices):
    mixed = pd.concat(
        [prices["S0"].resample("MS").last(), prices["S1"].resample("ME").last()], axis=1, sort=True
    )
    returns = prepared(mixed).returns
    np.testing.assert_allclose(returns, prepared(prices, sampling="monthly").returns[["S0", "S1"]])


def test_dates_bound_the_prices_inclusively_and_can_be_skipped(prices):
    dates = prepared(prices, start="2000-02-01", end="2000-02-04", skip_dates=["2000-02-03"]).prices.index
    assert dates.day.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: table.iloc[::-1],
        lambda table: table.set_axis(table.index.strftime("%Y-%m-%d")),
        lambda table: table.tz_localize("Asia/Tokyo"),
        lambda table: table.astype("Float64"),
    ],
)
def test_any_usual_frame_gives_the_same_returns(prices, spoil):
    returns, expected = prepared(spoil(prices)).returns, prepared(prices).returns
    np.testing.assert_array_equal(returns, expected)
    assert (returns.index == expected.index).all()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table[["S0"]], "at least two series"),
        (lambda table: table.reset_index(), "does not hold numbers"),
        (lambda table: pd.concat([table, table.iloc[:1]]), "2000-01-03 appears twice"),
        (lambda table: table.set_axis(["a", "a", "b"], axis=1), 'Two series are called "a"'),
        (lambda table: table.assign(S0=np.inf), "infinite"),
        (lambda table: table.to_numpy(), "Expected a pandas DataFrame"),
    ],
)
def test_bad_tables_are_refused_by_cause(prices, spoil, message):
    with pytest.raises(cd.InputError, match=message):
        prepared(spoil(prices))


def test_stationarity_is_reported_before_and_after_the_transform(prices):
    table = stationarity_table(prepared(prices.assign(peg=2.0)))
    assert (
        table.loc[("S0", "before"), "p_value"]
        == adfuller(prices["S0"], autolag="BIC", result_object=True).pvalue
    )
    assert table.loc["S0", "verdict"].tolist() == ["may wander", "steady"]
    assert set(table.loc["peg", "verdict"]) == {"cannot be tested"}


@pytest.mark.parametrize(("days", "memory"), [(12, 0), (40, 0.6), (300, -0.7), (1500, 0.5)])
def test_the_adf_lags_are_those_that_statsmodels_chooses(days, memory):
    returns = garch_returns(2, days, seed=days, autocorrelation=memory)
    prices = as_prices(returns + memory * returns.shift(3, fill_value=0))
    found = stationarity_table(prepared(prices)).xs("before", level="stage")["statistic"]
    assert found.tolist() == [
        adfuller(prices[name], autolag="BIC", result_object=True).statistic for name in prices
    ]


def test_a_date_left_out_for_a_negative_price_is_no_jump_in_a_spread(prices):
    prices.iloc[100, 0] = -400
    derived = [{"name": "Gap", "weights": {"S1": 1, "S0": -1}}]
    found = prepared(prices, derived=derived, skip_non_positive=True)
    assert found.jumps == ()
    by_date = prepared(prices, derived=derived, skip_dates=[prices.index[100]])
    pd.testing.assert_frame_equal(found.returns, by_date.returns)


def test_a_series_that_passes_at_5_percent_only_is_not_called_steady():
    walks = as_prices(garch_returns(60, 300, seed=0))
    table = stationarity_table(prepared(walks))
    between = table["p_value"].between(0.01, 0.05)
    assert set(table["verdict"][between]) == {"borderline"}
    assert table["p_value"][table["verdict"] == "steady"].max() < 0.01
