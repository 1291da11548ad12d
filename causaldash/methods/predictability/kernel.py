"""Nearest-neighbour forecasts in sliding windows, one window to a lane.

Neighbouring windows differ only at their ends and in their variances, so a day has nearly the same neighbours
in all of them. One search bounds the candidates for a whole batch of windows, and each lane then picks its
own from those few. Sums run in time order, so a window's result does not depend on its batch.
"""

from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.lanes import WIDTH, Lanes, aligned, load, spread, store, where
from causaldash.methods.predictability.weights import (
    Batch,
    measure_gaps,
    new_batch,
    weigh_again,
    weigh_neighbours,
)
from causaldash.runtime.compiled import inlined, kernel, leaf_kernel

ERROR, NULL_VARIANCE, WEIGHT_GAP = range(3)


class Sums(NamedTuple):
    """Sums over each window's days. E is a squared own error; a and b are own and mixed weights."""

    variance: Floats
    """(windows, series)"""
    own: Floats
    """(windows, series, 3): Σ E, Σ E a² E and Σ a²."""
    mixed: Floats
    """(windows, source, target, 3): Σ squared mixed error, Σ E (b² - 2ab) E and Σ (b² - 2ab)."""


class _Own(NamedTuple):
    """What each series' own past gives, kept for the pairs to be compared with."""

    errors: Floats
    """(series, rows, lanes): squared errors, and 0 outside a lane's window."""
    weights: Floats
    """(series, rows, lanes): the weights for the day at hand, and 0 for all but its neighbours."""
    times: Ints
    """(series, rows): the rows of ``weights`` that were written, as many as ``counts`` says."""
    counts: Ints
    edges: Floats
    """(series, rows, 2, lanes): each day's ``Batch.edge``, which spares the second pass its search."""


