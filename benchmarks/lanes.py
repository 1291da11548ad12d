"""What ``methods/lanes.py`` gains over plain numba, in each kernel that uses it.

The short kernels face twins written for the compiler to vectorise. The two long ones face a copy of
themselves with one lane, which is ordinary scalar code.
"""

import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import numba
import numpy as np

import causaldash
from benchmarks.timing import print_table
from causaldash.core.arrays import Floats, Ints
from causaldash.methods.embedding import _DIMENSIONS, _RADII, _close_pairs
from causaldash.methods.entropy.kernel import entropy_statistics
from causaldash.methods.lanes import WIDTH
from causaldash.methods.neighbours import nearest
from causaldash.methods.pattern.kernel import count_hits
from causaldash.methods.predictability.kernel import forecast_sums

VALUES = np.random.default_rng(0).normal(size=(4, 2500))
WHOLE_KERNELS: dict[str, Callable[[], object]] = {
    "pattern causality": lambda: count_hits(VALUES, 250, 1, 3, 1),
    "predictability": lambda: forecast_sums(VALUES[:, :500], 250, 1, 2, 1, 10),
    "transfer entropy": lambda: entropy_statistics(VALUES, 250, 1),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=6))


@numba.njit(error_model="numpy")
def _plain_nearest(points: Floats, queries: Ints, count: int) -> Ints:
    times = np.zeros((len(queries), count), np.int64)
    distances, kept = np.empty(points.shape[1]), np.empty(count)
    for row, query in enumerate(queries):
        distances[:query], kept[:] = 0.0, np.inf
        for coordinate in range(len(points)):
            own = points[coordinate, query]
            for day in range(query):
                distances[day] += (points[coordinate, day] - own) ** 2
        bound = np.inf
        for day in range(query):
            if distances[day] < bound:
                place = count - 1
                while place > 0 and kept[place - 1] > distances[day]:
                    kept[place], times[row, place] = kept[place - 1], times[row, place - 1]
                    place -= 1
                kept[place], times[row, place] = distances[day], day
                bound = kept[count - 1]
    return times


@numba.njit(error_model="numpy")
def _plain_close_pairs(strands: Floats, length: int) -> Ints:
    counts = np.zeros((len(strands), _DIMENSIONS, len(_RADII)), np.int64)
    for strand in range(len(strands)):
        for first in range(length):
            distances = np.zeros(length - first - 1)
            for ahead in range(_DIMENSIONS):
                own, later = strands[strand, first + ahead], strands[strand, first + ahead + 1 : length]
                for second in range(len(later)):
                    distances[second] = max(distances[second], abs(later[second] - own))
                for radius in range(len(_RADII)):
                    close, limit = 0, _RADII[radius]
                    for second in range(len(later)):
                        close += distances[second] < limit
                    counts[strand, ahead, radius] += close
    return counts


def _against_twins() -> Iterator[tuple[str, str, float]]:
    queries, length = np.arange(10, 2500), 1000
    strands = np.full((1, length + WIDTH + _DIMENSIONS), np.nan)
    strands[0, :length] = VALUES[0, :length]
    for name, (in_lanes, plain) in {
        "neighbour search": (
            lambda: nearest(VALUES[:3], queries, (0, queries), 4)[0],
            lambda: _plain_nearest(VALUES[:3], queries, 4),
        ),
        "embedding": (lambda: _close_pairs(strands, length), lambda: _plain_close_pairs(strands, length)),
    }.items():
        np.testing.assert_array_equal(in_lanes(), plain())
        yield name, "a plain twin", cpu_seconds(plain) / cpu_seconds(in_lanes)


def _against_one_lane() -> Iterator[tuple[str, str, float]]:
    package = Path(causaldash.__file__).parent
    script = (
        "from benchmarks.lanes import *; assert WIDTH == 1; print(*map(cpu_seconds, WHOLE_KERNELS.values()))"
    )
    with tempfile.TemporaryDirectory() as folder:
        for source in (package, package.parent / "benchmarks"):
            shutil.copytree(source, Path(folder, source.name), ignore=shutil.ignore_patterns("__pycache__"))
        lanes = Path(folder, "causaldash/methods/lanes.py")
        lanes.write_text(lanes.read_text().replace(f"WIDTH = {WIDTH}", "WIDTH = 1"))
        timings = subprocess.check_output([sys.executable, "-c", script], cwd=folder).split()
    for (name, work), seconds in zip(WHOLE_KERNELS.items(), timings, strict=True):
        yield name, "one lane", float(seconds) / cpu_seconds(work)


def main() -> None:
    print_table(
        "Lanes against plain numba",
        ["kernel", "against", "times as fast"],
        ([name, rival, f"{gain:.1f}"] for name, rival, gain in (*_against_twins(), *_against_one_lane())),
    )


if __name__ == "__main__":
    main()
