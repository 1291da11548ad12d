"""Pattern causality's counts for all windows at once.

A point's patterns never depend on the window; only its neighbours do, and they change rarely. So each point
walks back through its candidates once, and every list of neighbours that it meets on the way is judged once,
for the whole run of windows in which that list holds.
"""

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.lanes import (
    WIDTH,
    Lanes,
    bits,
    decay,
    highest_bit,
    load,
    magnitude,
    root,
    spread,
    store,
    where,
)
from causaldash.runtime.compiled import inlined, kernel

POSITIVE, NEGATIVE, DARK = range(3)
_ROUNDING_NOISE = 1e-12
_RUNS_AT_ONCE = 8 * WIDTH
# A run is a column of these rows: its first window, the one after its last, its point, then its neighbours.
_FIRST, _STOP, _POINT, _NEIGHBOURS = range(4)

Counts = NDArray[np.int32]


def count_hits(values: Floats, window: int, step: int, dimension: int, delay: int) -> Counts:
    """(type, windows, pairs): the points whose pattern the source's neighbours guess right."""
    series_count, length = values.shape
    padded = np.zeros((series_count, length + WIDTH))
    padded[:, :length] = values
    # A pattern is a number in base 3 whose digits are the signs of its steps, from -1 to 1.
    signs = np.sign(values[:, delay:] - values[:, :-delay]).astype(np.int64)
    patterns = np.zeros((series_count, length - (dimension - 1) * delay), np.int64)
    for offset in range(0, (dimension - 1) * delay, delay):
        patterns = 3 * patterns + signs[:, offset : offset + patterns.shape[1]]
    windows = (length - window) // step + 1
    changes = np.zeros((3, windows + 1, series_count * (series_count - 1)), np.int32)
    runs = np.zeros((_NEIGHBOURS + dimension + 1, _RUNS_AT_ONCE), np.int64)
    room = np.zeros((dimension + 2, dimension, _RUNS_AT_ONCE)), np.zeros((dimension + 2, WIDTH))
    for source in range(series_count):
        _walk(padded, patterns, source, window, step, delay, runs, *room, changes)
    return np.cumsum(changes, axis=1, out=changes)[:, :-1]


