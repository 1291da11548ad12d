import numpy as np
import pandas as pd
import pytest

from causaldash.core.errors import InputError
from causaldash.prices.lead_lag import lead_lag
from causaldash.prices.quality import inspect_prices
from causaldash.prices.reading import read_prices
from tests.support.panels import as_prices, garch_returns, with_lead

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def prices():
    return as_prices(garch_returns(4, 1500, seed=1))


def found(prices):
    return [
        (observation.kind, observation.series, observation.dates) for observation in inspect_prices(prices)
    ]


def test_clean_prices_and_their_returns_give_nothing(prices):
    assert found(prices) == found(prices.diff()) == found(prices - 100) == []


@pytest.mark.parametrize("factor", [10, 0.1, 1.3, 0, -1])
def test_a_typo_is_found_with_its_date(prices, factor):
    prices.iloc[700, 1] *= factor
    prices.iloc[::7, 2] = np.nan
    assert found(prices) == [("spike", ("S1",), (prices.index[700],))]


def test_a_jump_that_lasts_is_no_typo(prices):
    prices.iloc[700:, 1] *= 2
    assert found(prices) == [("jump", ("S1",), (prices.index[700],))]


def test_a_spike_that_a_companion_shares_is_news():
    prices = as_prices(garch_returns(2, 1500, seed=1, correlation=0.9))
    prices.iloc[700] *= 1.3
    assert found(prices) == []
    assert found(prices[["S0"]]) == [("spike", ("S0",), (prices.index[700],))]


def test_a_stale_stretch_is_found_with_its_ends(prices):
    prices.iloc[300:330, 0] = prices.iloc[300, 0]
    assert found(prices) == [("stale", ("S0",), (prices.index[300], prices.index[329]))]


def test_pegs_copies_and_inverses_are_found(prices):
    table = prices.assign(
        fixed=2.0, band=7.45 + prices["S3"] / 1e4, cents=prices["S0"] * 100, inverse=1 / prices["S0"]
    )
    assert found(table) == [
        ("pegged", ("fixed",), ()),
        ("pegged", ("band",), ()),
        ("duplicate", ("S0", "cents", "inverse"), ()),
    ]


def test_many_faulty_series_give_a_short_list_that_names_them_all():
    prices = as_prices(garch_returns(60, 400, seed=2))
    prices.iloc[100:150] = prices.iloc[100].to_numpy()
    stale = [observation for observation in inspect_prices(prices) if observation.kind == "stale"]
    assert len(stale) == 8
    assert {name for observation in stale for name in observation.series} == set(prices)


def test_odd_tables_are_no_trouble(prices):
    assert found(prices[:0]) == found(prices[:3]) == found(prices * np.nan) == found(prices[[]]) == []
    prices.iloc[5, 0] = np.inf
    assert found(prices.reset_index(drop=True)) == []


def test_the_two_typos_in_the_crude_file_are_found(reference):
    assert found(read_prices(reference / "crude4_2001_2011.csv")) == [
        ("spike", ("dubai",), (pd.Timestamp("2004-02-10"),)),
        ("spike", ("minas",), (pd.Timestamp("2008-03-18"),)),
    ]


@pytest.mark.parametrize(("name", "most"), [("djs_29_stocks_daily", 1), ("eia_energy_spot_daily", 8)])
def test_real_prices_raise_few_alarms(reference, name, most):
    assert len(inspect_prices(read_prices(reference / f"{name}.csv"))) <= most


def test_lead_lag_peaks_at_a_positive_lag_when_the_source_leads():
    returns = with_lead(garch_returns(2, 1000, seed=3, correlation=0), "S0", "S1", 0.8)
    profile = lead_lag(returns, "S0", "S1", max_lag=3)
    assert list(profile.index) == [-3, -2, -1, 0, 1, 2, 3]
    assert profile.idxmax() == 1
    assert profile[2] == pytest.approx(np.corrcoef(returns["S0"][:-2], returns["S1"][2:])[0, 1])
    np.testing.assert_allclose(lead_lag(returns, "S1", "S0", max_lag=3), profile[::-1])
    with pytest.raises(InputError, match='no series "S9"'):
        lead_lag(returns, "S0", "S9")


def test_a_spread_has_no_splits():
    prices = as_prices(garch_returns(2, 300, seed=0))
    prices.iloc[150:, 0] /= 4
    assert [found.kind for found in inspect_prices(prices)] == ["jump"]
    assert inspect_prices(prices, spreads={"S0"}) == []
