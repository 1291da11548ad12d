"""What ``methods/lanes.py`` gains over plain numba, in each kernel that uses it.

The short kernel faces a twin written for the compiler to vectorise. The long ones face a copy of
themselves with one lane, which is ordinary scalar code.
"""

import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numba
import numpy as np

import causaldash
from benchmarks.timing import print_table
from causaldash.core.arrays import Floats, Ints
from causaldash.methods.embedding import _DIMENSIONS, _RADII, _close_pairs
from causaldash.methods.entropy.kernel import entropy_statistics
from causaldash.methods.lanes import WIDTH
from causaldash.methods.pattern.kernel import count_hits
from causaldash.methods.predictability.kernel import forecast_sums
from causaldash.models.leads.scan import random_signs, scan
from causaldash.models.recursive.kernel import wald_by_start

VALUES = np.random.default_rng(0).normal(size=(4, 2500))
WHOLE_KERNELS: dict[str, Callable[[], object]] = {
    "pattern causality": lambda: count_hits(VALUES, 250, 1, 3, 1),
    "predictability": lambda: forecast_sums(VALUES[:, :500], 250, 1, 2, 1, 10),
    "transfer entropy": lambda: entropy_statistics(VALUES, 250, 1),
    "Granger": lambda: causaldash.Granger().test_block(VALUES, 250, 1),
    "lead scan": lambda: scan(VALUES[0], VALUES[1], random_signs(199, 0)),
    "recursive tests": lambda: wald_by_start(VALUES.reshape(-1, 10), 0, 2, 200, False),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=6))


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


def _against_twin(length: int = 1000) -> tuple[str, str, float]:
    strands = np.full((1, length + WIDTH + _DIMENSIONS), np.nan)
    strands[0, :length] = VALUES[0, :length]
    plain, in_lanes = partial(_plain_close_pairs, strands, length), partial(_close_pairs, strands, length)
    np.testing.assert_array_equal(in_lanes(), plain())
    return "embedding", "a plain twin", cpu_seconds(plain) / cpu_seconds(in_lanes)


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
        ([name, rival, f"{gain:.1f}"] for name, rival, gain in (_against_twin(), *_against_one_lane())),
    )


if __name__ == "__main__":
    main()
