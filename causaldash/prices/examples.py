"""The built-in data sets, and the settings that each opens with."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.runtime.locations import shipped


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    credit: str
    settings: dict[str, Any] = field(default_factory=dict)
    opens_on: str | None = None
    """The view to turn to, if the story is not in the network."""


_DOLLAR_INDEX = "dollar index computed from European Central Bank reference rates"
_GOLD = "Gold (an index of its price) from Franses, van Dijk and Opschoor (2014)"
_CLOCK = (
    "The dollar index is fixed in the European afternoon, before the others close, so links into it are "
    "partly the clock."
)

EXAMPLES = {
    "markets": Example(
        "Oil, gold, dollar, S&P 500",
        f"Daily prices, 1999 to 2012. {_CLOCK}",
        f"{_GOLD}; WTI from the US Energy Information Administration; S&P 500 through the arch package; "
        f"{_DOLLAR_INDEX}.",
        {"window": 60},
    ),
    "currencies": Example(
        "17 currencies against the euro",
        "Daily rates since 1999, all fixed at the same time of day.",
        "Euro reference rates of the European Central Bank.",
        {"window": 120, "focus": {"on": "active"}},
    ),
    "gold-dollar": Example(
        "Gold and the dollar",
        f"Daily prices, 1999 to 2012. {_CLOCK}",
        f"{_GOLD}; {_DOLLAR_INDEX}.",
        {"window": 60},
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
        "single windows, so read the whole-sample answer under Links, and Sensitivity.",
        "Simulated after Krakovská (2017).",
        {
            "source": {"coupling": 0.5},
            "preparation": {"transform": "none"},
            "method": {"name": "predictability", "search": "smooth"},
        },
        opens_on="links",
    ),
}


def describe_example(name: str) -> Example:
    if name not in EXAMPLES:
        raise InputError(f'There is no example "{name}". Choose from: {", ".join(EXAMPLES)}.')
    return EXAMPLES[name]


def example(name: str = "markets", coupling: float | None = None) -> pd.DataFrame:
    """The prices of a built-in example, dates × series.

    Args:
        name: "markets", "currencies", "gold-dollar", "planted" or "rossler".
        coupling: For "rossler", how strongly X drives Y.
    """
    describe_example(name)
    if name == "rossler":
        from causaldash.prices.rossler import rossler

        return rossler() if coupling is None else rossler(coupling)
    return pd.read_csv(shipped("data") / f"{name}.csv", index_col="date", parse_dates=True)
