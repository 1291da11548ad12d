"""Awkward series on which every kernel must equal its naive version."""

import itertools

import numpy as np
import pandas as pd

from tests.support.panels import garch_returns

KINDS = ["plain", "ticks", "few values", "zeros", "constant stretch", "copies", "outlier", "trend"]


def awkward(kind, days, seed=0):
    values = garch_returns(3, days, seed).to_numpy(copy=True)
    random = np.random.default_rng(seed)
    if kind == "ticks":
        values = values.round(3)
    elif kind == "few values":
        values = random.integers(-2, 3, values.shape) * np.array([1, 0.37, 2.9])
    elif kind == "zeros":
        values[random.random(values.shape) < 0.6] = 0
    elif kind == "constant stretch":
        values[5 : days - 12, 1] = 0.01
    elif kind == "copies":
        values[:, 1], values[:, 2] = values[:, 0], -2 * values[:, 0]
    elif kind == "outlier":
        values[8, 0] = 1e6
    elif kind == "trend":
        values = values.cumsum(axis=0) + 0.05 * np.arange(days)[:, None]
    return pd.DataFrame(values, columns=list("ABC"))


def by_window(naive, table, window, step=1):
    """(windows, pairs, answers) from calling ``naive(source, target)`` on each window alone."""
    pairs = list(itertools.permutations(table.to_numpy().T, 2))
    starts = range(0, len(table) - window + 1, step)
    return np.array([[naive(x[s : s + window], y[s : s + window]) for x, y in pairs] for s in starts])


def sine_pair():
    """The series of the check values for predictability and transfer entropy."""
    t = np.arange(60.0)
    return pd.DataFrame({"x": np.sin(t**2), "y": 0.5 * np.sin((t - 1) ** 2) + np.cos(3 * t**2 + 1)})
