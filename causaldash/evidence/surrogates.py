"""Stand-in data in which the null holds and as much else as possible is as it was."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.pipeline.chance_options import Null
from causaldash.runtime.compiled import kernel

_LONGEST_ORDER = 3
# If its own past explains more of a series than this, it is a level (a price, an oscillator), not a change.
_PERSISTENT = 0.5
# Changes that come in ticks repeat by accident, but not this many times running.
_STALE_RUN = 10
_BLOCK = 25
"""Long enough to keep nearly every lead whole, and short enough to erase when it held."""


@dataclass(frozen=True, eq=False)
class Surrogates:
    """Each series as its own past plus shocks. A draw flips or reorders the shocks and rebuilds it.

    Arrays are (series, time) unless they say otherwise.
    """

    null: Null
    seed: int
    openings: Floats
    """(series, longest order): the first values, which have no past to be rebuilt from."""
    centres: Floats
    orders: Ints
    coefficients: Floats
    """(series, longest order), the latest lag first."""
    shocks: Floats
    zero: Flags
    """Days on which a change was exactly 0. They stay 0."""
    repeated: Flags
    """Days on which a stale series repeated itself. They repeat again."""
    blocks: Ints | None = None
    """For each day, the block that a shuffle keeps it in. By default every day moves alone."""

    @classmethod
    def of(cls, returns: pd.DataFrame, null: Null, seed: int) -> Self:
        values = np.array(returns.to_numpy(dtype=float).T, order="C")
        count = len(values)
        centres, orders = np.zeros(count), np.zeros(count, np.int64)
        coefficients, shocks = np.zeros((count, _LONGEST_ORDER)), values.copy()
        zero, repeated = np.zeros(values.shape, bool), np.zeros(values.shape, bool)
        for row, series in enumerate(values):
            if np.ptp(series) == 0:
                centres[row], shocks[row] = series[0], 0
                continue
            centred = series - series.mean()
            fit = _own_past_fit(centred)
            residuals = np.convolve(centred, [1, *-fit])[: len(series)]
            residuals[: len(fit)] = 0
            persistent = residuals.var() < (1 - _PERSISTENT) * centred.var()
            # A shuffle moves changes as they are, but shuffled levels would be nothing like levels.
            if null != "no-lead" and not persistent:
                continue
            centres[row], shocks[row] = series.mean(), residuals
            orders[row], coefficients[row, : len(fit)] = len(fit), fit
            repeated[row] = _repeats(series, 2 if persistent else _STALE_RUN)
            zero[row] = (series == 0) & (not persistent)
        openings = values[:, :_LONGEST_ORDER].copy()
        return cls(null, seed, openings, centres, orders, coefficients, shocks, zero, repeated)

    @classmethod
    def with_constant_links(cls, returns: pd.DataFrame, seed: int) -> Self:
        """Blocks of days, reordered for all series together: the links stay and their timing goes."""
        shuffled = cls.of(returns, "joint-shuffle", seed)
        return replace(shuffled, blocks=_calmly_cut_blocks(shuffled.shocks))

    def draw(self, number: int) -> Floats:
        """The values (series, time), which depend only on the seed and ``number``."""
        random = np.random.default_rng([self.seed, number])
        shocks, repeated = self.shocks, self.repeated
        count, length = shocks.shape
        if self.null == "no-lead":
            shocks = shocks * (2.0 * random.integers(2, size=length) - 1)
        elif self.null == "joint-shuffle":
            days = _shuffled_days(random, length, self.blocks)
            shocks, repeated = shocks.take(days, axis=1), repeated.take(days, axis=1)
        else:
            days = np.array([_shuffled_days(random, length, self.blocks) for _ in range(count)])
            shocks, repeated = np.take_along_axis(shocks, days, 1), np.take_along_axis(repeated, days, 1)
        return _rebuild(
            self.openings, self.centres, self.orders, self.coefficients, shocks, self.zero, repeated
        )


def _shuffled_days(random: np.random.Generator, length: int, blocks: Ints | None) -> Ints:
    if blocks is None:
        return random.permutation(length)
    return np.argsort(random.permutation(blocks[-1] + 1)[blocks], kind="stable")


def _calmly_cut_blocks(shocks: Floats) -> Ints:
    """Each day's block. A cut parts a move from what followed it, so cuts come after the smallest moves."""
    centred = shocks - np.median(shocks, axis=1, keepdims=True)
    sizes = np.abs(centred).mean(axis=1, keepdims=True)
    energy = ((centred / np.where(sizes > 0, sizes, 1)) ** 2).sum(axis=0)
    stretches = energy[: len(energy) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    last_days = _BLOCK * np.arange(len(stretches)) + stretches.argmin(axis=1)
    return np.searchsorted(last_days, np.arange(len(energy)))


def _own_past_fit(centred: Floats) -> Floats:
    """The autoregression that BIC chooses, latest lag first, made safe to run forward."""
    longest = min(_LONGEST_ORDER, len(centred) // 4)
    lagged = np.lib.stride_tricks.sliding_window_view(centred / np.abs(centred).max(), longest + 1)[:, ::-1]
    today, past, rows = lagged[:, 0], lagged[:, 1:], len(lagged)
    fits = [np.linalg.lstsq(past[:, :order], today)[0] for order in range(longest + 1)]
    fit = min(
        fits, key=lambda fit: np.sum((today - past[:, : len(fit)] @ fit) ** 2) * rows ** (len(fit) / rows)
    )
    # A rising price can fit a root above 1, through which any other shocks would explode.
    roots = np.roots([1, *-fit])
    if (np.abs(roots) <= 1).all():
        return fit
    return -np.poly(roots / np.maximum(np.abs(roots), 1)).real[1:].astype(float)


def _repeats(series: Floats, shortest_run: int) -> Flags:
    """Days that equal the day before, in runs of at least ``shortest_run`` equal values."""
    same = np.append(False, series[1:] == series[:-1])
    run = np.cumsum(~same)
    return same & (np.bincount(run)[run] >= shortest_run)


@kernel
def _rebuild(
    openings: Floats,
    centres: Floats,
    orders: Ints,
    coefficients: Floats,
    shocks: Floats,
    zero: Flags,
    repeated: Flags,
) -> Floats:
    values = np.empty(shocks.shape)
    for row, series in enumerate(values):
        for day in range(len(series)):
            if day < orders[row]:
                series[day] = openings[row, day]
            elif zero[row, day]:
                series[day] = 0
            elif repeated[row, day] and day:
                series[day] = series[day - 1]
            else:
                value = shocks[row, day]
                for lag in range(orders[row]):
                    value += coefficients[row, lag] * (series[day - 1 - lag] - centres[row])
                series[day] = centres[row] + value
    return values
