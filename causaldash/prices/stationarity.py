"""The augmented Dickey-Fuller table. It costs several times the analysis, so it runs on request."""

import math

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from causaldash.core.arrays import Floats
from causaldash.prices.preparation import Prepared
from causaldash.runtime.execution import run_tasks, worker_count

# The candidate lags grow with the length, and time with rows × lags².
_MOST_VALUES = 20_000
STEADY_LEVEL = 0.01
"""The ties judge steadiness at this level too."""


def stationarity_table(prepared: Prepared) -> pd.DataFrame:
    """ADF with a constant and BIC lags, before and after the transform, on the last 20,000 values at most.

    Null hypothesis: the series wanders (has a unit root). "steady" takes 1%, as it does for ties.
    """
    stages = {"before": prepared.prices, "after": prepared.returns}
    index = pd.MultiIndex.from_product([prepared.returns.columns, list(stages)], names=["series", "stage"])
    columns = [stages[stage][name].to_numpy()[-_MOST_VALUES:] for name, stage in index]
    rows = list(run_tasks(_dickey_fuller, columns, "Testing stationarity"))
    table = pd.DataFrame(rows, index, ["statistic", "p_value", "lags"])
    p = table["p_value"]
    verdicts = {"cannot be tested": p.isna(), "steady": p < STEADY_LEVEL, "borderline": p < 0.05}
    return table.assign(verdict=np.select(list(verdicts.values()), list(verdicts), "may wander"))


def stationarity_seconds(prepared: Prepared) -> float:
    """Once statsmodels is imported."""
    length, count = prepared.returns.shape
    return count * 3e-6 * min(length, _MOST_VALUES) / worker_count()


def _dickey_fuller(values: Floats) -> tuple[float, float, float]:
    from statsmodels.tsa.stattools import adfuller

    if len(values) < 10 or np.ptp(values) == 0:
        return np.nan, np.nan, np.nan
    result = adfuller(values, _best_lags(values), regression="c", autolag=None, result_object=True)
    return result.statistic, result.pvalue, result.lags


def _best_lags(values: Floats) -> int:
    """statsmodels' choice by BIC, from one QR decomposition where it fits a regression for each lag."""
    most = min(math.ceil(12 * (len(values) / 100) ** 0.25), len(values) // 2 - 2)
    changes = sliding_window_view(np.diff(values), most + 1)[:, ::-1]
    rows = len(changes)
    columns = np.column_stack([np.ones(rows), values[most:-1], changes[:, 1:], changes[:, 0]])
    squares = np.asarray(np.linalg.qr(columns, mode="r"))[:, -1] ** 2
    unexplained = np.cumsum(squares[::-1])[::-1][2:]
    with np.errstate(divide="ignore"):
        return int(np.argmin(rows * np.log(unexplained) + np.log(rows) * np.arange(len(unexplained))))