def forecast_sums(
    values: Floats, window: int, step: int, history: int, delay: int, count: int, into: int | None = None
) -> Sums:
    """``history`` values, ``delay`` apart, describe a day, and ``count`` neighbours forecast the next.

    With ``into``, only that series is forecast, and it is the one target in ``mixed``.
    """
    series_count, length = values.shape
    windows = (length - window) // step + 1
    # Windows that overlap little share few candidates.
    lanes = min(WIDTH, windows, 1 + window // (2 * step))
    starts = step * np.minimum(np.arange(WIDTH), lanes - 1)
    batch = new_batch(series_count, window, starts, (history - 1) * delay, delay, count)
    rows = len(batch.usable)
    padded = np.zeros((series_count, length + rows))
    padded[:, :length] = values
    errors, weights = aligned((2, series_count, rows, WIDTH))
    times, counts = np.zeros((series_count, rows), np.int64), np.zeros(series_count, np.int64)
    own = _Own(errors, weights, times, counts, aligned((series_count, rows, 2, WIDTH)))
    batches = -(-windows // lanes)
    variance = aligned((batches, series_count, WIDTH))
    own_sums = aligned((batches, series_count, 3, WIDTH))
    targets = (0, series_count) if into is None else (into, into + 1)
    mixed_sums = aligned((batches, series_count, targets[1] - targets[0], 3, WIDTH))
    for number in range(batches):
        first = number * lanes * step
        part = np.array(padded[:, first : first + rows], order="C")
        _variances(part, starts, window, variance[number])
        _sum_batch(part, first, targets, variance[number], batch, own, own_sums[number], mixed_sums[number])
    by_window = (np.moveaxis(sums[..., :lanes], -1, 1) for sums in (variance, own_sums, mixed_sums))
    return Sums(*(sums.reshape(-1, *sums.shape[2:])[:windows] for sums in by_window))


@kernel
def _variances(values: Floats, starts: Ints, window: int, variances: Floats) -> None:
    """A constant window has no result; 1 keeps its lane's arithmetic finite."""
    for series in range(len(values)):
        for lane in range(WIDTH):
            total, squares = 0.0, 0.0
            for time in range(starts[lane], starts[lane] + window):
                total += values[series, time]
            for time in range(starts[lane], starts[lane] + window):
                squares += (values[series, time] - total / window) ** 2
            variances[series, lane] = squares / window if squares > 0 else 1.0


@leaf_kernel
def _sum_batch(
    values: Floats,
    first: int,
    targets: tuple[int, int],
    variance: Floats,
    batch: Batch,
    own: _Own,
    own_sums: Floats,
    mixed_sums: Floats,
) -> None:
    """The null variance of one day needs the own errors of all others, so those come first."""
    series_count, (low, high) = len(values), targets
    for day in range(batch.reach, batch.stop):
        measure_gaps(values, day, low, high, batch)
        for series in range(low, high):
            found = weigh_neighbours(series, series, first + day, variance, batch)
            error = _squared_error(values, series, day, found, batch)
            store(own.errors, (series, day), error)
            _add(own_sums, (series, ERROR), error)
            for part in range(2):
                store(own.edges, (series, day, part), load(batch.edge, part))
    for day in range(batch.reach, batch.stop):
        measure_gaps(values, day, 0, series_count, batch)
        for series in range(low, high):
            found = weigh_again(series, own.edges[series, day], batch)
            _keep_own_weights(series, day, found, batch, own, own_sums)
        for left in range(series_count):
            for right in range(left + 1, series_count):
                if not (low <= left < high or low <= right < high):
                    continue
                # Both directions have the same mixed distances, up to a factor.
                found = weigh_neighbours(left, right, first + day, variance, batch)
                for source, target in ((left, right), (right, left)):
                    if low <= target < high:
                        _compare(values, (source, target - low), target, day, found, batch, own, mixed_sums)


@inlined
def _add(sums: Floats, index: tuple[int, ...], term: Lanes) -> None:
    store(sums, index, load(sums, index) + term)


@inlined
def _if_usable(batch: Batch, day: int, term: Lanes) -> Lanes:
    return where(load(batch.usable, day) == 0.0, term, 0.0)


@inlined
def _squared_error(values: Floats, target: int, day: int, found: int, batch: Batch) -> Lanes:
    forecast = spread(0.0)
    for slot in range(found):
        forecast = forecast + load(batch.weights, slot) * values[target, np.uint64(batch.times[slot] + 1)]
    error = forecast - values[target, day + 1]
    return _if_usable(batch, day, error * error)


@inlined
def _keep_own_weights(series: int, day: int, found: int, batch: Batch, own: _Own, sums: Floats) -> None:
    for slot in range(own.counts[series]):
        store(own.weights, (series, own.times[series, slot]), spread(0.0))
    own.counts[series] = found
    squares, weighted = spread(0.0), spread(0.0)
    for slot in range(found):
        time, weight = batch.times[slot], load(batch.weights, slot)
        own.times[series, slot] = time
        store(own.weights, (series, time), weight)
        squares = squares + weight * weight
        weighted = weighted + weight * weight * load(own.errors, (series, time))
    _add(sums, (series, NULL_VARIANCE), weighted * load(own.errors, (series, day)))
    _add(sums, (series, WEIGHT_GAP), _if_usable(batch, day, squares))


@inlined
def _compare(
    values: Floats,
    pair: tuple[int, int],
    target: int,
    day: int,
    found: int,
    batch: Batch,
    own: _Own,
    sums: Floats,
) -> None:
    source, column = pair
    gaps, weighted = spread(0.0), spread(0.0)
    for slot in range(found):
        time, weight = batch.times[slot], load(batch.weights, slot)
        gap = weight * (weight - 2.0 * load(own.weights, (target, time)))
        gaps = gaps + gap
        weighted = weighted + gap * load(own.errors, (target, time))
    _add(sums, (source, column, ERROR), _squared_error(values, target, day, found, batch))
    _add(sums, (source, column, NULL_VARIANCE), weighted * load(own.errors, (target, day)))
    _add(sums, (source, column, WEIGHT_GAP), _if_usable(batch, day, gaps))
