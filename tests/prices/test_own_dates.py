import pytest

import causaldash as cd
from causaldash.prices.preparation import Preparation, prepare
from causaldash.prices.quality import inspect_prices
from tests.support.panels import as_prices, garch_returns


@pytest.mark.parametrize("options", [{}, {"shifts": {"S0": 2}}, {"shifts": {"S0": -1, "S1": 1}}])
def test_a_typo_is_named_by_the_date_that_leaves_it_out(options):
    prices = as_prices(garch_returns(2, 400, seed=0))
    prices.iloc[200, 0] *= 1.4
    (spike,) = inspect_prices(prepare(prices, Preparation(**options)).as_dated)
    assert spike.dates == (prices.index[200],)
    assert inspect_prices(prepare(prices, Preparation(**options, skip_dates=spike.dates)).as_dated) == []


def test_a_series_called_name_leaves_the_others_transforms_alone():
    settings = cd.Settings(preparation={"transforms": {"Oil": "difference"}})
    changed = settings.changed({"preparation": {"transforms": {"name": "none"}}})
    assert changed.preparation.transforms == {"Oil": "difference", "name": "none"}
    assert settings.changed({"method": {"lag": 2}}).changed({"method": {"name": "pattern"}}).method.delay == 1
