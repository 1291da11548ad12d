"""The default Granger test from sums of products, one window to a lane.

Neighbouring windows share their sums, so the regressions cost almost nothing, and only the score's variance
needs a pass over each window's rows. Normal equations lose digits where columns are nearly dependent or far
from 0. Such a window gets NaN here, and is left to Gram-Schmidt (``kernel.py``).

Matrices are (lags, lags, lanes), and lag 0 is what is being explained.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.columns import pair_column
from causaldash.methods.granger.kernel import Design
from causaldash.methods.lanes import WIDTH, Lanes, aligned, bits, load, multiply_add, spread, store, where
from causaldash.runtime.compiled import inlined, leaf_kernel

MOST_LAGS = 3
# A pivot with less than this share of the sums that it came from has lost too many digits.
_CLEAR = 1e-5
_UNDERFLOW = 1e-250
_DAYS_PER_CHUNK = 1024
# After a fit's matrix come two more rows: the mean of each lag, and then these two figures.
_MEANS, _FIGURES = MOST_LAGS + 1, MOST_LAGS + 2
_ORDER, _UNEXPLAINED = range(2)


class _Chunk(NamedTuple):
    """Room for the windows of some days. Rows hold whole lanes, and more for loads that run past the end."""

    values: Floats
    """(series + 1, days), after ``MOST_LAGS`` zeros. The last series is all ones."""
    sums: Floats
    squares: Floats
    """(series, days): over the regression rows from each day on."""
    products: Floats
    """(gaps, days): the same for the two series at hand, by the days between their lags."""
    room: Floats
    fits: Floats
    """The target's fit on its own past, for each batch of windows."""
    matrix: Floats
    slopes: Floats


