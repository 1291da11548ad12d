"""Spillover by other means, for tests and benchmarks."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from statsmodels.tsa.api import VAR


def statsmodels_table(values, lag, horizon):
    fit = VAR(np.asarray(values)).fit(lag)
    responses = fit.ma_rep(horizon - 1) @ fit.sigma_u
    parts = (responses**2).sum(axis=0) / np.diag(fit.sigma_u)
    return 100 * parts / parts.sum(axis=1, keepdims=True)


def total_of(table):
    return 100 - np.diagonal(table, axis1=-2, axis2=-1).mean(axis=-1)


def numpy_totals(values, lag, horizon, window, batch=256):
    """Every window's total, with all the algebra batched over windows."""
    series = values.shape[1]
    rows = np.hstack(
        [
            np.ones((len(values) - lag, 1)),
            *(values[lag - back : len(values) - back] for back in (*range(1, lag + 1), 0)),
        ]
    )
    windows, known = sliding_window_view(rows, window - lag, axis=0), 1 + series * lag
    totals = []
    for first in range(0, len(windows), batch):
        chosen = windows[first : first + batch]
        gram = chosen @ chosen.transpose(0, 2, 1)
        fitted = np.linalg.solve(gram[:, :known, :known], gram[:, :known, known:])
        covariance = gram[:, known:, known:] - gram[:, known:, :known] @ fitted
        slopes = np.split(fitted[:, 1:].transpose(0, 2, 1), lag, axis=2)
        responses, parts = [covariance], covariance**2
        for _ in range(1, horizon):
            responses.append(
                sum(slope @ earlier for slope, earlier in zip(slopes, responses[::-1], strict=False))
            )
            parts += responses[-1] ** 2
        parts /= np.diagonal(covariance, axis1=1, axis2=2)[:, None]
        totals.append(total_of(100 * parts / parts.sum(axis=2, keepdims=True)))
    return np.concatenate(totals)
