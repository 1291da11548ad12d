"""FRED and Yahoo themselves. These go online, so they run only with CAUSALDASH_ONLINE_TESTS=1."""

import os

import pandas as pd
import pytest

import causaldash as cd
from causaldash.prices.symbols import READY_LISTS

pytestmark = pytest.mark.skipif(
    not os.environ.get("CAUSALDASH_ONLINE_TESTS"), reason="Set CAUSALDASH_ONLINE_TESTS=1 to go online."
)


@pytest.mark.parametrize("ready", READY_LISTS.values(), ids=READY_LISTS)
def test_each_ready_list_is_current_and_can_be_analysed(ready):
    prices = cd.fetch_prices(*ready.symbols, service=ready.service)
    assert list(prices) == list(ready.symbols)
    assert pd.Timestamp.now() - prices.dropna().index[-1] < pd.Timedelta(days=21)
    assert len(cd.analyze(prices, skip_non_positive=True).dates) > 2000


def test_fred_has_the_day_on_which_oil_cost_less_than_nothing():
    assert cd.fetch_prices("DCOILWTICO", service="fred").loc["2020-04-20"].item() == -36.98


def test_yahoo_tells_when_an_exchange_closes():
    assert cd.fetch_prices("SPY", service="yahoo").attrs["closes"]["SPY"].endswith("America/New_York")


@pytest.mark.parametrize("service", ["fred", "yahoo"])
def test_an_unknown_symbol_is_told_from_an_outage(service):
    with pytest.raises(cd.InputError, match="does not know"):
        cd.fetch_prices("NOSUCHSYMBOL42", service=service)
