import numpy as np
import pytest

import causaldash as cd
from causaldash.methods import available_methods
from causaldash.prices.preparation import Preparation, prepare
from tests.support.panels import as_prices, garch_returns

RETURNS = garch_returns(2, 300, seed=0)
PRICES = as_prices(RETURNS)


@pytest.mark.parametrize("sampling", ["as-is", "weekly"])
def test_volatility_is_the_size_of_returns_from_prices_or_returns(sampling):
    expected = prepare(PRICES, Preparation(sampling=sampling)).returns.abs()
    for table in (PRICES, RETURNS):
        found = prepare(table, Preparation(transform="volatility", sampling=sampling)).returns
        np.testing.assert_allclose(found.loc[expected.index], expected, atol=1e-12)


def test_log_levels_keep_every_date():
    found = prepare(PRICES, Preparation(transform="log", transforms={"S1": "none"})).returns
    np.testing.assert_allclose(found, PRICES.assign(S0=np.log(PRICES["S0"])))


@pytest.mark.parametrize(("transform", "instead"), [("volatility", "absolute-difference"), ("log", "none")])
def test_a_negative_price_is_offered_the_same_kind_of_transform(transform, instead):
    prices = PRICES.copy()
    prices.iloc[50, 0] = -3
    with pytest.raises(cd.InputError, match="zero or less") as refusal:
        prepare(prices, Preparation(transform=transform))
    assert refusal.value.remedies[0].changes == {"preparation": {"transforms": {"S0": instead}}}


@pytest.mark.parametrize("transform", ["volatility", "log"])
def test_a_later_close_is_held_back_a_day(transform):
    closes = {"S0": "16:00 America/New_York", "S1": "12:00 Europe/London"}
    prepared = prepare(PRICES, Preparation(transform=transform, closes=closes))
    np.testing.assert_allclose(prepared.clock.seen_by(1)[0, 2:], prepared.returns["S0"].iloc[1:-1])


@pytest.mark.parametrize("transform", ["volatility", "log"])
@pytest.mark.parametrize("method", available_methods().values())
def test_every_method_takes_them(method, transform):
    # Transfer entropy refuses levels that wander.
    prices = np.exp(RETURNS) if transform == "log" else PRICES
    values = np.log(prices) if transform == "log" else np.log(prices).diff().abs().dropna()
    found, expected = (
        cd.analyze(table, method(), 200, kind, step=20)
        for table, kind in ((prices, transform), (values, "none"))
    )
    assert found.symbols.equals(expected.symbols)
