"""How one series correlates with another's earlier and later values."""

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError


def lead_lag(returns: pd.DataFrame, source: str, target: str, max_lag: int = 10) -> pd.Series:
    """Correlation of ``source`` at t - lag with ``target`` at t. A peak at a positive lag: source leads."""
    for name in (source, target):
        if name not in returns.columns:
            raise InputError(f'There is no series "{name}". Choose from: {", ".join(map(str, returns))}.')
    if max_lag < 0:
        raise InputError(f"The largest lag cannot be {max_lag}: it must be 0 or more.")
    lags = pd.RangeIndex(-max_lag, max_lag + 1, name="lag")
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = [returns[source].shift(lag).corr(returns[target], min_periods=3) for lag in lags]
    return pd.Series(correlations, lags, float, "correlation")
