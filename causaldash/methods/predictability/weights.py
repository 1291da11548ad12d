"""One day's nearest neighbours and their weights, in each window of a batch at once.

Distances here are squared. NaN marks a day that may not be chosen, as it fails every comparison.
"""

from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.lanes import (
    WIDTH,
    Lanes,
    aligned,
    bits,
    count_bits,
    larger,
    load,
    lowest_bit,
    root_decay,
    smaller,
    spread,
    store,
    where,
)
from causaldash.runtime.compiled import inlined, leaf_kernel

_SPARE_CANDIDATES = 3
_MOST_GUESSES = 12
_WORD = 64


class Batch(NamedTuple):
    """The layout of a batch of windows, and room to work in. Rows count from the first window's start."""

    reach: int
    """How far a day's description looks back, and so the first usable row."""
    stop: int
    """The row after the last usable one."""
    delay: int
    neighbours: int
    usable: Floats
    """(rows, lanes): 0 where the lane's window can use the row, else NaN."""
    always_usable: Floats
    """(rows): 0 where every lane can."""
    gaps: Floats
    """(series, rows): from the day at hand."""
    hints: Floats
    """(series, series, rows): the last batch's radius for each day. A first guess that changes no result."""
    bounds: Floats
    """(2, rows): the least and the greatest distance over the lanes."""
    doubtful: Ints
    """The candidates that only some lanes may take."""
    ranked: Floats
    """(neighbours, lanes): the nearest of those, in order."""
    times: Ints
    """The rows of the candidates, in order."""
    weights: Floats
    """(candidates, lanes)"""
    edge: Floats
    """(2, lanes): the distance to the last neighbour, and how many lie at just that distance."""


_LEAST, _GREATEST = range(2)


