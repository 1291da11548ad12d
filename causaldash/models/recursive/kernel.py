"""Wald statistics of every stretch of rows, by adding one row at a time to a QR decomposition.

Lagged levels are nearly collinear, and running sums of squares would lose half the digits. The update is
Gentleman's (1973) Givens rotation without square roots: X = Q U, where U has a unit diagonal and Q's
orthogonal columns have the squared lengths ``pivots``. The last axis of each array runs over neighbouring
starts, which take the same row and so go through together.
"""

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.methods.lanes import WIDTH, aligned, load, spread, store
from causaldash.runtime.compiled import kernel, leaf_kernel

STARTS = 32
"""How many starts are updated together."""
# For columns of unit variance. The ridge keeps a flat control from dividing by zero.
_RIDGE = 1e-20
SMALLEST_PIVOT = 1e-14
_ROWS_AT_ONCE = 64


def wald_by_start(rows: Floats, first: int, tested: int, window: int, robust: bool) -> Floats:
    """(ends, STARTS): the statistic of the rows from ``first`` + start to each end; NaN where there is none.

    The columns of ``rows`` are the other regressors, then the ``tested`` ones, then the target. Ends count
    from the first full window of the whole sample.
    """
    width = rows.shape[1]
    pivots, upper = aligned((width, STARTS), _RIDGE), aligned((width, width, STARTS))
    return _wald_by_start(rows, first, tested, window, robust, pivots, upper, aligned((width + 1, STARTS)))


@kernel
def _wald_by_start(
    rows: Floats,
    first: int,
    tested: int,
    window: int,
    robust: bool,
    pivots: Floats,
    upper: Floats,
    room: Floats,
) -> Floats:
    count, width = rows.shape
    statistics = np.full((count - window + 1, STARTS), np.nan)
    weights, left = room[0], room[1:]
    for end in range(first, count):
        for start in range(STARTS):
            weights[start] = 1.0 if first + start <= end else 0.0
        _add_row(rows[end], weights, pivots, upper, left)
        length = end - first + 1
        if length < window:
            continue
        found = statistics[end - window + 1]
        if robust:
            _robust_wald(rows[first : end + 1], tested, pivots, upper, found)
        else:
            _plain_wald(length, tested, pivots, upper, found)
        found[length - window + 1 :] = np.nan
        for column in range(width - tested - 1, width):
            for start in range(STARTS):
                found[start] = found[start] if pivots[column, start] > SMALLEST_PIVOT else np.nan
    return statistics


@leaf_kernel
def _add_row(row: Floats, weights: Floats, pivots: Floats, upper: Floats, left: Floats) -> None:
    """``left`` is working space."""
    width = len(pivots)
    for column in range(width):
        for start in range(0, STARTS, WIDTH):
            store(left, (column, start), spread(row[column]))
    for column in range(width):
        for start in range(0, STARTS, WIDTH):
            entry, pivot, weight = (
                load(left, (column, start)),
                load(pivots, (column, start)),
                load(weights, start),
            )
            weighted = weight * entry
            grown = pivot + weighted * entry
            inverse = 1 / grown
            cosine, sine = pivot * inverse, weighted * inverse
            store(weights, start, weight * cosine)
            store(pivots, (column, start), grown)
            for later in range(column + 1, width):
                value, old = load(left, (later, start)), load(upper, (column, later, start))
                store(left, (later, start), value - entry * old)
                store(upper, (column, later, start), cosine * old + sine * value)


@leaf_kernel
def _plain_wald(length: int, tested: int, pivots: Floats, upper: Floats, found: Floats) -> None:
    target = len(pivots) - 1
    found[:] = 0.0
    for column in range(target - tested, target):
        for start in range(len(found)):
            found[start] += pivots[column, start] * upper[column, target, start] ** 2
    for start in range(len(found)):
        found[start] *= (length - start) / pivots[target, start]


@kernel
def _robust_wald(rows: Floats, tested: int, pivots: Floats, upper: Floats, found: Floats) -> None:
    """s' (Σ e² q q')⁻¹ s, where q are Q's tested columns, e is its last, and s = Σ q y."""
    target, starts = len(pivots) - 1, len(found)
    meat = _meat(rows, _last_of_inverse(upper, tested + 1))
    scores = pivots[target - tested : target] * upper[target - tested : target, target]
    found[:] = 0.0
    for one in range(tested):
        for start in range(starts):
            found[start] += scores[one, start] ** 2 / meat[one, one, start]
        for other in range(one + 1, tested):
            ratios = meat[one, other] / meat[one, one]
            for start in range(starts):
                scores[other, start] -= ratios[start] * scores[one, start]
            for later in range(other, tested):
                for start in range(starts):
                    meat[other, later, start] -= ratios[start] * meat[one, later, start]


@kernel
def _last_of_inverse(upper: Floats, count: int) -> Floats:
    """(width, count, starts): the last columns of U⁻¹, which turn rows of X into rows of Q."""
    width, _, starts = upper.shape
    inverse = np.zeros((width, count, starts))
    for place in range(count):
        column = width - count + place
        inverse[column, place] = 1.0
        for row in range(column - 1, -1, -1):
            solved = inverse[row, place]
            for later in range(row + 1, column + 1):
                factors, known = upper[row, later], inverse[later, place]
                for start in range(starts):
                    solved[start] -= factors[start] * known[start]
    return inverse


@kernel
def _meat(rows: Floats, inverse: Floats) -> Floats:
    """(tested, tested, starts): the upper triangle of Σ e² q q'."""
    width, count, starts = inverse.shape
    tested, flat = count - 1, inverse.reshape(width, count * starts)
    meat, scores = np.zeros((tested, tested, starts)), np.empty((tested, starts))
    for begin in range(0, len(rows), _ROWS_AT_ONCE):
        turned = (rows[begin : begin + _ROWS_AT_ONCE] @ flat).reshape(-1, count, starts)
        for row in range(len(turned)):
            for start in range(begin + row + 1, starts):
                turned[row, tested, start] = 0.0
            for one in range(tested):
                for start in range(starts):
                    scores[one, start] = turned[row, one, start] * turned[row, tested, start]
                for other in range(one + 1):
                    for start in range(starts):
                        meat[other, one, start] += scores[other, start] * scores[one, start]
    return meat


@kernel
def simulate(first: Floats, slopes: Floats, shocks: Floats) -> Floats:
    """A VAR's path after the ``first`` values (lags, series). ``slopes`` is (lags, series, equations)."""
    lags, count = first.shape
    path = np.concatenate((first, shocks))
    for row in range(lags, len(path)):
        for lag in range(lags):
            for series in range(count):
                for equation in range(count):
                    path[row, equation] += slopes[lag, series, equation] * path[row - 1 - lag, series]
    return path
