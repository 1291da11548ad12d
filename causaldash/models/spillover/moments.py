"""The sums of products that a VAR needs, kept up to date as its window slides.

A *row* is one date's values after those of the ``lag`` dates before it, oldest first.
"""

from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.methods.lanes import WIDTH, load, store
from causaldash.runtime.compiled import kernel

# A variance this far below the sums that it came from has lost digits, as when an outlier leaves.
_MOST_CANCELLATION = 1e-3
_COLLINEAR = 1e-9
_ROUNDING = 1e-10
_CACHE_LINE = 64


class Sums(NamedTuple):
    centre: Floats
    """Taken off every row. It is one of the rows, so that a flat column sums to exactly zero."""
    totals: Floats
    products: Floats
    """Only the lower triangle is read."""
    largest: Floats
    """Each column's largest sum of squares since the last fresh start."""
    entering: Floats
    leaving: Floats


@kernel
def aligned_zeros(rows: int, columns: int) -> Floats:
    """(rows, columns, lanes), starting on a cache line: lanes that straddle two are slow to read."""
    size = rows * columns * WIDTH
    room = np.zeros(size + _CACHE_LINE // 8)
    skipped = -np.int64(room.ctypes.data) % _CACHE_LINE // 8
    return room[skipped : skipped + size].reshape(rows, columns, WIDTH)


@kernel
def empty_sums(columns: int) -> Sums:
    padded = columns + WIDTH - columns % WIDTH
    return Sums(
        np.zeros(columns),
        np.zeros(columns),
        aligned_zeros(columns, padded // WIDTH).reshape(columns, padded),
        np.zeros(columns),
        np.zeros(padded),
        np.zeros(padded),
    )


@kernel
def move_window(sums: Sums, values: Floats, earlier: int, start: int, rows: int) -> None:
    """From the ``rows`` rows at ``earlier``, or from nothing if that is negative, to those at ``start``."""
    if earlier >= 0 and 0 <= start - earlier < rows:
        _add_rows(sums, values, earlier + rows, start - earlier, rows)
        if _is_precise(sums, rows):
            return
    flat = values.reshape(-1)
    for column in range(len(sums.centre)):
        sums.centre[column] = flat[start * values.shape[1] + column]
        sums.totals[column] = sums.largest[column] = 0.0
    sums.products.fill(0.0)
    sums.leaving.fill(0.0)
    _add_rows(sums, values, start, rows, 0)


@kernel
def _add_rows(sums: Sums, values: Floats, first: int, count: int, behind: int) -> None:
    """Add ``count`` rows, and with each take off the one that is ``behind`` it, unless that is 0."""
    centre, totals, products, largest, entering, leaving = sums
    flat, series = values.reshape(-1), values.shape[1]
    for row in range(first, first + count):
        for column in range(len(centre)):
            entering[column] = flat[row * series + column] - centre[column]
            if behind:
                leaving[column] = flat[(row - behind) * series + column] - centre[column]
        for column in range(len(centre)):
            new, old = entering[column], leaving[column]
            totals[column] += new - old
            for other in range(0, column + 1, WIDTH):
                change = new * load(entering, other) - old * load(leaving, other)
                store(products, (column, other), load(products, (column, other)) + change)
        if behind or row == first + count - 1:
            for column in range(len(centre)):
                largest[column] = max(largest[column], products[column, column])


@kernel
def _is_precise(sums: Sums, rows: int) -> bool:
    _, totals, products, largest, _, _ = sums
    for column in range(len(totals)):
        if products[column, column] - totals[column] ** 2 / rows < _MOST_CANCELLATION * largest[column]:
            return False
    return True


@kernel
def write_lane(sums: Sums, rows: int, lane: int, gram: Floats, floors: Floats) -> None:
    """The products about the means, and for each column the sum of squares that counts as none."""
    centre, totals, products, _, _, _ = sums
    for column in range(len(totals)):
        mean = totals[column] / rows
        for other in range(column + 1):
            gram[column, other, lane] = products[column, other] - mean * totals[other]
        floors[column, lane] = max(
            _COLLINEAR * gram[column, column, lane], rows * (_ROUNDING * centre[column]) ** 2
        )
