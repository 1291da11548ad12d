"""Transfer entropy from tables counted afresh."""

import math

import numpy as np
from scipy import stats


def _cuts(series):
    return np.sort(series)[[math.ceil(len(series) / 3) - 1, math.ceil(2 * len(series) / 3) - 1]]


def thirds(series):
    return np.searchsorted(_cuts(series), series)


def _whitened(y):
    low, high = cuts = _cuts(y)
    bounded = np.clip(y - cuts.mean(), 10 * (low - high), 10 * (high - low))
    side = (y[:-1] > high).astype(float) - (y[:-1] < low)
    _, spread, pull = np.cov([side, bounded[:-1], bounded[1:]])[0]
    return np.where(np.isin(y[1:], cuts), y[1:], y[1:] - (pull / spread if spread > 0 else 0) * bounded[:-1])


def _tables(x, y, outcomes):
    tables = np.zeros((3, 3, 3))
    np.add.at(tables, (thirds(y)[:-1], thirds(x)[:-1], np.searchsorted(_cuts(y), outcomes)), 1)
    return tables


def in_window(x, y):
    """The entropy in nats and the p-value."""
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return [np.nan] * 2
    information = statistic = degrees = 0
    for observed, expected in map(_filled, _tables(x, y, y[1:])):
        information += (observed * np.log(np.where(observed > 0, observed / expected, 1))).sum()
    for table in _tables(x, y, _whitened(y) if len(y) > 500 else y[1:]):
        outer_only = len(y) > 250 and table[:, 0].any() and table[:, 2].any()
        observed, expected = _filled(table[:, [0, 2]] if outer_only else table)
        if observed.size:
            statistic += ((observed - expected) ** 2 / expected).sum()
            degrees += (observed.shape[0] - 1) * (observed.shape[1] - 1)
    return [information / (len(y) - 1), stats.chi2.sf(statistic, degrees) if degrees else 1]


def _filled(table):
    """The rows and columns that are not empty, and their expected counts."""
    observed = table[table.any(axis=1)][:, table.any(axis=0)]
    return observed, np.outer(observed.sum(axis=1), observed.sum(axis=0)) / max(observed.sum(), 1)
