import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.prices.derived import Derived
from causaldash.prices.preparation import Preparation, prepare
from tests.support.panels import as_prices, garch_returns

PRICES = pd.DataFrame(
    {"Diesel": [2.0, 2.5, np.nan, 2.2], "WTI": [80.0, 110, 90, 85], "Gold": [10.0, 20, 30, 0]},
    pd.bdate_range("2020-01-06", periods=4),
)
CRACK = {"name": "Crack", "weights": {"Diesel": 42, "WTI": -1}}


def prepared(*derived, **options):
    return prepare(PRICES, Preparation(derived=derived, **options))


def test_a_spread_is_tested_as_differences_and_can_be_built_on():
    found = prepared(
        CRACK,
        {"name": "In gold", "weights": {"Crack": 1}, "per": "Gold"},
        series=["Crack", "In gold"],
        transforms={"In gold": "none"},
    )
    assert found.prices.to_dict("list") == {"Crack": [4, -5], "In gold": [0.4, -0.25]}
    assert found.transforms["Crack"] == "difference"
    assert PRICES.columns.tolist() == ["Diesel", "WTI", "Gold"]


def test_it_closes_with_its_parts_only_if_they_close_together():
    for wti, expected in (("14:30 UTC", "14:30 UTC"), ("16:00 UTC", None)):
        found = prepared(CRACK, series=["Crack", "WTI"], closes={"Diesel": "14:30 UTC", "WTI": wti})
        assert found.clock.closes["Crack"] == expected


def test_it_is_spelled_stored_and_read_from_a_flag():
    assert Derived(**CRACK, per="Gold").formula == "(42 × Diesel − WTI) / Gold"
    settings = cd.Settings(preparation={"derived": [Derived(**CRACK).model_dump_json()]}, window=30)
    assert cd.Settings.from_json(settings.to_json()).preparation.derived == (Derived(**CRACK),)


@pytest.mark.parametrize(
    ("derived", "words"),
    [
        ({**CRACK, "name": "WTI"}, "already"),
        ({**CRACK, "per": "__import__('os')"}, "not among the series"),
        ({**CRACK, "weights": {"WTI": "6*7"}}, "Weights"),
        ("42*Diesel-WTI", "Give a derived series as"),
    ],
)
def test_bad_definitions_are_refused_and_never_run(derived, words):
    with pytest.raises(cd.InputError, match=words):
        prepared(derived)


def test_a_part_is_adjusted_for_its_splits_first():
    whole = as_prices(garch_returns(2, 300, 0))
    split = whole.assign(S0=whole["S0"] * np.where(np.arange(300) < 150, 4, 1))
    ratio = [{"name": "Ratio", "weights": {"S0": 1}, "per": "S1"}]
    found = prepare(split, Preparation(derived=ratio, adjust_splits=["S0"])).prices
    np.testing.assert_allclose(found["Ratio"], found["S0"] / found["S1"])
