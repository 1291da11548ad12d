"""Upper tails of the chi-square distribution. scipy's would cost more than the tests themselves."""

import math
from statistics import NormalDist

import numpy as np
import scipy
from numpy.typing import NDArray

from causaldash.core.arrays import Floats
from causaldash.runtime.compiled import inlined, kernel

_TABLE_END, _KNOTS_PER_UNIT, _TERMS = 3, 256, 6


def chi_square_limit(degrees: int, tail: float) -> float:
    """The statistic with this upper tail. The usual case does without the slow import of scipy.special."""
    return NormalDist().inv_cdf(tail / 2) ** 2 if degrees == 1 else scipy.special.chdtri(degrees, tail)


def _erfc_series() -> Floats:
    """(knots, terms): Taylor's coefficients at each knot. The derivatives are Hermite functions."""
    knots = np.arange(_TABLE_END * _KNOTS_PER_UNIT + 1) / _KNOTS_PER_UNIT
    slope = -2 / math.sqrt(math.pi) * np.exp(-(knots**2))
    terms = [np.array([math.erfc(knot) for knot in knots]), slope, -knots * slope]
    for n in range(3, _TERMS):
        terms.append(-2 * (knots * terms[-1] + (n - 2) / (n - 1) * terms[-2]) / n)
    return np.column_stack(terms)


_ERFC_SERIES = _erfc_series()


@inlined
def _erfc(value: float) -> float:
    """Within 1e-13 of ``math.erfc``, whose branches alone would be a third of a Granger test."""
    if not value < _TABLE_END:
        return math.erfc(value)
    knot = np.uint64(np.int64(value * _KNOTS_PER_UNIT + 0.5))
    gap, total = value - knot / _KNOTS_PER_UNIT, 0.0
    for term in range(_TERMS - 1, -1, -1):
        total = total * gap + _ERFC_SERIES[knot, term]
    return total


@kernel
def chi_square_tails(statistics: Floats, degrees: NDArray[np.uint8]) -> Floats:
    """Element by element for (windows, pairs), by the finite series that whole degrees allow."""
    tails = np.empty_like(statistics)
    for window in range(statistics.shape[0]):
        for pair in range(statistics.shape[1]):
            half, count = statistics[window, pair] / 2, int(degrees[window, pair])
            tail = _erfc(math.sqrt(half)) if count % 2 else 0.0
            if count > 1:
                term = math.exp(-half) * (2 * math.sqrt(half / math.pi) if count % 2 else 1.0)
                for reached in range(2 + count % 2, count + 1, 2):
                    tail += term
                    term *= 2 * half / reached
            tails[window, pair] = 1.0 if tail > 1 else tail
    return tails
