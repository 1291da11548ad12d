"""Exact nearest neighbours among earlier points. On equal distance the earlier point wins."""

import numpy as np

from causaldash.core.arrays import Floats, Ints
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
    joined = np.array(points if extra is None else np.vstack([points, extra]), float, order="C")
    searches = np.column_stack(np.broadcast_arrays(queries, *allowed)).astype(np.int64, order="C")
    times = np.zeros((len(queries), count), np.int64)
    distances = np.full(times.shape, np.inf)
    _search(joined, len(points), float(extra_weight), manhattan, searches, times, distances)
    return times, distances if manhattan else np.sqrt(distances)


@inlined
def _add_gaps(totals: Floats, values: Floats, own: float, manhattan: bool) -> None:
    for place in range(len(totals)):
        gap = values[place] - own
        totals[place] += abs(gap) if manhattan else gap * gap


@kernel
def _search(
    points: Floats, split: int, weight: float, manhattan: bool, searches: Ints, times: Ints, kept: Floats
) -> None:
    count = times.shape[1]
    room = np.empty((2, points.shape[1]))
    for row in range(len(searches)):
        query, first, stop = searches[row, 0], searches[row, 1], searches[row, 2]
        distances, extras = room[0, : max(stop - first, 0)], room[1, : max(stop - first, 0)]
        distances[:], extras[:] = 0.0, 0.0
        for coordinate in range(len(points)):
            totals = distances if coordinate < split else extras
            _add_gaps(totals, points[coordinate, first:stop], points[coordinate, query], manhattan)
        if split < len(points):
            for candidate in range(len(distances)):
                distances[candidate] += weight * extras[candidate]
        # On a trend each point beats all before it. The latest points bound the search, so few are tried.
        ceiling = 0.0
        for distance in distances[-count:]:
            ceiling = max(ceiling, distance)
        bound = np.nextafter(ceiling, np.inf)
        filled = 0
        for candidate in range(len(distances)):
            distance = distances[candidate]
            if distance < bound:
                place = min(filled, count - 1)
                while place > 0 and kept[row, place - 1] > distance:
                    kept[row, place], times[row, place] = kept[row, place - 1], times[row, place - 1]
                    place -= 1
                kept[row, place], times[row, place] = distance, first + candidate
                filled += 1
                bound = min(bound, kept[row, count - 1])