def new_batch(series_count: int, window: int, starts: Ints, reach: int, delay: int, neighbours: int) -> Batch:
    stop = int(starts[-1] + window - 1)
    rows = np.arange(-(-stop // WIDTH) * WIDTH + WIDTH)[:, None]
    usable = np.where((rows >= starts + reach) & (rows < starts + window - 1), 0, np.nan)
    return Batch(
        reach,
        stop,
        delay,
        neighbours,
        aligned(usable.shape, usable),
        always_usable=aligned((len(rows),), usable.sum(axis=1)),
        gaps=aligned((series_count, len(rows))),
        hints=np.full((series_count, series_count, len(rows)), neighbours / window),
        bounds=aligned((2, len(rows))),
        doubtful=np.empty(len(rows), np.int64),
        ranked=aligned((neighbours, WIDTH)),
        times=np.empty(len(rows), np.int64),
        weights=aligned((len(rows), WIDTH)),
        edge=aligned((2, WIDTH)),
    )


@inlined
def measure_gaps(values: Floats, day: int, first_series: int, stop_series: int, batch: Batch) -> None:
    for series in range(first_series, stop_series):
        for time in range(batch.reach, batch.stop, WIDTH):
            total = spread(0.0)
            for back in range(0, batch.reach + 1, batch.delay):
                gap = load(values, (series, time - back)) - values[series, day - back]
                total = total + gap * gap
            store(batch.gaps, (series, time), total)
        store(batch.gaps, (series, batch.stop), spread(np.nan))
        # Days whose descriptions or outcomes overlap this one's would give the answer away.
        for time in range(max(day - batch.reach - 1, 0), min(day + batch.reach + 2, batch.stop)):
            batch.gaps[series, time] = np.nan


@leaf_kernel
def weigh_neighbours(left: int, right: int, date: int, variance: Floats, batch: Batch) -> int:
    """Fill ``batch.times`` and ``batch.weights`` and return how many there are.

    The space is that of both series, or of one if ``left`` is ``right``.
    """
    gaps, bounds, times, weights = batch.gaps, batch.bounds, batch.times, batch.weights
    ratios = load(variance, left) / load(variance, right) * (left != right)
    store(weights, 0, ratios)
    lowest, highest = np.inf, 0.0
    for lane in range(WIDTH):
        lowest, highest = min(lowest, weights[0, lane]), max(highest, weights[0, lane])

    # Within this radius every lane has enough neighbours.
    for time in range(batch.reach, batch.stop, WIDTH):
        greatest = load(gaps, (left, time)) + highest * load(gaps, (right, time))
        store(bounds, (_GREATEST, time), greatest + load(batch.always_usable, time))
    hint = left, right, date % len(times)
    guess = batch.hints[hint] * variance[left, 0]
    radius = _bracket(bounds, _GREATEST, batch.reach, batch.stop, batch.neighbours, guess)[1]
    if 0 < radius < np.inf:
        batch.hints[hint] = radius / variance[left, 0]

    found, identical = _within(batch, left, right, lowest, radius), 0
    for chunk in range(batch.reach, batch.stop, WIDTH):
        identical += count_bits(bits(load(bounds, (_GREATEST, chunk)) == 0.0))
    for slot in range(found):
        row = np.uint64(times[slot])
        own, other = gaps[np.uint64(left), row], gaps[np.uint64(right), row]
        bounds[_LEAST, slot] = own + lowest * other
        store(weights, slot, own + ratios * other + load(batch.usable, row))
    store(bounds, (_LEAST, found), spread(np.nan))

    if identical >= batch.neighbours:
        # Stale prices give many identical days, which need no ranking.
        farthest, ties = spread(0.0), spread(float(batch.neighbours))
    else:
        # Within this radius no lane has enough, so what lies inside it needs none either.
        inner = _bracket(bounds, _LEAST, 0, found, batch.neighbours, 0.7 * radius)[0]
        farthest, ties = _farthest(batch, found, inner)
    store(batch.edge, 0, farthest)
    store(batch.edge, 1, ties)
    _weigh(weights, found, batch.neighbours, batch.edge)
    return found


@inlined
def weigh_again(series: int, edge: Floats, batch: Batch) -> int:
    """``weigh_neighbours`` in one series' own space, given the ``edge`` that it found there before."""
    radius = 0.0
    for lane in range(WIDTH):
        radius = max(radius, edge[0, lane])
    found = _within(batch, series, series, 0.0, radius)
    for slot in range(found):
        row = np.uint64(batch.times[slot])
        store(batch.weights, slot, batch.gaps[np.uint64(series), row] + load(batch.usable, row))
    _weigh(batch.weights, found, batch.neighbours, edge)
    return found


@inlined
def _within(batch: Batch, left: int, right: int, ratio: float, radius: float) -> int:
    """List the rows within ``radius`` in ``batch.times``. A whole word of them at once mispredicts less."""
    found = 0
    for first in range(batch.reach, batch.stop, _WORD):
        near = 0
        for chunk in range(first, min(first + _WORD, batch.stop), WIDTH):
            distances = load(batch.gaps, (left, chunk)) + ratio * load(batch.gaps, (right, chunk))
            near |= bits(distances <= radius) << (chunk - first)
        while near:
            batch.times[np.uint64(found)] = first + lowest_bit(near)
            near &= near - 1
            found += 1
    return found


@inlined
def _bracket(
    bounds: Floats, row: int, first: int, stop: int, count: int, guess: float
) -> tuple[float, float]:
    """A radius that holds fewer than ``count`` values and one that holds enough.

    The second is made tight for the greatest distances, and the first for the least.
    """
    low, high, within_low, within_high = -1.0, np.inf, 0, 0
    wanted = count - 0.5 + (_SPARE_CANDIDATES if row == _GREATEST else -_SPARE_CANDIDATES) / 2
    for _ in range(_MOST_GUESSES):
        within = 0
        for chunk in range(first, stop, WIDTH):
            within += count_bits(bits(load(bounds, (row, chunk)) <= guess))
        if within < count:
            low, within_low = guess, within
        else:
            high, within_high = guess, within
        if abs(within - wanted) < _SPARE_CANDIDATES / 2 or high == 0:
            break
        floor = max(low, 0.0)
        if high < np.inf:
            guess = floor + (high - floor) * (wanted - within_low) / (within_high - within_low)
        else:
            guess = floor * (wanted + 1) / (within + 0.5)
    return low, high


@inlined
def _farthest(batch: Batch, found: int, inner: float) -> tuple[Lanes, Lanes]:
    """Each lane's distance to its last neighbour, and how many neighbours lie at just that distance."""
    ranked, doubtful, needed = batch.ranked, batch.doubtful, batch.neighbours
    doubts = 0
    for slot in range(found):
        certain = batch.bounds[_GREATEST, np.uint64(batch.times[slot])] <= inner
        doubtful[np.uint64(doubts)] = slot
        doubts += not certain
        needed -= certain
    for rank in range(needed):
        store(ranked, rank, spread(np.inf))
    for doubt in range(doubts):
        distance = smaller(load(batch.weights, doubtful[doubt]), np.inf)
        for rank in range(min(needed, doubt + 1)):
            kept = load(ranked, rank)
            store(ranked, rank, smaller(kept, distance))
            distance = larger(kept, distance)
    farthest, ties = load(ranked, needed - 1), spread(0.0)
    for rank in range(needed):
        ties = ties + where(load(ranked, rank) == farthest, 1.0, 0.0)
    return farthest, ties


@leaf_kernel
def _weigh(weights: Floats, found: int, neighbours: int, edge: Floats) -> None:
    """Turn distances into weights that sum to 1. Of the days tied for last, the earliest are taken.

    If the tied days outnumber the neighbours, all share those places. Otherwise every stale day would be
    forecast from the same few, whose luck would count many times over and pass for a link.
    """
    farthest, ties = load(edge, 0), load(edge, 1)
    scale, total, crowd = where(farthest == 0.0, 0.0, 1.0 / farthest), spread(0.0), spread(0.0)
    for slot in range(found):
        crowd = crowd + where(load(weights, slot) == farthest, 1.0, 0.0)
    shared = spread(float(neighbours)) < crowd
    portion, ties = where(shared, ties / crowd, 1.0), where(shared, crowd, ties)
    plain = not bits(ties < crowd) and not bits(shared)
    for slot in range(found):
        distance = load(weights, slot)
        weight = where(distance <= farthest, root_decay(distance * scale), 0.0)
        if not plain:
            tied = distance == farthest
            weight = weight * where(tied, where(spread(0.0) < ties, portion, 0.0), 1.0)
            ties = where(tied, ties - 1.0, ties)
        store(weights, slot, weight)
        total = total + weight
    scale = 1.0 / total
    for slot in range(found):
        store(weights, slot, load(weights, slot) * scale)
