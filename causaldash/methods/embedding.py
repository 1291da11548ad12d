"""A dimension and a delay for one series, by the C-C method (Kim, Eykholt and Salas 1999)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from causaldash.core.arrays import Floats, Ints
from causaldash.core.errors import InputError
from causaldash.methods.lanes import WIDTH, bits, count_bits, larger, load, magnitude, spread
from causaldash.methods.pattern import LARGEST_DIMENSION, LONGEST_DELAY
from causaldash.runtime.compiled import kernel

HISTORY = 5000
"""Counting pairs is quadratic, so no more than this many of the latest values are used."""
_SHORTEST = 150
_SHORTEST_STRAND = 15
_LONGEST_LAG = 200
_RADII = (0.5, 1.0, 1.5, 2.0)
_DIMENSIONS = 5
_REDUNDANT = 0.5
_CLEAR_FALL = 0.75


@dataclass(frozen=True, eq=False)
class Embedding:
    """``dimension`` and ``delay`` are always valid options of ``PatternCausality``."""

    dimension: int
    delay: int
    window: int
    """The span that the dimension should cover: about (dimension - 1) × delay."""
    curves: pd.DataFrame
    """By lag: ``mean`` (S̄), ``spread`` (ΔS̄), which sets the delay, and ``combined`` (S cor), the window."""


def suggest_embedding(series: ArrayLike) -> Embedding:
    """The delay is the first dip of ``spread``, and the window is where ``combined`` is lowest.

    The method was made for finely sampled flows. Where a value is unlike the one before, as in returns,
    there is no redundancy for a delay to skip, and the far end of the curves shows only volatility fading.
    The delay is then 1, and the window is where ``combined`` stops falling by a quarter a lag.
    """
    standard = _standardised(series)
    lags = pd.RangeIndex(1, min(_LONGEST_LAG, len(standard) // _SHORTEST_STRAND) + 1, name="lag")
    statistics = np.array([dependence(standard, lag) for lag in lags])
    mean, ranges = statistics.mean(axis=(1, 2)), np.ptp(statistics, axis=2).mean(axis=1)
    combined = ranges + np.abs(mean)
    if np.mean(standard[1:] * standard[:-1]) < _REDUNDANT:
        falls = combined[1 : LARGEST_DIMENSION - 1] < _CLEAR_FALL * combined[: LARGEST_DIMENSION - 2]
        delay, window = 1, 1 + int(np.cumprod(falls).sum())
    else:
        delay = 1 + _first_dip(ranges[:LONGEST_DELAY])
        window = delay + int(np.argmin(combined[delay - 1 : (LARGEST_DIMENSION - 1) * delay]))
    curves = pd.DataFrame({"mean": mean, "spread": ranges, "combined": combined}, lags)
    return Embedding(round(window / delay) + 1, delay, window, curves)


def _standardised(series: ArrayLike) -> Floats:
    values = np.asarray(series, dtype=float)
    if values.ndim != 1 or len(values) < _SHORTEST:
        raise InputError(f"A suggestion needs one series of {_SHORTEST} values or more. Widen the dates.")
    values = values[-HISTORY:]
    if not np.isfinite(values).all():
        raise InputError("A suggestion needs a finite value on every date. Drop incomplete dates first.")
    if np.ptp(values) == 0:
        raise InputError("The series never moves, so it has no pattern to size. Choose another.")
    return (values - values.mean()) / values.std()


def _first_dip(curve: Floats) -> int:
    """The position of the first local minimum, or else of the lowest point."""
    dips = np.flatnonzero((curve[1:-1] < curve[:-2]) & (curve[1:-1] <= curve[2:]))
    return int(dips[0] + 1 if len(dips) else np.argmin(curve))


def dependence(standard: Floats, lag: int) -> Floats:
    """(dimensions 2 to 5, radii): Kim's S, which is 0 if values ``lag`` apart are independent."""
    length = len(standard) // lag
    strands = np.full((lag, length + WIDTH + _DIMENSIONS), np.nan)
    strands[:, :length] = standard[: length * lag].reshape(length, lag).T
    points = length - np.arange(_DIMENSIONS)[:, None]
    shares = _close_pairs(strands, length) / (points * (points - 1) / 2)
    return (shares[:, 1:] - shares[:, :1] ** np.arange(2, _DIMENSIONS + 1)[:, None]).mean(axis=0)


@kernel
def _close_pairs(strands: Floats, length: int) -> Ints:
    """(strands, dimensions, radii): the pairs of points that are within the radius in every coordinate."""
    counts = np.zeros((len(strands), _DIMENSIONS, len(_RADII)), np.int64)
    for strand in range(len(strands)):
        for first in range(length):
            for second in range(first + 1, length, WIDTH):
                distance = spread(0.0)
                for ahead in range(_DIMENSIONS):
                    gap = load(strands, (strand, second + ahead)) - strands[strand, first + ahead]
                    # Past the end the gap is NaN, which ``larger`` keeps and no radius holds.
                    distance = larger(distance, magnitude(gap))
                    for radius in range(len(_RADII)):
                        counts[strand, ahead, radius] += count_bits(bits(distance < _RADII[radius]))
    return counts
