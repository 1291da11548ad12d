"""Predictability improvement with whole distance matrices and sorts."""

import itertools

import numpy as np
from scipy import stats


def _gaps(series, history, delay, days, candidates):
    lags = range(0, history * delay, delay)
    return sum((series[days - lag, None] - series[candidates - lag]) ** 2 for lag in lags)


def _weights(squared, count, share_ties=False):
    weights = np.zeros_like(squared)
    for row, distances in zip(weights, squared, strict=True):
        kept = np.argsort(distances, kind="stable")[:count]
        near = np.sqrt(distances[kept])
        row[kept] = np.exp(-near / near[-1]) if near[-1] else 1
        tied = distances == distances[kept[-1]]
        if share_ties and tied.sum() > count:
            row[tied] = row[tied].mean()
    return weights / weights.sum(axis=1, keepdims=True)


def in_window(x, y, history=1, delay=1):
    """The gain, z and p-value of one window."""
    x, y = (series.astype(np.float32).astype(float) for series in (x, y))
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return [np.nan] * 3
    reach = (history - 1) * delay
    days = np.arange(reach, len(y) - 1)
    count = int(3 * np.sqrt(len(days)))
    own = _gaps(y, history, delay, days, days)
    own[abs(days[:, None] - days) <= reach + 1] = np.inf
    a = _weights(own, count, share_ties=True)
    b = _weights(own + y.var() / x.var() * _gaps(x, history, delay, days, days), count, share_ties=True)
    own_errors, mixed_errors = ((y[days + 1] - weights @ y[days + 1]) ** 2 for weights in (a, b))
    variance = 4 * own_errors @ (a - b) ** 2 @ own_errors
    perfect = own_errors.sum() <= 1e-20 * len(days) * y.var()
    if perfect or ((a - b) ** 2).sum() < 1e-12 or variance <= 1e-14 * own_errors.sum() ** 2:
        return [0, 0, 1]
    z = (own_errors - mixed_errors).sum() / np.sqrt(variance)
    return [1 - mixed_errors.sum() / own_errors.sum(), z, stats.norm.sf(z)]


def whole(x, y, grid):
    """The p-value, gain, own and mixed error, F-test p-value and source weight of a whole series."""
    size = min(len(y) // 5, grid.most_forecasts)
    validation, test = len(y) - 2 * size, len(y) - size
    if np.ptp(x[:test]) == 0 or np.ptp(y[:test]) == 0:
        return [np.nan] * 6

    def errors(start, target, count, weight=0, source=(1, 1)):
        days, candidates = np.arange(start - 1, start + size - 1), np.arange(grid.reach, start - 1)
        scale = weight**2 * (y[:test].var() / x[:test].var())
        squared = _gaps(y, *target, days, candidates) + scale * _gaps(x, *source, days, candidates)
        return y[days + 1] - _weights(squared, count) @ y[candidates + 1]

    def best(choices):
        scores = np.array([np.mean(errors(validation, *choice) ** 2) for choice in choices])
        return choices[np.argmax(scores <= scores.min() * (1 + 1e-12))]

    alone = best(list(itertools.product(grid.targets, grid.neighbours)))
    joint = best([(*alone, *choice) for choice in itertools.product((0, *grid.weights), grid.sources)])
    own, mixed = errors(test, *alone), errors(test, *joint)
    means = np.mean(own**2), np.mean(mixed**2)
    if joint[2] == 0:
        return [1, 0, *means, 1, 0]
    savings = own**2 - mixed**2
    lags = max(lag for lag in range(size) if lag**3 <= size)
    covariances = np.correlate(savings - savings.mean(), savings - savings.mean(), "full") / size
    variance = covariances @ np.maximum(0, 1 - abs(np.arange(1 - size, size)) / (lags + 1))
    p_value = stats.norm.sf(savings.mean() / np.sqrt(variance / size)) if variance > 0 else 1
    f_test = stats.f.sf(own.var() / mixed.var(), size - 1, size - 1)
    return [p_value, 1 - means[1] / means[0], *means, f_test, joint[2]]