@kernel
def _walk(
    values: Floats,
    patterns: Ints,
    source: int,
    window: int,
    step: int,
    delay: int,
    runs: Ints,
    coordinates: Floats,
    weights: Floats,
    changes: Counts,
) -> None:
    count = len(runs) - _NEIGHBOURS
    span = (count - 2) * delay
    points, last_start = window - span, (changes.shape[1] - 2) * step
    distances, kept, neighbours = np.empty(WIDTH), np.empty(count), np.zeros(count, np.int64)
    waiting = 0
    for point in range(count + span, last_start + points):
        earliest = (max(0, point - points + 1) + step - 1) // step * step
        stop = min(point - count - span, last_start) // step + 1
        for place in range(count):
            kept[place] = np.inf
        for end in range(point - span, earliest, -WIDTH):
            chunk, total = max(end - WIDTH, earliest), spread(0.0)
            for coordinate in range(count - 1):
                offset = coordinate * delay
                gap = load(values, (source, chunk + offset)) - values[source, np.uint64(point + offset)]
                total = total + gap * gap
            store(distances, 0, total)
            closer = bits(total <= kept[count - 1]) & (1 << end - chunk) - 1
            while closer:
                lane = highest_bit(closer)
                # The list so far holds in the windows that start after this candidate.
                first = (chunk + lane) // step + 1
                if first < stop:
                    _note_run(runs, waiting, first, stop, point, neighbours)
                    waiting, stop = waiting + 1, first
                    if waiting == _RUNS_AT_ONCE:
                        _judge(values, patterns, source, delay, runs, waiting, coordinates, weights, changes)
                        waiting = 0
                _insert(kept, neighbours, distances[lane], chunk + lane)
                closer = bits(total <= kept[count - 1]) & (1 << lane) - 1
        if earliest // step < stop:
            _note_run(runs, waiting, earliest // step, stop, point, neighbours)
            waiting += 1
        if waiting == _RUNS_AT_ONCE:
            _judge(values, patterns, source, delay, runs, waiting, coordinates, weights, changes)
            waiting = 0
    _judge(values, patterns, source, delay, runs, waiting, coordinates, weights, changes)


@inlined
def _insert(kept: Floats, neighbours: Ints, distance: float, time: int) -> None:
    """Walking backwards, a candidate that equals a kept one is the earlier, and ranks ahead."""
    for place in range(len(kept)):
        other, other_time = kept[place], neighbours[place]
        swap = (time ^ other_time) * (distance <= other)  # A branch here would be mispredicted.
        kept[place], neighbours[place] = min(distance, other), other_time ^ swap
        distance, time = max(distance, other), time ^ swap


@inlined
def _note_run(runs: Ints, run: int, first: int, stop: int, point: int, neighbours: Ints) -> None:
    runs[_FIRST, run], runs[_STOP, run], runs[_POINT, run] = first, stop, point
    for place in range(len(neighbours)):
        runs[_NEIGHBOURS + place, run] = neighbours[place]


@kernel
def _judge(
    values: Floats,
    patterns: Ints,
    source: int,
    delay: int,
    runs: Ints,
    waiting: int,
    coordinates: Floats,
    weights: Floats,
    changes: Counts,
) -> None:
    """For each target, add 1 to ``changes`` where a run with a hit begins, and -1 after it ends."""
    for target in range(len(values)):
        if target == source:
            continue
        pair = source * (len(values) - 1) + target - (target > source)
        for member in range(len(coordinates)):
            for coordinate in range(coordinates.shape[1]):
                for run in range(waiting):
                    time = np.uint64(runs[_POINT + member, run] + coordinate * delay)
                    coordinates[member, coordinate, run] = values[target, time]
        for chunk in range(0, waiting, WIDTH):
            store(weights, 0, _guessed_patterns(coordinates, chunk, weights))
            for lane in range(min(WIDTH, waiting - chunk)):
                run = chunk + lane
                point = np.uint64(runs[_POINT, run])
                cause, effect = patterns[source, point], patterns[target, point]
                same, mirrored = cause == effect, cause == -effect
                kind = DARK - (cause != 0) * (same * (DARK - POSITIVE) + mirrored * (DARK - NEGATIVE))
                hit = weights[0, lane] == effect
                changes[kind, np.uint64(runs[_FIRST, run]), pair] += hit
                changes[kind, np.uint64(runs[_STOP, run]), pair] -= hit


@inlined
def _guessed_patterns(coordinates: Floats, chunk: int, weights: Floats) -> Lanes:
    """``coordinates`` is (member, coordinate, run), where the members are the point, then its neighbours."""
    members, dimension, _ = coordinates.shape
    total = spread(0.0)
    for member in range(1, members):
        squares = spread(0.0)
        for coordinate in range(dimension):
            gap = load(coordinates, (member, coordinate, chunk)) - load(coordinates, (0, coordinate, chunk))
            squares = squares + gap * gap
        store(weights, member, root(squares))
        total = total + root(squares)
    scale = where(total == 0.0, 0.0, 1.0 / total)
    for member in range(1, members):
        store(weights, member, decay(load(weights, member) * scale))
    pattern = spread(0.0)
    for older in range(dimension - 1):
        mean, size, flat = spread(0.0), spread(0.0), spread(0.0)
        for member in range(1, members):
            move = load(coordinates, (member, older + 1, chunk)) - load(coordinates, (member, older, chunk))
            mean = mean + load(weights, member) * move
            size = size + load(weights, member) * magnitude(move)
            flat = flat + where(move == 0.0, 1.0, 0.0)
        moves = (flat < dimension) & (_ROUNDING_NOISE * size < magnitude(mean))
        pattern = 3.0 * pattern + where(moves, where(mean < 0.0, -1.0, 1.0), 0.0)
    return pattern
