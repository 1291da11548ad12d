"""Results to export: one with awkward names, and the shapes that are easy to forget."""

from functools import cache

import numpy as np
import pandas as pd

import causaldash as cd
from causaldash.views.exports import Bundle
from tests.support.panels import as_prices, garch_returns, with_lead

NAMES = ["=1+2", "<b>x</b>", "$x$", "原油"]
EVENT = "</script><i>$y$"
UPLOAD_KEY = "k3y-that-unlocks-the-data"


def prices(names=NAMES, days=400):
    returns = with_lead(garch_returns(len(names), days, seed=1), "S0", "S1", 0.8, slice(100, 350))
    return as_prices(returns).set_axis(names, axis=1)


@cache
def awkward():
    settings = cd.Settings(
        source={"upload": UPLOAD_KEY, "files": [{"path": "<mine>.csv"}]},
        window=60,
        events=[{"date": "2000-09-01", "label": EVENT}],
    )
    result = cd.run(prices(), settings)
    return Bundle(
        result, cd.chance(result, 39), "=SUM(1) <u>title</u>", "From <em>me</em>.", pair=("$x$", "原油")
    )


def bundle_of(table, *method, checked=True, **options):
    result = cd.analyze(table, *method, **options)
    return Bundle(result, cd.chance(result, 19) if checked else None, "Title", "Source.")


def _two(days=200):
    return prices(["A", "B"], days)


SHAPES = {
    "no dates": lambda: bundle_of(_two().reset_index(drop=True)),
    "times of day": lambda: bundle_of(_two().set_axis(pd.date_range("2024-01-01", periods=200, freq="min"))),
    "one window": lambda: bundle_of(_two(31)),
    "one pattern": lambda: bundle_of(_two(), cd.Granger(test="f", significance=1e-12), checked=False),
    "nothing testable": lambda: bundle_of(_two().assign(B=np.ones(200))),
    "pattern causality": lambda: bundle_of(_two(), cd.PatternCausality(), window=100),
    "no whole sample": lambda: bundle_of(_two(100), cd.Predictability(), window=80, checked=False),
    "control characters": lambda: bundle_of(prices(["a\x01\x1b", 'b,"\n_\\']), checked=False),
}
