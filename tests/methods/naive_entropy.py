"""Transfer entropy from tables counted afresh."""

import math

import numpy as np
from scipy import stats


def thirds(series):
    cuts = np.sort(series)[[math.ceil(len(series) / 3) - 1, math.ceil(2 * len(series) / 3) - 1]]
    return np.searchsorted(cuts, series)


def in_window(x, y):
    """The entropy in nats and the p-value."""
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return [np.nan] * 2
    x, y = thirds(x), thirds(y)
    tables = np.zeros((3, 3, 3))
    np.add.at(tables, (y[:-1], x[:-1], y[1:]), 1)
    information = statistic = degrees = 0
    for table in tables:
        observed, expected = _filled(table)
        information += (observed * np.log(np.where(observed > 0, observed / expected, 1))).sum()
        if len(y) > 250 and table[:, 0].any() and table[:, 2].any():
            observed, expected = _filled(table[:, [0, 2]])
        if observed.size:
            statistic += ((observed - expected) ** 2 / expected).sum()
            degrees += (observed.shape[0] - 1) * (observed.shape[1] - 1)
    return [information / (len(y) - 1), stats.chi2.sf(statistic, degrees) if degrees else 1]


def _filled(table):
    """The rows and columns that are not empty, and their expected counts."""
    observed = table[table.any(axis=1)][:, table.any(axis=0)]
    return observed, np.outer(observed.sum(axis=1), observed.sum(axis=0)) / max(observed.sum(), 1)
