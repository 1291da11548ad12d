"""Weekly and monthly series join by the period that they cover, whatever day they are stamped."""

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.prices.periods import join_periods
from causaldash.prices.preparation import Preparation, prepare
from tests.support.panels import as_prices, garch_returns

DAILY = as_prices(garch_returns(2, 1000, seed=0, correlation=0.8))
FRIDAYS = DAILY[DAILY.index.day_of_week == 4]
MONTH_ENDS = DAILY.groupby(DAILY.index.to_period("M")).tail(1)


def beside(*series):
    return pd.concat(series, axis="columns", sort=True)


def stamped(series, days):
    return series.shift(days, freq="D")


def assert_joined_as(table, expected, **options):
    ready = prepare(table, Preparation(**options))
    pd.testing.assert_frame_equal(ready.prices, expected, check_freq=False, check_index_type=False)
    assert ready.shortened is None
    return ready


@pytest.mark.parametrize("days", [-5, -4, -3, -2, -1, 0, 1, 2], ids=str)
@pytest.mark.parametrize("sampling", ["as-is", "weekly"])
def test_a_friday_close_meets_friday_whatever_its_stamp(days, sampling):
    table = beside(DAILY["S0"], stamped(FRIDAYS["S1"], days))
    assert "joined by week" in assert_joined_as(table, FRIDAYS, sampling=sampling).by_period.message


@pytest.mark.parametrize("weekday", [0, 2])
def test_a_value_that_is_truly_of_its_weekday_stays_there(weekday):
    expected = DAILY[DAILY.index.day_of_week == weekday]
    assert_joined_as(beside(DAILY["S0"], expected["S1"]), expected)


@pytest.mark.parametrize("days", [(-4, 0), (-4, -5), (-4, 2), (0, -5), (1, -4)], ids=str)
def test_two_weeklies_stamped_on_different_days_join(days):
    table = beside(*(stamped(FRIDAYS[name], day) for name, day in zip(FRIDAYS, days, strict=True)))
    np.testing.assert_array_equal(prepare(table, Preparation()).prices, FRIDAYS)


def test_a_holiday_ends_the_week_a_day_early():
    daily = DAILY["S0"].drop(FRIDAYS.index[10])
    prices = prepare(beside(daily, stamped(FRIDAYS["S1"], -4)), Preparation()).prices
    assert prices.index[10] == FRIDAYS.index[10] - pd.Timedelta(days=1)
    assert len(prices) == len(FRIDAYS)


@pytest.mark.parametrize("how", ["start", "end"])
@pytest.mark.parametrize("period", ["M", "Q"])
def test_months_and_quarters_meet_their_last_day(period, how):
    expected = DAILY.groupby(DAILY.index.to_period(period)).tail(1)
    slow = expected["S1"].to_period(period).to_timestamp(how=how)
    table = beside(DAILY["S0"], slow.set_axis(slow.index.normalize()))
    assert_joined_as(table, expected)
    assert_joined_as(join_periods(table).table, expected)


def test_daily_returns_add_up_to_the_month():
    monthly = np.log(MONTH_ENDS).diff().dropna()
    table = beside(np.log(DAILY["S0"]).diff(), monthly["S1"].to_period("M").to_timestamp())
    np.testing.assert_allclose(prepare(table, Preparation()).returns, monthly[1:], atol=1e-12)


def test_a_later_daily_source_loses_a_day_of_the_month():
    table = beside(DAILY["S0"], MONTH_ENDS["S1"].to_period("M").to_timestamp())
    clock = prepare(table, Preparation(closes={"S0": "22:00 UTC", "S1": "16:00 UTC"})).clock
    np.testing.assert_allclose(clock.seen_by(1)[0], np.diff(np.log(DAILY["S0"].shift()[MONTH_ENDS.index])))


def test_series_that_line_up_are_left_as_they_are_dated():
    assert join_periods(beside(DAILY["S0"], DAILY["S1"][5:])) is None
    assert join_periods(stamped(beside(FRIDAYS["S0"], FRIDAYS["S1"][5:]), -4)) is None


def test_python_is_told_of_the_join():
    with pytest.warns(UserWarning, match="S1 has one value a week"):
        cd.analyze(beside(DAILY["S0"], FRIDAYS["S1"]))
