"""Granger regressions by Gram-Schmidt, for a batch of windows at once.

``vectors`` is (slots, rows, lanes): a slot holds one regression column for each window (lane) of the
batch. The innermost loops run over lanes, so they vectorise without reordering any sum: a window's
result is the same to the last bit whatever its neighbours are. Every column is centred, which stands
for the intercept.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.columns import pair_column
from causaldash.runtime.compiled import kernel

# A column is empty when what is left of its sum of squares is rounding noise of its raw values,
# or a negligible share of its own spread. Both are relative, so units and offsets do not matter.
_ROUNDING = 1e-24
_NEGLIGIBLE = 1e-14
_MOST_LANES = 64
_VALUES_PER_SLOT = 1 << 15
# numba compiles a helper again for each literal argument; typed constants halve the first start.
_ZERO, _ONE = cast(int, np.int64(0)), cast(int, np.int64(1))


class Design(NamedTuple):
    window: int
    longest_lag: int
    extra_lags: int
    choose_own_lag: bool
    choose_source_lag: bool
    conditional: bool
    robust: bool


class _Batch(NamedTuple):
    vectors: Floats
    starts: NDArray[np.uint64]
    """Where each lane's first regression row is in the series."""
    sums: Floats
    floors: Floats
    squares: Floats
    """The last appended column's sum of squares before it was scaled to 1, or 0 if it was empty."""


