"""Exact nearest neighbours among earlier points. On equal distance the earlier point wins."""

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.lanes import WIDTH, Lanes, bits, load, lowest_bit, magnitude, spread, store
from causaldash.runtime.compiled import inlined, kernel


def nearest(
    points: Floats,
    queries: Ints,
    allowed: tuple[Ints | int, Ints | int],
    count: int,
    *,
    extra: Floats | None = None,
    extra_weight: float = 0.0,
    manhattan: bool = False,
) -> tuple[Ints, Floats]:
    """The ``count`` nearest points to each query and their distances, both (queries, count), nearest first.

    ``points`` is (coordinates, time). ``allowed`` holds the first time, and the one after the last, that
    each query may choose from. The ``extra`` coordinates' sum of squares counts ``extra_weight`` times.
    """
    joined = points if extra is None else np.vstack([points, extra])
    padded = np.zeros((len(joined), joined.shape[1] + WIDTH))
    padded[:, :-WIDTH] = joined
    searches = np.column_stack(np.broadcast_arrays(queries, *allowed)).astype(np.int64, order="C")
    times = np.zeros((len(queries), count), np.int64)
    distances = np.full(times.shape, np.inf)
    _search(padded, len(points), float(extra_weight), manhattan, searches, times, distances)
    return times, distances if manhattan else np.sqrt(distances)


@inlined
def _gaps(points: Floats, first: int, stop: int, query: int, time: int, manhattan: bool) -> Lanes:
    total = spread(0.0)
    for coordinate in range(first, stop):
        gap = load(points, (coordinate, time)) - points[np.uint64(coordinate), np.uint64(query)]
        total = total + (magnitude(gap) if manhattan else gap * gap)
    return total


@kernel
def _search(
    points: Floats, split: int, weight: float, manhattan: bool, searches: Ints, times: Ints, kept: Floats
) -> None:
    count = times.shape[1]
    distances = np.empty(points.shape[1])
    for row in range(len(searches)):
        query, first, stop = searches[row, 0], searches[row, 1], searches[row, 2]
        for time in range(first, stop, WIDTH):
            own = _gaps(points, 0, split, query, time, manhattan)
            store(distances, time, own + weight * _gaps(points, split, len(points), query, time, manhattan))
        store(distances, stop, spread(np.inf))
        # On a trend each point beats all before it. The latest points bound the search, so few are tried.
        ceiling = 0.0
        for time in range(stop - count, stop):
            ceiling = max(ceiling, distances[time])
        bound = np.nextafter(ceiling, np.inf)
        filled = 0
        for chunk in range(first, stop, WIDTH):
            closer = bits(load(distances, chunk) < bound)
            while closer:
                time = chunk + lowest_bit(closer)
                closer &= closer - 1
                distance = distances[time]
                if distance >= bound:
                    continue
                place = min(filled, count - 1)
                while place > 0 and kept[row, place - 1] > distance:
                    kept[row, place], times[row, place] = kept[row, place - 1], times[row, place - 1]
                    place -= 1
                kept[row, place], times[row, place] = distance, time
                filled += 1
                bound = min(bound, kept[row, count - 1])
