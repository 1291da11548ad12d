"""The clock's rule in the windowed tests."""

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.methods.as_of import whole_sample_as_seen
from causaldash.methods.base import SignificanceTest, pair_positions
from causaldash.prices.preparation import Preparation, prepare
from tests.support.panels import as_prices, garch_returns

CLOSES = {f"S{number}": f"{3 + 6 * number:02}:00 UTC" for number in range(4)}


class Products(SignificanceTest):
    """An added method, which knows nothing of the clock."""

    name = title = description = "products"
    default_window = 120

    def shortest_testable_window(self, series_count):
        return 5

    def seconds_per_link(self, series_count, window):
        return 1e-3  # So that the windows are cut into several pieces.

    def test_block(self, values, window, step):
        sources, targets = pair_positions(len(values))
        products = values[sources, :-1] * values[targets, 1:]
        sums = np.lib.stride_tricks.sliding_window_view(products, window - 1, axis=1)[:, ::step].sum(axis=2)
        return np.exp(-1e3 * np.abs(sums.T)), {"sum": sums.T}


def staggered(days, seed):
    """Four markets that hear the same news at once, and close a quarter of a day apart."""
    quarters = as_prices(garch_returns(4, 4 * days, seed, correlation=0.8) / 2).to_numpy()
    closes = {name: quarters[number::4, number] for number, name in enumerate(CLOSES)}
    return pd.DataFrame(closes, pd.bdate_range("2000-01-03", periods=days))


def with_holidays(prices):
    return prices.mask(np.random.default_rng(0).random(prices.shape) < 0.03).ffill()


@pytest.mark.parametrize("closes", [CLOSES, {**CLOSES, "S1": None, "S2": None, "S3": "02:00 UTC"}])
@pytest.mark.parametrize(
    "method",
    [cd.Granger(), cd.Granger(conditional=True), cd.TransferEntropy(), cd.Predictability(), Products()],
    ids=["granger", "conditional", "entropy", "predictability", "added"],
)
def test_each_target_is_tested_on_what_it_may_see(method, closes):
    prices = staggered(200, 0)
    ready = prepare(with_holidays(prices) if closes is CLOSES else prices, Preparation(closes=closes))
    returns, clock = ready.returns, ready.clock
    measured, whole = cd.measure(returns, method, 120, 2, clock), whole_sample_as_seen(method, returns, clock)
    for target, name in enumerate(returns):
        seen = pd.DataFrame(clock.seen_by(target).T, returns.index, returns.columns)
        expected, into = cd.measure(seen, method, 120, 2), measured.pairs.get_level_values("target") == name
        np.testing.assert_array_equal(measured.block.p_values[:, into], expected.block.p_values[:, into])
        for figure, values in expected.block.details.items():
            np.testing.assert_array_equal(measured.block.details[figure][:, into], values[:, into])
        pd.testing.assert_frame_equal(whole[into], method.whole_sample(seen)[into])


@pytest.mark.parametrize("conditional", [False, True])
@pytest.mark.parametrize("holidays", [False, True])
def test_closing_gaps_put_no_link_in_the_windows(conditional, holidays):
    prices = with_holidays(staggered(3000, 1)) if holidays else staggered(3000, 1)

    def busiest(closes):
        ready = prepare(prices, Preparation(closes=closes))
        method = cd.Granger(conditional=conditional)
        return cd.measure(ready.returns, method, 60, 5, ready.clock).links.mean(axis=0).max()

    assert busiest(None) > 0.5
    assert busiest(CLOSES) < 0.15


@pytest.mark.parametrize("transform", ["log-return", "none"])
@pytest.mark.parametrize("sampling", ["as-is", "weekly"])
def test_a_surrogate_is_held_back_as_the_data_are_in_whole_rows(transform, sampling):
    options = Preparation(closes=CLOSES, transform=transform, sampling=sampling)
    clock = prepare(with_holidays(staggered(200, 0)), options).clock
    made_up = clock.of_surrogate(2 * clock.returns)
    expected = 2 * (clock.seen_by(0) if sampling == "as-is" else clock.returns)
    np.testing.assert_allclose(made_up.seen_by(0)[:, 2:], expected[:, 2:], atol=1e-12)