@kernel
def granger_statistics(
    values: Floats, targets: Ints, first_days: Ints, design: Design
) -> tuple[Floats, NDArray[np.uint8], Ints]:
    """The statistic, the number of tested lags and F's denominator degrees, each (windows, pairs).

    ``targets`` is every series in order, or one, whose pairs then run by source. Each window starts on one
    of ``first_days``.
    """
    count, windows = len(values), len(first_days)
    reach = design.longest_lag + design.extra_lags
    rows = design.window - reach
    lanes = min(windows, max(8, min(_MOST_LANES, _VALUES_PER_SLOT // rows)))
    slots = reach * (count if design.conditional else 2) + 2
    vectors = np.empty((slots, rows, lanes))
    sums, floors, squares = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    starts = (first_days + reach).astype(np.uint64)

    shape = (windows, len(targets) * (count - 1))
    statistics, lags, degrees = np.empty(shape), np.empty(shape, np.uint8), np.empty(shape, np.int64)
    orders = np.full(windows, design.longest_lag)
    for target in targets:
        if design.choose_own_lag:
            for first in range(0, windows, lanes):
                batch = _Batch(vectors, starts[first : first + lanes], sums, floors, squares)
                _append(batch, slots - 1, values[target], _ZERO, _ZERO)
                orders[first : first + lanes] = _best_order(batch, _ZERO, values[target], design.longest_lag)
        # Windows with the same order share their loops, so they go through together.
        for order in range(1, design.longest_lag + 1):
            alike = np.flatnonzero(orders == order)
            for first in range(0, len(alike), lanes):
                members = alike[first : first + lanes]
                batch = _Batch(vectors, starts[members], sums, floors, squares)
                _test_sources(batch, values, target, order, design, members, statistics, lags, degrees)
    return statistics, lags, degrees


@kernel
def _test_sources(
    batch: _Batch,
    values: Floats,
    target: int,
    order: int,
    design: Design,
    members: Ints,
    statistics: Floats,
    lags: NDArray[np.uint8],
    degrees: Ints,
) -> None:
    """Test every source of one target, reusing the basis of the target's own past."""
    count, extra = len(values), design.extra_lags
    slots, rows, _ = batch.vectors.shape
    lanes = len(members)
    residual = slots - 1
    own_end = _append_lags(batch, _ZERO, values[target], _ONE, order + extra)
    _append(batch, residual, values[target], _ZERO, own_end)
    unexplained = batch.squares > 0
    chosen = np.full(lanes, order)
    result = np.empty(lanes)
    for source in range(count):
        if source == target:
            continue
        given_end = own_end
        if design.conditional:
            for other in range(count):
                if other != source and other != target:
                    given_end = _append_lags(batch, given_end, values[other], _ONE, order + extra)
        if design.conditional or extra:
            _append(batch, residual, values[target], _ZERO, given_end)
            unexplained = batch.squares > 0
        if design.choose_source_lag:
            chosen = _best_order(batch, given_end, values[source], design.longest_lag)
        pair = pair_column(source, target, count, statistics.shape[1] // (count - 1))
        for tested in range(chosen.min(), chosen.max() + 1):
            restricted_end = _append_lags(batch, given_end, values[source], tested + 1, tested + extra)
            if extra:
                _append(batch, residual, values[target], _ZERO, restricted_end)
                unexplained = batch.squares > 0
            spare = rows - restricted_end - 1
            _explained_share(batch, restricted_end, values[source], tested, design.robust, result)
            for lane in range(lanes):
                if chosen[lane] != tested:
                    continue
                statistic = result[lane] if unexplained[lane] else np.nan
                if not design.robust:
                    statistic *= (spare - tested) / tested / max(1 - statistic, 0.0)
                elif design.conditional:
                    statistic *= spare / rows
                statistics[members[lane], pair] = statistic
                lags[members[lane], pair] = tested
                degrees[members[lane], pair] = spare - tested


@kernel
def _explained_share(
    batch: _Batch, first: int, source: Floats, tested: int, robust: bool, out: Floats
) -> None:
    """The share of the residual (last slot) that the source's lags explain, or the score statistic.

    With u = source residual × target residual, g'V⁻¹g is the squared length of a column of ones
    projected on u, so the same orthogonalisation gives it.
    """
    vectors, lanes = batch.vectors, len(batch.starts)
    residual, rows = len(vectors) - 1, vectors.shape[1]
    sums, squares = batch.sums, batch.squares
    out[:] = 0
    for lag in range(1, tested + 1):
        _append(batch, first + lag - 1, source, lag, first + lag - 1)
        for lane in range(lanes):
            out[lane] = out[lane] if squares[lane] else np.nan
    for slot in range(first, first + tested):
        if robust:
            for row in range(rows):
                for lane in range(lanes):
                    vectors[slot, row, lane] *= vectors[residual, row, lane]
            batch.floors[:] = _NEGLIGIBLE / rows
            _orthonormalise(batch, slot, first, slot)
            sums[:] = 0
            for row in range(rows):
                for lane in range(lanes):
                    sums[lane] += vectors[slot, row, lane]
        else:
            _dot(batch, slot, residual)
        for lane in range(lanes):
            out[lane] += sums[lane] ** 2 if squares[lane] else np.nan


@kernel
def _best_order(batch: _Batch, first: int, series: Floats, longest: int) -> Ints:
    """How many lags of ``series`` explain the residual (last slot) best by BIC; fewer win a tie."""
    slots, rows, _ = batch.vectors.shape
    lanes = len(batch.starts)
    left, best, orders = np.ones(lanes), np.full(lanes, np.inf), np.ones(lanes, np.int64)
    for lag in range(1, longest + 1):
        _append(batch, first + lag - 1, series, lag, first + lag - 1)
        _dot(batch, first + lag - 1, slots - 1)
        penalty = rows ** (lag / rows)  # exp(BIC / rows) needs no logarithm for each lane.
        for lane in range(lanes):
            left[lane] -= batch.sums[lane] ** 2
            score = max(left[lane], _NEGLIGIBLE) * penalty
            if score < best[lane]:
                best[lane], orders[lane] = score, lag
    return orders


@kernel
def _append_lags(batch: _Batch, slot: int, series: Floats, first_lag: int, last_lag: int) -> int:
    """Extend the basis in the slots before ``slot``, and return its new end."""
    for lag in range(first_lag, last_lag + 1):
        _append(batch, slot, series, lag, slot)
        slot += 1
    return slot


@kernel
def _append(batch: _Batch, slot: int, series: Floats, lag: int, basis_end: int) -> None:
    """Put into ``slot`` the unit residual of the lagged series on the intercept and the basis."""
    vectors, starts, sums, floors, origins = batch
    rows, lanes = vectors.shape[1], len(starts)
    for lane in range(lanes):
        # Subtracting one of its own values first makes a constant column exactly zero.
        origins[lane] = series[starts[lane] - np.uint64(lag)]
        sums[lane] = 0
        floors[lane] = 0
    for row in range(rows):
        shift = np.uint64(row) - np.uint64(lag)
        for lane in range(lanes):
            vectors[slot, row, lane] = series[starts[lane] + shift]
        for lane in range(lanes):
            sums[lane] += vectors[slot, row, lane] - origins[lane]
    for lane in range(lanes):
        origins[lane] += sums[lane] / rows
    for row in range(rows):
        for lane in range(lanes):
            centred = vectors[slot, row, lane] - origins[lane]
            vectors[slot, row, lane] = centred
            floors[lane] += centred * centred
    for lane in range(lanes):
        floors[lane] = _NEGLIGIBLE * floors[lane] + _ROUNDING * rows * origins[lane] ** 2
    _orthonormalise(batch, slot, _ZERO, basis_end)


@kernel
def _orthonormalise(batch: _Batch, slot: int, basis_start: int, basis_end: int) -> None:
    """Remove the basis from ``slot`` and scale it to length 1, or to 0 where nothing is left."""
    vectors, starts, sums, floors, squares = batch
    rows, lanes = vectors.shape[1], len(starts)
    for basis in range(basis_start, basis_end):
        _dot(batch, basis, slot)
        for row in range(rows):
            for lane in range(lanes):
                vectors[slot, row, lane] -= sums[lane] * vectors[basis, row, lane]
    _dot(batch, slot, slot)
    for lane in range(lanes):
        squares[lane] = sums[lane] if sums[lane] > floors[lane] else 0.0
        sums[lane] = 1 / np.sqrt(sums[lane]) if squares[lane] else 0.0
    for row in range(rows):
        for lane in range(lanes):
            vectors[slot, row, lane] *= sums[lane]


@kernel
def _dot(batch: _Batch, one: int, other: int) -> None:
    vectors, sums, lanes = batch.vectors, batch.sums, len(batch.starts)
    sums[:] = 0
    for row in range(vectors.shape[1]):
        for lane in range(lanes):
            sums[lane] += vectors[one, row, lane] * vectors[other, row, lane]