def score_statistics(
    values: Floats, targets: Ints, step: int, design: Design
) -> tuple[Floats, NDArray[np.uint8]]:
    """The statistic and the number of tested lags, as ``granger_statistics`` gives them."""
    count, length = values.shape
    windows = (length - design.window) // step + 1
    shape = (windows, len(targets) * (count - 1))
    statistics, lags = np.empty(shape), np.empty(shape, np.uint8)
    per_chunk = min(windows, -(-_DAYS_PER_CHUNK // step))
    places = (((per_chunk - 1) * step + 2 * MOST_LAGS) // WIDTH + 3) * WIDTH
    days = places + ((design.window + 2 * MOST_LAGS) // WIDTH + 1) * WIDTH
    sums, squares = aligned((2, count, places))
    matrix, slopes = aligned((2, MOST_LAGS + 1, MOST_LAGS + 1, WIDTH))
    fits = aligned((places // WIDTH, _FIGURES + 1, MOST_LAGS + 1, WIDTH))
    products = aligned((2 * MOST_LAGS, places))
    chunk = _Chunk(
        aligned((count + 1, days)), sums, squares, products, aligned((days,)), fits, matrix, slopes
    )
    chunk.values[count] = 1
    _test_chunks(values, targets, step, design, per_chunk, chunk, statistics, lags)
    return statistics, lags


@leaf_kernel
def _test_chunks(
    values: Floats,
    targets: Ints,
    step: int,
    design: Design,
    per_chunk: int,
    chunk: _Chunk,
    statistics: Floats,
    lags: NDArray[np.uint8],
) -> None:
    part, sums, squares, products, room, fits, matrix, slopes = chunk
    count, reach, per_batch = len(values), design.longest_lag, -(-WIDTH // step)
    rows = design.window - reach
    for first in range(0, len(statistics), per_chunk):
        stop = min(first + per_chunk, len(statistics))
        for series in range(count):
            days, copy = values[series, first * step :], part[series, MOST_LAGS:]
            for day in range((stop - first - 1) * step + design.window):
                copy[day] = days[day]
            _window_sums(part[series], part[count], rows, sums[series], room)
            _window_sums(part[series], part[series], rows, squares[series], room)
        for target in targets:
            own = part[target]
            for gap in range(reach + 1):
                _window_sums(own, own[gap:], rows, products[gap], room)
            for batch, window in enumerate(range(first, stop, per_batch)):
                today = MOST_LAGS + reach + (window - first) * step
                _fit_own_past(products, sums[target], today, design, matrix, fits[batch])
            for source in range(count):
                if source == target:
                    continue
                pair = pair_column(source, target, count, len(targets))
                for gap in range(2 * reach - 1):
                    _window_sums(part[source, reach - 1 :], own[gap:], rows, products[gap], room)
                for batch, window in enumerate(range(first, stop, per_batch)):
                    today, fit = MOST_LAGS + reach + (window - first) * step, fits[batch]
                    order = _fit_source(products, sums[source], today, rows, reach, fit, slopes)
                    _score_moments(part[source], own, today, rows, order, slopes, matrix)
                    store(room, 0, _statistic(matrix, squares[source], today, rows, order, fit))
                    for lane in range(min(per_batch, stop - window)):
                        statistics[window + lane, pair] = room[lane * step]
                        lags[window + lane, pair] = fit[_FIGURES, _ORDER, lane * step]


@leaf_kernel
def _window_sums(one: Floats, other: Floats, rows: int, sums: Floats, room: Floats) -> None:
    """``sums[i]`` is the sum of ``one * other`` over ``rows`` places from ``i``.

    It is built from sums of 1, 2, 4... places. A running sum would keep the rounding of every wild value
    that had passed through it, and so depend on where the work began.
    """
    places = len(sums) - WIDTH
    for place in range(0, places + rows, WIDTH):
        store(room, place, load(one, place) * load(other, place))
    for place in range(0, places, WIDTH):
        store(sums, place, spread(0.0))
    span, covered = 1, 0
    while True:
        if rows & span:
            for place in range(0, places, WIDTH):
                store(sums, place, load(sums, place) + load(room, place + covered))
            covered += span
        if covered == rows:
            return
        for place in range(0, places + rows - 2 * span, WIDTH):
            store(room, place, load(room, place) + load(room, place + span))
        span *= 2


@leaf_kernel
def _sweep(matrix: Floats, pivot: int, last: int) -> None:
    """Goodnight's sweep: column 0 becomes the slopes on the swept lags, and their block minus its inverse."""
    inverse = 1.0 / load(matrix, (pivot, pivot))
    for row in range(last + 1):
        if row != pivot:
            factor = load(matrix, (row, pivot)) * inverse
            for column in range(last + 1):
                left = load(matrix, (row, column)) - factor * load(matrix, (pivot, column))
                store(matrix, (row, column), left)
            store(matrix, (row, pivot), factor)
    for column in range(last + 1):
        store(matrix, (pivot, column), load(matrix, (column, pivot)))
    store(matrix, (pivot, pivot), 0.0 - inverse)


@inlined
def _if_clear(value: Lanes, pivot: Lanes, scale: Lanes) -> Lanes:
    return where(scale * _CLEAR + _UNDERFLOW < pivot, value, np.nan)


@leaf_kernel
def _fit_own_past(
    products: Floats, sums: Floats, today: int, design: Design, matrix: Floats, fit: Floats
) -> None:
    """Fill ``fit`` with each lane's matrix, swept as far as BIC chooses and 0 beyond."""
    reach, rows = design.longest_lag, design.window - design.longest_lag
    for lag in range(reach + 1):
        mean = load(sums, today - lag) * (1 / rows)
        store(fit, (_MEANS, lag), mean)
        for later in range(lag + 1):
            centred = load(products, (lag - later, today - lag)) - mean * load(sums, today - later)
            store(matrix, (lag, later), centred)
            store(matrix, (later, lag), centred)
            store(fit, (lag, later), spread(0.0))
            store(fit, (later, lag), spread(0.0))
    best, orders, usable = spread(np.inf), spread(1.0), spread(1.0)
    for order in range(1, reach + 1):
        usable = _if_clear(usable, load(matrix, (order, order)), load(products, (0, today - order)))
        _sweep(matrix, order, reach)
        score = load(matrix, (0, 0)) * rows ** (order / rows) if design.choose_own_lag else spread(-order)
        better = score < best
        best, orders = where(better, score, best), where(better, order, orders)
        if bits(better):
            for row in range(order + 1):
                for column in range(order + 1):
                    chosen = where(better, load(matrix, (row, column)), load(fit, (row, column)))
                    store(fit, (row, column), chosen)
    usable = _if_clear(usable, load(matrix, (0, 0)), load(products, (0, today)))
    store(fit, (_FIGURES, _ORDER), orders)
    store(fit, (_FIGURES, _UNEXPLAINED), usable * load(fit, (0, 0)))


@leaf_kernel
def _fit_source(
    products: Floats, sums: Floats, today: int, rows: int, reach: int, fit: Floats, slopes: Floats
) -> int:
    """Fill ``slopes`` with what must be added to clear a column of the intercept (0) and the target's lags.

    Row 0 is for the target and the others for the source's lags. Returns the most that any lane needs.
    """
    order = 1
    for lag in range(2, reach + 1):
        order = lag if bits(load(fit, (_FIGURES, _ORDER)) == lag) else order
    for lag in range(order + 1):
        total = load(sums, today - lag)
        intercept = 0.0 - (total * (1 / rows) if lag else load(fit, (_MEANS, 0)))
        for own in range(1, order + 1):
            slope = spread(0.0) if lag else 0.0 - load(fit, (own, 0))
            for other in range(1, order + 1 if lag else 0):
                product = load(products, (lag - other + reach - 1, today - lag - reach + 1))
                slope = slope + load(fit, (own, other)) * (product - total * load(fit, (_MEANS, other)))
            store(slopes, (lag, own), slope)
            intercept = intercept - slope * load(fit, (_MEANS, own))
        store(slopes, (lag, 0), intercept)
    return order


@inlined
def _cleared(series: Floats, target: Floats, day: int, lag: int, order: int, slopes: Floats) -> Lanes:
    left = load(series, day - lag) + load(slopes, (lag, 0))
    left = multiply_add(load(slopes, (lag, 1)), load(target, day - 1), left)
    if order > 1:
        left = multiply_add(load(slopes, (lag, 2)), load(target, day - 2), left)
    if order > 2:
        left = multiply_add(load(slopes, (lag, 3)), load(target, day - 3), left)
    return left


@leaf_kernel
def _score_moments(
    source: Floats, target: Floats, today: int, rows: int, order: int, slopes: Floats, matrix: Floats
) -> None:
    """With u = source residual × target residual for each lag: g = Σ u in row 0, and V = Σ uu' below it.

    The sums are spelled out so that they stay in registers.
    """
    g1 = g2 = g3 = v11 = v12 = v13 = v22 = v23 = v33 = spread(0.0)
    for day in range(today, today + rows):
        residual = _cleared(target, target, day, 0, order, slopes)
        u1 = residual * _cleared(source, target, day, 1, order, slopes)
        g1, v11 = g1 + u1, multiply_add(u1, u1, v11)
        if order > 1:
            u2 = residual * _cleared(source, target, day, 2, order, slopes)
            g2, v12, v22 = g2 + u2, multiply_add(u1, u2, v12), multiply_add(u2, u2, v22)
            if order > 2:
                u3 = residual * _cleared(source, target, day, 3, order, slopes)
                g3, v13 = g3 + u3, multiply_add(u1, u3, v13)
                v23, v33 = multiply_add(u2, u3, v23), multiply_add(u3, u3, v33)
    _store_row(matrix, 0, spread(0.0), g1, g2, g3)
    _store_row(matrix, 1, g1, v11, v12, v13)
    _store_row(matrix, 2, g2, v12, v22, v23)
    _store_row(matrix, 3, g3, v13, v23, v33)


@inlined
def _store_row(matrix: Floats, row: int, first: Lanes, second: Lanes, third: Lanes, fourth: Lanes) -> None:
    store(matrix, (row, 0), first)
    store(matrix, (row, 1), second)
    store(matrix, (row, 2), third)
    store(matrix, (row, 3), fourth)


@inlined
def _statistic(matrix: Floats, squares: Floats, today: int, rows: int, order: int, fit: Floats) -> Lanes:
    """g'V⁻¹g over each lane's own number of lags."""
    statistic, usable, largest = spread(0.0), spread(1.0), spread(0.0)
    for lag in range(1, order + 1):
        usual = load(fit, (_FIGURES, _UNEXPLAINED)) * load(squares, today - lag) * (1 / rows)
        pivot = load(matrix, (lag, lag))
        usable = _if_clear(usable, pivot, largest + usual)
        largest = largest + pivot
        _sweep(matrix, lag, order)
        statistic = where(
            load(fit, (_FIGURES, _ORDER)) == lag, 0.0 - usable * load(matrix, (0, 0)), statistic
        )
    return statistic
