"""Splits, changes of unit and nights must not hide a lead, and "auto" must know what the values are."""

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.prices.jumps import find_jumps
from causaldash.prices.preparation import Preparation, prepare
from causaldash.prices.quality import inspect_prices
from causaldash.views.words.notices import notices
from tests.support.panels import as_prices, garch_returns, with_lead

RANDOM = np.random.default_rng(0)
RETURNS = with_lead(garch_returns(2, 240, seed=1, correlation=0), "S0", "S1", 1.5)
PRICES = as_prices(RETURNS)


def share(prices, **options):
    return cd.analyze(prices, window=60, **options).links["share"]["S0", "S1"]


def spoiled(rows, factor):
    prices = PRICES.copy()
    prices.iloc[rows, 0] *= factor
    return prices


@pytest.mark.parametrize(
    ("rows", "factor"),
    [(slice(120), 4), (slice(120), 0.1), (slice(100, 104), 0.01), (slice(30, 220, 20), 100)],
)
def test_a_split_or_another_unit_is_named_hides_no_lead_and_can_be_mended(rows, factor):
    prices = spoiled(rows, factor)
    assert share(prices, keep_wild=True) < 0.8 < 0.95 < share(prices)
    result = cd.analyze(prices, window=60)
    np.testing.assert_array_equal(result.prepared.prices, prices)
    (notice,) = notices(result)
    assert f"a factor of {max(factor, 1 / factor):g}" in notice.message
    mended = cd.run(prices, result.settings.changed(notice.remedies[0].changes))
    np.testing.assert_allclose(mended.prepared.prices, PRICES)
    assert not notices(mended)
    assert {found.kind for found in inspect_prices(prices)} & {"jump", "spike"}


@pytest.mark.parametrize("factor", [5 / 4, 4 / 3])
def test_a_small_split_is_named_and_can_be_mended_but_counts_in_full(factor):
    calm = PRICES[["S1"]].assign(A=100 * np.exp(0.022 * np.sin(np.arange(len(PRICES)))))
    prices = calm.assign(A=calm["A"] * np.where(np.arange(len(calm)) < 121, factor, 1))
    result = cd.analyze(prices, window=60)
    np.testing.assert_allclose(result.returns["A"], np.diff(np.log(prices["A"])))
    notice = notices(result)[0]
    assert f"a factor of {factor:.3g}, like a split" in notice.message
    mended = cd.run(prices, result.settings.changed(notice.remedies[0].changes))
    np.testing.assert_allclose(mended.prepared.prices, calm)


def test_real_crashes_are_seldom_taken_for_splits(reference):
    stocks = cd.read_prices(reference / "djs_29_stocks_daily.csv")
    named = [jump for _, column in stocks.items() for jump in find_jumps(column, "log-return") if jump.ratio]
    assert len(named) <= 1


def test_taming_changes_only_the_wild_value():
    for wild in (spoiled(slice(120), 3.4), RETURNS.mul(np.where(np.arange(240) == 120, 500, 1), axis=0)):
        tame, raw = (prepare(wild, Preparation(keep_wild=keep)).returns["S0"] for keep in (False, True))
        (changed,) = np.flatnonzero(~np.isclose(tame, raw))
        assert abs(tame.iloc[changed]) < 3 * tame.std()
        assert np.sign(tame.iloc[changed]) == np.sign(raw.iloc[changed])


def test_a_spike_by_a_round_factor_is_no_split():
    assert [jump.ratio for jump in find_jumps(spoiled(120, 4)["S0"], "log-return")] == [None, None]


def test_heavy_tails_and_a_policy_rate_have_no_wild_values():
    prices = as_prices(garch_returns(40, 2000, seed=2))
    assert not any(find_jumps(column, "log-return") for _, column in prices.items())
    rate = pd.Series(np.repeat(np.arange(10) / 2, 50) + RANDOM.integers(0, 2, 500) / 100)
    assert not find_jumps(rate, "difference")


@pytest.mark.parametrize("opening", ["09:30", "22:00"])
def test_overnight_returns_are_left_out(opening):
    days = pd.bdate_range("2024", periods=40) + pd.Timedelta(f"{opening}:00")
    bars = pd.DatetimeIndex([day + pd.Timedelta(hours=hour) for day in days for hour in range(6)])
    nights = np.repeat(np.random.default_rng(1).normal(0, 0.1, (40, 2)).cumsum(axis=0), 6, axis=0)
    prices = PRICES[:240].set_axis(bars) * np.exp(nights)
    # The first bar of a day follows a move of the night, which no test sees.
    assert share(prices, keep_overnight=True) < 0.5 < 0.85 < share(prices)
    result = cd.analyze(prices, window=60)
    assert len(result.returns) == 200
    assert "39 overnight returns" in notices(result)[0].message


@pytest.mark.parametrize("step", ["B", "h"])
def test_weekends_of_daily_data_and_markets_that_never_close_keep_all_returns(step):
    prices = PRICES.set_axis(pd.date_range("2024", periods=len(PRICES), freq=step))
    assert len(prepare(prices, Preparation()).returns) == len(prices) - 1


WANDER = np.random.default_rng(3).normal(size=240).cumsum()
PERCENT = 4.5 * RETURNS / RETURNS.std()


@pytest.mark.parametrize(
    ("values", "beside", "expected"),
    [
        ((0.4 + WANDER / 80).round(2), PERCENT, "none"),
        ((1.1 * np.exp(WANDER / 100)).round(4), PERCENT, "log-return"),
        (1 + RANDOM.normal(0.005, 0.03, 240), PRICES, "none"),
        (RANDOM.integers(1, 6, 240) / 100, PRICES, "difference"),
        (RANDOM.integers(0, 6, 240) / 100, PRICES, "difference"),
        ((0.2 + WANDER / 20 - np.median(WANDER) / 20).round(3), PRICES, "difference"),
        (np.r_[RANDOM.uniform(0.02, 0.09, 120), 0.1 + np.arange(120) / 30].round(3), PRICES, "difference"),
        (1e-5 * np.exp(WANDER / 15), PRICES, "log-return"),
        ((4 + WANDER / 20).round(2), PRICES, "log-return"),
        (np.exp(WANDER / 300), PRICES, "log-return"),
    ],
)
def test_auto_knows_what_the_values_are_and_says_so(values, beside, expected):
    result = cd.analyze(beside[:240].assign(X=values), window=60)
    assert result.prepared.transforms["X"] == expected
    assert any("X is" in n.message or "X are" in n.message for n in notices(result)) == (
        expected != "log-return"
    )


def test_gross_returns_add_up_over_a_week_like_net_ones():
    net = (RETURNS / RETURNS.std() / 100).drop(RETURNS.index[::17])
    weekly = Preparation(sampling="weekly")
    np.testing.assert_allclose(prepare(net + 1, weekly).returns, prepare(net, weekly).returns, atol=1e-12)


@pytest.mark.parametrize("order", [["S0", "Peg"], ["Peg", "S0"]])
def test_the_peg_is_blamed_and_not_the_series_that_moves(order):
    (notice,) = notices(cd.analyze(PRICES.assign(Peg=7.8)[order]))
    assert notice.message.startswith("Links of Peg ")


def test_a_late_copy_is_named():
    (found,) = inspect_prices(PRICES.assign(Copy=2 * PRICES["S0"].shift(2)))
    assert (found.kind, found.series) == ("copy", ("S0", "Copy"))
    assert "Copy repeats S0 2 dates later" in found.message
