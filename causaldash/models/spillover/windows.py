"""Running the kernel over many windows: the real ones, and those of unrelated series."""

from functools import partial

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.lanes import WIDTH
from causaldash.models.spillover.design import UNRELATED_DRAWS, Design
from causaldash.models.spillover.kernel import Shares, decompose
from causaldash.runtime.execution import run_tasks

EXPLOSIVE_GROWTH = 1.02
"""Levels that merely wander have roots a little either side of 1, and decompose well."""
NO_TABLES = np.empty(0, np.int64)
_MOST_WINDOWS_IN_A_TASK, _PRODUCTS_IN_A_TASK = 1024, 2**29
_MOST_VALUES_IN_A_TASK = 2**22


def fit_windows(values: Floats, starts: Ints, design: Design, picked: Ints = NO_TABLES) -> Shares:
    """The windows of ``values`` (dates, series) at ascending ``starts``. Explosive ones are NaN."""
    # The blocks depend on nothing but the job, so the last bit does not depend on the number of threads.
    products = values.shape[1] ** 3 * design.lag * design.horizon
    size = min(max(_PRODUCTS_IN_A_TASK // products // WIDTH, 4) * WIDTH, _MOST_WINDOWS_IN_A_TASK)
    blocks = [
        (values[block[0] : block[-1] + design.window], block - block[0])
        for block in np.split(starts, range(size, len(starts), size))
    ]
    parts = run_tasks(partial(_fit_block, design, picked), blocks, "Measuring spillover")
    return Shares(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


def fit_whole(values: Floats, design: Design) -> Shares:
    """All the dates as one window, with its table, explosive or not."""
    everything = np.arange(values.shape[1])
    return _unpadded(values, np.zeros(1, np.int64), design._replace(window=len(values)), everything)


def mean_received(received: Floats) -> Floats:
    """The total of each window, over the series that it can use; NaN if those are fewer than two."""
    usable = np.isfinite(received).sum(axis=0)
    return np.nansum(received, axis=0) / np.where(usable > 1, usable, np.nan)


def unrelated_totals(values: Floats, design: Design) -> Floats:
    """The totals of windows in which each series comes from a random date of its own.

    Each keeps its tails and its memory, which both raise the total, and loses its ties to the others.
    """
    starts = np.random.default_rng(0).integers(len(values), size=(UNRELATED_DRAWS, values.shape[1]))
    size = min(max(_MOST_VALUES_IN_A_TASK // (design.window * values.shape[1]), 1), 2 * WIDTH)
    blocks = np.split(starts, range(size, len(starts), size))
    task = partial(_fit_unrelated, values, design)
    return np.concatenate(list(run_tasks(task, blocks, "Measuring unrelated series")))


def _fit_unrelated(values: Floats, design: Design, starts: Ints) -> Floats:
    dates = (starts[:, None, :] + np.arange(design.window)[:, None]).reshape(-1, values.shape[1])
    dates[dates >= len(values)] -= len(values)
    block = (np.take_along_axis(values, dates, axis=0), np.arange(len(starts)) * design.window)
    return mean_received(_fit_block(design, NO_TABLES, block).received)


def _fit_block(design: Design, picked: Ints, block: tuple[Floats, Ints]) -> Shares:
    shares = _unpadded(*block, design, picked)
    explosive = ~(shares.growth <= EXPLOSIVE_GROWTH)
    for array in (shares.received, shares.sent, shares.same_day, shares.tables):
        array[..., explosive] = np.nan
    return shares


def _unpadded(values: Floats, starts: Ints, design: Design, picked: Ints) -> Shares:
    shares = decompose(values, starts, design.window, design.lag, design.horizon, picked)
    return Shares(*(array[..., : len(starts)] for array in shares))
