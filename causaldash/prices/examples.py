"""The built-in data sets, and the settings that each opens with."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.prices.closes import MARKETS, TOGETHER, Closes, closes_by_series
from causaldash.runtime.locations import shipped


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    credit: str
    settings: dict[str, Any] = field(default_factory=dict)
    opens_on: dict[str, Any] = field(default_factory=dict)
    """The view to turn to, if the story is not in the network."""
    closes: Closes = TOGETHER


_DOLLAR_INDEX = "dollar index computed from European Central Bank reference rates"
_GOLD = "Gold (an index of its price) from Franses, van Dijk and Opschoor (2014)"
_CLOCK = (
    "The dollar index is fixed in the European afternoon, before the others close, so they only seem to lead "
    "it by a day. Set the closing times to unknown to see the clock fake those links."
)
_ECB, _US_OIL = MARKETS["ECB reference rates"], MARKETS["US oil and fuels"]
_GOLD_HOUR = "Gold's hour is not published; New York's 13:30 is assumed."
_GOLD_AND_DOLLAR: dict[str, str | None] = {"Gold": MARKETS["US gold futures"], "Dollar index": _ECB}

EXAMPLES = {
    "energy": Example(
        "Oil and three fuels",
        "Daily US spot prices, 1992 to 2025, all assumed to close at 14:30 in New York. 20 April 2020 is "
        "left out: WTI closed at -$36.98, and a negative price has no return.",
        "Spot prices from the US Energy Information Administration, whose source is Refinitiv.",
        {"window": 250},
        closes=_US_OIL,
    ),
    "markets": Example(
        "Oil, gold, dollar, S&P 500",
        f"Daily prices, 1999 to 2012. {_CLOCK} {_GOLD_HOUR}",
        f"{_GOLD}; WTI from the US Energy Information Administration; S&P 500 through the arch package; "
        f"{_DOLLAR_INDEX}.",
        {"window": 60},
        closes={"WTI oil": _US_OIL, **_GOLD_AND_DOLLAR, "S&P 500": MARKETS["US stocks"]},
    ),
    "currencies": Example(
        "17 currencies against the euro",
        "Daily rates since 1999, all fixed at the same time of day.",
        "Euro reference rates of the European Central Bank.",
        {"window": 120, "focus": {"on": "active"}},
        closes=_ECB,
    ),
    "gold-dollar": Example(
        "Gold and the dollar",
        f"Daily prices, 1999 to 2012. {_CLOCK} {_GOLD_HOUR}",
        f"{_GOLD}; {_DOLLAR_INDEX}.",
        {"window": 60},
        closes=_GOLD_AND_DOLLAR,
    ),
    "planted": Example(
        "Planted links (simulated)",
        "Noise with three links put in: Alpha → Beta (October 2000 to April 2002), Gamma → Delta (January "
        "2003 to October 2004) and Beta → Gamma (July 2005 to November 2006).",
        "Simulated.",
        {"window": 60},
    ),
    "rossler": Example(
        "Coupled Rössler systems (simulated)",
        "Two chaotic oscillators: X drives Y as strongly as the coupling says. The pull is too faint for "
        "single windows, so read the whole-sample answer under Links, and Checks.",
        "Simulated after Krakovská (2017).",
        {
            "source": {"coupling": 0.5},
            "preparation": {"transform": "none"},
            "method": {"name": "predictability", "search": "smooth"},
        },
        opens_on={"tab": "links", "one_pair": True, "pair_part": "windows"},
    ),
}


def describe_example(name: str) -> Example:
    if name not in EXAMPLES:
        raise InputError(f'There is no example "{name}". Choose from: {", ".join(EXAMPLES)}.')
    return EXAMPLES[name]


def example(name: str = "markets", coupling: float | None = None) -> pd.DataFrame:
    """The prices of a built-in example, dates × series, with their closing times in ``attrs["closes"]``.

    Args:
        name: "energy", "markets", "currencies", "gold-dollar", "planted" or "rossler".
        coupling: For "rossler", how strongly X drives Y.
    """
    about = describe_example(name)
    if name == "rossler":
        from causaldash.prices.rossler import rossler

        prices = rossler() if coupling is None else rossler(coupling)
    else:
        prices = pd.read_csv(shipped("data") / f"{name}.csv", index_col="date", parse_dates=True)
    prices.attrs["closes"] = closes_by_series(dict.fromkeys(prices.columns), about.closes)
    return prices
